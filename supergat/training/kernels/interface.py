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

from supergat.core.edges import entries
from supergat.core.graph import Graph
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
        """The transpose's starts and columns, and the place of each of its entries in `values`."""
        matrix = self._matrix
        device = self.values.device
        numbered = (np.arange(matrix.nnz), matrix.indices, matrix.indptr)
        flipped = sparse.csr_array(numbered, shape=matrix.shape).tocsc()
        starts = int32(flipped.indptr, device)
        columns = int32(flipped.indices, device)
        return starts, columns, int32(flipped.data, device)


class Neighbourhoods:
    """The incoming edges, self-loop included, of the nodes whose output is wanted.

    `source` and `target` are places in `given`: the ascending nodes that the layer has inputs for.
    """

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
        """Gather a graph's pairs. `ratio` is how many non-edges a step draws for each edge."""
        source, target = entries(graph.adjacency)
        non_edges = SAMPLERS[sampler].non_edges(graph)
        negatives = round(ratio * len(source)) if non_edges.count else 0
        tensors: Any = {
            name: torch.as_tensor(value, device=device)
            for name, value in vars(non_edges).items()
            if isinstance(value, np.ndarray)
        }
        on_device = replace(non_edges, **tensors)
        return cls(int32(source, device), int32(target, device), non_edges, on_device, negatives)

    @cached_property
    def shortcuts(self) -> tuple[np.ndarray, np.ndarray, int]:
        """An index for searching the gaps quickly: (gaps, places, shift).

        The search for number n may start at gaps[places[n >> shift]].
        """
        count = self.non_edges.count
        gaps = np.append(self.non_edges.gaps, count)  # this last one ends every search
        # About four buckets for each gap, so that most searches start where they end.
        bucket_width = count // (4 * len(gaps))
        shift = max(bucket_width.bit_length() - 1, 0)
        bucket_starts = np.arange((count >> shift) + 1) << shift
        places = np.searchsorted(gaps, bucket_starts, side="right").astype(np.int32)
        return gaps, places, shift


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

    `attend` reports the edge loss, [R], which is 0 without pairs.
    """

    @property
    def xp(self) -> Any:
        """The library whose arrays the operations take and return: torch or NumPy."""

    def view(self, tensor: Tensor) -> Array:
        """Return a tensor's memory as one of those arrays."""

    def differentiate(
        self,
        function: Callable[..., Sequence[Array]],
        inputs: Sequence[Array],
        factors: Sequence[Array],
    ) -> tuple[list[Array], list[Array]]:
        """Return `function(*inputs)`, and the inputs' gradients of Σ factor × result."""

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        """Return the mean cross-entropy, [R], of logits [R, T, class] against labels [T]."""

    def squared_error(self, outputs: Array, labels: Array) -> Array:
        """Return the mean squared error, [R], of outputs [R, T, 1] against labels [T]."""

    def marks_loss(self, s: Array, marks: Array) -> Array:
        """Return the mean binary cross-entropy, [R], of scores [R, N, 1] against marks [N, 1]."""

    def sample_pairs(self, pool: PairPool, keys: Array, thresholds: Array) -> Pairs:
        """Draw negatives and keep each pair with p_e. `keys` is [purpose, R]."""

    def adam_step(self, weights: Array, gradient: Array, state: Adam, step: Array) -> None:
        """Update [R, parameter] weights in place; `step` is [1] and counts from 1."""
