"""Bringing in a graph: from files, or from the synthetic generator."""

import re
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from supergat.analysis import preview, structure
from supergat.app import job_view, state, text
from supergat.app.forms import import_controls as controls
from supergat.app.jobs import require_writable
from supergat.core import limits
from supergat.core.errors import SuperGATError
from supergat.core.graph import Graph
from supergat.core.notes import NoteKind, of_kind
from supergat.core.words import clipped, counted
from supergat.data import catalogue
from supergat.data.importing.choices import Log, OpenQuestion
from supergat.data.importing.pipeline import build
from supergat.data.importing.read.files import read_files
from supergat.data.importing.read.graph_sets import GraphSet
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.read.upload import Upload
from supergat.runs.presets import make_spec

QUIET_SECONDS = 0.4  # before a progress bar appears, and between its steps
_REPLACE = "Replace a dataset of this name"


@dataclass(frozen=True)
class Attempt:
    """One stage of an import, with its result or what stopped it."""

    inputs: Any
    log: Log
    result: Any = None
    problem: str = ""
    question: OpenQuestion | None = None


def _attempt(
    name: str, inputs: Any, earlier: Log, slot: Any, step: Callable[[Log], Any]
) -> Attempt:
    """Run a stage, unless its inputs are those of last time: a large file takes seconds."""
    if name in st.session_state and st.session_state[name].inputs == inputs:
        return st.session_state[name]
    st.session_state.pop(name, None)
    shown = time.monotonic()

    def report(phase: str, fraction: float) -> None:
        nonlocal shown
        if time.monotonic() - shown > QUIET_SECONDS:
            slot.progress(fraction, text.literal(phase))
            shown = time.monotonic()

    log = Log(report, list(earlier.notes), dict(earlier.decisions), dict(earlier.first_rows))
    try:
        attempt = Attempt(inputs, log, step(log))
    except OpenQuestion as question:
        question.evidence = ""  # the form shows it as buttons and tables
        words = question.worded(lambda setting: f"“{controls.title(setting)}”")
        attempt = Attempt(inputs, log, problem=words, question=question.with_traceback(None))
    except SuperGATError as error:
        attempt = Attempt(inputs, log, problem=str(error))
    slot.empty()
    st.session_state[name] = attempt
    return attempt


def _name_and_save(suggestion: str, label: str, key: str, make: Callable[[], Graph]) -> None:
    """Draw the name box, and the button that saves the graph from `make` under that name."""
    problem = st.empty()  # above the button, where it is in view
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Dataset name", suggestion, key=f"name-{key}", width=260)
        pressed = st.button(label, type="primary")
        explanation = "Saved runs keep their own copy of the old graph."
        overwrite = st.checkbox(_REPLACE, help=explanation, key=f"replace-{key}")
    if pressed:  # a callback would hold the values from before the latest change
        try:
            require_writable()
            name = catalogue.free_name(name, overwrite, f"tick “{_REPLACE}”")
            with st.spinner("Saving"):
                catalogue.save_dataset(make().named(name), overwrite)
        except SuperGATError as error:
            with problem:
                text.problem(str(error))
            return
        for kept in ("import-read", "import-built"):
            st.session_state.pop(kept, None)
        state.put(dataset=name, tab=None)
        st.session_state["added"] = name
        st.rerun()


def offer_training(name: str) -> None:
    """Offer to train with default settings, if this is the graph that the viewer added last."""
    if st.session_state.get("added") != name:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.notice(f"{name} is now a dataset.")
        pressed = st.button("Train GAT and SuperGAT on it", type="primary")
    if pressed:
        job_view.start_training(catalogue.load_dataset(name), make_spec(name))
        del st.session_state["added"]
        state.leave_for("compare")
        st.rerun()


def _first_rows(log: Log) -> None:
    """Show how the first rows of each file were split."""
    places = st.columns(2)  # side by side like the uploads, to be in view below a refusal
    for number, (file, rows) in enumerate(reversed(log.first_rows.items())):
        cells = pd.DataFrame(row[: controls.MOST_LISTED_COLUMNS] for row in rows).fillna("")
        cells = cells.rename(columns=lambda place: f"column {place + 1}")
        with places[number % 2]:
            text.remark(f"The first rows of {file}, as they were split:")
            st.dataframe(cells, hide_index=True, row_height=26)


def sample_table(graph: Graph) -> None:
    """Show a few of the dataset's nodes or graphs."""
    rows = preview.sample_graphs(graph) if graph.collection else preview.sample_nodes(graph)
    if "id" in rows and rows["id"].equals(rows["name"]):
        rows = rows.drop(columns="id")
    rows = rows.rename(columns=lambda name: "SMILES" if name == "smiles" else name.capitalize())
    st.dataframe(rows, hide_index=True, row_height=26)


def _preview(graph: Graph, source: Any) -> None:
    """Show what would be imported, with the button that saves it."""
    facts = structure.facts(graph)
    words = structure.count_words(graph)
    sizes = ", ".join(f"{facts[key]:,} {words[key]}" for key in words if key != "features")
    text.finding(f"{sizes} and {counted(graph.num_features, 'feature')}.")
    for note in of_kind(graph.notes, NoteKind.LEFT_OUT):  # the other notes may be out of view
        text.notice(clipped(note, 200))
    text.remark(preview.check_sentence(graph))
    sample_table(graph)
    stem = source.name.lower().partition(".")[0]
    suggestion = re.sub(r"[^a-z0-9]+", "-", stem).strip("-")[:64]
    _name_and_save(suggestion or "my-graph", "Import", source.file_id, lambda: graph)
    text.bullets((*graph.notes, f"{graph.split_note}."))


def _uploaders() -> tuple[Any, list[Any]]:
    """Draw the two drop zones, and return the graph file or None, and the node tables."""
    first, second = st.columns(2)
    source = first.file_uploader(
        "Edge list, graph file or molecules",
        help="Text, xlsx or Parquet; GraphML, GML, GEXF, node-link JSON, Pajek, Matrix Market or "
        "npz; a table with a column of SMILES, SDF, or a TU zip. It may be gzipped.",
        max_upload_size=limits.FILE_BYTES >> 20,
    )
    node_tables = second.file_uploader(
        controls.title("nodes"),
        accept_multiple_files=True,
        help="Text, xlsx, Parquet, JSON or Pajek's .clu, with an id and a class for each node. "
        "Several tables are joined by id.",
        max_upload_size=limits.FILE_BYTES >> 20,
    )
    return source, node_tables


def _read_and_build(files: list[Any], answers: controls.Answers) -> tuple[Attempt, Attempt]:
    """Return the attempt to read the files, and the last attempt that was made."""
    slot = st.empty()
    options = controls.read_options(answers)

    def read_all(log: Log) -> Any:
        graph_file, *tables = (Upload(file.name, file.getvalue()) for file in files)
        return read_files(graph_file, tables, options, log)

    file_ids = [file.file_id for file in files]
    read = _attempt("import-read", (file_ids, options), Log(), slot, read_all)
    if read.problem:
        return read, read
    node_tables = len(getattr(read.result, "added", ()))
    chosen = controls.chosen_columns(deepcopy(answers), node_tables)
    build_graph = partial(build, "graph", read.result, chosen)
    return read, _attempt("import-built", (read.inputs, chosen), read.log, slot, build_graph)


def import_form() -> None:
    """Draw the form: the uploads, what was decided about them, and a question or a preview."""
    source, node_tables = _uploaders()
    if source is None:
        text.remark(
            "Classes come from a node table or the graph file, or else from communities. Molecules "
            "need one table, with a column of SMILES and a class or a measured number."
        )
        return
    files = [source, *node_tables]
    answers = controls.answers_for([file.file_id for file in files])
    read, last = _read_and_build(files, answers)
    controls.decision_controls(answers, last.log, isinstance(read.result, MoleculeTable))
    controls.feature_controls(answers, last.log)
    with st.container(gap="xsmall"):
        if last.problem:
            text.problem(last.problem)
            if last.question:
                controls.offer_controls(answers, last.question)
        else:
            _preview(last.result, source)
    # A choice among columns shows that the file was read rightly.
    question = last.question if last is not read else None
    offers_columns = question and (any(question.offers.values()) or question.measurements)
    with st.expander("If a file is misread", expanded=bool(last.problem and not offers_columns)):
        _first_rows(last.log)
        controls.reading_controls(answers, not isinstance(read.result, MoleculeTable | GraphSet))
