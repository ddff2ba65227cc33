"""What the engine asks of a set of operations, and the arrays that pass between them.

R counts replicas, T the nodes whose output is wanted, and P pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from supergat.core.graph import Graph, entries
from supergat.models.network import Operations
from supergat.models.samplers.base import NonEdges
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.scores.base import Array

ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8


def int32(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.tensor(array, dtype=torch.int32, device=device)


class SparseRows:
    """A constant CSR matrix on a device."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device) -> None:
        self._matrix = matrix
        self.starts = int32(matrix.indptr, device)
        self.columns = int32(matrix.indices, device)
        self.values = torch.tensor(matrix.data, dtype=torch.float32, device=device)

    @cached_property
    def transposed(self) -> tuple[Tensor, Tensor, Tensor]:
        """(starts, columns, the position of each entry in `values`) of the transpose."""
        matrix, device = self._matrix, self.values.device
        numbered = (np.arange(matrix.nnz), matrix.indices, matrix.indptr)
        flipped = sparse.csr_array(numbered, shape=matrix.shape).tocsc()
        starts, columns = int32(flipped.indptr, device), int32(flipped.indices, device)
        return starts, columns, int32(flipped.data, device)


class Neighbourhoods:
    """The incoming edges, self-loop included, of the nodes whose output is wanted. `source` and
    `target` are places in `given`, the ascending nodes for which the layer has an input."""

    def __init__(
        self, graph: Graph, nodes: np.ndarray, given: np.ndarray, device: torch.device
    ) -> None:
        rows = graph.looped[nodes]
        source, row = entries(rows)
        self.count = len(nodes)  # T
        self.starts = int32(rows.indptr, device)  # [T + 1]
        self.source = int32(np.searchsorted(given, source), device)  # [edge]
        self.target = int32(np.searchsorted(given, nodes)[row], device)  # [edge]
        self.row = torch.tensor(row, device=device)  # [edge], the target's place in `nodes`
        # [T], each wanted node's place in `given`; or None where the two are the same.
        self.places = None
        if not np.array_equal(nodes, given):
            self.places = torch.tensor(np.searchsorted(given, nodes), device=device)


@dataclass(frozen=True, eq=False)
class PairPool:
    """Every directed edge, and the non-edges from which to draw `negatives` a step."""

    source: Tensor
    target: Tensor
    non_edges: NonEdges
    on_device: NonEdges  # the same, with a tensor for each array
    negatives: int

    @classmethod
    def of(cls, graph: Graph, sampler: str, ratio: float, device: torch.device) -> "PairPool":
        source, target = entries(graph.adjacency)
        non_edges = SAMPLERS[sampler].non_edges(graph)
        negatives = round(ratio * len(source)) if non_edges.count else 0
        arrays = {name: x for name, x in vars(non_edges).items() if isinstance(x, np.ndarray)}
        tensors: Any = {name: torch.as_tensor(x, device=device) for name, x in arrays.items()}
        on_device = replace(non_edges, **tensors)
        return cls(int32(source, device), int32(target, device), non_edges, on_device, negatives)

    @cached_property
    def shortcuts(self) -> tuple[np.ndarray, np.ndarray, int]:
        """(gaps, places, shift). The search of the gaps for number n may start at
        places[n >> shift], and an added last gap ends every search."""
        count = self.non_edges.count
        gaps = np.append(self.non_edges.gaps, count)
        shift = max((count // (4 * len(gaps))).bit_length() - 1, 0)
        firsts = np.arange((count >> shift) + 1) << shift
        return gaps, np.searchsorted(gaps, firsts, side="right").astype(np.int32), shift


class Pairs(NamedTuple):
    """One step's sample for the edge loss: `positives` edges, then the negatives."""

    source: Array  # [R, P]
    target: Array  # [R, P]
    kept: Array  # [R, P], 1.0 or 0.0
    positives: int


class Adam(NamedTuple):
    """Optimiser state. Only the first `decayed` parameters of a replica feel weight decay."""

    mean: Array  # [R, parameter]
    variance: Array  # [R, parameter]
    learning_rate: Array  # [R]
    decay: Array  # [R]
    decayed: int


class Ops(Operations, Protocol):
    """The network's operations, with a leading replica axis, and those of a training step.
    `attend` reports the edge loss [R], which is 0 without pairs."""

    @property
    def xp(self) -> Any:
        """The library whose arrays the operations take and return: torch or NumPy."""

    def view(self, tensor: Tensor) -> Array:
        """The same memory as one of those arrays."""

    def differentiate(
        self,
        function: Callable[..., Sequence[Array]],
        inputs: Sequence[Array],
        factors: Sequence[Array],
    ) -> tuple[list[Array], list[Array]]:
        """The results of `function(*inputs)`, and the inputs' gradients of Σ factor × result."""

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        """The mean over nodes, [R], from logits [R, T, class] and labels [T]."""

    def squared_error(self, outputs: Array, labels: Array) -> Array:
        """Return the mean squared error, [R], of outputs [R, T, 1] against labels [T]."""

    def marks_loss(self, s: Array, marks: Array) -> Array:
        """The mean binary cross-entropy, [R], from scores [R, N, 1] and marks [N, 1] of 0 or 1."""

    def sample_pairs(self, pool: PairPool, keys: Array, thresholds: Array) -> Pairs:
        """Draw negatives and keep each pair with p_e. `keys` is [purpose, R]."""

    def adam_step(self, weights: Array, gradient: Array, state: Adam, step: Array) -> None:
        """Update [R, parameter] weights in place; `step` is [1] and counts from 1."""
