"""Is attention an explanation? The tables and sentences that the page and its charts share."""

from collections.abc import Iterable

import pandas as pd

from supergat.analysis.attention import agreement, stability
from supergat.analysis.results.verdict import too_few
from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, Finding
from supergat.analysis.views import MOST_SEEDS, View
from supergat.core.errors import SpecError
from supergat.core.words import counted, signed
from supergat.runs.model import Model, having, left_out

NOTICEABLE_POINTS = 0.01
CLOSE, PARTLY = 0.7, 0.3  # rank correlations
Tables = dict[Model, pd.DataFrame]


def seeds_of(view: View, model: Model) -> tuple[int, ...]:
    """Its own, since nothing here is paired with the other model."""
    return tuple(view.run.shared_seeds(model)[:MOST_SEEDS])


def how_well(correlation: float) -> str:
    return "closely" if correlation >= CLOSE else "partly" if correlation >= PARTLY else "hardly"


def whether(changes: Iterable[Estimate], seeds: int) -> str:
    """Does it matter? From the changes in accuracy that switching it off brings."""
    if seeds < FEWEST_SEEDS:
        return f"{too_few(seeds)} tell"
    signs = {change.sign for change in changes if abs(change.mean) >= NOTICEABLE_POINTS}
    return "Yes" if -1 in signs else "It hurts" if 1 in signs else "Unclear" if signs else "Hardly"


def able(tables: Tables, why_not: list[str]) -> tuple[Tables, str]:
    reasons = " ".join(filter(None, why_not))
    if not tables:
        raise SpecError(reasons)
    return tables, reasons


def stability_tables(view: View) -> tuple[Tables, str]:
    """With sentences on the models that have none."""
    tables, why_not = {}, [left_out("stability", view.models, "comparison of seeds")]
    for model in having("stability", view.models):
        if len(seeds := seeds_of(view, model)) < 2:
            why_not.append(f"{model.title} has one seed, and a comparison takes two.")
        elif len(table := stability.between_seeds(view.run, model, seeds, view.layer)):
            tables[model] = table
        else:
            why_not.append(f"{model.title}'s α is uniform, so it ranks no edge above another.")
    return able(tables, why_not)


def agreement_tables(view: View) -> tuple[Tables, str]:
    tables, why_not = {}, [left_out("effects", view.models)]
    for model in view.models:
        table = agreement.by_seed(view.run, model, seeds_of(view, model), view.layer, view.head)
        if table[["correlation", "auc"]].notna().any(axis=None):
            tables[model] = table
        if model.has("effects") and not table["nodes"].any():
            why_not.append(f"In {model.title}, no node's neighbours differ in both α and effect.")
    return able(tables, why_not)


def is_stable(view: View) -> Finding:
    tables, why_not = stability_tables(view)
    means = {model: table.mean() for model, table in reversed(tables.items())}
    model, (raw, rest) = next(iter(means.items()))
    listed = "; ".join(f"{x.title} {' and '.join(map(signed, own))}" for x, own in means.items())
    return Finding(
        f"Seeds {how_well(raw)} agree on where {model.title} attends ({signed(raw)}), and "
        f"{how_well(rest)} agree once degree is accounted for ({signed(rest)}).",
        f"Mean rank correlation of α over uniform between two seeds, in layer {view.layer} over "
        f"all heads, before and after accounting for the source's degree: {listed}. "
        f"{why_not}".strip(),
    )


def agrees(view: View) -> Finding:
    tables, why_not = agreement_tables(view)
    means = {model: table.mean() for model, table in reversed(tables.items())}
    model, own = next(iter(means.items()))
    clauses, details = [], []
    if pd.notna(value := own["correlation"]):
        manner = "runs against" if value <= -PARTLY else f"{how_well(value)} follows"
        clauses.append(f"{manner} each neighbour's effect on the prediction ({signed(value)})")
    if pd.notna(own["auc"]):
        clauses.append(f"ranks a marked edge above another {own['auc']:.0%} of the time")
    for other, row in means.items():
        effect = f"{signed(row['correlation'])} on {counted(round(row['nodes']), 'node')}"
        figures = [effect] * bool(row["nodes"]) + [f"AUC {row['auc']:.2f}"] * pd.notna(row["auc"])
        details.append(f"{other.title} {', '.join(figures)}")
    subject = f"{model.title}'s {f'head {view.head}' if view.head else 'attention'}"
    return Finding(
        f"In layer {view.layer}, {subject} {', and '.join(clauses)}.",
        f"Mean rank correlation within a neighbourhood: {'; '.join(details)}. {why_not}".strip(),
    )
