"""Which kernels compute which score. A score that `KERNELS` does not name runs in plain torch."""

import math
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
from supergat.training.kernels.cpu.score_kernels import Ends


class ScoreKernels(ABC):
    """One replica's score in one layer. Backward methods add to `d_z` and `d_a`."""

    d_z: list[ndarray]
    d_a: Any

    def __init__(self, z: list[ndarray], a: Any) -> None:
        self.z = z  # for each projection, [node, channel, head]
        self.a = a  # [vector, channel, head], or None
        self.nodes, self.channels, self.heads = z[0].shape

    @abstractmethod
    def e(self, ends: Ends) -> ndarray:
        """Return the score of each pair, [pair, head] (Eq. 1)."""

    @abstractmethod
    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        """Pass on the gradient of what `e` returned for these ends."""

    def evidence(self, ends: Ends) -> ndarray:
        """Return what predicts an edge, [pair, head]: f_e's input or, without f_e, the logit."""
        return self.e(ends)

    def evidence_backward(self, ends: Ends, d_evidence: ndarray) -> None:
        self.e_backward(ends, d_evidence)

    def finish_backward(self) -> None:
        """Pass on any gradient that was gathered by node."""
        return


class _Additive(ScoreKernels):
    """GAT's score. Gradients are gathered by node, and reach z and a once, at the end."""

    def __init__(self, z: list[ndarray], a: ndarray) -> None:
        super().__init__(z, a)
        self.terms = zeros(2, self.nodes, self.heads)
        kernels.node_terms(z[0], a, self.terms)

    @cached_property
    def d_terms(self) -> ndarray:
        return zeros(*self.terms.shape)

    def e(self, ends: Ends) -> ndarray:
        e = empty(len(ends[0]), self.heads)
        kernels.additive(*ends, self.terms, e)
        return e

    def e_backward(self, ends: Ends, d_e: ndarray) -> None:
        kernels.additive_backward(*ends, self.terms, d_e, self.d_terms)

    def finish_backward(self) -> None:
        kernels.node_terms_backward(self.z[0], self.a, self.d_terms, self.d_z[0], self.d_a)


class _DotEvidence(ScoreKernels):
    """A score whose evidence for an edge is scale × z_i · z_j."""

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
        e = empty(len(ends[0]), self.heads)
        kernels.mixed(*ends, self.z[0], self.terms, e)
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
        """Do nothing, since e is a constant."""


class _V2(ScoreKernels):
    """GATv2's score. Gradients are gathered by node, and reach z and a once, at the end."""

    def __init__(self, z: list[ndarray], a: ndarray) -> None:
        super().__init__(z, a)
        self.signs: dict[int, ndarray] = {}  # by the id of their ends, which the caller holds

    @cached_property
    def by_source(self) -> ndarray:
        return zeros(*self.z[0].shape)

    def e(self, ends: Ends) -> ndarray:
        """Return the scores, and keep the signs that `e_backward` will need."""
        pairs = len(ends[0])
        head_tiles = math.ceil(self.heads / LANES)
        channel_tiles = math.ceil(self.channels / LANES)
        signs = empty(head_tiles, channel_tiles, 2 * pairs).view(np.int64)  # two floats wide
        self.signs[id(ends)] = signs
        e = empty(pairs, self.heads)
        kernels.v2(ends, tuple(self.z), self.a, signs, e)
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
