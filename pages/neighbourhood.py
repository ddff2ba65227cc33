"""One node's neighbourhood in two models, or the map of the whole graph."""

from typing import Any

import streamlit as st

from supergat.analysis.node.details import describe_link, describe_node
from supergat.analysis.node.neighbourhood import explore
from supergat.analysis.views import COLOURINGS, View
from supergat.app import blocks, components, current, downloads, state, text
from supergat.app.node import map_view, node_tabs
from supergat.app.node.focus import bookmark_menu, epoch_control, focus_controls
from supergat.core.words import counted
from supergat.present.explorer.panels import cap_note, panels
from supergat.runs.model import left_out


def picked(event: dict[str, Any]) -> None:
    if "node" in event:
        current.change(node=event["node"])
    elif "edge" in event:
        tab = state.get("tab") or ""
        tab = "edge" if tab != "what-if" and view.scored_models else tab
        current.change(edge=tuple(map(int, event["edge"].split(">"))), tab=tab)


def toolbar(view: View) -> None:
    explanation = "α is attention, φ the edge probability; Difference is α minus the other model's."
    st.markdown("Colour", width="content", help=explanation)
    offered = list(dict.fromkeys([*view.colourings, view.colour]))
    shown = {"options": offered, "format_func": COLOURINGS.get, "label_visibility": "collapsed"}
    current.control(st.segmented_control, "Colour edges by", view, "colour", **shown)
    epoch_control(view)
    if view.edits:
        label = f"Reset {counted(len(view.edits), 'changed edge')}"
        st.button(
            label, type="primary", on_click=lambda: current.change(edits=frozenset(), edge=None)
        )
    bookmark_menu(view)


def open_tab() -> tuple[str, Any]:
    titles = {name: title for name, (title, _) in node_tabs.TABS.items()}
    return state.open_tab("node", titles | {"map": "Map"})


def show(view: View) -> None:
    with st.sidebar:
        focus_controls(view)
        text.remark(view.absent)
        text.remark(left_out("scores", view.models))
    around = explore(view)
    text.opening(describe_link(around) if view.edge in around.pairs else describe_node(around))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        toolbar(view)
    components.network(panels(around), "panels", 400, picked)
    with st.container(horizontal=True, wrap=False):
        of_link = "arithmetic" if view.scored_models else "numbers"
        hint = f"Click a node to centre it, or a link for its {of_link}. Ctrl + wheel zooms."
        text.remark(cap_note(around) or hint)
        downloads.neighbourhood_menu(around)
    name, tab = open_tab()
    with tab:
        node_tabs.TABS[name][1](around)


view = current.begin()
with st.sidebar:
    current.pair_controls(view)
blocks.header(view)
view = view.changed(node=view.centre, named=view.named, edge=view.edge)
state.put_view(view.query())  # so that the node stays when the seed changes
if not view.models:
    text.notice("Neither of these models has attention, so there is no neighbourhood to colour.")
    map_view.show(view)
elif view.tab == "map":
    map_view.show(view)
    open_tab()
else:
    show(view)
