"""Does attention matter? The trained weights run again with their attention tampered with."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Snapshot
from supergat.core.cache import remembered
from supergat.core.draws import draw, stream_key
from supergat.core.errors import SpecError
from supergat.core.graph import Edges, Graph
from supergat.core.task import TEST
from supergat.core.words import joined
from supergat.runs.model import Model, having, left_out
from supergat.runs.run import Replica, Run

LEARNED, UNIFORM, SHUFFLED = CONTROLS = ("learned", "uniform", "shuffled")
ORDERS = ("most attended", "least attended", "random")
SHARES = (0.1, 0.25, 0.5, 0.75)
MOST_NAMED_LAYERS = 4  # in one sentence, for each model
Replicas = Sequence[tuple[Model, int]]  # models with attention, and seeds


def _edge_draws(edges: Edges, seed: int, stream: int) -> np.ndarray:
    """A random number for each edge, which is the same in any subset of the edges."""
    key = stream_key(seed, stream)
    return draw(draw(key, edges.target.astype(np.uint32)), edges.source.astype(np.uint32))


def tampered(control: str, seed: int, layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """A shuffle deals a node's α out again among its edges, alike in all heads."""
    if control == UNIFORM:
        return np.broadcast_to(1 / edges.sizes[edges.target, None].astype(alpha.dtype), alpha.shape)
    return alpha[np.argsort(edges.target << 32 | _edge_draws(edges, seed, layer))]


def reaching(edges: Edges, nodes: np.ndarray, layers: int) -> list[Edges]:
    """By layer, only the edges that these nodes' outputs depend on."""
    wanted, by_layer = np.zeros(len(edges.sizes), bool), []
    for _ in range(layers):
        wanted[nodes] = True
        by_layer.append(edges.only(wanted[edges.target]))
        nodes = by_layer[-1].source
    return by_layer[::-1]


def tampered_in(
    layer: int | None, control: str, seed: int, number: int, edges: Edges, alpha: np.ndarray
) -> np.ndarray:
    """In one layer, or in all."""
    return tampered(control, seed, number, edges, alpha) if layer in (None, number) else alpha


def controlled_logits(
    snapshot: Snapshot, nodes: np.ndarray, control: str, seed: int, layer: int | None = None
) -> np.ndarray:
    """[node, class]"""
    incoming = reaching(snapshot.graph.incoming, nodes, len(snapshot.layers))
    return snapshot.logits_with(incoming, partial(tampered_in, layer, control, seed))[nodes]


def scores_on_test(graph: Graph, before: np.ndarray, logits: np.ndarray) -> dict[str, float]:
    """From all nodes' predictions `before`, and the test nodes' logits."""
    predicted = graph.task.predict(logits)
    changed = predicted != before[graph.task.examples_in(TEST)]
    return {"test_accuracy": graph.task.accuracy(predicted), "changed": float(changed.mean())}


def _scores(snapshot: Snapshot, logits: np.ndarray) -> dict[str, float]:
    return scores_on_test(snapshot.graph, snapshot.predictions, logits)


def recorded_rows(replica: Replica, layer: int | None) -> list[dict[str, object]]:
    """A user's model was measured while it was at hand."""
    measured = replica.recording.controls if replica.recording else ()
    rows = (x._asdict() for x in measured if x.layer == layer)
    return [{name: x[name] for name in x if name != "layer"} for x in rows]


@remembered
def _control_rows(run: Run, model: Model, seed: int, layer: int | None) -> list[dict[str, object]]:
    if not model.has("weights"):
        return recorded_rows(run.replica(model, seed), layer)
    snapshot, test = inspect(run, model, seed), run.graph.task.examples_in(TEST)
    logits = {x: controlled_logits(snapshot, test, x, seed, layer) for x in (UNIFORM, SHUFFLED)}
    logits = {LEARNED: snapshot.logits[test]} | logits
    return [{"control": name, **_scores(snapshot, x)} for name, x in logits.items()]


def removal_order(
    snapshot: Snapshot, order: str, seed: int, layer: int, head: int | None
) -> np.ndarray:
    """The places of the directed edges, without self-loops, in the order of their removal.
    Attention counts as a multiple of uniform, or leaves would always come first."""
    edges, ratio = snapshot.layer(layer).edges, snapshot.layer(layer).ratio(head)
    places = np.argsort(_edge_draws(edges, seed, 0))  # settles ties too
    places = places[edges.source[places] != edges.target[places]]
    sign = {"most attended": -1, "least attended": 1, "random": 0}[order]
    return places[np.argsort(sign * ratio[places].astype(np.float32), kind="stable")]


@remembered
def _deletion_rows(
    run: Run, model: Model, seed: int, layer: int, head: int | None
) -> list[dict[str, object]]:
    snapshot, edges, test = (
        inspect(run, model, seed),
        run.graph.incoming,
        run.graph.task.examples_in(TEST),
    )

    def without(places: np.ndarray) -> dict[str, float]:
        kept = np.ones(len(edges.source), bool)
        kept[places] = False
        incoming = reaching(edges.only(kept), test, len(snapshot.layers))
        return _scores(snapshot, snapshot.logits_with(incoming)[test])

    whole = _scores(snapshot, snapshot.logits[test])
    bare = without(np.flatnonzero(edges.source != edges.target))
    rows: list[dict[str, object]] = []
    for order in ORDERS:
        places = removal_order(snapshot, order, seed, layer, head)
        between = {share: without(places[: round(share * len(places))]) for share in SHARES}
        points = {0.0: whole, **between, 1.0: bare}
        rows += [{"order": order, "share": share, **scores} for share, scores in points.items()]
    return rows


def why_not(run: Run, models: Sequence[Model], layer: int | None = None) -> str:
    """Why controls in all layers, or in one, would say nothing here; or an empty string."""
    graph = run.graph
    if not having("attention", models):
        return "None of these models has attention, so there is none to switch off."
    if not layer and not having("controls", models):
        return left_out("controls", having("attention", models))
    if layer and all(layers_alone(run, model) < layer for model in models):
        if not (deep := [x for x in having("attention", models) if layer <= x.layers]):
            return f"These models have no layer {layer}."
        large = f"No control was measured in layer {layer} alone: the recording is too large."
        return large if having("controls", deep) else left_out("controls", deep)
    if not graph.num_edges:
        return "This graph has no edges, so each node attends only to itself, whatever it learns."
    if len(np.unique(graph.task.labels[graph.task.labels >= 0])) < 2:
        return "This graph has one class, so no change in attention can change its accuracy."
    return ""


def table_of(
    rows_of: Callable[..., list[dict[str, object]]],
    run: Run,
    replicas: Replicas,
    *choices: int | None,
) -> pd.DataFrame:
    rows = []
    for model, seed in replicas:
        own = rows_of(run, model, seed, *choices)
        rows += [{"model": model.name, "seed": seed, **row} for row in own]
    return pd.DataFrame(rows)


def layers_alone(run: Run, model: Model) -> int:
    """For how many of its first layers a control in that layer alone can be had."""
    if recording := run.replicas_of(model)[0].recording:
        return max((x.layer or 0 for x in recording.controls), default=0)
    return model.layers if model.has("attention") else 0


def layers_changed(models: Sequence[Model]) -> str:
    """Name the layers that a control in all of them at once changes, to follow the word "in".

    A user's module may have attention that no recording sees, so "every layer" is said only of
    a built-in model.
    """
    built_in = [model.title for model in models if not model.layer_names]
    if len(built_in) == len(models):
        return "every layer and head"
    places = [_recorded_layers(model) for model in models if model.layer_names]
    if built_in:
        places.append(f"every layer of {joined(built_in)}")
    return ", and in ".join(places)


def _recorded_layers(model: Model) -> str:
    names = model.layer_names
    if len(names) <= MOST_NAMED_LAYERS:
        return f"{joined(names)} of {model.title}"
    return f"the {len(names)} recorded layers of {model.title}, from {names[0]} to {names[-1]}"


def control_table(run: Run, replicas: Replicas, layer: int | None = None) -> pd.DataFrame:
    """Test accuracy, and the share of test predictions `changed`, by model, seed and control."""
    if reason := why_not(run, [model for model, _ in replicas], layer):
        raise SpecError(reason)
    able = [(x, seed) for x, seed in replicas if (layer or 0) <= layers_alone(run, x)]
    return table_of(_control_rows, run, able, layer)


def deletion_table(run: Run, replicas: Replicas, layer: int, head: int | None) -> pd.DataFrame:
    """The same by model, seed, order and share of edges removed."""
    able = [(model, seed) for model, seed in replicas if model.has("weights")]
    if replicas and not able:
        raise SpecError(left_out("weights", (model for model, _ in replicas), "removing of edges"))
    if reason := why_not(run, [model for model, _ in able]):
        raise SpecError(reason)
    return table_of(_deletion_rows, run, able, layer, head)
