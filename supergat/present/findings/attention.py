"""Where a model's attention goes across the whole graph, in a few words."""

from typing import NamedTuple

import numpy as np

from supergat.analysis.attention import profiles
from supergat.analysis.views import View
from supergat.models.samplers.registry import SAMPLERS
from supergat.present.findings.tables import profile_of
from supergat.runs.model import Model, arms_of

CORRELATED = 0.2  # the least rank correlation with degree that is worth a word
SAME_CLASS = 0.02  # likewise for the same-class share above uniform
NEARLY_FLAT = "is nearly flat"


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

    def in_words(self) -> str:
        """Describe it, to follow the subject "attention"."""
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
        return f"{subject} in layer {view.layer}{head} {leaning_of(view, model).in_words()}"
    first = in_layer(1)
    if not first.is_flat:
        if not model.has("weights") and model.layers > 1:
            subject += " in layer 1"
        return f"{subject} {first.in_words()}"
    for layer in range(2, model.layers + 1):
        if not in_layer(layer).is_flat:
            return f"{subject} {NEARLY_FLAT} in layer 1 but not in layer {layer}"
    return f"{subject} {NEARLY_FLAT}"
