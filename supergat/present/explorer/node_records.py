"""The explorer's records of attention, and of what is predicted for nodes.

`held` are the nodes whose incoming edges a record has, in ascending order. None stands for all.
"""

import numpy as np

from supergat.analysis import finder
from supergat.analysis.inspect import inspect
from supergat.analysis.layer import Layer
from supergat.analysis.node.details import logit_shares, skip_shares, top_outputs, uniform_outputs
from supergat.analysis.node.neighbourhood import likely_sources
from supergat.analysis.snapshot import Snapshot
from supergat.analysis.views import View
from supergat.core.edges import Edges
from supergat.models.scores.additive import Additive
from supergat.present import notation
from supergat.present.explorer.packing import Record
from supergat.present.explorer.tasks import labelling_of


def _rows_into(edges: Edges, targets: np.ndarray) -> np.ndarray:
    """Return the rows of the edges that lead into these nodes."""
    sizes = edges.sizes[targets]
    edges_before = sizes.cumsum() - sizes
    return np.arange(sizes.sum()) + np.repeat(edges.starts[targets] - edges_before, sizes)


def _nodes(snapshot: Snapshot, chosen: np.ndarray | None) -> np.ndarray:
    """Return the chosen nodes, or all of them for None."""
    if chosen is None:
        return np.arange(snapshot.graph.num_nodes)
    return chosen


def verdicts(snapshot: Snapshot, examples: np.ndarray) -> Record:
    """Return what is predicted for these nodes or graphs and, of a class, how sure that is."""
    if not snapshot.model.has("predictions"):
        return {"predicted": None, "sure": None}
    percents = labelling_of(snapshot.graph).percents(snapshot.logits[examples])
    return {
        "predicted": snapshot.predictions[examples],
        "sure": None if percents is None else percents.max(axis=1),
    }


def _scores(layer: Layer, source: np.ndarray, target: np.ndarray) -> Record:
    """Return e for these pairs, and φ's logits unless the browser can make them from e."""
    logits = layer.edge_logits(source, target) if layer.score.f_e is None else None
    return {"e": layer.e(source, target), "logits": logits}


def _layer_record(layer: Layer, rows: np.ndarray, nodes: np.ndarray, recorded: bool) -> Record:
    """Return these rows of a layer's edges, with their numbers in float32."""
    source = layer.edges.source[rows]
    target = layer.edges.target[rows]
    record = {
        "heads": layer.heads,
        "normalised": layer.normalised,
        "starts": np.append(np.searchsorted(target, nodes), len(target)),
        "source": source,
        # The browser takes a trained model's softmax itself.
        "alpha": layer.alpha[rows] if recorded else None,
        "values": {name: values[rows] for name, values in layer.edge_values.items()},
    }
    score = layer.known_score
    if not score:
        return record
    formulas = (score.equation, score.substituted, score.logit_equation)
    record["formulas"] = [notation.from_latex(formula) for formula in formulas]
    record["fE"] = score.f_e
    if type(score) is Additive:
        # GAT's score is a number for each end, which takes far less room than one for each edge.
        record["ends"] = score.terms(nodes, nodes)
    else:
        record.update(_scores(layer, source, target))
    return record


def attention_record(snapshot: Snapshot, held: np.ndarray | None) -> Record:
    """Return every layer's edges into the held nodes. Its `nodes` are the ends of those edges."""
    layers = snapshot.layers
    nodes = _nodes(snapshot, held)
    layer_rows = [(layer, _rows_into(layer.edges, nodes)) for layer in layers]
    record: Record = {"nodes": None, "held": None}
    if held is not None:
        sources = [layer.edges.source[rows] for layer, rows in layer_rows]
        nodes = np.unique(np.concatenate([held, *sources]))
        record = {"nodes": nodes, "held": np.isin(nodes, held).astype(np.int8)}
    recorded = not snapshot.model.arm
    record["layers"] = [_layer_record(layer, rows, nodes, recorded) for layer, rows in layer_rows]
    return record


def neighbourhood_record(snapshot: Snapshot, held: np.ndarray | None) -> Record:
    """Return the attention into the held nodes, with a verdict on each node that it touches."""
    record = attention_record(snapshot, held)
    return record | verdicts(snapshot, _nodes(snapshot, record["nodes"]))


def _influence(snapshot: Snapshot, nodes: np.ndarray) -> Record:
    """Return the parts that add up to each prediction, and what even attention would predict."""
    edges = snapshot.layers[-1].edges
    shares, bias = logit_shares(snapshot, _rows_into(edges, nodes))
    uniform = uniform_outputs(snapshot, nodes)
    return {
        "starts": np.append(0, edges.sizes[nodes].cumsum()),
        "shares": shares,
        "skip": skip_shares(snapshot, nodes),
        "bias": bias[top_outputs(snapshot, nodes)],
        "uniform": labelling_of(snapshot.graph).percents(uniform),
        "predicted": snapshot.graph.task.predict(uniform),
    }


def prediction_record(snapshot: Snapshot, held: np.ndarray | None, unchanged: Snapshot) -> Record:
    """Return the held nodes' predictions, and how many of all differ from `unchanged`."""
    nodes = _nodes(snapshot, held)
    is_changed = snapshot.graph.task.changed(unchanged.predictions, snapshot.predictions)
    record = {
        "nodes": held,
        "percent": labelling_of(snapshot.graph).percents(snapshot.logits[nodes]),
        "predicted": snapshot.predictions[nodes],
        "changed": int(is_changed.sum()),
    }
    if snapshot.model.has("attention") and snapshot.model.has("weights"):
        record["influence"] = _influence(snapshot, nodes)
    return record


def pairs_record(view: View) -> Record:
    """Return the scores and their terms for the pairs that a view singles out, linked or not."""
    likely = likely_sources(view)
    pairs = [(node, view.centre) for node in (*view.named, *likely)]
    if view.edge:
        pairs.append(view.edge)
    for first, second in view.edits:
        pairs += [(first, second), (second, first)]
    source, target = np.array(pairs, int).reshape(-1, 2).T
    scores = {}
    for model in view.scored_models:
        layer = inspect(view.run, model, view.seed, view.epoch, view.edits).layer(view.layer)
        terms = layer.score.terms(source, target)
        scores[model.name] = _scores(layer, source, target) | {"terms": terms}
    return {"likely": likely, "source": source, "target": target, "scores": scores}


def rankings_record(view: View, held: np.ndarray | None) -> Record:
    """Return the first of the held nodes in each of the Find tab's rankings."""
    table = finder.node_table(view.run, view.left, view.right, view.seed)
    if held is not None:
        table = table.loc[held]
    record = {}
    for ranking in view.options("ranking"):
        values = finder.ranked(table, ranking)[finder.RANKINGS[ranking]]
        record[ranking] = {"nodes": values.index.tolist(), "values": values.tolist()}
    return record
