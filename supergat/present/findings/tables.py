"""What the findings have in common: a table for each model, and words for their figures."""

from collections.abc import Callable

import pandas as pd

from supergat.analysis.attention import profiles
from supergat.analysis.views import MOST_SEEDS, View
from supergat.core.errors import SpecError
from supergat.core.task import Regression
from supergat.core.words import counted, sentences, signed
from supergat.runs.model import Model

Tables = dict[Model, pd.DataFrame]
CLOSE_CORRELATION = 0.7
PARTIAL_CORRELATION = 0.3


def require_attention(view: View) -> None:
    if not view.models:
        raise SpecError("Neither of these models has attention to show.")


def require_classes(view: View) -> None:
    if isinstance(view.run.graph.task, Regression):
        raise SpecError("This chart needs a class for each node, and this run predicts a number.")


def seeds_of(view: View, model: Model) -> tuple[int, ...]:
    """Return a model's first seeds, for a figure that is not paired with the other model's."""
    return tuple(view.run.shared_seeds(model)[:MOST_SEEDS])


def sample_words(view: View) -> str:
    """Say over which seeds a view's figures are taken, to follow the word "over"."""
    if not view.has("seeds"):
        return view.passes([view.seed])
    used = len(view.sample_seeds)
    trained = len(view.options("seed"))
    return counted(used, "seed") if used == trained else f"the first {used} of {trained} seeds"


def how_well(correlation: float) -> str:
    """Return the adverb for a rank correlation."""
    if correlation >= CLOSE_CORRELATION:
        return "closely"
    return "partly" if correlation >= PARTIAL_CORRELATION else "hardly"


def means_of(tables: Tables) -> dict[Model, pd.Series]:
    """Return each table's column means. The right model comes first, as a sentence's subject."""
    return {model: table.mean() for model, table in reversed(tables.items())}


def listed(means: dict[Model, pd.Series]) -> str:
    """List each model's correlations, as in "SuperGAT +0.91 and +0.40; GAT +0.32 and +0.30"."""
    return "; ".join(
        f"{model.title} {' and '.join(map(signed, row))}" for model, row in means.items()
    )


def require_any(tables: Tables, why_not: list[str]) -> tuple[Tables, str]:
    """Return the tables, and the sentences on the models that have none.

    Raises:
        SpecError: With those sentences, if no model has a table.
    """
    reasons = sentences(*why_not)
    if not tables:
        raise SpecError(reasons)
    return tables, reasons


def between_seeds(
    view: View,
    models: list[Model],
    compare: Callable[[Model, tuple[int, ...]], pd.DataFrame],
    why_empty: str,
) -> tuple[Tables, list[str]]:
    """Compare each model's seeds with one another. Return the tables, and why any model has none.

    `why_empty` follows the title of a model whose comparison has no row.
    """
    tables = {}
    why_not = []
    for model in models:
        seeds = seeds_of(view, model)
        if len(seeds) < 2:
            why_not.append(f"{model.title} has one seed, and a comparison takes two.")
            continue
        table = compare(model, seeds)
        if table.empty:
            why_not.append(f"{model.title}'s {why_empty}.")
        else:
            tables[model] = table
    return tables, why_not


def profile_of(view: View, profile: profiles.Profile, model: Model) -> pd.DataFrame:
    """Return one model's profile in the view's layer and head, over its first seeds."""
    return profiles.over_seeds(profile, view.run, model, view.sample_seeds, view.layer, view.head)


def profile_tables(view: View, profile: profiles.Profile) -> Tables:
    """Return the profile of each model in view, or raise a SpecError if any has no row."""
    require_attention(view)
    tables = {model: profile_of(view, profile, model) for model in view.models}
    if any(table.empty for table in tables.values()):
        raise SpecError("This graph has too few edges, non-edges or labels for this chart.")
    return tables
