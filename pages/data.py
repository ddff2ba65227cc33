"""What each graph is like, and ways to bring your own."""

import streamlit as st

from supergat.analysis import structure
from supergat.app import blocks, current, state, text
from supergat.app.forms.dataset_choice import OWN, dataset_choice, graph_called
from supergat.app.forms.generator_form import generator_form
from supergat.app.forms.import_form import import_form, offer_training, sample_table
from supergat.app.jobs import read_only, require_writable
from supergat.core.graph import Graph
from supergat.data import catalogue
from supergat.present.charts.of_nodes import structure_chart

PARTS = {"train": "Training", "validation": "Validation", "test": "Test"}


def delete(name: str) -> None:
    require_writable()
    catalogue.delete_dataset(name)
    state.put(dataset=None)


def overview(graph: Graph) -> None:
    facts, figures = structure.facts(graph), structure.count_words(graph) | PARTS
    text.finding(structure.describe(graph))
    for column, (key, label) in zip(st.columns(len(figures)), figures.items(), strict=True):
        explanation = "Undirected, without duplicates or self-loops." if label == "edges" else None
        column.metric(label.capitalize(), f"{facts[key]:,}", help=explanation)
    if graph.collection:
        text.remark(structure.marks_sentence(graph.collection))
    blocks.chart(structure_chart(graph), "structure", 280 if graph.collection else 330)
    if graph.collection:
        sample_table(graph)
    text.bullets(graph.notes)


run = current.begin().run
with st.sidebar:
    blocks.run_picker(run)
    dataset = dataset_choice(run, offer_own=True)
    if dataset == OWN and not run.graph.num_features:
        st.caption("A recording does not keep the features, so nothing can be trained on it.")
    else:
        label = "Train on this graph"
        st.button(label, width="stretch", on_click=state.leave_for, args=("compare",))
    if dataset != OWN and not catalogue.is_built_in(dataset):
        with st.popover("Delete", disabled=read_only(), key=f"delete-{dataset}"):
            st.caption("Saved runs keep their own copy of the graph.")
            st.button(
                "Delete this dataset",
                type="primary",
                on_click=text.guarded(delete),
                args=(dataset,),
            )
titles = {"overview": "Overview", "import": "Import your own", "generate": "Generate"}
name, tab = state.open_tab("data", titles)
with tab:
    if name == "overview":
        offer_training(dataset)
        overview(graph_called(dataset, run))
    elif read_only():
        text.notice("This app is read-only, so it does not add graphs.")
    elif name == "generate":
        generator_form()
    else:
        import_form()
