"""Figures that redraw in place and report clicks, which Streamlit's own do not."""

import json
from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.app import text
from supergat.present.charts.marks import Chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.scripts import asset

OnPick = Callable[[Any], None] | None


def _mount(key: str, height: float, on_pick: OnPick, **data: Any) -> None:
    # Registering an unchanged component again is free, and works in every Streamlit runtime.
    component = st.components.v2.component(
        "supergat_figure",
        html='<div class="sg-figure" role="figure"></div>',
        js=asset("js/chart.js", "js/network.js", "js/map.js", "js/figure-component.js"),
        isolate_styles=False,
    )

    def picked() -> None:
        if on_pick and (event := st.session_state[key].get("picked")):
            text.guarded(on_pick)(event["value"])

    # `height` is in pixels of a 720-pixel screen, and grows with a taller one.
    data |= {"height": f"max({height}px, {height / 7.2:.1f}vh)", "clickable": bool(on_pick)}
    component(key=key, data=data, on_picked_change=picked)


def chart(
    drawn: Chart, key: str, height: int = 400, on_pick: OnPick = None, revision: str = ""
) -> None:
    """The viewer's zoom lasts while `revision` stays the same; by default, while the data does."""
    content = json.dumps(plotly_json(drawn), allow_nan=False)
    description = f"Chart of {drawn.panels[0].y.title} by {drawn.panels[0].x.title}"
    details = {"description": description, "revision": revision or str(hash(content))}
    _mount(key, height, on_pick, kind="chart", content=content, **details)


def network(view: dict[str, Any], key: str, height: int = 420, on_pick: OnPick = None) -> None:
    details = {"description": "A node's neighbourhood in each model"}
    _mount(
        key, height, on_pick, kind="network", content=json.dumps(view, allow_nan=False), **details
    )


def graph_map(view: dict[str, Any], key: str, height: int, on_pick: OnPick) -> None:
    content = json.dumps(view, allow_nan=False, separators=(",", ":"))
    _mount(key, height, on_pick, kind="map", content=content, description=view["title"])


def tour_keys() -> None:
    st.components.v2.component("supergat_keys", js=asset("js/keys-component.js"))(key="tour-keys")
