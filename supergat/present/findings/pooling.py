"""Is a collection's pooling an explanation? It should find the marks, and in every seed alike."""

import numpy as np
import pandas as pd

from supergat.analysis.pooling import ranking
from supergat.analysis.results.tables import mean_auc
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.split import TEST
from supergat.core.words import counted, sentences, signed
from supergat.present.findings.tables import (
    Tables,
    between_seeds,
    how_well,
    listed,
    means_of,
    require_any,
)
from supergat.runs.model import Model, having, left_out

# The least AUCs on the marks for these words.
FINDS = 0.85
PARTLY_FINDS = 0.6


def judged(view: View) -> str:
    """Name a graph on which the pooling is judged, as in "test molecule"."""
    graph = view.run.graph
    has_test_graphs = (graph.split == TEST).any()
    return f"test {graph.graphs.unit}" if has_test_graphs else graph.graphs.unit


def _scoring_models(view: View) -> tuple[list[Model], list[str]]:
    """Return the models that score nodes in the view's step, and sentences on the others."""
    models = [model for model in view.pair if model.scores_nodes(view.pool)]
    why_not = [left_out("pooling", view.pair)]
    for model in having("pooling", view.pair):
        if model in models:
            continue
        if view.pool == 1:
            why_not.append(f"{model.title} weighs all {view.run.graph.graphs.node_word}s alike.")
        else:
            why_not.append(f"{model.title} has no step {view.pool}.")
    return models, why_not


def marks_tables(view: View) -> tuple[Tables, str]:
    """Return each model's AUC on the marks by seed, and why any model has none."""
    run = view.run
    if run.graph.marks is None:
        raise SpecError(f"{run.graph.title} has no marks, so there is nothing to find.")
    models, why_not = _scoring_models(view)
    tables = {}
    for model in models:
        table = ranking.against_marks(run, model, tuple(run.shared_seeds(model)), view.pool)
        if table["graphs"].any():
            tables[model] = table
    if len(tables) < len(models):
        why_not.append(f"No {judged(view)} has both marked and unmarked nodes to rank.")
    return require_any(tables, why_not)


def stability_tables(view: View) -> tuple[Tables, str]:
    """Return each model's correlations of pooling between seeds, and why any model has none."""
    models, unable = _scoring_models(view)
    tables, why_not = between_seeds(
        view,
        models,
        lambda model, seeds: ranking.between_seeds(view.run, model, seeds, view.pool),
        "pooling ranks no node above another",
    )
    return require_any(tables, [*unable, *why_not])


def _answer_and_verb(auc: float) -> tuple[str, str]:
    """Return the words for an AUC on the marks."""
    if auc >= FINDS:
        return "Yes", "finds"
    if auc >= PARTLY_FINDS:
        return "Partly", "partly finds"
    return "No", "misses" if auc > 1 - PARTLY_FINDS else "avoids"


def _range_words(aucs: pd.Series) -> str:
    low = f"{aucs.min():.2f}"
    high = f"{aucs.max():.2f}"
    return low if low == high else f"{low} to {high}"


def finds_marks(view: View) -> Finding:
    """Say how often each model's pooling ranks a marked node above an unmarked one."""
    tables, why_not = marks_tables(view)
    graphs = view.run.graph.graphs
    models = list(reversed(tables))
    aucs = {model: tables[model]["auc"].mean() for model in models}
    subject, *others = models
    answer, _ = _answer_and_verb(aucs[subject])
    plain = (
        f"{answer}: {subject.title}'s pooling ranks a marked {graphs.node_word} above an unmarked "
        f"one {aucs[subject]:.0%} of the time"
    )
    for other in others:
        plain += f", and {other.title}'s {aucs[other]:.0%}"
    ranges = "; ".join(f"{model.title} {_range_words(tables[model]['auc'])}" for model in models)
    with_both = counted(int(tables[subject]["graphs"].max()), judged(view))
    detail = f"Mean AUC within each of the {with_both} that have both, by seed: {ranges}."
    what_is_marked = f"The marks are {graphs.marks_note}." if graphs.marks_note else ""
    return Finding(f"{plain}.", sentences(detail, what_is_marked, why_not))


def is_stable(view: View) -> Finding:
    """Say how well seeds agree on which nodes of a graph count."""
    tables, why_not = stability_tables(view)
    means = means_of(tables)
    subject, *others = means
    correlation = means[subject]["raw"]
    plain = (
        f"Seeds {how_well(correlation)} agree on which {view.run.graph.graphs.node_word}s count in "
        f"{subject.title} ({signed(correlation)})"
    )
    for other in others:
        correlation = means[other]["raw"]
        plain += f", and {how_well(correlation)} in {other.title} ({signed(correlation)})"
    detail = f"Mean rank correlation of two seeds' pooling scores within a {judged(view)}"
    if "unmarked" in means[subject]:
        detail += ", with and without its marks"
    return Finding(f"{plain}.", sentences(f"{detail}: {listed(means)}.", why_not))


def pools(view: View, model: Model) -> str:
    """Say briefly what a model's pooling does, or return "" where there is nothing to tell."""
    graph = view.run.graph
    auc = mean_auc(view.run, model, view.options("seed"), "marks_auc")
    if not np.isnan(auc):
        _, verb = _answer_and_verb(auc)
        marked = f"the marked {graph.graphs.node_word}s"
        return f"{model.short_title}'s pooling {verb} {marked} (AUC {auc:.2f})"
    if graph.marks is None and model.lambda_e:
        return f"With no marks, only edges supervise {model.short_title}"
    return ""
