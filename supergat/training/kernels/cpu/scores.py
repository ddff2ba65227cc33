"""Which kernels compute which score. A score that `KERNELS` does not name runs in plain torch."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from supergat.models.scores.additive import Additive
from supergat.models.scores.base import LEAKY_SLOPE, Score
from supergat.models.scores.mixed import Mixed
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.uniform import Uniform
from supergat.models.scores.v2 import V2
from supergat.training.kernels.cpu import score_kernels as kernels
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.lanes import LANES

Ends = tuple[ndarray, ndarray]  # the source and the target of each pair


class ScoreKernels(ABC):
    """One replica's score in one layer. Backward methods add to `d_z` and `d_a`."""

    d_z: list[ndarray]
    d_a: Any

    def __init__(self, z: list[ndarray], a: Any) -> None:
        self.z, self.a = z, a
        self.nodes, self.channels, self.heads = z[0].shape

    @abstractmethod
    def e(self, ends: Ends) -> ndarray: ...

    @abstractmethod
    def e_backward(self, ends: Ends, d_e: ndarray) -> None: ...

    def evidence(self, ends: Ends) -> ndarray:
        """What predicts an edge, by head: f_e's input or, without f_e, the logit itself."""
        return self.e(ends)

    def evidence_backward(self, ends: Ends, d_evidence: ndarray) -> None:
        self.e_backward(ends, d_evidence)

    def finish_backward(self) -> None:
        """Pass on any gradient that was gathered by node."""
        return


class _Additive(ScoreKernels):
    def __init__(self, z: list[ndarray], a: ndarray) -> None:
        super().__init__(z, a)
        self.terms = zeros(2, self.nodes, self.heads)
        kernels.node_terms(z[0], a, self.terms)

    @cached_property
    def d_terms(self) -> ndarray:
        return zeros(*self.terms.shape)

    def e(self, ends: Ends) -> ndarray:
        kernels.additive(*ends, self.terms, e := empty(len(ends[0]), self.heads))
        return e

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        kernels.additive_backward(*ends, self.terms, d_e, self.d_terms)

    def finish_backward(self) -> None:
        kernels.node_terms_backward(self.z[0], self.a, self.d_terms, self.d_z[0], self.d_a)


class _DotEvidence(ScoreKernels):
    scale = 1.0

    def evidence(self, ends: Ends, negative_slope: float = 1.0) -> ndarray:
        out = empty(len(ends[0]), self.heads)
        kernels.dot(*ends, self.z[0], self.scale, negative_slope, out)
        return out

    def evidence_backward(
        self, ends: Ends, d_evidence: ndarray, negative_slope: float = 1.0
    ) -> None:
        kernels.dot_backward(*ends, self.z[0], self.scale, negative_slope, d_evidence, self.d_z[0])


class _Mixed(_DotEvidence, _Additive):
    def e(self, ends: Ends) -> ndarray:
        kernels.mixed(*ends, self.z[0], self.terms, e := empty(len(ends[0]), self.heads))
        return e

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        kernels.mixed_backward(*ends, self.z[0], self.terms, d_e, self.d_z[0], self.d_terms)


class _ScaledDot(_DotEvidence):
    def __init__(self, z: list[ndarray], a: None) -> None:
        super().__init__(z, a)
        self.scale = self.channels**-0.5

    def e(self, ends: Ends) -> ndarray:
        return self.evidence(ends, LEAKY_SLOPE)

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        self.evidence_backward(ends, d_e, LEAKY_SLOPE)


class _Uniform(ScoreKernels):
    def e(self, ends: Ends) -> ndarray:
        return zeros(len(ends[0]), self.heads)

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        """e depends on nothing."""


class _V2(ScoreKernels):
    def __init__(self, z: list[ndarray], a: ndarray) -> None:
        super().__init__(z, a)
        self.signs: dict[int, ndarray] = {}  # by the id of their ends, which the caller holds

    @cached_property
    def by_source(self) -> ndarray:
        return zeros(*self.z[0].shape)

    def e(self, ends: Ends) -> ndarray:
        tiles = (-(-size // LANES) for size in (self.heads, self.channels))
        signs = self.signs[id(ends)] = empty(*tiles, 2 * len(ends[0])).view(np.int64)
        kernels.v2(ends, tuple(self.z), self.a, signs, e := empty(len(ends[0]), self.heads))
        return e

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        kernels.v2_backward(*ends, self.signs[id(ends)], d_e, self.by_source, self.d_z[1])

    def finish_backward(self) -> None:
        kernels.v2_nodes_backward(tuple(self.z), self.a, self.by_source, tuple(self.d_z), self.d_a)


KERNELS: dict[type[Score], type[ScoreKernels]] = {
    Additive: _Additive,
    Mixed: _Mixed,
    ScaledDot: _ScaledDot,
    Uniform: _Uniform,
    V2: _V2,
}
