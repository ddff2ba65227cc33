"""Can a model's scores tell edges from non-edges?"""

from typing import NamedTuple

import numpy as np

from supergat.analysis.attention import pairs
from supergat.analysis.results.tables import auc_of
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.graph import Graph
from supergat.core.words import sentences
from supergat.present.findings.attention import NO_ATTENTION, model_or_head
from supergat.present.findings.tables import profile_of, sample_words
from supergat.runs.model import Model, left_out

TELLING = 0.6  # an AUC below this hardly tells two kinds of pair apart


class EdgeAucs(NamedTuple):
    """How often an edge ranks above a non-edge of each kind. It is NaN where there is none."""

    random: float
    matched: float

    @property
    def words(self) -> str:
        return " and ".join(f"{auc:.2f}" for auc in self if not np.isnan(auc))


def _edge_auc(view: View, model: Model, matched: bool) -> float:
    """Return the AUC of a model's ROC curve."""
    if view.head:
        return profile_of(view, pairs.ROCS[matched], model).auc.mean()
    # The run has it stored for all heads together.
    by_seed = [auc_of(view.run, model, seed, view.layer, matched) for seed in view.sample_seeds]
    return float(np.mean(by_seed))


def _baseline_aucs(graph: Graph) -> dict[str, EdgeAucs]:
    random = pairs.training_baselines(graph, False)
    matched = pairs.training_baselines(graph, True)
    return {name: EdgeAucs(random[name], matched[name]) for name in random}


def _opening(aucs: EdgeAucs, by_degree: EdgeAucs) -> str:
    """Answer the question in a few words. `by_degree` is what degrees alone achieve."""
    if not np.isnan(aucs.matched):
        half_its_lead = (aucs.random + 0.5) / 2
        # Degrees still beat chance on matched non-edges where most pairs of hubs are linked.
        if aucs.matched >= max(TELLING, by_degree.matched + 0.05, half_its_lead):
            return "Yes, it knows which pairs are linked"
        if aucs.random >= TELLING:
            return "Mostly by which nodes are popular"
    return "Yes" if aucs.random >= TELLING else "Hardly"


def tells_edges(view: View) -> Finding:
    """Say how often the right model ranks an edge above a non-edge, and whether by degree alone."""
    if not view.models:
        return NO_ATTENTION
    models = view.scored_models
    unscored = left_out("scores", view.models)
    if not models:
        return Finding("That cannot be told from α, which exists only on edges.", unscored)
    # The box plots of φ are over all heads.
    shown = view.changed(head=None) if view.chart != "roc" and view.quantity == "phi" else view
    by_model = {
        model: EdgeAucs(_edge_auc(shown, model, False), _edge_auc(shown, model, True))
        for model in reversed(models)
    }
    subject = models[-1]
    aucs = by_model[subject]
    if np.isnan(aucs.random):
        return Finding("This graph lacks edges or non-edges, so their scores cannot be compared.")
    baselines = _baseline_aucs(view.run.graph)
    plain = (
        f"{_opening(aucs, baselines['degree_auc'])}: {model_or_head(subject, shown.head)} ranks an "
        f"edge above a non-edge {aucs.random:.0%} of the time"
    )
    if not np.isnan(aucs.matched):
        plain += f", and above one between equally popular nodes {aucs.matched:.0%}"
    rows = [f"{model.phi_title_in(view.layer)} {row.words}" for model, row in by_model.items()]
    rows += [f"{pairs.BASELINE_TITLES[name]} {row.words}" for name, row in baselines.items()]
    detail = (
        f"AUC against random and degree-matched non-edges, in layer {view.layer} over "
        f"{sample_words(view)}: {'; '.join(rows)}."
    )
    return Finding(f"{plain}.", sentences(detail, unscored))
