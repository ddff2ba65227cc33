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
from supergat.ops.cpu import attention_kernels as attention
from supergat.ops.cpu import row_kernels as rows
from supergat.ops.cpu.buffers import empty, zeros
from supergat.ops.cpu.pair_kernels import draw_negatives
from supergat.ops.interface import Adam, PairPool, Pairs, SparseRows
from supergat.scores.additive import Additive
from supergat.scores.mixed import Mixed
from supergat.scores.scaled_dot import ScaledDot

KERNELS = {Additive: attention.ADDITIVE, Mixed: attention.MIXED, ScaledDot: attention.SCALED_DOT}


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
        starts, columns = matrix.starts.numpy(), matrix.columns.numpy()
        out = empty(len(weights), len(starts) - 1, weights.shape[2])
        ctx.shape, ctx.matrices = weights.shape, []
        for r in range(len(weights)):
            values = _dropped(matrix.values.numpy(), drop, r, in_place=False)
            layout = (starts, columns)
            if drop is not None:
                layout = (np.empty_like(starts), empty(len(columns)).view(np.int32))
                rows.squeeze_zeros(starts, columns, values, *layout)
            rows.project(*layout, values, weights[r], out[r])
            ctx.matrices.append((*layout, values))
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        d_out, d_weight = _array(gradient), zeros(*ctx.shape)
        for r, matrix in enumerate(ctx.matrices):
            rows.project_backward(*matrix, d_out[r], d_weight[r])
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

    def __init__(self, z: np.ndarray, a: np.ndarray, f_e: np.ndarray, how: Attention, r: int):
        self.z, self.a, self.f_e, self.how, self.r = z, a, f_e, how, r
        around = how.neighbourhoods
        self.edges = (around.source.numpy(), around.target.numpy())
        self.halves = empty(len(z), 2, z.shape[2])
        self.alpha = empty(len(around.source), z.shape[2])
        sent = _dropped(z, how.drop_projection, r, in_place=False)
        self.messages = (around.starts.numpy(), self.edges[0], sent, _noise(how.drop_alpha, r))

    def forward(self, out: np.ndarray) -> float:
        z, halves, form, pairs = self.z, self.halves, KERNELS[self.how.score], self.how.pairs
        attention.score_halves(z, self.a, halves)
        attention.edge_scores(*self.edges, z, halves, form, self.alpha)
        attention.aggregate(*self.messages, self.alpha, out)
        if pairs is None:
            return 0.0
        self.pairs = (pairs.source.numpy()[self.r], pairs.target.numpy()[self.r])
        kept = pairs.kept.numpy()[self.r]
        self.slopes = zeros(len(kept))
        self.predictor = (pairs.positives, z, halves, self.f_e, form)
        return attention.edge_loss(*self.pairs, kept, *self.predictor, self.slopes)

    def backward(
        self, d_out: np.ndarray, d_loss: float, d_z: np.ndarray, d_a: np.ndarray, d_f_e: np.ndarray
    ) -> None:
        z, halves, how = self.z, self.halves, self.how
        d_e, d_halves = empty(*self.alpha.shape), zeros(*halves.shape)
        attention.aggregate_backward(*self.messages, self.alpha, d_out, d_z, d_e)
        _dropped(d_z, how.drop_projection, self.r, in_place=True)
        attention.edge_scores_backward(
            *self.edges, z, halves, KERNELS[how.score], d_e, d_z, d_halves
        )
        if how.pairs is not None and d_loss:
            attention.edge_loss_backward(
                *self.pairs, self.slopes, *self.predictor, d_loss, d_z, d_halves, d_f_e
            )
        attention.score_halves_backward(z, self.a, d_halves, d_z, d_a)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, z: Tensor, a: Tensor, f_e: Tensor, how: Attention) -> Any:
        ctx.shapes = (z.shape, a.shape, f_e.shape)
        by_replica = enumerate(zip(_array(z), _array(a), _array(f_e), strict=True))
        ctx.layers = [_Layer(*arrays, how, r) for r, arrays in by_replica]
        out = empty(len(z), len(how.neighbourhoods.nodes), *z.shape[2:])
        losses = [layer.forward(out[layer.r]) for layer in ctx.layers]
        return torch.from_numpy(out), torch.from_numpy(np.array(losses, np.float32))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor, d_loss: Tensor) -> Any:
        upstream, d_losses = _array(d_out), d_loss.tolist()
        gradients = [zeros(*shape) for shape in ctx.shapes]
        for r, layer in enumerate(ctx.layers):
            layer.backward(upstream[r], d_losses[r], *(gradient[r] for gradient in gradients))
        return *map(torch.from_numpy, gradients), None


def project(rows: SparseRows, weight: Tensor, drop: Dropout | None) -> Tensor:
    return _Project.apply(weight, rows, drop)


def linear(x: Tensor, weight: Tensor) -> Tensor:
    return _Linear.apply(x, weight)


def activate(x: Tensor, bias: Tensor, elu_alpha: float, drop: Dropout | None) -> Tensor:
    return _Activate.apply(x, bias, elu_alpha, drop)


def attend(z: list[Tensor], a: Tensor, f_e: Tensor, how: Attention) -> tuple[Tensor, Tensor]:
    if how.score not in KERNELS:
        return plain.attend(z, a, f_e, how)
    a = z[0].new_zeros(len(z[0]), 2, *z[0].shape[2:]) if a is None else a
    return _Attend.apply(z[0], a, a.new_zeros(len(a), 4) if f_e is None else f_e, how)


def sample_pairs(pool: PairPool, keys: Tensor, thresholds: Tensor) -> Pairs:
    positives, non_edges = len(pool.source), pool.non_edges
    shape = (keys.shape[1], positives + pool.negatives)
    source, target = empty(*shape).view(np.int32), empty(*shape).view(np.int32)
    source[:, :positives], target[:, :positives] = pool.source.numpy(), pool.target.numpy()
    kept = empty(*shape)
    kept.fill(0.5)  # doubled to 1 where dropout keeps it
    numbering = (non_edges.nodes, non_edges.count, non_edges.listed, non_edges.table)
    for r, (key, threshold) in enumerate(zip(keys.T.tolist(), thresholds.tolist(), strict=True)):
        both = (key[NEGATIVE_HIGH], key[NEGATIVE_LOW])
        negatives = (source[r, positives:], target[r, positives:])
        draw_negatives(
            both, *numbering, *pool.shortcuts, empty(2 * pool.negatives).view(np.int64), *negatives
        )
        rows.dropout(kept[r], (key[PAIR_KEEP], threshold, 2.0), kept[r])
    tensors = (torch.from_numpy(source), torch.from_numpy(target), torch.from_numpy(kept))
    return Pairs(*tensors, positives)


def adam_step(weights: Tensor, gradient: Tensor, state: Adam, step: Tensor) -> None:
    arrays = (weights.numpy(), _array(gradient), state.mean.numpy(), state.variance.numpy())
    settings = zip(state.learning_rate.tolist(), state.decay.tolist(), strict=True)
    for r, (rate, decay) in enumerate(settings):
        for part, strength in ((slice(state.decayed), decay), (slice(state.decayed, None), 0.0)):
            rows.adam_step(*(array[r, part] for array in arrays), rate, strength, float(step))
