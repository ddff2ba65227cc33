"""Where attention goes across the whole graph, and where accuracy changes."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.special import entr

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Layer, of_head
from supergat.analysis.statistics import estimate
from supergat.analysis.structure import local_homophily
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.task import TEST
from supergat.runs.model import Model
from supergat.runs.run import Run

FLAT = 1.25  # attention is nearly flat if its high end is less than this times its low end
DEGREE_BANDS = {"0": 0, "1": 1, "2": 2, "3–4": 4, "5–8": 8, "9–16": 16, "17+": np.inf}
SOURCE_BANDS = {"1": 1, "2": 2, "3–4": 4, "5–8": 8, "9–16": 16, "17–32": 32, "33+": np.inf}
HOMOPHILY_BANDS = {"0–20%": 0.2, "20–40%": 0.4, "40–60%": 0.6, "60–80%": 0.8, "80–100%": 1}

Profile = Callable[[Layer, int | None], pd.DataFrame]  # with columns x and value


def _banded(values: np.ndarray, bands: dict[str, float]) -> pd.Categorical:
    """Each band includes its upper end."""
    return pd.cut(values, [-np.inf, *bands.values()], labels=list(bands))


def _by_degree(graph: Graph, wanted: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"x": _banded(graph.degrees, DEGREE_BANDS), **columns})[wanted]
    means = table.groupby("x", observed=True).mean()
    return means.assign(nodes=table.groupby("x", observed=True).size()).reset_index()


def entropy_deficit(layer: Layer, head: int | None) -> pd.DataFrame:
    """1 - H(α) / H(uniform) by degree: 0 is uniform, 1 is all attention on one node."""
    graph, sizes = layer.graph, layer.edges.sizes
    alpha = layer.shares if head is None else layer.shares[:, [head - 1]]
    # Summed as α log(α / uniform), which does not cancel when α is nearly uniform.
    ratio = alpha * sizes.repeat(sizes)[:, None].astype(np.float32)
    divergence = layer.edges.sum((1 - ratio - entr(ratio)).mean(axis=1)) / np.maximum(sizes, 1)
    return _by_degree(graph, sizes > 1, value=divergence / np.log(np.maximum(sizes, 2)))


def same_class_share(layer: Layer, head: int | None) -> pd.DataFrame:
    """Of the attention on labelled neighbours, the share on the node's own class (`share`), the
    share that uniform attention would give (`uniform`), and their difference (`value`)."""
    graph, source, target = layer.graph, layer.edges.source, layer.edges.target
    counted = (source != target) & (graph.labels[source] >= 0)
    counted &= graph.labels[target] >= 0

    def own_share(weights: np.ndarray) -> np.ndarray:
        same = weights * (graph.labels[source] == graph.labels[target])
        own, mass = (np.bincount(target, x, graph.num_nodes) for x in (same, weights))
        return own / np.where(mass > 0, mass, np.nan)

    share, uniform = own_share(of_head(layer.shares, head) * counted), own_share(counted)
    columns = {"value": share - uniform, "share": share, "uniform": uniform}
    return _by_degree(graph, np.isfinite(share - uniform), **columns)


def class_to_class(layer: Layer, head: int | None) -> pd.DataFrame:
    """Mean α over uniform on edges from one class to another; x is target × classes + source."""
    graph, source, target = layer.graph, layer.edges.source, layer.edges.target
    wanted = (source != target) & (graph.labels[source] >= 0) & (graph.labels[target] >= 0)
    cell = (graph.labels[target] * graph.num_classes + graph.labels[source])[wanted]
    counts = np.bincount(cell)
    filled = np.flatnonzero(counts)
    sums = np.bincount(cell, layer.ratio(head)[wanted])
    return pd.DataFrame({"x": filled, "value": sums[filled] / counts[filled]})


def _on_edges(layer: Layer, head: int | None) -> tuple[np.ndarray, np.ndarray]:
    """α over uniform on each edge but the self-loops, and the degree of its source."""
    edges = layer.edges
    proper = edges.source != edges.target
    return layer.ratio(head)[proper].astype(np.float32), layer.graph.degrees[edges.source[proper]]


def by_source_degree(layer: Layer, head: int | None) -> pd.DataFrame:
    """Mean α over uniform by the source's degree."""
    ratio, degrees = _on_edges(layer, head)
    by_band = pd.Series(ratio, dtype=float).groupby(_banded(degrees, SOURCE_BANDS), observed=True)
    return by_band.agg(value="mean", edges="size").rename_axis("x").reset_index()


def spread(layer: Layer, head: int | None) -> np.ndarray:
    """The 5th and 95th percentile of α over uniform, self-loops included."""
    return np.percentile(layer.ratio(head), [5, 95])


def overview(layer: Layer, head: int | None) -> pd.DataFrame:
    """One row: α's `spread`, its rank correlation with the source's degree (NaN if either is
    constant), and the same-class share above uniform."""
    (ratio, degrees), shares = _on_edges(layer, head), same_class_share(layer, head)
    ranks = pd.DataFrame({"ratio": ratio.round(6), "degree": degrees}).rank()
    low, high = spread(layer, head)
    row = {"low": low, "high": high, "correlation": ranks.corr().iloc[0, 1]}
    has_classes = len(shares) and not layer.graph.collection  # whose nodes all share their graph's
    row["same_class"] = overall(shares, "value") if has_classes else np.nan
    return pd.DataFrame([{"x": 0, "value": high - low, **row}])


def head_agreement(layer: Layer) -> float:
    """The mean correlation of two heads' α over uniform; NaN unless two heads vary."""
    ratios = pd.DataFrame({h: layer.ratio(h + 1).round(6) for h in range(layer.heads)})
    return float(pd.Series(ratios.corr().to_numpy()[np.triu_indices(layer.heads, 1)]).mean())


@remembered
def over_seeds(
    profile: Profile, run: Run, model: Model, seeds: tuple[int, ...], layer: int, head: int | None
) -> pd.DataFrame:
    """A profile's `mean` and `sd` over seeds by x; its other columns are averaged."""
    tables = [profile(inspect(run, model, seed).layer(layer), head) for seed in seeds]
    by_x = pd.concat(tables).groupby("x", observed=True)
    table = by_x.mean().rename(columns={"value": "mean"})
    return table.assign(sd=by_x["value"].std().fillna(0)).reset_index()


def overall(table: pd.DataFrame, column: str = "mean") -> float:
    """The mean over all nodes, from a table by degree."""
    return float(np.average(table[column], weights=table["nodes"]))


def accuracy_gain(
    run: Run, left: Model, right: Model, by: str, seeds: Iterable[int]
) -> pd.DataFrame:
    """Right minus left test accuracy, paired by seed, in bands of "degree" or "homophily"."""
    graph, test = run.graph, run.graph.nodes_in(TEST)
    if by == "degree":
        bands = _banded(graph.degrees[test], DEGREE_BANDS)
    else:
        bands = _banded(local_homophily(graph)[test], HOMOPHILY_BANDS)

    def correct(model: Model, seed: int) -> np.ndarray:
        return graph.task.correct(run.replica(model, seed).predictions)[test].astype(float)

    gains = {seed: correct(right, seed) - correct(left, seed) for seed in seeds}
    rows = [
        {"x": band, "nodes": len(nodes), **estimate(nodes.mean())._asdict()}
        for band, nodes in pd.DataFrame(gains).groupby(bands, observed=True)
    ]
    return pd.DataFrame(rows, columns=["x", "nodes", "mean", "low", "high", "seeds"])
