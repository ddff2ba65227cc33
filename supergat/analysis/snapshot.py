"""One forward pass of a replica in evaluation mode, from which all attention analysis starts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from supergat.graph import Graph, entries
from supergat.run import Weights
from supergat.spec import ADDITIVE, LEAKY_SLOPE, MIXED, SCALED_DOT, Arm

_PAIRS_AT_ONCE = 50_000


def elu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))


def of_head(values: np.ndarray, head: int | None) -> np.ndarray:
    """One head's column (from 1) of [pair, head] values, or the mean over heads for None."""
    return values.mean(axis=1) if head is None else values[:, head - 1]


@dataclass(frozen=True, eq=False)
class Layer:
    """An attention layer's state. Pair methods take node arrays and return [pair, head]."""

    graph: Graph
    form: int
    z: np.ndarray  # [node, head, channel]
    as_target: np.ndarray  # [node, head], the z_i half of a · [z_i ‖ z_j]
    as_source: np.ndarray
    f_e: np.ndarray | None  # w1, b1, w2, b2

    @property
    def heads(self) -> int:
        return int(self.z.shape[1])

    def dot(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """z_i · z_j, over √C in the SD form."""
        dot = np.empty((len(source), self.heads), self.z.dtype)
        for start in range(0, len(source), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            dot[part] = np.einsum("phc,phc->ph", self.z[target[part]], self.z[source[part]])
        return dot / self.z.shape[2] ** 0.5 if self.form == SCALED_DOT else dot

    def score(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if self.form == SCALED_DOT:
            return self.dot(source, target)
        summed = self.as_target.take(target, axis=0) + self.as_source.take(source, axis=0)
        return summed * expit(self.dot(source, target)) if self.form == MIXED else summed

    def e(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        score = self.score(source, target)
        return np.maximum(score, LEAKY_SLOPE * score)

    def edge_logits(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if self.f_e is None:
            return self.dot(source, target)
        w1, b1, w2, b2 = self.f_e
        return w2 * elu(w1 * self.e(source, target) + b1) + b2

    def phi(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """[pair]: φ belongs to the layer, not to a head."""
        return expit(self.edge_logits(source, target).mean(axis=1, dtype=np.float64))

    @cached_property
    def alpha(self) -> np.ndarray:
        """[entry of graph.looped, head]."""
        starts, sizes = self.graph.looped.indptr[:-1], self.graph.degrees + 1
        e = self.e(*entries(self.graph.looped))
        weight = np.exp(e - np.maximum.reduceat(e, starts).repeat(sizes, axis=0))
        return weight / np.add.reduceat(weight, starts).repeat(sizes, axis=0)

    def ratio(self, head: int | None) -> np.ndarray:
        """α over the uniform 1 / (degree + 1), for each entry of graph.looped."""
        sizes = self.graph.degrees + 1
        return of_head(self.alpha, head) * sizes.repeat(sizes)

    def aggregate(self) -> np.ndarray:
        looped, out = self.graph.looped, np.empty_like(self.z)
        for head in range(self.heads):
            layout = (self.alpha[:, head], looped.indices, looped.indptr)
            out[:, head] = sparse.csr_array(layout, shape=looped.shape) @ self.z[:, head]
        return out


@dataclass(frozen=True, eq=False)
class Snapshot:
    graph: Graph
    arm: Arm
    layers: tuple[Layer, ...]  # empty for GCN and MLP
    embeddings: np.ndarray  # [node, hidden], the input of the second layer
    probabilities: np.ndarray  # [node, class]

    def layer(self, number: int) -> Layer:
        return self.layers[number - 1]

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @property
    def nbytes(self) -> int:
        return self.embeddings.nbytes + sum(x.z.nbytes + x.alpha.nbytes for x in self.layers)

    def with_f_e(self, predictors: list[np.ndarray]) -> "Snapshot":
        layers = []
        for layer, f_e in zip(self.layers, predictors, strict=True):
            layers.append(replace(layer, f_e=f_e))
            vars(layers[-1])["alpha"] = layer.alpha  # α does not depend on f_e
        return replace(self, layers=tuple(layers))


def take_snapshot(graph: Graph, arm: Arm, weights: Weights) -> Snapshot:
    """`graph` may have other edges than the one that the weights were trained on."""
    w = {name: value.astype(np.float32, copy=False) for name, value in weights.items()}
    z = graph.model_input(arm.scale_features) @ w["conv1.lin.weight"].T

    def attention(conv: str, flat: np.ndarray, heads: int) -> Layer:
        z = flat.reshape(len(flat), heads, -1)
        vectors = [w.get(f"{conv}.att_{end}", 0 * z[:1])[0] for end in ("dst", "src")]
        as_target, as_source = (np.einsum("nhc,hc->nh", z, vector) for vector in vectors)
        f_e = w[f"{conv}.f_e"] if arm.form == ADDITIVE else None
        return Layer(graph, arm.form, z, as_target, as_source, f_e)

    layers: tuple[Layer, ...] = ()
    if arm.has_attention:
        first = attention("conv1", z, arm.heads)
        hidden = elu(first.aggregate().reshape(z.shape) + w["conv1.bias"])
        second = attention("conv2", hidden @ w["conv2.lin.weight"].T, arm.output_heads)
        layers, logits = (first, second), second.aggregate().mean(axis=1)
    else:
        spread = graph.propagation(use_edges=arm.model == "gcn")
        hidden = np.maximum(spread @ z + w["conv1.bias"], 0)
        logits = spread @ (hidden @ w["conv2.lin.weight"].T)
    return Snapshot(graph, arm, layers, hidden, softmax(logits + w["conv2.bias"], axis=1))
