"""The details under the neighbourhood picture, one function a tab."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.analysis import finder, node_details
from supergat.analysis.embedding import embedding_map
from supergat.analysis.inspect import inspect
from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.views import View
from supergat.figures import nodes, titles
from supergat.store.bookmarks import bookmarks, set_bookmark
from supergat.ui import blocks, equations, text
from supergat.ui.focus import go_to, look_up, workbench
from supergat.ui.jobs import read_only, require_writable

EDGE_TAB = "One edge"


def neighbours(view: View, around: Neighbourhood) -> None:
    title = titles.of_node(around, "links into")
    blocks.table(node_details.neighbour_table(around), "neighbours", title)


def heads(view: View, around: Neighbourhood) -> None:
    blocks.chart(nodes.heads_chart(around, view.magnify), "heads")


def classes(view: View, around: Neighbourhood) -> None:
    focus, arms = around.focus, list(dict.fromkeys((view.left, view.right)))
    snapshots = [
        inspect(view.run, arm, view.seed, focus.epoch if arm.has_attention else None, focus.toggles)
        for arm in arms
    ]
    table = node_details.probability_table(snapshots, focus.node)
    drawn = nodes.probability_chart(view, table, focus.node)
    blocks.chart(drawn, "probabilities", 300)


def _name_a_node(view: View, label: str, key: str, then: Callable[[int], None]) -> None:
    def typed() -> None:
        words, st.session_state[key] = st.session_state[key].strip(), ""
        if words:
            then(look_up(view.run.graph, words))

    st.text_input(
        label, key=key, on_change=text.guarded(typed), placeholder="Id or name, then Enter"
    )


def selected_link(view: View, around: Neighbourhood) -> tuple[int, int]:
    links = list(zip(around.links[0]["source"], around.links[0]["target"], strict=True))
    chosen = workbench(view.run.id).link
    return chosen if chosen and chosen in links else links[min(1, len(links) - 1)]


def _link_choice(view: View, around: Neighbourhood) -> tuple[int, int]:
    bench, names = workbench(view.run.id), around.graph.node_names
    links = around.links[0]
    labels = {
        (
            link.source,
            link.target,
        ): f"{place + 1}. {names[link.source]} → {names[link.target]} ({link.kind})"
        for place, link in enumerate(links.itertuples())
    }

    def chose() -> None:
        bench.link = st.session_state["link"]

    st.session_state["link"] = selected_link(view, around)
    explanation = "Source j → target i. Clicking a link in the picture chooses it too."
    return st.selectbox(
        "Link",
        labels,
        format_func=labels.__getitem__,
        key="link",
        on_change=chose,
        help=explanation,
    )


def one_edge(view: View, around: Neighbourhood) -> None:
    bench, head = workbench(view.run.id), view.head or 1

    def show(other: int) -> None:
        bench.named, bench.link = [*bench.named[-9:], other], (other, around.focus.node)

    first, second = st.columns(2)
    with first:
        source, target = _link_choice(view, around)
    with second:
        _name_a_node(view, "Or pair this node with any other", "pair-box", show)
    for column, snapshot in zip(st.columns(len(around.snapshots)), around.snapshots, strict=True):
        layer = snapshot.layer(view.layer)
        steps = node_details.arithmetic(layer, source, target)
        with column:
            text.paragraph("prose", f"{snapshot.arm.phi_title}, head {head} of {layer.heads}")
            st.latex(equations.attention_lines(layer, steps.loc[head]))
            st.latex(equations.probability_lines(layer, steps.loc[head]))
            with st.expander("Every head"):
                blocks.grid(
                    steps.drop(columns=["shift", "mean_logit"], errors="ignore").reset_index()
                )


def what_if(view: View, around: Neighbourhood) -> None:
    bench, node = workbench(view.run.id), around.focus.node

    def toggle(first: int, second: int) -> None:
        if first == second:
            text.flash("A node always attends to itself; choose another node.")
        else:
            bench.toggles ^= {(int(min(first, second)), int(max(first, second)))}
            bench.link = (first, second)

    def add(other: int) -> None:
        if other in around.graph.neighbours(node):
            text.flash("Those two nodes are linked already.")
        else:
            toggle(other, node)

    first, second, third = st.columns([3, 1.4, 3], vertical_alignment="bottom")
    with first:
        source, target = _link_choice(view, around)
    label = "Cut this edge" if source in around.graph.neighbours(target) else "Add this edge"
    second.button(
        label, on_click=toggle, args=(source, target), disabled=source == target, width="stretch"
    )
    with third:
        _name_a_node(view, "Or add an edge from this node to", "add-box", add)
    if not bench.toggles:
        text.remark("Both trained models run again on the changed graph. Nothing is retrained.")
        return
    before = [inspect(view.run, arm, view.seed, around.focus.epoch) for arm in view.arms]
    blocks.grid(node_details.what_if_table(before, around.snapshots, node))


def find(view: View, around: Neighbourhood) -> None:
    rankings = {
        "fixes": f"{view.right.title} fixes",
        "breaks": f"{view.right.title} breaks",
        "attention": "Attention differs most",
        "hubs": "Hubs",
        "boundaries": "Class boundaries",
    }
    first, second = st.columns(2)
    ranking = first.selectbox("Show", rankings, format_func=rankings.__getitem__, key="ranking")
    words = second.text_input("Or search by name or id", key="search").strip()
    table = finder.node_table(view.run, view.left, view.right, view.seed)
    rows = (
        table.iloc[finder.search(view.run.graph, words)] if words else finder.ranked(table, ranking)
    )
    if rows.empty:
        text.notice("No node matches.")
        return
    key = f"found-{ranking}-{words}-{around.focus.node}"

    def picked() -> None:
        if cells := st.session_state[key].selection.cells:
            go_to(view, int(rows.index[cells[0][0]]))

    seeds = len(view.run.shared_seeds(view.left, view.right))
    text.remark(f"Click a row to open its node. Fixes and breaks are counted over {seeds} seeds.")
    title = titles.of_pair(view, "nodes found", view.run.shared_seeds(view.left, view.right))
    shown = rows.drop(columns="fixed_in_this_seed").rename(
        columns=lambda name: name.replace("_", " ")
    )
    blocks.table(
        shown, "nodes", title, key=key, on_select=picked, selection_mode="single-cell", height=290
    )


def embeddings(view: View, around: Neighbourhood) -> None:
    arms = {arm.title: arm for arm in (view.right, view.left)}
    options: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    with st.container(horizontal=True):
        title = st.selectbox(
            "Model", arms, key="map-model", label_visibility="collapsed", width=240
        )
        method = st.segmented_control(
            "Method", ["PCA", "t-SNE"], default="PCA", key="map", **options
        )
    with st.spinner("Laying out the map"):
        table = embedding_map(inspect(view.run, arms[title], view.seed), method)
    drawn = nodes.embedding_chart(view, arms[title], table, method, around.focus.node)
    blocks.chart(
        drawn, "embeddings", 440, "Click one to open it.", on_pick=lambda node: go_to(view, node)
    )


TABS = {
    "Neighbours": neighbours,
    "Heads": heads,
    "Classes": classes,
    EDGE_TAB: one_edge,
    "What if": what_if,
    "Find nodes": find,
    "Map": embeddings,
}


def bookmark_menu(view: View, node: int) -> None:
    marks, key = bookmarks(view.run), f"note-{view.run.id}-{node}"

    @text.guarded
    def save(keep: bool) -> None:
        require_writable()
        set_bookmark(view.run, node, st.session_state[key].strip() if keep else None)

    with st.popover(
        "Bookmarked" if node in marks else "Bookmark", disabled=read_only(), key="bookmark"
    ):
        explanation = "Bookmarks become steps of the tour and sections of the report."
        st.text_input("Note", marks.get(node, ""), 120, key=key, help=explanation, width=360)
        with st.container(horizontal=True):
            st.button("Save bookmark", type="primary", on_click=save, args=(True,))
            st.button("Remove", on_click=save, args=(False,), disabled=node not in marks)
