"""What each graph is like, and ways to bring your own."""

import streamlit as st

from supergat.analysis import structure
from supergat.data import catalogue
from supergat.figures.nodes import structure_chart
from supergat.ui import blocks, state, text
from supergat.ui.import_form import generator_form, import_form, offer_training
from supergat.ui.jobs import read_only, require_writable
from supergat.ui.training_form import dataset_choice

FIGURES = {
    "nodes": "Nodes",
    "edges": "Edges",
    "features": "Features",
    "classes": "Classes",
    "train": "Training",
    "validation": "Validation",
    "test": "Test",
}


def delete(name: str) -> None:
    require_writable()
    catalogue.delete_dataset(name)


def overview(name: str) -> None:
    graph = catalogue.load_dataset(name)
    facts = structure.facts(graph)
    text.finding(structure.describe(graph))
    for column, (key, label) in zip(st.columns(len(FIGURES)), FIGURES.items(), strict=True):
        explanation = "Undirected, without duplicates or self-loops." if key == "edges" else None
        column.metric(label, f"{facts[key]:,}", help=explanation)
    blocks.chart(structure_chart(graph), "structure", 330)
    text.bullets(graph.notes)


with st.sidebar:
    dataset = dataset_choice()
    if st.button("Train on this graph", width="stretch"):
        st.switch_page("pages/compare.py")
    if not catalogue.is_built_in(dataset):
        with st.popover("Delete", disabled=read_only(), key=f"delete-{dataset}"):
            st.caption("Saved runs keep their own copy of the graph.")
            st.button(
                "Delete this dataset",
                type="primary",
                on_click=text.guarded(delete),
                args=(dataset,),
            )
text.show_flash()
if st.session_state.pop("just-added", None):
    st.session_state["data-tab"] = "Overview"
title, tab = state.open_tab("data-tab", ["Overview", "Import your own", "Generate"])
with tab:
    if title == "Overview":
        offer_training(dataset)
        overview(dataset)
    elif read_only():
        text.notice("This app is read-only, so it does not add graphs.")
    elif title == "Generate":
        generator_form()
    else:
        import_form()
