"""The dataset picker of the sidebars. It starts on the open run's graph."""

import streamlit as st

from supergat.app import state
from supergat.core.graph import Graph
from supergat.data.catalogue import dataset_titles, load_dataset, stored_dataset
from supergat.runs.run import Run

OWN = "(run)"  # a run's copy of a graph that is no dataset here


def name_of_graph(run: Run) -> str:
    """Return the name of the dataset that is the run's graph, or OWN if there is none."""
    # It may have been deleted or replaced, or be on another machine.
    stored = stored_dataset(run.graph.name)
    return run.graph.name if stored and stored.fingerprint == run.graph.fingerprint else OWN


def graph_called(name: str, run: Run) -> Graph:
    return run.graph if name == OWN else load_dataset(name)


def dataset_choice(run: Run, offer_own: bool = False) -> str:
    """Draw the picker, and return the chosen name. `offer_own` allows the run's own copy."""
    titles = dataset_titles()
    default = name_of_graph(run)
    if state.get("dataset") == OWN:  # which is the default wherever it is offered
        state.put(dataset=None)
    if default == OWN and offer_own:
        titles = {OWN: f"{run.graph.title} (of the open run)"} | titles
    elif default == OWN:
        default = run.graph.name if run.graph.name in titles else next(iter(titles))
        st.caption("The open run's graph is not among the datasets.")
    return state.choice(
        st.selectbox, "Dataset", "dataset", list(titles), default, format_func=titles.__getitem__
    )
