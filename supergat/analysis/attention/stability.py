"""Do seeds agree on where attention goes, and is the source's degree the reason?"""

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Layer
from supergat.core.cache import remembered
from supergat.runs.model import Model
from supergat.runs.run import Run


def without_degree(layer: Layer) -> np.ndarray:
    """[edge]: α over uniform, with its dependence on the source's degree divided out.

    A softmax sets a source against the target's other sources, so the fit does too: log α on a
    curve in log degree, both centred within each neighbourhood.
    """
    edges, ratio = layer.edges, layer.ratio(None).astype(np.float64)
    sizes = edges.sizes[edges.target]

    def mean_around(values: np.ndarray) -> np.ndarray:
        return edges.sum(values)[edges.target] / sizes[:, None]

    doublings = np.log2(np.maximum(layer.graph.degrees, 1))
    hinges = np.maximum(doublings[edges.source, None] - np.arange(doublings.max()), 0)
    hinges -= mean_around(hinges)
    fitted = mean_around(1.0 * (ratio == 0)[:, None])[:, 0] == 0  # an α of 0 has no logarithm
    slopes = np.linalg.lstsq(hinges[fitted], np.log(ratio[fitted]), rcond=1e-9)[0]
    rest = ratio * np.exp(-hinges @ slopes)
    return rest / mean_around(rest[:, None])[:, 0]


@remembered
def between_seeds(run: Run, model: Model, seeds: tuple[int, ...], layer: int) -> pd.DataFrame:
    """A row for each pair of seeds: the rank correlation of α over uniform on the edges, `raw` and
    `without_degree`. Heads are averaged, since their order differs from seed to seed. A pair with a
    constant α is left out."""
    raw, rest = {}, {}
    for seed in seeds:
        own = inspect(run, model, seed).layer(layer)
        proper = own.edges.source != own.edges.target
        raw[seed], rest[seed] = own.ratio(None)[proper], without_degree(own)[proper]
    pairs = np.triu_indices(len(seeds), 1)
    columns = {
        name: pd.DataFrame(values, dtype=float).round(6).rank().corr().to_numpy()[pairs]
        for name, values in (("raw", raw), ("without_degree", rest))
    }
    # What degree explains entirely leaves a constant, on which seeds do not agree or disagree.
    return pd.DataFrame(columns).dropna(subset="raw").fillna(0)
