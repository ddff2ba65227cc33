"""One view, with just the records that it needs.

Which nodes are drawn, where, and how α becomes width and colour is written once, in JavaScript.
Exports and slides run those same modules here, in QuickJS.
"""

import json
from typing import Any

import numpy as np
import pandas as pd
import quickjs

from supergat.analysis.node.neighbourhood import Neighbourhood, nodes_around
from supergat.analysis.snapshot import snapshot_of
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present.explorer.records import (
    Record,
    answer,
    attention_record,
    of_graphs,
    run_record,
)
from supergat.present.scripts import linked, script_json
from supergat.store.layouts import layout_of

FRAME = {"width": 520, "height": 440, "text": 15}  # of one panel in a file


def call(function: str, *arguments: Any) -> Any:
    """One of assets/explorer/headless.js. A context serves one thread, and is quick to make."""
    context = quickjs.Context()
    context.set("given", script_json(arguments))
    code = f"JSON.stringify({linked('headless.js')}.{function}(...JSON.parse(given)))"
    return json.loads(context.eval(code))


def _of_a_graph(view: View, style: dict[str, bool]) -> Record:
    run, held, query, records = view.run, np.array([view.subject]), view.full_query(), {}
    known = run_record(view, held)
    for key, kind, name in call("figureKeys", known, query):
        if style.get("live") and name:  # nothing is remembered
            snapshot = snapshot_of(run.graph, run.replica(run.model(name), view.seed))
            records[key] = of_graphs(kind, snapshot, held)
        else:
            records[key] = answer(run, key, held)
    return {"run": known, "query": query, "records": records, "style": style}


def figure(view: View, **style: bool) -> Record:
    """For assets/explorer/stage.js, which says what styles there are."""
    view, run = view.pinned(), view.run
    if run.graph.collection:
        return _of_a_graph(view, style)
    held, query, records = nodes_around(view), view.full_query(), {}
    nodes = [held, layout_of(run.graph).nodes] if view.shows_map else [held]
    for key, kind, name in call("figureKeys", run_record(view, held), query):
        if style.get("live"):  # no probe is fitted, and nothing is remembered
            snapshot = snapshot_of(run.graph, run.replica(run.model(name), view.seed))
            records[key] = attention_record(snapshot, held)
        else:
            records[key] = answer(run, key, held)
        nodes += [records[key]["nodes"]] if kind == "attention" else []
    known = run_record(view, np.unique(np.concatenate(nodes)))
    return {"run": known, "query": query, "records": records, "style": style}


def _table(rows: list[Record]) -> pd.DataFrame:
    return pd.DataFrame(rows).astype(dict.fromkeys(("e", "alpha", "ratio", "phi"), float))


def explore(view: View, frame: Record = FRAME) -> Neighbourhood:
    if not view.models:
        raise SpecError("None of these models has attention.")
    made = call("neighbourhood", figure(view.changed(tab="")), frame)
    links, table = (list(map(_table, made[name])) for name in ("links", "table"))
    finding = Finding(*made["finding"])
    return Neighbourhood(view, finding, made["note"], made["count"], links, table, made["scene"])


def map_scene(view: View, frame: Record = FRAME) -> Record:
    return call("wholeGraph", figure(view.changed(tab="map")), frame)


def graph_scene(view: View, frame: Record = FRAME) -> Record:
    """One graph of a collection, with its `finding` and its `nodes`."""
    return call("pooledGraph", figure(view), frame)
