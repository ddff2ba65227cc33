"""The random forest of a run on molecules, fitted in the background once the page is drawn."""

import logging
from threading import Lock, Timer

import streamlit as st

from supergat.analysis import forest
from supergat.app import text
from supergat.core.graph import Graph

HEAD_START_SECONDS = 1  # on a small machine, the browser needs both cores to draw the page
# Both are by the forest's file name, and shared by all viewers.
_under_way: set[str] = set()
_failures: dict[str, str] = {}
_lock = Lock()


def is_pending(graph: Graph) -> bool:
    """Tell whether a dataset's split has a forest to come."""
    return forest.has_forest(graph) and forest.kept_outputs(graph) is None


def _fit(graph: Graph) -> None:
    """Fit a dataset's forest, and keep any failure for the pages that wait for it."""
    name = forest.file_name(graph)
    try:
        forest.fitted_outputs(graph)
    except Exception as error:  # whatever went wrong, no page may wait for ever
        logging.getLogger(__name__).exception("The forest of %s failed", graph.name)
        _failures[name] = f"The random forest could not be fitted ({type(error).__name__})."
    finally:
        _under_way.discard(name)


def _start_once(graph: Graph) -> None:
    """Begin to fit a forest, unless another viewer's page has."""
    name = forest.file_name(graph)
    with _lock:
        if name in _under_way:
            return
        _under_way.add(name)
    timer = Timer(HEAD_START_SECONDS, _fit, [graph])
    timer.daemon = True
    timer.start()


@st.fragment(run_every=1)
def _wait_for(name: str) -> None:
    if name not in _under_way:
        st.rerun()
    text.remark("A random forest is being fitted on this split, as a baseline for the models.")


def follow(graph: Graph) -> None:
    """Fit a pending forest and say so. The page is drawn again once it is there."""
    name = forest.file_name(graph)
    if name in _failures:
        text.notice(_failures[name])
        return
    _start_once(graph)
    _wait_for(name)
