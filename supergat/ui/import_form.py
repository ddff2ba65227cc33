"""Bringing in a graph: from files, or from the synthetic generator."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from supergat.data import catalogue
from supergat.data.importers.columns import Columns, resolve
from supergat.data.importers.features import Kind
from supergat.data.importers.from_arrays import graph_from_npz
from supergat.data.importers.from_tables import graph_from_tables
from supergat.data.importers.read import Reading, read_tables
from supergat.data.importers.table import Table
from supergat.data.importers.upload import Upload
from supergat.data.synthetic import synthetic_graph
from supergat.graph import Graph
from supergat.ui import state, text
from supergat.ui.jobs import require_writable

ENCODINGS = (None, "utf_8", "cp1252", "cp1250", "cp1251", "mac_roman", "shift_jis", "gb18030")
HEADERS = {None: "Guess", True: "Yes", False: "No"}
KINDS: dict[Kind, str] = {
    "number": "Numbers (scaled)",
    "category": "Categories (one-hot)",
    "text": "Text (TF-IDF)",
}
MOST_LISTED_COLUMNS = 60


def _remembered(name: str, inputs: Any, compute: Any) -> Any:
    """Parsing a large file on every click would make the form slow."""
    if st.session_state.get(name, (None,))[0] != inputs:
        st.session_state[name] = (inputs, compute())
    return st.session_state[name][1]


def _save(graph: Graph, name: str, overwrite: bool) -> None:
    require_writable()
    name = catalogue.free_name(name, overwrite)
    catalogue.save_dataset(replace(graph, name=name, title=name), overwrite)
    state.put(dataset=name)
    st.session_state["data-tab"] = "Overview"


def _name_and_save(suggestion: str, label: str, key: str, make: Any) -> None:
    def save() -> None:
        _save(make(), st.session_state[f"name-{key}"], st.session_state[f"replace-{key}"])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Dataset name", suggestion, key=f"name-{key}", width=300)
        st.button(label, type="primary", on_click=text.guarded(save))
        explanation = "Saved runs keep their own copy of the old graph."
        st.checkbox("Replace a dataset of this name", key=f"replace-{key}", help=explanation)


def _reading() -> Reading:
    with st.expander("If a file is misread"), st.container(horizontal=True):
        return Reading(
            st.selectbox("Text encoding", ENCODINGS, format_func=lambda name: name or "Guess"),
            st.selectbox("The edge list has a header", HEADERS, format_func=HEADERS.__getitem__),
            st.selectbox("The node table has a header", HEADERS, format_func=HEADERS.__getitem__),
        )


def _preview(table: Table) -> None:
    shown = table.cells.iloc[:4, :MOST_LISTED_COLUMNS]
    st.dataframe(shown, hide_index=True)


def _corrected(edges: Table, nodes: Table, guess: Columns, key: str) -> Columns:
    def column(
        place: Any, label: str, table: Table, guessed: str | None, optional: bool = False
    ) -> Any:
        options = [""] * optional + table.columns
        index = options.index(guessed or "")
        return place.selectbox(label, options, index, lambda x: x or "None", key=f"{label}-{key}")

    places = st.columns(6)
    chosen = Columns(
        source=column(places[0], "Source", edges, guess.source),
        target=column(places[1], "Target", edges, guess.target),
        id=column(places[2], "Id", nodes, guess.id),
        name=column(places[3], "Display name", nodes, guess.name, optional=True),
        label=column(places[4], "Class", nodes, guess.label, optional=True),
        split=column(places[5], "Split", nodes, guess.split, optional=True),
    )
    if len(nodes.columns) > MOST_LISTED_COLUMNS:
        use = st.toggle("Use the other columns as features", True, key=f"wide-{key}")
        return chosen if use else replace(chosen, features={})
    guessed = resolve(edges, nodes, chosen).features or {}
    free = [name for name in nodes.columns if name not in (chosen.id, chosen.label, chosen.split)]
    features: dict[str, Kind | None] = {}
    for place, (kind, label) in zip(st.columns(3), KINDS.items(), strict=True):
        default = [name for name in free if guessed.get(name) == kind]
        picked = place.multiselect(label, free, default, key=f"{kind}-{key}-{chosen}")
        features |= dict.fromkeys(picked, kind)
    return replace(chosen, features=features)


def import_form() -> None:
    first, second = st.columns(2)
    formats = "CSV, TSV, space-separated or xlsx"
    source = first.file_uploader(
        "Edge list or graph file", help=f"{formats}; GraphML, GML, GEXF; npz."
    )
    listed = second.file_uploader("Node table", help=f"{formats}, with an id and a class a node.")
    if source is None:
        text.remark("An edge list needs a node table; a graph file may hold everything itself.")
        return
    upload = Upload(source.name, source.getvalue())
    if upload.suffix == ".npz":
        key = source.file_id
        graph = _remembered("imported", key, lambda: graph_from_npz("graph", upload))
    else:
        reading = _reading()
        key = f"{source.file_id}-{listed and listed.file_id}-{reading}"

        def read() -> tuple[Table, Table, Columns]:
            tables = read_tables(
                upload, Upload(listed.name, listed.getvalue()) if listed else None, reading
            )
            return *tables, resolve(*tables, Columns())

        edges, nodes, guess = _remembered("tables", key, read)
        for place, table in zip(st.columns(2), (edges, nodes), strict=True):
            with place:
                _preview(table)
        chosen = _corrected(edges, nodes, guess, key)
        graph = _remembered(
            "imported", (key, chosen), lambda: graph_from_tables("graph", edges, nodes, chosen)
        )
    text.finding(
        f"{graph.num_nodes:,} nodes, {graph.num_edges:,} edges, {graph.num_classes:,} classes and "
        f"{graph.num_features:,} features."
    )
    text.bullets((*graph.notes, f"{graph.split_note}."))
    suggestion = re.sub(r"[^a-z0-9]+", "-", Path(source.name).stem.lower()).strip("-")[:64]
    _name_and_save(suggestion or "my-graph", "Import", source.file_id, lambda: graph)


def generator_form() -> None:
    text.remark("A random-partition graph whose features are noisy hints of the class.")
    top, bottom = st.columns(3), st.columns(3)
    settings: dict[str, Any] = {
        "nodes": top[0].number_input("Nodes", 30, 200_000, 2000, 500),
        "homophily": top[1].slider(
            "Homophily", 0.0, 1.0, 0.8, 0.05, help="Share of edges within a class."
        ),
        "degree": top[2].slider("Mean degree", 1.0, 40.0, 4.0, 0.5),
        "classes": bottom[0].number_input("Classes", 2, 10, 5),
        "features": bottom[1].number_input("Features", 1, 200, 32),
        "seed": bottom[2].number_input("Seed", 0, 10**6, 0),
    }
    _name_and_save("synthetic", "Generate", "synthetic", lambda: synthetic_graph(**settings))
