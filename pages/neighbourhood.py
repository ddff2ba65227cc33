"""One node's neighbourhood in two models."""

from dataclasses import replace
from typing import Any

import streamlit as st

from supergat.analysis.neighbourhood import explore
from supergat.analysis.node_details import describe_node
from supergat.analysis.statistics import counted
from supergat.figures.network import COLOURINGS, cap_note, panels
from supergat.ui import blocks, components, current, downloads, node_tabs, state, text
from supergat.ui.focus import current_node, epoch_control, focus_controls, go_to, workbench


def picked(event: dict[str, Any]) -> None:
    if "node" in event:
        go_to(view, event["node"])
        return
    source, target = map(int, event["edge"].split(">"))
    bench.link = (source, target)
    if st.session_state.get("node-tab") != "What if":
        st.session_state["node-tab"] = node_tabs.EDGE_TAB


run = current.begin()
with st.sidebar:
    view = current.comparison(run)
blocks.header(view)
if not view.arms:
    text.finding("Neither of these models has attention, so there is no neighbourhood to colour.")
    st.stop()
bench = workbench(run.id)
with st.container():
    node = current_node(view)
    current.note_models_without_attention(view)
with st.sidebar:
    focus = focus_controls(view, node)

sentence = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    explanation = "α is attention, φ the edge probability; Difference is α minus the other model's."
    st.markdown("Colour", width="content", help=explanation)
    colouring = state.choice(
        st.segmented_control,
        "Colour edges by",
        "colour",
        [name for name in COLOURINGS if name != "difference" or len(view.arms) == 2],
        "alpha",
        format_func=COLOURINGS.get,
        label_visibility="collapsed",
    )
    epoch = epoch_control(view)
    if bench.toggles:
        label = f"Reset {counted(len(bench.toggles), 'changed edge')}"
        st.button(label, type="primary", on_click=bench.toggles.clear)
    node_tabs.bookmark_menu(view, node)
around = explore(run, view.arms, replace(focus, epoch=epoch))
with sentence:
    text.finding(describe_node(around))

marked = st.session_state.get("node-tab") in (node_tabs.EDGE_TAB, "What if")
selected = "{}>{}".format(*node_tabs.selected_link(view, around)) if marked else ""
components.network(panels(around, colouring, view.magnify), "panels", 410, picked, selected)
with st.container(horizontal=True, wrap=False):
    text.remark(
        cap_note(around)
        or "Click a node to centre it, or a link for its arithmetic. Ctrl + wheel zooms."
    )
    downloads.neighbourhood_menu(around, colouring, view.magnify)
title, tab = state.open_tab("node-tab", list(node_tabs.TABS))
with tab:
    node_tabs.TABS[title](view, around)
