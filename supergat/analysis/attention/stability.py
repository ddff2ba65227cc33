"""Do seeds agree on where attention goes, and is the source's degree the reason?"""

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.layer import Layer
from supergat.core.cache import remembered
from supergat.runs.model import Model
from supergat.runs.run import Run


def without_degree(layer: Layer) -> np.ndarray:
    """Return each edge's α over uniform, with its dependence on the source's degree divided out.

    A softmax sets a source against the target's other sources, so the fit does too: log α on a
    curve in log degree, both centred within each neighbourhood.
    """
    edges = layer.edges
    ratio = layer.ratio(None).astype(np.float64)
    sizes = edges.sizes[edges.target]

    def mean_around(values: np.ndarray) -> np.ndarray:
        return edges.sum(values)[edges.target] / sizes[:, None]

    # The curve is piecewise linear, with a hinge at each doubling of the degree.
    doublings = np.log2(np.maximum(layer.graph.degrees, 1))
    hinges = np.maximum(doublings[edges.source, None] - np.arange(doublings.max()), 0)
    hinges -= mean_around(hinges)
    # An α of 0 has no logarithm, so its whole neighbourhood is left out of the fit.
    zeros_around = edges.sum((ratio == 0).astype(float))[edges.target]
    fitted = zeros_around == 0
    slopes = np.linalg.lstsq(hinges[fitted], np.log(ratio[fitted]), rcond=1e-9)[0]
    rest = ratio * np.exp(-hinges @ slopes)
    return rest / mean_around(rest[:, None])[:, 0]


def _by_pair(by_seed: dict[int, np.ndarray]) -> np.ndarray:
    """Return the rank correlation of each pair of seeds."""
    ranks = pd.DataFrame(by_seed, dtype=float).round(6).rank()
    return ranks.corr().to_numpy()[np.triu_indices(len(by_seed), 1)]


@remembered
def between_seeds(run: Run, model: Model, seeds: tuple[int, ...], layer: int) -> pd.DataFrame:
    """Return a row for each pair of seeds, with the rank correlation of α over uniform on edges.

    The columns are `raw` and `without_degree`. A pair with a constant α is left out.
    """
    raw = {}
    adjusted = {}
    for seed in seeds:
        attention = inspect(run, model, seed).layer(layer)
        proper = attention.edges.source != attention.edges.target
        # Heads are averaged, since their order differs from seed to seed.
        raw[seed] = attention.ratio(None)[proper]
        adjusted[seed] = without_degree(attention)[proper]
    table = pd.DataFrame({"raw": _by_pair(raw), "without_degree": _by_pair(adjusted)})
    # What degree explains entirely leaves a constant, on which seeds do not agree or disagree.
    return table.dropna(subset="raw").fillna(0)
