"""Everything that the explorer knows of a run. assets/explorer/types.js describes each record.

The app serves a record by its key, a shared file holds those that its views need, and a figure
takes them along. `held` are the nodes whose incoming edges a record has, in ascending order; in a
collection, they are whole graphs.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from supergat.analysis import finder, views
from supergat.analysis.attention.profiles import FLAT
from supergat.analysis.inspect import inspect
from supergat.analysis.node.details import logit_shares, uniform_probabilities
from supergat.analysis.node.neighbourhood import likely_sources, nodes_around
from supergat.analysis.snapshot import Layer, Snapshot
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.graph import Edges
from supergat.core.task import SPLIT_NAMES
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.scores.additive import Additive
from supergat.present import headings, notation, palette
from supergat.present.explorer import graph_records, map_records
from supergat.runs.model import Model
from supergat.runs.run import Run
from supergat.store.bookmarks import bookmarks

Record = dict[str, Any]


def _model(run: Run, model: Model) -> Record:
    return {
        "name": model.name,
        "title": notation.unicode(model.title),
        "heads": model.heads,
        "layerNames": model.layer_names,
        "probed": model.probed,
        "missing": dict(model.missing),
        "stop": run.stop_of(model),
        "poolings": model.poolings,
        "additive": bool(model.arm and model.arm.model_type.score is Additive),
        "epochs": {x.seed: sorted(x.checkpoints) for x in run.replicas_of(model)},
    }


def run_record(view: View, nodes: np.ndarray | None = None) -> Record:
    """The models, the choices, and what is true of these nodes or graphs, or else of all."""
    run, graph, graphs = view.run, view.run.graph, view.run.graph.collection
    rows = slice(None) if nodes is None else nodes
    every = (graphs.names,) * 2 if graphs else (graph.node_ids, graph.node_names)
    ids, names = (x if nodes is None else [x[n] for n in nodes] for x in every)
    words = graphs and {"unit": graphs.unit, "node": graphs.node_word, "marks": graphs.marks_note}
    return {
        "collection": words,
        "slider": list(map(notation.unicode, headings.SLIDERS[run.varied])),
        "title": graph.title,
        "models": [_model(run, model) for model in run.models],
        "pair": [model.name for model in run.default_pair()],
        "series": {
            SAMPLERS[kind].label: [model.name for model in own] for kind, own in run.series.items()
        },
        "seeds": run.seeds,
        "centre": view.subject if graphs else view.centre,
        "options": {name: list(values) for name, values in views.FIXED_OPTIONS.items()},
        "words": views.COLOURINGS | views.PAINTS | views.ARRANGEMENTS | views.SHOWN,
        "mostEdits": views.MOST_EDITS,
        "flat": FLAT,
        "themes": palette.THEMES,
        "neutral": palette.NEUTRAL,
        "classColours": palette.class_colours(graph.labels),
        "classNames": graph.class_names,
        "splitNames": SPLIT_NAMES,
        "count": len(graph.task.labels),
        "nodes": nodes,
        "ids": ids,
        "names": None if names == ids else names,
        "labels": graph.task.labels[rows],
        "split": graph.task.split[rows],
        "degrees": (graphs.sizes if graphs else graph.degrees)[rows],
        "bookmarks": [],
    }


def marked_views(run: Run) -> list[tuple[View, str]]:
    return [(View.nearest(run, mark.view)[0].pinned(), mark.title) for mark in bookmarks(run)]


def bookmark_records(marked: Sequence[tuple[View, str]]) -> list[Record]:
    return [{"query": view.full_query(), "note": note} for view, note in marked]


def _rows_into(edges: Edges, held: np.ndarray) -> np.ndarray:
    sizes = edges.sizes[held]
    return np.arange(sizes.sum()) + np.repeat(edges.starts[held] - sizes.cumsum() + sizes, sizes)


def _percent(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(100 * probabilities.astype(float)).astype(np.int8)


def _scores(layer: Layer, source: np.ndarray, target: np.ndarray) -> Record:
    logits = layer.edge_logits(source, target) if layer.score.f_e is None else None
    return {"e": layer.e(source, target), "logits": logits}


def _layer(layer: Layer, rows: np.ndarray, nodes: np.ndarray, recorded: bool) -> Record:
    """Numbers stay float32, and the browser takes a trained model's softmax itself. GAT's score is
    a number for each end, which takes a fraction of the room that one for each edge would."""
    source, target = layer.edges.source[rows], layer.edges.target[rows]
    record = {
        "heads": layer.heads,
        "normalised": layer.normalised,
        "starts": np.append(np.searchsorted(target, nodes), len(target)),
        "source": source,
        "alpha": layer.alpha[rows] if recorded else None,
        "values": {name: values[rows] for name, values in layer.edge_values.items()},
    }
    if not (score := layer.known_score):
        return record
    formulas = (score.equation, score.substituted, score.logit_equation)
    record |= {"formulas": list(map(notation.from_latex, formulas)), "fE": score.f_e}
    if type(score) is Additive:
        return record | {"ends": score.terms(nodes, nodes)}
    return record | _scores(layer, source, target)


def attention_record(snapshot: Snapshot, held: np.ndarray | None) -> Record:
    nodes = every = np.arange(snapshot.graph.num_nodes)
    rows = [_rows_into(x.edges, every if held is None else held) for x in snapshot.layers]
    layers, recorded = list(zip(snapshot.layers, rows, strict=True)), not snapshot.model.arm
    if held is not None:
        nodes = np.unique(np.concatenate([held, *(x.edges.source[own] for x, own in layers)]))
    predicts = snapshot.model.has("predictions") and not snapshot.graph.collection
    return {
        "nodes": None if held is None else nodes,
        "held": None if held is None else np.isin(nodes, held).astype(np.int8),
        "layers": [_layer(layer, own, nodes, recorded) for layer, own in layers],
        "predicted": snapshot.predictions[nodes] if predicts else None,
        "sure": _percent(snapshot.probabilities[nodes].max(axis=1)) if predicts else None,
    }


def _prediction(snapshot: Snapshot, held: np.ndarray | None, unchanged: Snapshot) -> Record:
    nodes = np.arange(snapshot.graph.num_nodes) if held is None else held
    record = {
        "nodes": held,
        "percent": _percent(snapshot.probabilities[nodes]),
        "predicted": snapshot.predictions[nodes],
        "changed": int((snapshot.predictions != unchanged.predictions).sum()),
    }
    if not (snapshot.model.has("attention") and snapshot.model.has("weights")):
        return record
    edges, uniform = snapshot.layers[-1].edges, uniform_probabilities(snapshot, nodes)
    shares, bias = logit_shares(snapshot, _rows_into(edges, nodes))
    influence = {"starts": np.append(0, edges.sizes[nodes].cumsum()), "shares": shares}
    influence |= {"bias": bias, "uniform": _percent(uniform), "predicted": uniform.argmax(axis=1)}
    return record | {"influence": influence}


def _pairs(view: View) -> Record:
    """Scores and their terms for the pairs that a view singles out, linked or not."""
    likely = likely_sources(view)
    pairs = [(j, view.centre) for j in (*view.named, *likely)] + [view.edge] * bool(view.edge)
    pairs += [ends for a, b in view.edits for ends in ((a, b), (b, a))]
    source, target = np.array(pairs, int).reshape(-1, 2).T
    scores = {}
    for model in view.scored_models:
        layer = inspect(view.run, model, view.seed, view.epoch, view.edits).layer(view.layer)
        terms = layer.score.terms(source, target)
        scores[model.name] = _scores(layer, source, target) | {"terms": terms}
    return {"likely": likely, "source": source, "target": target, "scores": scores}


def _found(view: View) -> Record:
    table, found = finder.node_table(view.run, view.left, view.right, view.seed), {}
    for ranking in view.options("ranking"):
        values = finder.ranked(table, ranking)[finder.RANKINGS[ranking]]
        found[ranking] = {"nodes": values.index.tolist(), "values": values.tolist()}
    return found


def of_graphs(kind: str, snapshot: Snapshot, held: np.ndarray) -> Record:
    graphs = snapshot.graph.graphs
    match kind:
        case "attention":
            whole = len(held) == len(graphs)
            return attention_record(snapshot, None if whole else graphs.nodes_in(held))
        case "pooling":
            return graph_records.pooling_record(snapshot, held)
        case "verdicts":
            return {"predicted": snapshot.predictions}
    raise SpecError(f"A collection has no record of the kind {kind!r}.")


def answer(run: Run, key: str, held: np.ndarray | None = None) -> Record:
    """A key, from assets/explorer/records.js, is [kind, a view's query, a model's name] as JSON.
    If its view names a node, the record holds only what lies around that one, and if numbers of
    graphs follow, only those."""
    try:
        kind, query, name, *numbers = json.loads(key)
        view, wanted = View.of(run, **query), np.unique(np.array(numbers, int))
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(error, SpecError):
            raise
        raise SpecError("This is not the key of a record.") from error
    if graphs := run.graph.collection:
        every = np.arange(len(graphs))
        held = np.intersect1d(wanted, every) if numbers else every if held is None else held
        if kind == "graphs":
            return graph_records.graphs_record(run.graph, held)
        return of_graphs(kind, inspect(run, run.model(name), view.seed, view.epoch), held)
    match kind:
        case "pairs":
            return _pairs(view)
        case "found":
            return _found(view)
        case "layout":
            return map_records.layout_record(run.graph)
    model = run.model(name)
    epoch = view.epoch if model.has("attention") else None
    snapshot = inspect(run, model, view.seed, epoch, view.edits)
    held = held if view.node is None else nodes_around(view)
    match kind:
        case "attention":
            return attention_record(snapshot, held)
        case "prediction":
            return _prediction(snapshot, held, inspect(run, model, view.seed, epoch))
        case "map":
            return map_records.map_record(snapshot, run.graph)
        case "points":
            return map_records.points_record(snapshot, run.graph, view.arrangement)
    raise SpecError(f"There is no record of the kind {kind!r}.")
