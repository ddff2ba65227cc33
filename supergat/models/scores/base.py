"""What every score is made of. With target i, source j and z = W h, in each head:

    e_ij = the score's own equation                   (Eq. 1)
    α_ij = softmax of e_ij over i's neighbours and i  (Eq. 1; the `attend` operation)
    φ_ij = sigmoid(mean over heads of f_e(e_ij))      (Eq. 2 and 4)
    f_e(x) = w2 ELU(w1 x + b1) + b2

Arrays end in [node or pair, channel, head], after any replica axis. The arithmetic uses operators
and a `Backend`, so one writing serves torch in training and NumPy in inspection.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

Array = Any  # a torch tensor or a NumPy array
LEAKY_SLOPE = 0.2
F_E_START = (1.0, 0.0, 1.0, 0.0)  # w1, b1, w2, b2: a plain ELU


class Backend(NamedTuple):
    take: Callable[[Array, Array], Array]  # per-node values at these nodes
    leaky_relu: Callable[[Array], Array]
    elu: Callable[[Array], Array]
    sigmoid: Callable[[Array], Array]


SCORES: dict[str, type["Score"]] = {}  # by the names under which recordings store them


@dataclass(frozen=True, eq=False)
class Score:
    """A layer's scores in one pass. Methods take node numbers and return [pair, head]."""

    projections: ClassVar[tuple[str, ...]] = ("lin",)  # PyG's names; the first makes the messages
    vectors: ClassVar[tuple[str, ...]] = ()  # PyG's names of the attention vectors
    has_f_e: ClassVar[bool] = True  # if not, override `edge_logits` and `logit_equation`
    gathers_channels: ClassVar[bool] = True  # for each pair, which takes far more memory
    equation: ClassVar[str]  # e in LaTeX
    substituted: ClassVar[str] = ""  # the same with a $placeholder for each of `terms`, if wanted
    logit_equation: ClassVar[str] = "f_e(e_{ij})"

    z: Sequence[Array]  # one for each projection
    a: Array  # [vector, channel, head], or None
    f_e: Array  # [4], or None
    xp: Backend

    def __init_subclass__(cls) -> None:
        SCORES[cls.__name__] = cls

    @property
    def has_phi(self) -> bool:
        return self.f_e is not None or not self.has_f_e

    def e(self, source: Array, target: Array) -> Array:
        """Return the score of each pair (Eq. 1)."""
        raise NotImplementedError

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        """Return the numbers that a reader needs to work e out."""
        return {}

    def edge_logits(self, source: Array, target: Array) -> Array:
        """Return f_e(e), whose mean over heads is the logit of φ (Eq. 2 and 4)."""
        w1, b1, w2, b2 = (self.f_e[..., n, None, None] for n in range(4))
        return w2 * self.xp.elu(w1 * self.e(source, target) + b1) + b2

    def vector(self, name: str) -> Array:
        """Return an attention vector, shaped to multiply values of nodes or of pairs."""
        return self.a[..., self.vectors.index(name), None, :, :]

    @classmethod
    def pyg_state(cls, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return one layer's weights, without f_e, as the matching PyG layer loads them."""
        return weights
