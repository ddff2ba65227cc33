"""What each graph is like, and ways to bring your own."""

import streamlit as st

from supergat.analysis import structure
from supergat.app import blocks, current, state, text
from supergat.app.forms.dataset_choice import OWN, dataset_choice, graph_called
from supergat.app.forms.generator_form import generator_form
from supergat.app.forms.import_form import import_form, offer_training, sample_table
from supergat.app.header import run_picker
from supergat.app.jobs import read_only, require_writable
from supergat.core.graph import Graph
from supergat.data import catalogue
from supergat.present.story import story_of
from supergat.runs.run import Run

PARTS = {"train": "Training", "validation": "Validation", "test": "Test"}


def delete(name: str) -> None:
    require_writable()
    catalogue.delete_dataset(name)
    state.put(dataset=None)


def overview(graph: Graph) -> None:
    """Show a dataset's sizes, its chart and what its import did."""
    facts = structure.facts(graph)
    labels = structure.count_words(graph) | PARTS
    text.finding(structure.describe(graph))
    for column, (fact, label) in zip(st.columns(len(labels)), labels.items(), strict=True):
        explanation = "Undirected, without duplicates or self-loops." if label == "edges" else None
        column.metric(label.capitalize(), f"{facts[fact]:,}", help=explanation)
    chart = story_of(graph).dataset_chart(graph)
    if graph.collection:
        text.remark(structure.marks_sentence(graph.collection))
        blocks.chart(chart, "structure", 280)
        sample_table(graph)
    else:
        blocks.chart(chart, "structure", 330)
    text.bullets(graph.notes)


def dataset_actions(dataset: str, run: Run) -> None:
    """Offer to train on a dataset and, if it is the user's, to delete it."""
    if dataset == OWN and not run.graph.num_features:
        st.caption("A recording does not keep the features, so nothing can be trained on it.")
    else:
        label = "Train on this graph"
        st.button(label, width="stretch", on_click=state.leave_for, args=("compare",))
    if dataset == OWN or catalogue.is_built_in(dataset):
        return
    with st.popover("Delete", disabled=read_only(), key=f"delete-{dataset}"):
        st.caption("Saved runs keep their own copy of the graph.")
        label = "Delete this dataset"
        st.button(label, type="primary", on_click=text.guarded(delete), args=(dataset,))


run = current.begin().run
with st.sidebar:
    run_picker(run)
    dataset = dataset_choice(run, offer_own=True)
    dataset_actions(dataset, run)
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
