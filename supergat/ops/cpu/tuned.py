"""The operations on the CPU: numba kernels behind autograd functions.

Kernels release the GIL and use one core each; the engine runs replicas on separate threads.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from supergat.draws import NEGATIVE_HIGH, NEGATIVE_LOW, PAIR_KEEP, UNIT, Dropout
from supergat.network import Attention
from supergat.ops import plain
from supergat.ops.cpu import pair_kernels
from supergat.ops.cpu import row_kernels as rows
from supergat.ops.cpu.attention_kernels import aggregate, aggregate_backward
from supergat.ops.cpu.buffers import empty, zeros
from supergat.ops.cpu.scores import KERNELS
from supergat.ops.interface import Adam, PairPool, Pairs, SparseRows


def _array(tensor: Tensor) -> np.ndarray:
    return np.ascontiguousarray(tensor.numpy())


def _noise(drop: Dropout | None, replica: int) -> rows.Noise:
    if drop is None:
        return 0, UNIT, 1.0
    return drop.keys.tolist()[replica], drop.threshold, drop.scale


def _dropped(x: np.ndarray, drop: Dropout | None, replica: int, in_place: bool) -> np.ndarray:
    if drop is None:
        return x
    out = x if in_place else empty(*x.shape)
    rows.dropout(x.reshape(-1), _noise(drop, replica), out.reshape(-1))
    return out


class _Project(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, matrix: SparseRows, drop: Dropout | None) -> Tensor:
        weights = _array(weight)
        csr = (matrix.starts.numpy(), matrix.columns.numpy(), matrix.values.numpy())
        out = empty(len(weights), len(csr[0]) - 1, weights.shape[2])
        for r in range(len(out)):
            rows.project(*csr, _noise(drop, r), weights[r], out[r])
        ctx.saved = (csr, drop, weights.shape)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        csr, drop, shape = ctx.saved
        d_out, d_weight = _array(gradient), zeros(*shape)
        for r in range(len(d_out)):
            rows.project_backward(*csr, _noise(drop, r), d_out[r], d_weight[r])
        return torch.from_numpy(d_weight), None, None


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        inputs, weights = ctx.saved = _array(x), _array(weight)
        out = empty(*inputs.shape[:2], weights.shape[2])
        for r in range(len(out)):
            rows.linear(inputs[r], weights[r], out[r])
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        inputs, flipped = ctx.saved[0], ctx.saved[1].mT.copy()
        d_out, d_x, d_flipped = _array(gradient), empty(*inputs.shape), zeros(*flipped.shape)
        for r in range(len(inputs)):
            rows.linear_backward(inputs[r], flipped[r], d_out[r], d_x[r], d_flipped[r])
        return torch.from_numpy(d_x), torch.from_numpy(d_flipped.mT)


class _Activate(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, bias: Tensor, elu_alpha: float, drop: Dropout | None
    ) -> Tensor:
        inputs, biases, out = _array(x), _array(bias), empty(*x.shape)
        for r in range(len(out)):
            rows.activate(inputs[r], biases[r], elu_alpha, _noise(drop, r), out[r])
        ctx.saved = (out, elu_alpha, drop)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        out, elu_alpha, drop = ctx.saved
        d_out, d_x, d_bias = _array(gradient), empty(*out.shape), zeros(len(out), out.shape[2])
        for r in range(len(out)):
            rows.activate_backward(out[r], elu_alpha, _noise(drop, r), d_out[r], d_x[r], d_bias[r])
        return torch.from_numpy(d_x), torch.from_numpy(d_bias), None, None


class _Layer:
    """One replica's pass through an attention layer, holding what its backward pass needs."""

    def __init__(self, attention: Attention, replica: int, a: Any, f_e: Any, *z: Any) -> None:
        self.attention, self.replica, self.f_e = attention, replica, f_e
        self.score = KERNELS[attention.score](list(z), a)

    def forward(self, out: np.ndarray) -> float:
        attention, r = self.attention, self.replica
        edges, pairs = attention.neighbourhoods, attention.pairs
        self.edges = (edges.source.numpy(), edges.target.numpy())
        self.alpha = self.score.e(self.edges)
        messages = _dropped(self.score.z[0], attention.drop_projection, r, in_place=False)
        self.inbox = (
            edges.starts.numpy(),
            self.edges[0],
            messages,
            _noise(attention.drop_alpha, r),
        )
        aggregate(*self.inbox, self.alpha, out)
        if pairs is None:
            return 0.0
        self.pairs = (pairs.source.numpy()[r], pairs.target.numpy()[r])
        self.evidence = self.score.evidence(self.pairs)
        pair_kernels.edge_logits(self.evidence, self.f_e, logits := empty(len(self.evidence)))
        loss = pair_kernels.binary_cross_entropy(logits, pairs.kept.numpy()[r], pairs.positives)
        self.d_logits = logits
        return loss

    def backward(self, d_out: np.ndarray, d_loss: float, d_a: Any, d_f_e: Any, *d_z: Any) -> None:
        """Runs once only, because it overwrites what the forward pass left."""
        score, d_e = self.score, zeros(*self.alpha.shape)
        score.d_z, score.d_a = list(d_z), d_a
        aggregate_backward(*self.inbox, self.alpha, d_out, d_z[0], d_e)
        _dropped(d_z[0], self.attention.drop_projection, self.replica, in_place=True)
        score.e_backward(self.edges, d_e)
        if self.attention.pairs is not None and d_loss:
            pair_kernels.edge_logits_backward(self.evidence, self.f_e, self.d_logits, d_loss, d_f_e)
            score.evidence_backward(self.pairs, self.evidence)
        score.finish_backward()


def _of_replica(arrays: list[Any], replica: int) -> list[Any]:
    return [None if array is None else array[replica] for array in arrays]


class _Attend(torch.autograd.Function):
    """Its tensors are a, f_e and each z. A score may lack the first two."""

    @staticmethod
    def forward(ctx: Any, attention: Attention, *tensors: Any) -> Any:
        ctx.arrays = arrays = [None if x is None else _array(x) for x in tensors]
        replicas, _, channels, heads = tensors[-1].shape
        ctx.layers = [_Layer(attention, r, *_of_replica(arrays, r)) for r in range(replicas)]
        out = empty(replicas, len(attention.neighbourhoods.nodes), channels, heads)
        losses = [layer.forward(out[layer.replica]) for layer in ctx.layers]
        return torch.from_numpy(out), torch.from_numpy(np.array(losses, np.float32))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor, d_loss: Tensor) -> Any:
        upstream, d_losses = _array(d_out), d_loss.tolist()
        gradients = [None if x is None else zeros(*x.shape) for x in ctx.arrays]
        for r, layer in enumerate(ctx.layers):
            layer.backward(upstream[r], d_losses[r], *_of_replica(gradients, r))
        del ctx.layers, ctx.arrays  # their buffers serve the layers below
        return None, *(None if x is None else torch.from_numpy(x) for x in gradients)


def project(rows: SparseRows, weight: Tensor, drop: Dropout | None) -> Tensor:
    return _Project.apply(weight, rows, drop)


def linear(x: Tensor, weight: Tensor) -> Tensor:
    return _Linear.apply(x, weight)


def activate(x: Tensor, bias: Tensor, elu_alpha: float, drop: Dropout | None) -> Tensor:
    return _Activate.apply(x, bias, elu_alpha, drop)


def attend(z: list[Tensor], a: Tensor, f_e: Tensor, attention: Attention) -> tuple[Tensor, Tensor]:
    if attention.score not in KERNELS:
        return plain.attend(z, a, f_e, attention)
    return _Attend.apply(attention, a, f_e, *z)


def sample_pairs(pool: PairPool, keys: Tensor, thresholds: Tensor) -> Pairs:
    positives, non_edges = len(pool.source), pool.non_edges
    shape = (keys.shape[1], positives + pool.negatives)
    source, target = empty(*shape).view(np.int32), empty(*shape).view(np.int32)
    source[:, :positives], target[:, :positives] = pool.source.numpy(), pool.target.numpy()
    kept = empty(*shape)
    numbering = (non_edges.nodes, non_edges.count, non_edges.listed, non_edges.table)
    for r, (key, threshold) in enumerate(zip(keys.T.tolist(), thresholds.tolist(), strict=True)):
        both = (key[NEGATIVE_HIGH], key[NEGATIVE_LOW])
        negatives = (source[r, positives:], target[r, positives:])
        pair_kernels.draw_negatives(
            both, *numbering, *pool.shortcuts, empty(2 * pool.negatives).view(np.int64), *negatives
        )
        pair_kernels.draw_kept(key[PAIR_KEEP], threshold, kept[r])
    tensors = (torch.from_numpy(source), torch.from_numpy(target), torch.from_numpy(kept))
    return Pairs(*tensors, positives)


def adam_step(weights: Tensor, gradient: Tensor, state: Adam, step: Tensor) -> None:
    arrays = (weights.numpy(), _array(gradient), state.mean.numpy(), state.variance.numpy())
    settings = zip(state.learning_rate.tolist(), state.decay.tolist(), strict=True)
    for r, (rate, decay) in enumerate(settings):
        for part, strength in ((slice(state.decayed), decay), (slice(state.decayed, None), 0.0)):
            rows.adam_step(*(array[r, part] for array in arrays), rate, strength, float(step))
