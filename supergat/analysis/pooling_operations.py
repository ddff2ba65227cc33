"""The pooling operations in NumPy, on every graph of a collection in its own order."""

import numpy as np

from supergat.models.readouts.base import Members


class NumpyPooling:
    def tanh(self, s: np.ndarray) -> np.ndarray:
        return np.tanh(s)

    def graph_softmax(self, s: np.ndarray, members: Members) -> np.ndarray:
        weight = np.exp(s - np.maximum.reduceat(s, members.spans[:, 0])[members.graph])
        return weight / np.add.reduceat(weight, members.spans[:, 0])[members.graph]

    def graph_top(self, s: np.ndarray, members: Members) -> np.ndarray:
        kept = np.empty_like(s)
        kept[np.lexsort((-s[:, 0], members.graph)), 0] = members.top
        return kept

    def graph_sum(self, h: np.ndarray, weight: np.ndarray, members: Members) -> np.ndarray:
        return np.add.reduceat(h * weight, members.spans[:, 0])

    def graph_max(
        self, h: np.ndarray, weight: np.ndarray, kept: np.ndarray, members: Members
    ) -> np.ndarray:
        return np.maximum.reduceat(np.where(kept > 0, h * weight, -np.inf), members.spans[:, 0])
