"""The explorer, and figures that redraw in place and report clicks, which Streamlit's do not."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.app import text
from supergat.present.charts.direct_labels import labelled_json
from supergat.present.charts.elements import Chart, Panel
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.scripts import script_json

OnPick = Callable[[Any], None] | None
# The server has the modules as one file, so that they are not sent again with each figure.
_LOADER = """const { default: mount } = await import(new URL("vendor/explorer.js", location).href);
export default mount;"""


def _mount(key: str, kind: str, content: Any, height: int = 0, on_pick: OnPick = None) -> None:
    """Hand `content` to assets/explorer/app.js, which draws it as this `kind` of figure."""
    # Registering an unchanged component again is free, and works in every Streamlit runtime.
    component = st.components.v2.component(
        "supergat_figure", html='<div class="sg-figure"></div>', js=_LOADER, isolate_styles=False
    )

    def picked() -> None:
        event = st.session_state[key].get("picked")
        if on_pick and event:
            text.guarded(on_pick)(event["value"])

    data = {"kind": kind, "content": script_json(content), "clickable": bool(on_pick)}
    # `height` is in pixels of a 720-pixel screen, and grows with a taller one.
    data["height"] = f"max({height}px, {height / 7.2:.1f}vh)" if height else ""
    component(key=key, data=data, on_picked_change=picked)


def _mount_chart(
    figure: dict[str, Any], first: Panel, key: str, height: int, on_pick: OnPick, revision: str
) -> None:
    """Hand plotly's JSON to the browser, with a description that comes from its first panel."""
    details = {
        "description": f"Chart of {first.y.title} by {first.x.title or 'category'}",
        "revision": revision or str(hash(script_json(figure))),
    }
    _mount(key, "chart", figure | details, height, on_pick)


def labelled_chart(panel: Panel, key: str) -> None:
    """Draw one panel with its names beside its elements. A style sheet gives its height."""
    _mount_chart(labelled_json(panel), panel, key, height=0, on_pick=None, revision="")


def chart(
    drawn: Chart, key: str, height: int = 400, on_pick: OnPick = None, revision: str = ""
) -> None:
    """Draw a chart.

    The viewer's zoom lasts while `revision` stays the same, or by default while the data does.
    """
    _mount_chart(plotly_json(drawn), drawn.panels[0], key, height, on_pick, revision)


def network(figure: dict[str, Any], key: str, height: int = 420, on_pick: OnPick = None) -> None:
    """Draw a figure from `present.explorer.figures`."""
    _mount(key, "figure", figure, height, on_pick)


def explorer(run_id: str) -> None:
    """Draw the explorer, which fetches the run's records itself."""
    _mount("explorer", "explorer", run_id)
