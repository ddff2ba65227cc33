"""What is predicted, and how a prediction is judged.

The engine, the plain trainer, the stopping rule and every table ask a `Task`. None of them knows
by itself what the outputs of a model mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import softmax

from supergat.core.baselines import MAJORITY, MEAN, PROPAGATION, Baseline, propagate_labels
from supergat.core.errors import SpecError
from supergat.core.examples import Examples
from supergat.core.metrics import ACCURACY, ROC_AUC, Array, Metric
from supergat.core.split import SCORED_PARTS, SPLIT_NAMES, TEST, TRAIN, VALIDATION


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """Some examples with their labels, their split, and the metric that judges a model on them."""

    examples: Examples
    labels: np.ndarray  # [example]
    split: np.ndarray  # [example] of UNUSED, TRAIN, VALIDATION or TEST
    metric: Metric

    label_word: ClassVar[str]  # what one label is called

    @property
    @abstractmethod
    def num_outputs(self) -> int:
        """How many numbers a model gives for each example."""

    @property
    @abstractmethod
    def labelled(self) -> np.ndarray:
        """[example]: true where the label is known."""

    @property
    @abstractmethod
    def metrics(self) -> tuple[Metric, ...]:
        """Those that are tracked at every epoch and listed in tables. `metric` is among them."""

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """[example]: the group whose share a split keeps in each part, or -1 without a label."""

    @abstractmethod
    def pyg_labels(self) -> np.ndarray:
        """Return the labels, [example], as a PyG Data holds them in `y`."""

    @abstractmethod
    def loss_labels(self) -> np.ndarray:
        """Return what a network is trained to give, [example], in the type that `loss` takes."""

    @abstractmethod
    def in_units(self, outputs: Array) -> Array:
        """Turn what a network gives in training into outputs on the scale of the labels."""

    @abstractmethod
    def training_labels(self) -> np.ndarray:
        """Return `loss_labels` with every example outside the training set made unknown."""

    @abstractmethod
    def loss(self, ops: Any, outputs: Array, labels: Array) -> Array:
        """Return the mean loss of some examples, in the operations of the device that trains."""

    @abstractmethod
    def predict(self, outputs: np.ndarray) -> np.ndarray:
        """Return the prediction for each row of outputs [example, output]."""

    @abstractmethod
    def distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return how far each row of outputs has moved, where 1 is a whole change of mind."""

    @abstractmethod
    def changed(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return a mask of the predictions that differ enough to matter."""

    @abstractmethod
    def improved(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return a mask of the examples whose prediction went from a bad one to a good one."""

    @abstractmethod
    def explained_output(self, outputs: np.ndarray) -> np.ndarray:
        """Return factors [example, output] that combine each row into the one number to explain."""

    @abstractmethod
    def further_names(self) -> tuple[str, ...]:
        """Name the results that are measured once, on the test examples, beside `metrics`."""

    @abstractmethod
    def further_results(self, outputs: np.ndarray) -> dict[str, float]:
        """Return those of them that can be had from the outputs for the test examples."""

    @abstractmethod
    def prediction_columns(self, outputs: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns of a table that sets each example's label beside its prediction."""

    @abstractmethod
    def baseline_outputs(self) -> dict[Baseline, np.ndarray]:
        """Return each baseline's outputs for the test examples. The first ignores its input."""

    @property
    def unit(self) -> str:
        return self.examples.unit

    @property
    def history_columns(self) -> tuple[str, ...]:
        """What training records at each epoch.

        loss_v, loss_e and loss_p are those of the step, with dropout. The others are measured in
        evaluation mode.
        """
        first, *others = self.metrics
        further = [column for metric in others for column in metric.columns]
        return ("loss_v", "loss_e", *first.columns, "val_loss", *self.examples.losses, *further)

    @abstractmethod
    def require_measurable(self) -> None:
        """Raise if the metric cannot be computed on some part of the split."""

    def examples_in(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.split == part)

    def score(self, outputs: np.ndarray, part: int = TEST) -> float:
        """Return the metric on one part of the split, from the outputs for that part alone."""
        return self.metric.score(outputs, self.labels[self.split == part])

    def scores(self, outputs: np.ndarray, part: int = TEST) -> dict[str, float]:
        """Return each of `metrics` on one part, under the name of its column."""
        labels = self.labels[self.split == part]
        return {
            metric.columns[SCORED_PARTS.index(part)]: metric.score(outputs, labels)
            for metric in self.metrics
        }

    def evaluate(self, ops: Any, outputs: list[Array], labels: list[Array]) -> dict[str, Array]:
        """Return an epoch's history values, from its training, validation and test outputs."""
        values = {}
        for metric in self.metrics:
            for part, column in enumerate(metric.columns):
                values[column] = metric.measure(ops.xp, outputs[part], labels[part])
        values["val_loss"] = self.loss(ops, outputs[1], labels[1])
        return values


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """Each example has one class, or -1 if that is unknown. A model gives a logit for each."""

    class_names: tuple[str, ...]

    label_word = "class"

    @property
    def num_outputs(self) -> int:
        return len(self.class_names)

    @property
    def labelled(self) -> np.ndarray:
        return self.labels >= 0

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return tuple(dict.fromkeys([ACCURACY, self.metric]))

    @property
    def strata(self) -> np.ndarray:
        return self.labels

    def pyg_labels(self) -> np.ndarray:
        return self.labels.astype(np.int64)

    def loss_labels(self) -> np.ndarray:
        return self.pyg_labels()

    def in_units(self, outputs: Array) -> Array:
        return outputs

    def training_labels(self) -> np.ndarray:
        return np.where(self.split == TRAIN, self.loss_labels(), -1)

    def loss(self, ops: Any, outputs: Array, labels: Array) -> Array:
        return ops.cross_entropy(outputs, labels)

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        if not outputs.shape[-1]:  # a recorded model without class scores
            return np.full(outputs.shape[:-1], -1)
        return outputs.argmax(-1).astype(np.int16)

    def distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return the total variation distance between the class probabilities."""
        moved = softmax(after.astype(float), axis=1) - softmax(before.astype(float), axis=1)
        return abs(moved).sum(axis=1) / 2

    def changed(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return before != after

    def improved(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return ~self.correct(before) & self.correct(after)

    def explained_output(self, outputs: np.ndarray) -> np.ndarray:
        """Pick the second class's log-odds, or among more classes the predicted one's logit."""
        if self.num_outputs == 2:
            return np.tile([-1.0, 1.0], (len(outputs), 1))
        return np.eye(self.num_outputs)[self.predict(outputs)]

    def further_names(self) -> tuple[str, ...]:
        needs_roc_auc = self.num_outputs == 2 and ROC_AUC not in self.metrics
        return (ROC_AUC.name,) if needs_roc_auc else ()

    def further_results(self, outputs: np.ndarray) -> dict[str, float]:
        if not (self.further_names() and self.class_counts(TEST).all()):
            return {}
        return {ROC_AUC.name: ROC_AUC.score(outputs, self.labels[self.split == TEST])}

    def prediction_columns(self, outputs: np.ndarray) -> dict[str, np.ndarray]:
        names = np.array([*self.class_names, ""])  # an unknown class, -1, picks the last
        columns = {"class": names[self.labels], "predicted": names[self.predict(outputs)]}
        probabilities = softmax(outputs, axis=1)
        for label, name in enumerate(self.class_names):
            columns[f"p({name})"] = probabilities[:, label]
        return columns

    def require_measurable(self) -> None:
        for part in SCORED_PARTS:
            if self.metric is ROC_AUC and not self.class_counts(part).all():
                raise SpecError(
                    f"ROC AUC needs both classes, but this split's {SPLIT_NAMES[part]} "
                    f"{self.unit}s all have one. Choose another split, or accuracy."
                )

    def correct(self, predictions: np.ndarray) -> np.ndarray:
        """Return [example]: true where a known class was predicted."""
        return (predictions == self.labels) & self.labelled

    def class_counts(self, part: int) -> np.ndarray:
        return np.bincount(self.labels[self.split == part], minlength=self.num_outputs)

    def majority_class(self) -> int:
        """Return the commonest training class."""
        training = self.class_counts(TRAIN)
        validation = self.class_counts(VALIDATION)
        # Balanced splits tie, and the validation labels settle that.
        return int(np.where(training == training.max(), validation, -1).argmax())

    def baseline_outputs(self) -> dict[Baseline, np.ndarray]:
        """Return the outputs of the majority class and, on one graph, of label propagation."""
        test = self.examples_in(TEST)
        majority = np.zeros((len(test), self.num_outputs))
        majority[:, self.majority_class()] = 1
        links = self.examples.links
        if links is None:
            return {MAJORITY: majority}
        beliefs = propagate_labels(links, self.training_labels(), self.num_outputs, test)
        reached = beliefs.any(axis=1, keepdims=True)
        return {MAJORITY: majority, PROPAGATION: np.where(reached, beliefs, majority)}


class Standardisation(NamedTuple):
    """The mean and the standard deviation of the training examples' measurements."""

    mean: float = 0
    sd: float = 1

    @classmethod
    def of(cls, values: np.ndarray) -> "Standardisation":
        if not len(values):
            return cls()
        return cls(float(values.mean()), float(values.std()) or 1)


@dataclass(frozen=True, eq=False)
class Regression(Task):
    """Each example has a measured number, or NaN if that is unknown. A model gives one number.

    A network trains on standardised values. Everything that is shown is in the user's units.
    """

    name: str  # of what was measured
    scale: Standardisation

    label_word = "value"

    @property
    def num_outputs(self) -> int:
        return 1

    @property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.labels)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.metric,)

    @property
    def strata(self) -> np.ndarray:
        return np.where(self.labelled, 0, -1)

    @property
    def tolerance(self) -> float:
        """The least change in a prediction that counts as one."""
        return self.scale.sd / 4

    def pyg_labels(self) -> np.ndarray:
        return self.labels.astype(np.float32)

    def loss_labels(self) -> np.ndarray:
        return ((self.labels - self.scale.mean) / self.scale.sd).astype(np.float32)

    def training_labels(self) -> np.ndarray:
        return np.where(self.split == TRAIN, self.loss_labels(), np.float32("nan"))

    def in_units(self, outputs: Array) -> Array:
        return outputs * self.scale.sd + self.scale.mean

    def loss(self, ops: Any, outputs: Array, labels: Array) -> Array:
        return ops.squared_error(outputs, labels)

    def evaluate(self, ops: Any, outputs: list[Array], labels: list[Array]) -> dict[str, Array]:
        values = super().evaluate(ops, outputs, labels)
        for column in self.metric.columns:  # these were measured on standardised values
            values[column] = values[column] * self.scale.sd
        return values

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        if not outputs.shape[-1]:  # a recorded model without predictions
            return np.full(outputs.shape[:-1], np.nan)
        return outputs[..., 0]

    def distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return the change in standard deviations of the training measurements."""
        return abs(after.astype(float) - before)[:, 0] / self.scale.sd

    def changed(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return abs(after - before) > self.tolerance

    def improved(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return abs(before - self.labels) - abs(after - self.labels) > self.tolerance

    def require_measurable(self) -> None:
        """Refuse nothing, since any example has an error."""

    def explained_output(self, outputs: np.ndarray) -> np.ndarray:
        return np.ones(outputs.shape)

    def further_names(self) -> tuple[str, ...]:
        return ("mae", "r2")

    def further_results(self, outputs: np.ndarray) -> dict[str, float]:
        measured = self.labels[self.split == TEST]
        errors = self.predict(outputs) - measured
        results = {"mae": float(abs(errors).mean())}
        if measured.var() > 0:
            results["r2"] = float(1 - (errors**2).mean() / measured.var())
        return results

    def prediction_columns(self, outputs: np.ndarray) -> dict[str, np.ndarray]:
        return {"measured": self.labels, "predicted": self.predict(outputs)}

    def baseline_outputs(self) -> dict[Baseline, np.ndarray]:
        return {MEAN: np.full((len(self.examples_in(TEST)), 1), self.scale.mean)}
