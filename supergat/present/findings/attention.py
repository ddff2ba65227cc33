"""What does attention follow? The sentences on where α goes across the whole graph."""

from typing import NamedTuple

import numpy as np

from supergat.analysis.attention import profiles
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.words import signed
from supergat.models.samplers.registry import SAMPLERS
from supergat.present.findings.tables import profile_of, sample_words
from supergat.runs.model import Model, arms_of

CORRELATED = 0.2  # the least rank correlation with degree that is worth a word
SAME_CLASS = 0.02  # likewise for the same-class share above uniform
NEARLY_FLAT = "is nearly flat"
NO_ATTENTION = Finding("Neither of these models has attention.")


def is_flat(low: float, high: float) -> bool:
    """Tell from the ends of its spread whether attention is nearly flat."""
    return high < profiles.FLAT * low


class Leaning(NamedTuple):
    """Where one model's attention goes, as means over seeds."""

    low: float  # the 5th percentile of α over uniform
    high: float  # the 95th
    correlation: float  # with the source's degree
    same_class: float  # the share on a node's own class, above what uniform attention gives it

    @property
    def is_flat(self) -> bool:
        return is_flat(self.low, self.high)

    @property
    def by_degree(self) -> str:
        """The adjective for the neighbours that it favours for their degree, if any."""
        if self.correlation >= CORRELATED:
            return "well-connected"
        return "less connected" if self.correlation <= -CORRELATED else ""

    @property
    def by_class(self) -> str:
        """The adjective for the neighbours that it favours for their class, if any."""
        if self.same_class >= SAME_CLASS:
            return "same-class"
        return "other-class" if self.same_class <= -SAME_CLASS else ""

    def in_full(self) -> str:
        """Describe it, to follow the subject "attention"."""
        kinds = " and ".join(filter(None, [self.by_degree, self.by_class]))
        if self.is_flat:
            return (
                f"{NEARLY_FLAT}, leaning slightly to {kinds} neighbours" if kinds else NEARLY_FLAT
            )
        if kinds:
            return f"favours {kinds} neighbours"
        if np.isnan(self.same_class):
            return "varies, but not with degree"
        return "varies, but with neither degree nor class"

    def briefly(self) -> str:
        """Describe it in fewer words, for a run's lesson."""
        if self.is_flat:
            return NEARLY_FLAT
        if not self.by_degree:
            return f"favours {self.by_class} neighbours" if self.by_class else "varies"
        words = f"favours {self.by_degree} neighbours"
        if np.isnan(self.same_class):
            return words
        if not self.by_class:
            return f"{words} of any class"
        often = "more" if self.same_class > 0 else "less"
        return f"{words}, who are {often} often of the node's class"


def leaning_of(view: View, model: Model) -> Leaning:
    """Return where a model's attention goes in the view's layer and head."""
    row = profile_of(view, profiles.overview, model).iloc[0]
    return Leaning(row["low"], row["high"], row["correlation"], row["same_class"])


def model_or_head(model: Model, head: int | None) -> str:
    return f"{model.title}'s head {head}" if head else model.title


def attention_or_head(model: Model, head: int | None) -> str:
    return model_or_head(model, head) if head else f"{model.title}'s attention"


def _subject(model: Model) -> str:
    """Name a model's attention, with the kind of its non-edges if that is not its usual one."""
    subject = f"{model.short_title}'s attention"
    for arm in arms_of([model]):
        if arm.lambda_e and arm.negatives != arm.model_type.negatives:
            return f"With {SAMPLERS[arm.negatives].label.lower()} non-edges, {subject}"
    return subject


def attends_to(view: View, model: Model) -> str:
    """Say briefly what a model attends to. The layer is named where another's may differ."""

    def in_layer(layer: int) -> Leaning:
        return leaning_of(view.changed(layer=layer, head=None), model)

    subject = _subject(model)
    if model in view.models and (view.layer > 1 or view.head):
        head = f", head {view.head}," if view.head else ""
        return f"{subject} in layer {view.layer}{head} {leaning_of(view, model).briefly()}"
    first = in_layer(1)
    if not first.is_flat:
        if not model.has("weights") and model.layers > 1:
            subject += " in layer 1"
        return f"{subject} {first.briefly()}"
    for layer in range(2, model.layers + 1):
        if not in_layer(layer).is_flat:
            return f"{subject} {NEARLY_FLAT} in layer 1 but not in layer {layer}"
    return f"{subject} {NEARLY_FLAT}"


def follows(view: View) -> Finding:
    """Say which neighbours the right model favours."""
    if not view.models:
        return NO_ATTENTION
    if not view.run.graph.num_edges:
        return Finding("This graph has no edges, so attention has nothing to follow.")
    leanings = {model: leaning_of(view, model) for model in reversed(view.models)}
    subject = view.models[-1]
    figures = "; ".join(
        f"{model.title} {leaning.low:.2f}× to {leaning.high:.2f}×, {signed(leaning.correlation)}"
        for model, leaning in leanings.items()
    )
    return Finding(
        f"In layer {view.layer}, {attention_or_head(subject, view.head)} "
        f"{leanings[subject].in_full()}.",
        "α over uniform from the 5th to the 95th percentile, and its rank correlation with the "
        f"source's degree, over {sample_words(view)}: {figures}.",
    )


def _how_many_are_flat(flat: int, heads: int) -> str:
    if flat == heads:
        return "all of them are"
    if flat > 1:
        return f"{flat} of them are"
    return f"{flat or 'none'} of them is"


def heads_differ(view: View) -> Finding:
    """Say whether a model's heads favour the same neighbours, and how many are flat."""
    if not view.models:
        return NO_ATTENTION
    with_several = [model for model in view.models if model.heads_in(view.layer) > 1]
    if not with_several:
        title = view.models[-1].title
        return Finding(f"Layer {view.layer} of {title} has one head, so none can differ.")
    model = with_several[-1]
    layer = view.snapshot(model).layer(view.layer)
    heads = model.heads_in(view.layer)
    agreement = profiles.head_agreement(layer)
    if np.isnan(agreement):
        return Finding(f"They do not: all {heads} of {model.title}'s heads attend uniformly.")
    spreads = [profiles.spread(layer, head) for head in range(1, heads + 1)]
    flat = sum(is_flat(low, high) for low, high in spreads)
    widest = int(np.ptp(spreads, axis=1).argmax())
    low, high = spreads[widest]
    how_many = _how_many_are_flat(flat, heads)
    manner = "mostly agree" if agreement > 0.5 else "favour different neighbours"
    return Finding(
        f"{model.title}'s {heads} heads {manner}, and {how_many} nearly flat.",
        f"Layer {view.layer}, {view.passes([view.seed])}: two heads' α correlate by "
        f"{signed(agreement)} on average. Head {widest + 1} varies most, from {low:.2f}× "
        f"to {high:.2f}× uniform (5th to 95th percentile).",
    )
