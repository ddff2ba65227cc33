"""Does pooling matter? The trained weights run again on the test graphs, with their pooling
tampered with, or with some nodes removed."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from supergat.analysis.attention import controls
from supergat.analysis.attention.controls import LEARNED, ORDERS, SHUFFLED, UNIFORM, Replicas
from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.core.cache import remembered
from supergat.core.collection import Collection
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.task import TEST
from supergat.models.readouts.base import Pooling
from supergat.runs.model import Model, left_out
from supergat.runs.run import Run

UNIFORM_POOLING, SHUFFLED_POOLING = OF_POOLING = ("uniform pooling", "shuffled pooling")
SHARES = (0.1, 0.25, 0.5)
Rows = list[dict[str, object]]


def _chance(graphs: Collection, seed: int) -> np.ndarray:
    return np.random.RandomState(seed).random(graphs.starts[-1])


def tampered(control: str, seed: int, graphs: Collection, pooling: Pooling) -> Pooling:
    """Uniform pooling keeps every node, with the mean weight of those that its graph had kept. A
    shuffle deals a graph's weights out again among its nodes."""
    score, weight, kept, gated = pooling
    if control == UNIFORM_POOLING:
        mean = graphs.sum(weight * kept) / graphs.sum(kept.astype(np.float32))
        return Pooling(np.zeros_like(score), graphs.spread(mean), np.ones_like(kept), gated)
    order = np.lexsort((_chance(graphs, seed), graphs.graph_of))
    return Pooling(score[order], weight[order], kept[order], gated)


@remembered
def _test_graphs(graph: Graph) -> Graph:
    return graph.subgraph(graph.nodes_in(TEST))


def _on_test(run: Run, model: Model, seed: int) -> Snapshot:
    return take_snapshot(_test_graphs(run.graph), model, run.replica(model, seed).weights)


def _scores(snapshot: Snapshot, logits: np.ndarray) -> dict[str, float]:
    return controls.scores_on_test(snapshot.graph, snapshot.predictions, logits)


@remembered
def _control_rows(run: Run, model: Model, seed: int, layer: int | None) -> Rows:
    if not model.has("weights"):
        return controls.recorded_rows(run.replica(model, seed), layer)
    snapshot = _on_test(run, model, seed)
    graph, logits = snapshot.graph, {LEARNED: snapshot.logits}
    for control in (UNIFORM, SHUFFLED) if snapshot.layers else ():
        reweigh = partial(controls.tampered_in, layer, control, seed)
        logits[control] = snapshot.logits_with([graph.incoming] * model.layers, reweigh)
    for control in () if layer else OF_POOLING:
        pooling = tampered(control, seed, graph.graphs, snapshot.poolings[0])
        logits[control] = snapshot.logits_pooled(pooling)
    return [{"control": name, **_scores(snapshot, x)} for name, x in logits.items()]


def remaining(snapshot: Snapshot, order: str, share: float, seed: int) -> np.ndarray:
    """The nodes that stay when each graph loses this share, to the nearest node, but never all."""
    graphs, sign = snapshot.graph.graphs, dict(zip(ORDERS, (1, -1, 0), strict=True))[order]
    keys = _chance(graphs, seed), -sign * snapshot.poolings[0].score.round(5), graphs.graph_of
    lost = np.minimum(np.floor(share * graphs.sizes + 0.5), graphs.sizes - 1)
    return np.sort(np.lexsort(keys)[graphs.places >= graphs.spread(lost)])


@remembered
def _deletion_rows(run: Run, model: Model, seed: int) -> Rows:
    whole, rows = _on_test(run, model, seed), Rows()
    for order in ORDERS:
        rows.append({"order": order, "share": 0.0, **_scores(whole, whole.logits)})
        for share in SHARES:
            cut = whole.on_graph(whole.graph.subgraph(remaining(whole, order, share, seed)))
            rows.append({"order": order, "share": share, **_scores(whole, cut.logits)})
    return rows


def control_table(run: Run, replicas: Replicas, layer: int | None = None) -> pd.DataFrame:
    """Test accuracy, and the share of test predictions `changed`, by model, seed and control. With
    a layer, only α is tampered with, and only there."""
    table = controls.table_of(_control_rows, run, replicas, layer)
    if table.empty:
        models = [model for model, _ in replicas]
        raise SpecError(left_out("controls", models) or "No control was measured in that layer.")
    return table


def can_delete(models: Sequence[Model]) -> list[Model]:
    return [model for model in models if model.arm and model.arm.scores_nodes]


def deletion_table(run: Run, replicas: Replicas) -> pd.DataFrame:
    """The same by model, seed, order and share of nodes removed."""
    if not (able := [(model, seed) for model, seed in replicas if can_delete([model])]):
        reason = left_out("weights", dict(replicas), "removing of nodes")
        raise SpecError(reason or "Mean pooling has no top nodes to remove.")
    return controls.table_of(_deletion_rows, run, able)
