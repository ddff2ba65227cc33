"""One layer's attention in one forward pass: α on its edges, and e and φ on any pair."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from supergat.core.edges import Edges
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.models.scores.base import Score

SUM_TOLERANCE = 0.02  # of a node's α, which may have been computed in half precision
_PAIRS_AT_ONCE = 20_000  # some scores gather every channel of a pair


def of_head(values: np.ndarray, head: int | None) -> np.ndarray:
    """Return one head's column (from 1) of [pair, head] values, or for None their mean."""
    return values.mean(axis=1) if head is None else values[:, head - 1]


def in_parts(
    function: Callable[..., np.ndarray], source: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Apply a function of pairs to a part of them at a time, to bound the memory."""
    results = []
    for start in range(0, max(len(source), 1), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        results.append(function(source[part], target[part]))
    return np.concatenate(results)


def sums_to_one(edges: Edges, alpha: np.ndarray) -> bool:
    """Tell whether α is nowhere negative and sums to 1 at each target, as after a softmax."""
    totals = edges.sum(alpha)[edges.sizes > 0]
    return bool(alpha.min(initial=0) >= 0 and (abs(totals - 1) <= SUM_TOLERANCE).all())


class Incoming(NamedTuple):
    """What one node attends to, with a row for each source in ascending order."""

    source: np.ndarray
    repeats: np.ndarray  # how many edges come from it
    alpha: np.ndarray  # [source, head], summed over those edges
    ratio: np.ndarray  # [source, head], over what uniform attention would give them


@dataclass(frozen=True, eq=False)
class Layer:
    """One layer's attention. The methods on pairs take arrays of nodes, and need a `score`."""

    graph: Graph
    edges: Edges
    alpha: np.ndarray  # [edge, head]
    known_score: Score | None  # rates any pair, linked or not
    normalised: bool = True  # whether each node's α sums to 1, as a user's arrays need not
    # The weights or features that a recording's data gave each edge; NaN on one that it lacked.
    edge_values: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def score(self) -> Score:
        if self.known_score is None:
            raise SpecError("Only α was recorded of this layer, so it has no e or φ.")
        return self.known_score

    @cached_property
    def shares(self) -> np.ndarray:
        """The size of α, scaled to sum to 1 for each target, to set against uniform attention."""
        if self.normalised:
            return self.alpha
        totals = self.edges.sum(abs(self.alpha))[self.edges.target]
        even = np.ones_like(self.alpha) / self.edges.sizes[self.edges.target, None]
        return np.divide(abs(self.alpha), totals, out=even, where=totals > 0)

    @property
    def heads(self) -> int:
        return int(self.alpha.shape[1])

    @property
    def messages(self) -> np.ndarray:
        """What each node sends: z, [node, channel, head]."""
        return self.score.z[0]

    def e(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return the scores, [pair, head]."""
        return in_parts(self.score.e, source, target)

    def edge_logits(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return each head's term of φ's logit, [pair, head]."""
        return in_parts(self.score.edge_logits, source, target)

    def phi(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return φ, [pair]. It belongs to the layer, and not to a head (Eq. 2 and 4)."""
        return expit(self.edge_logits(source, target).mean(axis=1, dtype=np.float64))

    def ratio(self, head: int | None) -> np.ndarray:
        """Return each edge's α as a multiple of uniform attention over its target's edges."""
        return of_head(self.shares, head) * self.edges.sizes[self.edges.target]

    def into(self, node: int) -> Incoming:
        """Return what a node attends to, with repeated edges added up."""
        rows = self.edges.into(node)
        source, first_rows, repeats = np.unique(
            self.edges.source[rows], return_index=True, return_counts=True
        )
        alpha = np.add.reduceat(self.alpha[rows], first_rows)
        shares = np.add.reduceat(self.shares[rows], first_rows)
        return Incoming(source, repeats, alpha, shares * (repeats.sum() / repeats[:, None]))
