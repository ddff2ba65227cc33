"""A file of new examples, dropped on a run. Its answers last only while the viewer looks."""

from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import pandas as pd
import streamlit as st

from supergat.analysis.views import View
from supergat.app import downloads, text
from supergat.app.jobs import read_only
from supergat.core import limits
from supergat.core.errors import SuperGATError
from supergat.core.metrics import Rmse
from supergat.present import headings, notation
from supergat.present.export.tables import table_bytes
from supergat.runs.model import left_out
from supergat.runs.run import Run

MOST_SHOWN_ROWS = 200_000  # that a browser is sent; the download has all
ERROR_WIDTH = 360  # in pixels
_ANSWER = "new-examples-answer"
_LINK = "explorer"
_HEADINGS = {
    "model": "Model",
    "name": "Name",
    "prediction": "Prediction",
    "spread": "Spread",
    "node": "Node",
    "smiles": "SMILES",
    "nearest": "Nearest in training",
    "similarity": "Similarity",
    "error": "Error",
}


class _Answer(NamedTuple):
    """What came of some files: a table with its notes, or a problem."""

    file_ids: list[str]
    table: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    problem: str = ""


def _has_molecules(run: Run) -> bool:
    return bool(run.graph.collection and run.graph.graphs.smiles)


def _why_not(run: Run) -> str:
    """Say why no file can be predicted here, and what to do. Return "" if one can."""
    from supergat.data.new_graphs import stored_encoder  # the importer is slow to load

    if not run.trained:
        cause = left_out("weights", run.models, "new predictions")
        return f"{cause} Call the module itself, or train a built-in model."
    if not run.graph.collection:
        try:
            stored_encoder(run.graph)
        except SuperGATError as error:
            return str(error)
    if not read_only():
        return ""
    if _has_molecules(run):
        return "This app is read-only, so it takes no files. Type a SMILES on Neighbourhood."
    return "This app is read-only, so it takes no files. Its owner can run supergat predict."


def _dropped_files(run: Run) -> list[Any]:
    """Draw the drop zones. Return the file of examples and then any node tables, or nothing."""
    drop_zone = partial(st.file_uploader, max_upload_size=limits.FILE_BYTES >> 20)
    key = f"new-examples-{run.id}"
    if run.graph.collection:
        label = "A table of SMILES, or an SDF file" if _has_molecules(run) else "A TU zip"
        source = drop_zone(label, key=key)
        return [source] if source else []
    first, second = st.columns(2)
    with first:
        source = drop_zone("The graph, with its new nodes: an edge list or a graph file", key=key)
    with second:
        label = "Node tables, with the columns that the models were trained on"
        node_tables = drop_zone(label, accept_multiple_files=True, key=f"{key}-nodes")
    return [source, *node_tables] if source else []


def _predict(run: Run, files: list[Any]) -> _Answer:
    """Run the models on the files, under a progress bar."""
    from supergat.analysis.prediction import predictions  # the importer is slow to load
    from supergat.data.importing.read.upload import Upload

    file_ids = [file.file_id for file in files]
    bar = st.progress(0.0, "Reading")

    def report(phase: str, fraction: float) -> None:
        bar.progress(fraction, text.literal(phase))

    try:
        source, *node_tables = (Upload(file.name, file.getvalue()) for file in files)
        table, notes = predictions(run, source, node_tables or None, report=report)
    except SuperGATError as error:
        return _Answer(file_ids, problem=str(error))
    finally:
        bar.empty()
    return _Answer(file_ids, table, tuple(notes))


def _explorer_links(view: View, table: pd.DataFrame) -> pd.Series:
    """Return the address at which the explorer draws each row's molecule, with that row's model."""
    starts = {}
    for name in table["model"].unique():
        right = view.right.name if name == view.left.name else name
        query = {"run": view.run.id, "left": view.left.name, "right": right}
        starts[name] = f"neighbourhood?{urlencode(query)}&smiles="
    smiles = table["smiles"].map(partial(quote, safe=""), na_action="ignore")
    return (table["model"].map(starts) + smiles).where(table["error"].isna())


def _column_formats(run: Run, table: pd.DataFrame) -> dict[str, Any]:
    """Return each column's heading, and how its numbers are written."""
    digits = run.metric.digits if isinstance(run.metric, Rmse) else 3
    formats: dict[str, Any] = {}
    for name in table:
        heading = _HEADINGS.get(name) or f"p({name.removeprefix('p_')})"
        if table[name].dtype.kind != "f":
            width = ERROR_WIDTH if name == "error" else None
            formats[name] = st.column_config.TextColumn(heading, width=width)
            continue
        pattern = "%.2f" if name == "similarity" else f"%.{digits}f"
        formats[name] = st.column_config.NumberColumn(heading, format=pattern)
    return formats


def _show_table(view: View, table: pd.DataFrame) -> None:
    """Draw the predictions as a table that sorts, without the columns that are empty."""
    shown = table.head(MOST_SHOWN_ROWS)
    links = _explorer_links(view, shown) if "smiles" in shown else None
    columns = [name for name in shown if name not in ("error", "nearest_smiles")]
    shown = shown[[*columns, "error"]].dropna(axis="columns", how="all")
    formats = _column_formats(view.run, shown)
    titles = {name: notation.unicode(headings.model_title(name)) for name in set(shown["model"])}
    shown = shown.assign(model=shown["model"].map(titles))
    if links is not None:
        shown.insert(0, _LINK, links)
        formats[_LINK] = st.column_config.LinkColumn("Explorer", display_text="Open")
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")


def _caption(table: pd.DataFrame) -> str:
    """Say what the table's figures are, and whether it is cut."""
    words = "A prediction comes from the mean over seeds."
    if table["spread"].notna().any():
        words += " The spread says how far the seeds disagree; the error may be larger."
    if "similarity" in table:
        words += " A low similarity means that no training molecule is like this one."
    if len(table) > MOST_SHOWN_ROWS:
        words += f" These are the first {MOST_SHOWN_ROWS:,} of {len(table):,} rows."
    return f"{words} Nothing is stored."


def _show_answer(view: View, answer: _Answer) -> None:
    """Show the predictions with their notes and their download, or else the problem."""
    table = answer.table
    if table is None:
        text.problem(answer.problem)
        return
    for note in answer.notes:
        text.notice(note)
    _show_table(view, table)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(_caption(table))
        file_name = f"{view.run.id}-new-predictions.csv"
        downloads.button("Download CSV", file_name, partial(table_bytes, table, "csv"))


def _show_form(view: View) -> _Answer | None:
    """Draw the drop zones with the answer to their files, and return that answer."""
    reason = _why_not(view.run)
    if reason:
        text.notice(reason)
        return None
    files = _dropped_files(view.run)
    if not files:
        return None
    answer = st.session_state.get(_ANSWER)
    if not answer or answer.file_ids != [file.file_id for file in files]:
        answer = _predict(view.run, files)
        st.session_state[_ANSWER] = answer  # at once, since a click may end this redraw
    _show_answer(view, answer)
    return answer


def show(view: View) -> None:
    """Draw the section that takes new examples. Closing it forgets them."""
    label = f"Predict new {view.run.graph.task.unit}s"
    section = st.expander(label, key="new-examples", on_change="rerun")
    with section:
        st.session_state[_ANSWER] = _show_form(view) if section.open else None
