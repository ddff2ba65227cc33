"""Is attention an explanation? It must be stable between seeds, and follow what has an effect."""

import pandas as pd

from supergat.analysis.attention import agreement, stability
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.words import counted, joined, sentences, signed
from supergat.present.findings.attention import (
    NEARLY_FLAT,
    attention_or_head,
    leaning_of,
)
from supergat.present.findings.tables import (
    PARTIAL_CORRELATION,
    Tables,
    between_seeds,
    how_well,
    listed,
    means_of,
    require_any,
    require_attention,
    seeds_of,
)
from supergat.runs.model import having, left_out


def stability_tables(view: View) -> tuple[Tables, str]:
    """Return each model's correlations of α between seeds, and why any model has none."""
    require_attention(view)
    tables, why_not = between_seeds(
        view,
        having("stability", view.models),
        lambda model, seeds: stability.between_seeds(view.run, model, seeds, view.layer),
        "α is uniform, so it ranks no edge above another",
    )
    unable = left_out("stability", view.models, "comparison of seeds")
    return require_any(tables, [unable, *why_not])


def agreement_tables(view: View) -> tuple[Tables, str]:
    """Return each model's agreement with effects and true edges, and why any model has none."""
    require_attention(view)
    tables = {}
    why_not = [left_out("effects", view.models)]
    for model in view.models:
        table = agreement.by_seed(view.run, model, seeds_of(view, model), view.layer, view.head)
        if table[["correlation", "auc"]].notna().any(axis=None):
            tables[model] = table
        if model.has("effects") and not table["nodes"].any():
            why_not.append(f"In {model.title}, no node's neighbours differ in both α and effect.")
    return require_any(tables, why_not)


def _flatness_caution(view: View) -> str:
    """Warn of the models whose α is so even that its ranks mean little."""
    flat = [model.title for model in view.models if leaning_of(view, model).is_flat]
    if not flat:
        return ""
    return f"In {joined(flat)}, α {NEARLY_FLAT}, so small differences decide its ranks."


def is_stable(view: View) -> Finding:
    """Say how well seeds agree on α, before and after accounting for degree."""
    tables, why_not = stability_tables(view)
    means = means_of(tables)
    subject = next(iter(means))
    raw, without_degree = means[subject]
    detail = (
        f"Mean rank correlation of α over uniform between two seeds, in layer {view.layer} over "
        f"all heads, before and after accounting for the source's degree: {listed(means)}."
    )
    return Finding(
        f"Seeds {how_well(raw)} agree on where {subject.title} attends ({signed(raw)}), and "
        f"{how_well(without_degree)} agree once degree is accounted for "
        f"({signed(without_degree)}).",
        sentences(detail, why_not, _flatness_caution(view.changed(head=None))),
    )


def _agreement_clauses(means: pd.Series) -> list[str]:
    """Say how α goes with the neighbours' effects and with the true edges, as far as is known."""
    clauses = []
    correlation = means["correlation"]
    if pd.notna(correlation):
        manner = f"{how_well(correlation)} follows"
        if correlation <= -PARTIAL_CORRELATION:
            manner = "runs against"
        clauses.append(
            f"{manner} each neighbour's effect on the prediction ({signed(correlation)})"
        )
    if pd.notna(means["auc"]):
        clauses.append(f"ranks a marked edge above another {means['auc']:.0%} of the time")
    return clauses


def _agreement_figures(means: pd.Series) -> str:
    """Give those of a model's correlation and AUC that were measured."""
    figures = []
    if means["nodes"]:
        figures.append(
            f"{signed(means['correlation'])} on {counted(round(means['nodes']), 'node')}"
        )
    if pd.notna(means["auc"]):
        figures.append(f"AUC {means['auc']:.2f}")
    return ", ".join(figures)


def agrees(view: View) -> Finding:
    """Say how well α follows each neighbour's measured effect, and the edges that should count."""
    tables, why_not = agreement_tables(view)
    means = means_of(tables)
    subject = next(iter(means))
    clauses = ", and ".join(_agreement_clauses(means[subject]))
    figures = "; ".join(f"{model.title} {_agreement_figures(row)}" for model, row in means.items())
    detail = f"Mean rank correlation within a neighbourhood: {figures}."
    return Finding(
        f"In layer {view.layer}, {attention_or_head(subject, view.head)} {clauses}.",
        sentences(detail, why_not, _flatness_caution(view)),
    )
