"""On which kinds of node does the right model gain on the left?

The gain is in accuracy under any metric, since a band of nodes may hold only one class.
"""

from collections.abc import Sequence

import pandas as pd

from supergat.analysis.attention import profiles
from supergat.analysis.statistics import FEWEST_SEEDS, Finding
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.metrics import ACCURACY
from supergat.core.words import counted
from supergat.present.findings.tables import require_classes
from supergat.runs.model import left_out

# What the test nodes are banded by, and how a band of it is named.
_BANDS = {"degree": "at degree {}", "homophily": "where {} of the neighbours share the class"}


def gain_seeds(view: View) -> Sequence[int]:
    return view.options("seed") if view.has("seeds") else view.sample_seeds


def gain_tables(view: View) -> dict[str, pd.DataFrame]:
    """Return right minus left in bands of degree, and of homophily.

    Raises:
        SpecError: If the two models' predictions cannot be compared.
    """
    require_classes(view)
    reason = left_out("accuracy", view.pair, "gain") or left_out("comparison", view.pair)
    if reason:
        raise SpecError(reason)
    if view.left == view.right and not view.has("seeds"):
        raise SpecError("A gain needs two models. Record a baseline beside this one.")
    seeds = gain_seeds(view)
    return {by: profiles.accuracy_gain(view.run, view.left, view.right, by, seeds) for by in _BANDS}


def gains(view: View) -> Finding:
    """Name the bands in which the right model does best and worst against the left."""
    tables = [
        table.assign(words=[_BANDS[by].format(band) for band in table["x"]])
        for by, table in gain_tables(view).items()
        if len(table)
    ]
    bands = pd.concat(tables, ignore_index=True)
    best = bands.loc[bands["mean"].idxmax()]
    worst = bands.loc[bands["mean"].idxmin()]
    both = f"{view.right.title} and {view.left.title}"
    if best["mean"] == worst["mean"]:
        return Finding(f"{both} differ by {ACCURACY.difference_words(best['mean'])} in every band.")
    plain = (
        f"Against {view.left.title}, {view.right.title} does best {best['words']} "
        f"({ACCURACY.difference_words(best['mean'])}), and worst {worst['words']} "
        f"({ACCURACY.difference_words(worst['mean'])})."
    )
    sizes = f"Those bands have {best['nodes']:,} and {counted(worst['nodes'], 'test node')}."
    if len(gain_seeds(view)) < FEWEST_SEEDS:
        return Finding(plain, f"{sizes} With so few seeds, either may be chance.")
    detectable = int(((bands["low"] > 0) | (bands["high"] < 0)).sum())
    if detectable:
        count = f"The 95% interval excludes zero in {detectable} of the {len(bands)} bands."
        return Finding(plain, f"{sizes} {count}")
    return Finding(f"No band of nodes shows a detectable difference between {both}.", plain)
