"""What is predicted, and how a prediction is scored. The examples of a task are the nodes of one
graph, or the graphs of a collection."""

from dataclasses import dataclass
from typing import Any

import numpy as np

UNUSED, TRAIN, VALIDATION, TEST = range(4)
SPLIT_NAMES = ("unused", "train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Task:
    labels: np.ndarray  # [example], -1 where unknown
    split: np.ndarray  # [example] of UNUSED, TRAIN, VALIDATION or TEST
    class_names: tuple[str, ...]
    unit: str = "node"  # what an example is

    def examples_in(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.split == part)

    def class_counts(self, part: int) -> np.ndarray:
        return np.bincount(self.labels[self.split == part], minlength=len(self.class_names))

    @staticmethod
    def loss(ops: Any, logits: Any, labels: Any) -> Any:
        """In the operations of the device that trains."""
        return ops.cross_entropy(logits, labels)

    @staticmethod
    def predict(logits: Any) -> Any:
        """From [..., class] logits of torch or NumPy; -1 throughout if there are no classes."""
        return logits.argmax(-1) if logits.shape[-1] else np.full(logits.shape[:-1], -1)

    def correct(self, predictions: np.ndarray) -> np.ndarray:
        return (predictions == self.labels) & (self.labels >= 0)

    def accuracy(self, predicted: Any, part: int = TEST) -> float:
        """`predicted` is for the part's examples alone."""
        return float((predicted == self.labels[self.split == part]).mean())
