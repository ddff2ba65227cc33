"""Can a model's scores tell edges from non-edges?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.attention import pairs
from supergat.analysis.inspect import inspect
from supergat.analysis.results.tables import auc_of
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import joined, sentences, signed
from supergat.present.findings.attention import model_or_head
from supergat.present.findings.tables import profile_of, require_attention, sample_words
from supergat.runs.model import Model, left_out
from supergat.runs.run import Run

TELLING = 0.6  # an AUC below this hardly tells two kinds of pair apart
_QUANTITY_WORDS = {"e": ("score e", ""), "phi": ("φ", ""), "alpha": ("α over uniform", "×")}
_GROUP_WORDS = {
    "Edges": "edges",
    "Self-loops": "self-loops",
    "Non-edges": "non-edges",
    pairs.MATCHED: "those between equally popular nodes",
}


def scored(view: View) -> View:
    """Narrow a view to the models that have e and φ, or raise a SpecError if none has."""
    require_attention(view)
    models = view.scored_models
    if not models:
        raise SpecError(left_out("scores", view.models))
    if models == view.models:
        return view
    return replace(view, left=models[0], right=models[-1])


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


def _answer(view: View) -> tuple[str, EdgeAucs, str]:
    """Return the short answer, the right model's AUCs, and a sentence with everyone's.

    Raises:
        SpecError: If the models have no scores, or the graph has no pairs to compare.
    """
    view = scored(view)
    by_model = {
        model: EdgeAucs(_edge_auc(view, model, False), _edge_auc(view, model, True))
        for model in reversed(view.models)
    }
    aucs = by_model[view.models[-1]]
    if np.isnan(aucs.random):
        raise SpecError("This graph lacks edges or non-edges, so their scores cannot be compared.")
    baselines = _baseline_aucs(view.run.graph)
    rows = [f"{model.phi_title_in(view.layer)} {row.words}" for model, row in by_model.items()]
    rows += [f"{pairs.BASELINE_TITLES[name]} {row.words}" for name, row in baselines.items()]
    detail = (
        f"AUC against random and degree-matched non-edges, in layer {view.layer} over "
        f"{sample_words(view)}: {'; '.join(rows)}."
    )
    return _opening(aucs, baselines["degree_auc"]), aucs, detail


def tells_edges(view: View) -> Finding:
    """Say how often the right model ranks an edge above a non-edge, and whether by degree alone."""
    opening, aucs, detail = _answer(view)
    subject = model_or_head(view.scored_models[-1], view.head)
    plain = f"{opening}: {subject} ranks an edge above a non-edge {aucs.random:.0%} of the time"
    if not np.isnan(aucs.matched):
        plain += f", and above one between equally popular nodes {aucs.matched:.0%}"
    return Finding(f"{plain}.", sentences(detail, left_out("scores", view.models)))


@remembered
def _boxes_of(
    run: Run, model: Model, seed: int, layer: int, quantity: str, head: int | None
) -> pd.DataFrame:
    return pairs.box_table([inspect(run, model, seed)], layer, quantity, head)


def box_table(view: View) -> pd.DataFrame:
    """Return a row for each model in view and kind of pair, or raise a SpecError if none has."""
    place = (view.seed, view.layer, view.quantity, view.head)
    table = pd.concat([_boxes_of(view.run, model, *place) for model in view.models])
    if table.empty:
        raise SpecError("This graph has no edges, so there are no scores to compare.")
    return table


def _medians(view: View, table: pd.DataFrame) -> str:
    """Give the right model's median for each kind of pair."""
    model = view.models[-1]
    quantity, unit = _QUANTITY_WORDS[view.quantity]
    figures = (
        f"{signed(row.median).removeprefix('+')}{unit} on {_GROUP_WORDS[row.group]}"
        for row in table[table["model"] == model].itertuples()
    )
    return f"the median {quantity} in {model_or_head(model, view.head)} is {joined(figures)}"


def compares_boxes(view: View) -> Finding:
    """Give the medians of the right model's boxes, after the answer that its AUCs give."""
    require_attention(view)
    unscored = left_out("scores", view.models)
    if view.quantity == "alpha":
        medians = _medians(view, box_table(view))
        return Finding(f"α exists only on edges and self-loops: {medians}.", unscored)
    shown = scored(view.changed(head=None) if view.quantity == "phi" else view)  # φ has no head
    medians = _medians(shown, box_table(shown))
    if not len(pairs.sampled_non_edges(view.run.graph)):
        return Finding(f"This graph has no non-edges: {medians}.", unscored)
    opening, _, detail = _answer(shown)
    return Finding(f"{opening}: {medians}.", sentences(detail, unscored))
