"""The few marks that all charts are made of. `export/images.py` can draw each of them too."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from supergat.figures.palette import DIVERGING, NEUTRAL, translucent

PERCENT = {"tickformat": ".1~%"}


def plain(text: str) -> str:
    """Users' text, kept from plotly's markup."""
    return html.escape(text, quote=False)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def named_ticks(names: Iterable[str], width: int = 24) -> dict[str, Any]:
    """Axis options for categories placed at 0, 1, 2 and so on, in lines of `width` letters."""
    wrapped = (textwrap.wrap(shortened(str(name), 24), width) for name in names)
    text = ["<br>".join(map(plain, lines)) for lines in wrapped]
    return {"tickvals": list(range(len(text))), "ticktext": text, "showgrid": False}


def numbers(values: Any) -> list[Any]:
    return np.asarray(values, float).tolist()


class Canvas:
    """Panels side by side under one legend. Marks go to the panel opened last."""

    def __init__(self, panels: int = 1, gap: float = 0.09) -> None:
        self.traces: list[dict[str, Any]] = []
        self.layout: dict[str, Any] = {"annotations": []}
        self._panels, self._gap, self._opened = panels, gap, 0
        self._in_legend: set[str] = set()

    def panel(
        self,
        x_title: str,
        y_title: str,
        title: str = "",
        x: dict[str, Any] | None = None,
        y: dict[str, Any] | None = None,
    ) -> None:
        width = (1 - self._gap * (self._panels - 1)) / self._panels
        start = self._opened * (width + self._gap)
        self._opened += 1
        common = {"automargin": True, "zeroline": False}
        self.layout[f"xaxis{self._suffix}"] = common | {
            "title": {"text": x_title, "standoff": 8},
            "domain": [start, min(start + width, 1)],
            "anchor": f"y{self._suffix}",
            **(x or {}),
        }
        self.layout[f"yaxis{self._suffix}"] = common | {
            "title": {"text": y_title, "standoff": 8},
            "anchor": f"x{self._suffix}",
            **(y or {}),
        }
        if title:
            place = {"xref": f"x{self._suffix} domain", "yref": "paper", "x": 0.5, "y": 1}
            heading = {"text": f"<b>{title}</b>", "showarrow": False, "yanchor": "bottom"}
            self.layout["annotations"].append(place | heading)

    @property
    def _suffix(self) -> str:
        return "" if self._opened == 1 else str(self._opened)

    def add(self, kind: str, name: str = "", **trace: Any) -> None:
        """Marks of one name share a legend entry; those without a name have none."""
        new = bool(name) and name not in self._in_legend
        self._in_legend.add(name)
        axes = {"xaxis": f"x{self._suffix}", "yaxis": f"y{self._suffix}"}
        legend = {"name": plain(name), "legendgroup": name, "showlegend": new}
        self.traces.append({"type": kind, **axes, **legend, **trace})

    def line(
        self,
        name: str,
        colour: str,
        x: Any,
        y: Any,
        sd: Any = None,
        dash: str = "solid",
        **trace: Any,
    ) -> None:
        """A mean, with a band of one standard deviation."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        style = {"color": colour, "width": 2.5, "dash": dash}
        mode = "lines" if len(x) > 12 else "lines+markers"
        self.add("scatter", name, x=numbers(x), y=numbers(y), mode=mode, line=style, **trace)
        if sd is not None and (spread := np.nan_to_num(np.asarray(sd, float))).any():
            self.add(
                "scatter",
                name,
                x=numbers([*x, *x[::-1]]),
                y=numbers([*(y + spread), *(y - spread)[::-1]]),
                mode="none",
                fill="toself",
                fillcolor=translucent(colour, 0.2),
                hoverinfo="skip",
            )

    def reference(self, name: str, x: Sequence[float], y: Sequence[float]) -> None:
        style = {"color": NEUTRAL, "width": 1.5, "dash": "dash"}
        self.add(
            "scatter", name, x=numbers(x), y=numbers(y), mode="lines", line=style, hoverinfo="skip"
        )

    def points(
        self,
        name: str,
        colour: str,
        x: Any,
        y: Any,
        error: Any = None,
        size: float = 11,
        symbol: str = "circle",
        **trace: Any,
    ) -> None:
        if error is not None:
            trace["error_y"] = {"array": numbers(error), "color": colour, "thickness": 2}
        marker = {"color": colour, "size": size, "symbol": symbol}
        self.add(
            "scatter", name, x=numbers(x), y=numbers(y), mode="markers", marker=marker, **trace
        )

    def bars(self, name: str, colour: str | list[str], x: Any, y: Any, width: float = 0.7) -> None:
        self.add("bar", name, x=numbers(x), y=numbers(y), width=width, marker={"color": colour})

    def heat(self, z: Any, centre: float, reach: float, legend: str, **trace: Any) -> None:
        """Rows of z go up the y axis. Colours diverge from `centre` over ± `reach`."""
        stops = np.linspace(0, 1, len(DIVERGING)).tolist()
        edge = self.layout[f"xaxis{self._suffix}"]["domain"][1]
        self.add(
            "heatmap",
            z=numbers(z),
            zmin=centre - reach,
            zmax=centre + reach,
            colorscale=list(zip(stops, DIVERGING, strict=True)),
            colorbar={"title": {"text": legend, "side": "right"}, "thickness": 12, "x": edge},
            showscale=bool(legend),
            hoverongaps=False,
            xgap=1,
            ygap=1,
            textfont={"color": "black", "weight": "bold"},  # plotly's own grey is lost on mid green
            **{"hovertemplate": "%{z:.4f}<extra></extra>", **trace},
        )

    def figure(self) -> go.Figure:
        titled = bool(self.layout["annotations"])
        layout = {
            "template": {},
            "font": {"size": 15},
            "margin": {"l": 10, "r": 10, "t": 30 + 26 * titled, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"},
            "showlegend": bool(self._in_legend - {""}),
            "hovermode": "closest",
            "barmode": "overlay",
            "plot_bgcolor": "rgba(0,0,0,0)",
        }
        return go.Figure(self.traces, layout | self.layout)


def reach_of(tables: Iterable[Any], centre: float) -> float:
    """How far any value lies from the centre; never zero, as a colour scale needs a range."""
    distances = [np.nanmax(abs(np.asarray(table, float) - centre), initial=0) for table in tables]
    return max(*distances, 1e-6)
