"""What is predicted, and how a prediction is judged.

The engine, the plain trainer, the stopping rule and every table ask a `Task`. None of them knows
by itself what the outputs of a model mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from supergat.core.baselines import MAJORITY, PROPAGATION, Baseline, propagate_labels
from supergat.core.examples import Examples
from supergat.core.metrics import Array, Metric
from supergat.core.split import SPLIT_NAMES, TEST, TRAIN, UNUSED, VALIDATION

__all__ = ["SPLIT_NAMES", "TEST", "TRAIN", "UNUSED", "VALIDATION", "Classification", "Task"]


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """Some examples with their labels, their split, and the metric that judges a model on them."""

    examples: Examples
    labels: np.ndarray  # [example]
    split: np.ndarray  # [example] of UNUSED, TRAIN, VALIDATION or TEST
    metric: Metric

    @property
    @abstractmethod
    def num_outputs(self) -> int:
        """How many numbers a model gives for each example."""

    @property
    @abstractmethod
    def labelled(self) -> np.ndarray:
        """[example]: true where the label is known."""

    @abstractmethod
    def loss_labels(self) -> np.ndarray:
        """Return the labels, [example], in the type that `loss` and the metrics take."""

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
        return ("loss_v", "loss_e", *self.metric.columns, "val_loss", *self.examples.losses)

    def examples_in(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.split == part)

    def score(self, outputs: np.ndarray, part: int = TEST) -> float:
        """Return the metric on one part of the split, from the outputs for that part alone."""
        return self.metric.score(outputs, self.labels[self.split == part])

    def accuracy(self, predicted: Any, part: int = TEST) -> float:  # TEMPORARY
        return float((predicted == self.labels[self.split == part]).mean())

    def evaluate(self, ops: Any, outputs: list[Array], labels: list[Array]) -> dict[str, Array]:
        """Return an epoch's history values, from its training, validation and test outputs."""
        values = {}
        for column, part_outputs, part_labels in zip(
            self.metric.columns, outputs, labels, strict=True
        ):
            values[column] = self.metric.measure(ops.xp, part_outputs, part_labels)
        values["val_loss"] = self.loss(ops, outputs[1], labels[1])
        return values


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """Each example has one class, or -1 if that is unknown. A model gives a logit for each."""

    class_names: tuple[str, ...]

    @property
    def num_outputs(self) -> int:
        return len(self.class_names)

    @property
    def labelled(self) -> np.ndarray:
        return self.labels >= 0

    def loss_labels(self) -> np.ndarray:
        return self.labels.astype(np.int64)

    def training_labels(self) -> np.ndarray:
        return np.where(self.split == TRAIN, self.loss_labels(), -1)

    def loss(self, ops: Any, outputs: Array, labels: Array) -> Array:
        return ops.cross_entropy(outputs, labels)

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        if not outputs.shape[-1]:  # a recorded model without class scores
            return np.full(outputs.shape[:-1], -1)
        return outputs.argmax(-1)

    def prediction_columns(self, outputs: np.ndarray) -> dict[str, np.ndarray]:
        names = np.array([*self.class_names, ""])  # an unknown class, -1, picks the last
        columns = {"class": names[self.labels], "predicted": names[self.predict(outputs)]}
        probabilities = softmax(outputs, axis=1)
        for label, name in enumerate(self.class_names):
            columns[f"p({name})"] = probabilities[:, label]
        return columns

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
        test = self.examples_in(TEST)
        majority = np.zeros((len(test), self.num_outputs))
        majority[:, self.majority_class()] = 1
        links = self.examples.links
        if links is None:
            return {MAJORITY: majority}
        beliefs = propagate_labels(links, self.training_labels(), self.num_outputs, test)
        reached = beliefs.any(axis=1, keepdims=True)
        return {MAJORITY: majority, PROPAGATION: np.where(reached, beliefs, majority)}
