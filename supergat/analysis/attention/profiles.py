"""Where attention goes across the whole graph, and where accuracy changes."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.special import entr

from supergat.analysis.inspect import inspect
from supergat.analysis.layer import Layer, of_head
from supergat.analysis.statistics import estimate
from supergat.analysis.structure import local_homophily
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.runs.model import Model
from supergat.runs.run import Run

FLAT = 1.25  # attention is nearly flat if its high end is less than this times its low end
DEGREE_BANDS = {"0": 0, "1": 1, "2": 2, "3–4": 4, "5–8": 8, "9–16": 16, "17+": np.inf}
SOURCE_BANDS = {"1": 1, "2": 2, "3–4": 4, "5–8": 8, "9–16": 16, "17–32": 32, "33+": np.inf}
HOMOPHILY_BANDS = {"0–20%": 0.2, "20–40%": 0.4, "40–60%": 0.6, "60–80%": 0.8, "80–100%": 1}

Profile = Callable[[Layer, int | None], pd.DataFrame]  # with columns x and value


def _banded(values: np.ndarray, bands: dict[str, float]) -> pd.Categorical:
    """Put each value in a band, which includes its upper end."""
    return pd.cut(values, [-np.inf, *bands.values()], labels=list(bands))


def _by_degree(graph: Graph, wanted: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
    """Average some values by node in bands of degree, and count the wanted `nodes` in each."""
    table = pd.DataFrame({"x": _banded(graph.degrees, DEGREE_BANDS), **columns})[wanted]
    by_band = table.groupby("x", observed=True)
    return by_band.mean().assign(nodes=by_band.size()).reset_index()


def entropy_deficit(layer: Layer, head: int | None) -> pd.DataFrame:
    """Return 1 - H(α) / H(uniform) by degree. At 0 it is uniform, and at 1 all on one node."""
    sizes = layer.edges.sizes
    alpha = layer.shares if head is None else layer.shares[:, [head - 1]]
    # Summed as α log(α / uniform), which does not cancel when α is nearly uniform.
    ratio = alpha * sizes.repeat(sizes)[:, None].astype(np.float32)
    divergence = layer.edges.sum((1 - ratio - entr(ratio)).mean(axis=1)) / np.maximum(sizes, 1)
    return _by_degree(layer.graph, sizes > 1, value=divergence / np.log(np.maximum(sizes, 2)))


def _between_labelled(layer: Layer) -> np.ndarray:
    """Return a mask of the edges that join two different nodes which each have a class."""
    edges = layer.edges
    has_class = layer.graph.labels >= 0
    return (edges.source != edges.target) & has_class[edges.source] & has_class[edges.target]


def same_class_share(layer: Layer, head: int | None) -> pd.DataFrame:
    """Return, by degree, how much of the attention on labelled neighbours is on a node's own class.

    That is `share`. `uniform` is what uniform attention would give, and `value` their difference.
    """
    graph = layer.graph
    edges = layer.edges
    counted = _between_labelled(layer)
    same_class = graph.labels[edges.source] == graph.labels[edges.target]

    def share_on_own_class(weights: np.ndarray) -> np.ndarray:
        on_own = np.bincount(edges.target, np.where(same_class, weights, 0), graph.num_nodes)
        on_all = np.bincount(edges.target, weights, graph.num_nodes)
        return on_own / np.where(on_all > 0, on_all, np.nan)

    share = share_on_own_class(np.where(counted, of_head(layer.shares, head), 0))
    uniform = share_on_own_class(counted.astype(float))
    above = share - uniform
    return _by_degree(graph, np.isfinite(above), value=above, share=share, uniform=uniform)


def class_to_class(layer: Layer, head: int | None) -> pd.DataFrame:
    """Return mean α over uniform from one class to another, with x as target × classes + source."""
    labels = layer.graph.labels
    wanted = _between_labelled(layer)
    cells = labels[layer.edges.target] * layer.graph.num_classes + labels[layer.edges.source]
    counts = np.bincount(cells[wanted])
    sums = np.bincount(cells[wanted], layer.ratio(head)[wanted])
    filled = np.flatnonzero(counts)
    return pd.DataFrame({"x": filled, "value": sums[filled] / counts[filled]})


def _on_edges(layer: Layer, head: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return α over uniform on each edge but the self-loops, and the degree of its source."""
    edges = layer.edges
    proper = edges.source != edges.target
    return layer.ratio(head)[proper].astype(np.float32), layer.graph.degrees[edges.source[proper]]


def by_source_degree(layer: Layer, head: int | None) -> pd.DataFrame:
    """Return mean α over uniform by the source's degree."""
    ratio, degrees = _on_edges(layer, head)
    by_band = pd.Series(ratio, dtype=float).groupby(_banded(degrees, SOURCE_BANDS), observed=True)
    return by_band.agg(value="mean", edges="size").rename_axis("x").reset_index()


def spread(layer: Layer, head: int | None) -> np.ndarray:
    """Return the 5th and 95th percentile of α over uniform, self-loops included."""
    return np.percentile(layer.ratio(head), [5, 95])


def overview(layer: Layer, head: int | None) -> pd.DataFrame:
    """Sum up a layer's attention in one row, with NaN for what cannot be had.

    `low` and `high` are the 5th and 95th percentile of α over uniform, and `value` is their
    distance. `correlation` is that ratio's rank correlation with the source's degree. `same_class`
    is the share on a node's own class, above what uniform attention gives.
    """
    low, high = spread(layer, head)
    ratio, degrees = _on_edges(layer, head)
    ranks = pd.DataFrame({"ratio": ratio.round(6), "degree": degrees}).rank()
    same_class = np.nan
    if layer.graph.has_node_classes:
        shares = same_class_share(layer, head)
        same_class = overall(shares, "value") if len(shares) else np.nan
    row = {
        "x": 0,  # every profile has this column, by which seeds are averaged
        "value": high - low,
        "low": low,
        "high": high,
        "correlation": ranks.corr().iloc[0, 1],
        "same_class": same_class,
    }
    return pd.DataFrame([row])


def head_agreement(layer: Layer) -> float:
    """Return the mean correlation of two heads' α over uniform, or NaN unless two heads vary."""
    ratios = pd.DataFrame({head: layer.ratio(head).round(6) for head in range(1, layer.heads + 1)})
    by_pair = ratios.corr().to_numpy()[np.triu_indices(layer.heads, 1)]
    return float(pd.Series(by_pair).mean())  # pandas skips the pairs with a constant head


@remembered
def over_seeds(
    profile: Profile, run: Run, model: Model, seeds: tuple[int, ...], layer: int, head: int | None
) -> pd.DataFrame:
    """Return a profile's `mean` and `sd` over seeds, by x. Its other columns are averaged."""
    tables = [profile(inspect(run, model, seed).layer(layer), head) for seed in seeds]
    by_x = pd.concat(tables).groupby("x", observed=True)
    table = by_x.mean().rename(columns={"value": "mean"})
    return table.assign(sd=by_x["value"].std().fillna(0)).reset_index()


def overall(table: pd.DataFrame, column: str = "mean") -> float:
    """Return the mean over all nodes, from a table by degree."""
    return float(np.average(table[column], weights=table["nodes"]))


def accuracy_gain(
    run: Run, left: Model, right: Model, by: str, seeds: Iterable[int]
) -> pd.DataFrame:
    """Estimate right minus left test accuracy, in bands of "degree" or "homophily"."""
    graph = run.graph
    test = graph.nodes_in(TEST)
    if by == "degree":
        bands = _banded(graph.degrees[test], DEGREE_BANDS)
    else:
        bands = _banded(local_homophily(graph)[test], HOMOPHILY_BANDS)

    def correct(model: Model, seed: int) -> np.ndarray:
        return graph.classes.correct(run.replica(model, seed).predictions)[test].astype(float)

    gains = pd.DataFrame({seed: correct(right, seed) - correct(left, seed) for seed in seeds})
    rows = [
        {"x": band, "nodes": len(in_band), **estimate(in_band.mean())._asdict()}
        for band, in_band in gains.groupby(bands, observed=True)
    ]
    return pd.DataFrame(rows, columns=["x", "nodes", "mean", "low", "high", "seeds"])
