"""The map of the whole graph, which takes the neighbourhood picture's place."""

import streamlit as st

from supergat.analysis.map.graph_map import describe, graph_map
from supergat.analysis.map.layout import Layout
from supergat.analysis.statistics import Finding
from supergat.analysis.views import ARRANGEMENTS, PAINTS, View
from supergat.app import components, current, downloads, text
from supergat.app.node.focus import node_box
from supergat.present import titles
from supergat.present.explorer.graph_map import map_figure
from supergat.present.notation import shortened
from supergat.store.layouts import layout_of


def _sidebar(view: View, layout: Layout) -> None:
    node_id = view.run.graph.node_ids[view.centre]
    node_box(view, "Find a node", "node-box", lambda node: current.change(node=node), node_id)
    if view.centre not in layout.nodes:
        text.notice(f"{shortened(view.run.graph.node_names[view.centre])} is not in the sample.")
    current.control(
        st.segmented_control,
        "Arrange by",
        view,
        "arrangement",
        format_func=ARRANGEMENTS.get,
        help="Links is one layout for both. PCA and t-SNE show each model's last hidden layer.",
        width="stretch",
    )
    if view.models:
        current.control(
            st.select_slider,
            "Strongest links",
            view,
            "strongest",
            options=view.options("strongest"),
            help="Each model's links with the highest α, as a multiple of uniform attention.",
        )
        current.attention_controls(view)


def _open(node: int) -> None:
    current.change(node=node, tab="")


def show(view: View) -> None:
    layout = layout_of(view.run.graph)
    with st.sidebar:
        _sidebar(view, layout)
    with st.container(gap="xxsmall"):
        with st.spinner("Laying out the map"):
            whole = graph_map(view, layout)
        drawn, (plain, detail) = map_figure(whole), describe(whole)
        text.opening(Finding(plain, f"{drawn['sample']} {detail} {drawn['caption']}".strip()))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown("Colour", width="content")
        shown = {"format_func": PAINTS.get, "label_visibility": "collapsed"}
        current.control(st.segmented_control, "Colour nodes by", view, "paint", **shown)
        st.space("stretch")
        downloads.map_menu(drawn)
    components.graph_map(drawn, "map", 412, _open if view.models else None)
    hint = "Click a node to open it. Ctrl + wheel zooms." if view.models else "Ctrl + wheel zooms."
    about = titles.without_settings(drawn["title"]).replace(": map of the nodes", "")
    text.remark(f"{about}. {hint}")
