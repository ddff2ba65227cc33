"""The details under the neighbourhood picture, one function a tab."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.analysis import finder
from supergat.analysis.inspect import inspect
from supergat.analysis.node import details
from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import MOST_EDITS
from supergat.app import blocks, current, state, text
from supergat.app.node import equations
from supergat.app.node.focus import node_box
from supergat.core.errors import SpecError
from supergat.present import titles
from supergat.present.charts import of_nodes
from supergat.runs.model import having, left_out


def neighbours(around: Neighbourhood) -> None:
    title = titles.of_node(around, "links into")
    blocks.table(details.neighbour_table(around), "neighbours", title)


def heads(around: Neighbourhood) -> None:
    try:
        blocks.chart(of_nodes.heads_chart(around), "heads")
    except SpecError as error:  # there is nothing to draw, which is no fault
        text.notice(str(error))


def prediction(around: Neighbourhood) -> None:
    pair = around.view.pair
    predicting, rerun = having("predictions", pair), having("weights", pair)
    for place, snapshot in enumerate((x for x in around.snapshots if x.model in rerun), start=1):
        text.paragraph("prose", details.describe_influence(snapshot, around.centre))
        blocks.chart(of_nodes.influence_chart(around, snapshot), f"influence-{place}", 250)
    if predicting:
        blocks.chart(of_nodes.probability_chart(around), "probabilities", 300)
    text.remark(left_out("predictions", pair))
    text.remark(left_out("weights", predicting, "neighbours' shares of the prediction"))


def _link_choice(around: Neighbourhood) -> None:
    names, kinds = around.graph.node_names, around.links[0]["kind"]
    labels = {
        (source, target): f"{place + 1}. {names[source]} → {names[target]} ({kinds[place]})"
        for place, (source, target) in enumerate(around.pairs)
    }
    state.control(
        st.selectbox,
        "Link",
        "edge",
        around.selected,
        lambda edge: current.change(edge=edge),
        options=labels,
        format_func=labels.__getitem__,
        help="Source j → target i. Clicking a link in the picture chooses it too.",
    )


def one_edge(around: Neighbourhood) -> None:
    view = around.view
    text.remark(left_out("scores", view.models, "arithmetic"))
    if not (scored := [x for x in around.snapshots if x.model in view.scored_models]):
        return

    def pair_with(other: int) -> None:
        current.change(named=(*view.named[-9:], other), edge=(other, around.centre))

    first, second = st.columns(2)
    with first:
        _link_choice(around)
    with second:
        node_box(view, "Or pair this node with any other", "pair-box", pair_with)
    for column, snapshot in zip(st.columns(len(scored)), scored, strict=True):
        layer, head = snapshot.layer(view.layer), view.head or 1
        steps = details.arithmetic(layer, *around.selected)
        averaged = view.head is None and layer.heads > 1
        then = ", then their mean" if averaged else ""
        with column:
            title = snapshot.model.phi_title_in(view.layer)
            text.paragraph("prose", f"{title}: head {head} of {layer.heads}{then}")
            st.latex(equations.attention_lines(layer, steps, head, averaged))
            st.latex(equations.probability_lines(layer, steps.loc[head]))
            with st.expander("Every head"):
                shown = steps.drop(columns=["shift", "mean_logit"], errors="ignore")
                blocks.grid(shown.reset_index())


def what_if(around: Neighbourhood) -> None:
    view, node, (source, target) = around.view, around.centre, around.selected
    if reason := left_out("weights", view.pair, "changed edges"):
        text.remark(reason)
        return

    @text.guarded
    def toggle(first: int, second: int) -> None:
        edits = view.edits ^ {(min(first, second), max(first, second))}
        if len(edits) > MOST_EDITS:
            raise SpecError(f"At most {MOST_EDITS} edges can be changed at once. Press Reset.")
        current.change(edits=edits, edge=(first, second))

    def add(other: int) -> None:
        if other == node or other in around.graph.neighbours(node):
            raise SpecError("This node attends to that one already. Choose another.")
        toggle(other, node)

    first, second, third = st.columns([3, 1.4, 3])
    with first:
        _link_choice(around)
    label = "Cut this edge" if source in around.graph.neighbours(target) else "Add this edge"
    with second:
        st.space("small")
        st.button(
            label,
            on_click=toggle,
            args=(source, target),
            disabled=source == target,
            width="stretch",
        )
    with third:
        node_box(view, "Or add an edge from this node to", "add-box", add)
    if not view.edits:
        text.remark("The trained models run again on the changed graph. Nothing is retrained.")
        return
    before = [inspect(view.run, model, view.seed, view.epoch) for model in view.models]
    blocks.grid(details.what_if_table(before, around.snapshots, node))


def find(around: Neighbourhood) -> None:
    view = around.view
    rankings = {
        "fixes": f"{view.right.title} fixes",
        "breaks": f"{view.right.title} breaks",
        "attention": "Attention differs most",
        "hubs": "Hubs",
        "boundaries": "Class boundaries",
    }
    first, second = st.columns(2)
    with first:
        current.control(st.selectbox, "Show", view, "ranking", format_func=rankings.__getitem__)
    words = second.text_input("Or search by name or id", key="search").strip()
    table = finder.node_table(view.run, view.left, view.right, view.seed)
    rows = finder.ranked(table, view.ranking)
    if words:
        exact, partial = finder.search(view.run.graph, words)
        rows = table.iloc[exact + partial]
    if rows.empty:
        text.notice("No node matches.")
        return
    key = f"found-{view.ranking}-{words}-{around.centre}"

    def picked() -> None:
        """A row tells of the kept epoch on the unchanged graph, and of the first layer's mean α."""
        promised: dict[str, Any] = {"epoch": None, "edits": frozenset()}
        promised |= {"layer": 1, "head": None} if view.ranking == "attention" else {}
        if cells := st.session_state[key].selection.cells:
            current.change(node=int(rows.index[cells[0][0]]), **promised)

    seeds = view.options("seed")
    hidden = ["fixed_in_this_seed", "broken_in_this_seed"]
    if (about := left_out("predictions", view.pair, "fixes or breaks")) or not seeds[1:]:
        hidden += ["fixed_in_seeds", "broken_in_seeds"]
    else:
        about = (
            f"The fixes and breaks listed are those of seed {view.seed}, with how many of the "
            f"{len(seeds)} seeds agree."
        )
    text.remark(f"Click a row to open its node. {about}")
    shown = rows.drop(columns=hidden)
    shown = shown.rename(columns=lambda name: name.replace("_", " "))
    title = titles.of_pair(view, "nodes found", seeds)
    blocks.table(
        shown, "nodes", title, key=key, on_select=picked, selection_mode="single-cell", height=290
    )


TABS: dict[str, tuple[str, Callable[[Neighbourhood], None]]] = {
    "neighbours": ("Neighbours", neighbours),
    "heads": ("Heads", heads),
    "prediction": ("Prediction", prediction),
    "edge": ("One edge", one_edge),
    "what-if": ("What if", what_if),
    "find": ("Find nodes", find),
}
