"""One view, with just the records that it needs.

Which nodes are drawn, where, and how α becomes width and colour is written once, in JavaScript.
Exports and slides run those same modules here, in QuickJS.
"""

import json
from typing import Any

import numpy as np
import pandas as pd
import quickjs

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.snapshot import snapshot_of
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present.explorer.packing import Record
from supergat.present.explorer.records import answer, run_record
from supergat.present.explorer.sources import source_of
from supergat.present.scripts import linked, script_json
from supergat.store.layouts import layout_of

FRAME = {"width": 520, "height": 440, "text": 15}  # of one panel in a file


def call(function: str, *arguments: Any) -> Any:
    """Call a function of assets/explorer/headless.js, and return its result."""
    context = quickjs.Context()  # one serves a single thread, and is quick to make
    context.set("given", script_json(arguments))
    code = f"JSON.stringify({linked('headless.js')}.{function}(...JSON.parse(given)))"
    return json.loads(context.eval(code))


def _figure(view: View, held: np.ndarray, style: dict[str, bool]) -> Record:
    """Return a view with the records that draw it, limited to the held examples."""
    run = view.run
    source = source_of(run.graph)
    query = view.full_query()
    needed = source.needed_by(view)
    records = {}
    for key, kind, model in call("figureKeys", run_record(view, needed), query):
        if style.get("live") and model:  # no probe is fitted, and nothing is remembered
            snapshot = snapshot_of(run.graph, run.replica(run.model(model), view.seed))
            records[key] = source.drawing_record(kind, snapshot, held)
        else:
            records[key] = answer(run, key, held)
    named = source.named_in(needed, records.values())
    return {"run": run_record(view, named), "query": query, "records": records, "style": style}


def figure(view: View, **style: bool) -> Record:
    """Return what the browser needs to draw one view.

    Args:
        view: What to draw: a neighbourhood, the map, or one graph of a collection.
        **style: The flags of `Style` in assets/explorer/types.js.
    """
    view = view.pinned()
    graph = view.run.graph
    if view.shows_map:
        return _figure(view, layout_of(graph).nodes, style)
    return _figure(view, source_of(graph).needed_by(view), style)


def map_figure(view: View, held: np.ndarray) -> Record:
    """Return the figure of a map that has only the held nodes."""
    return _figure(view.pinned().changed(tab="map"), held, {})


def _link_table(rows: list[Record]) -> pd.DataFrame:
    """Return links as a table, in which JSON's nulls are NaN again."""
    return pd.DataFrame(rows).astype(dict.fromkeys(("e", "alpha", "ratio", "phi"), float))


def explore(view: View, frame: Record = FRAME) -> Neighbourhood:
    """Return the neighbourhood of a view's node: its numbers, its sentence and its scene.

    Raises:
        SpecError: If neither model has attention in the view's layer and head.
    """
    if not view.models:
        raise SpecError("None of these models has attention.")
    drawn = call("neighbourhood", figure(view.changed(tab="")), frame)
    return Neighbourhood(
        view,
        finding=Finding(*drawn["finding"]),
        note=drawn["note"],
        neighbours=drawn["count"],
        links=[_link_table(rows) for rows in drawn["links"]],
        table=[_link_table(rows) for rows in drawn["table"]],
        scene=drawn["scene"],
    )


def map_scene(view: View, frame: Record = FRAME) -> Record:
    """Return the map of the whole graph as shapes, with its `finding` and its `note`."""
    return call("wholeGraph", figure(view.changed(tab="map")), frame)


def graph_scene(view: View, frame: Record = FRAME) -> Record:
    """Return one graph of a collection as shapes, with its `finding` and its `nodes`."""
    return call("pooledGraph", figure(view), frame)
