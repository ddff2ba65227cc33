"""`attend` on the CPU: through a score's kernels where it has them, and in plain torch if not."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray

from supergat.models.network import Attention
from supergat.models.scores.base import Array
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import pair_kernels, row_kernels
from supergat.training.kernels.cpu.attention_kernels import aggregate, aggregate_backward
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.row_kernels import noise_of
from supergat.training.kernels.cpu.scores import KERNELS
from supergat.training.kernels.cpu.tape import Backward, record, value_of


class _Layer:
    """One replica's pass through an attention layer, holding what its backward pass needs."""

    def __init__(self, attention: Attention, replica: int, arrays: list[Any]) -> None:
        self.attention, self.replica = attention, replica
        *z, a, self.f_e = self._own(arrays)
        self.score = KERNELS[attention.score](z, a)

    def _own(self, arrays: list[Any]) -> list[Any]:
        return [None if array is None else array[self.replica] for array in arrays]

    def _drop_projection(self, z: ndarray, out: ndarray) -> None:
        noise = noise_of(self.attention.drop_projection, self.replica)
        row_kernels.dropout(z.reshape(-1), noise, out.reshape(-1))

    def forward(self, out: ndarray) -> float:
        attention, r, messages = self.attention, self.replica, self.score.z[0]
        edges, pairs = attention.neighbourhoods, attention.pairs
        self.edges = (edges.source.numpy(), edges.target.numpy())
        self.alpha = self.score.e(self.edges)
        if attention.drop_projection:
            self._drop_projection(messages, messages := empty(*messages.shape))
        noise = noise_of(attention.drop_alpha, r)
        self.incoming = (edges.starts.numpy(), self.edges[0], messages, noise)
        aggregate(*self.incoming, self.alpha, out)
        if pairs is None:
            return 0.0
        self.pairs = (pairs.source[r], pairs.target[r])
        self.evidence = self.score.evidence(self.pairs)
        self.d_logits = logits = empty(len(self.evidence))
        pair_kernels.edge_logits(self.evidence, self.f_e, logits)
        return pair_kernels.binary_cross_entropy(logits, pairs.kept[r], pairs.positives)

    def backward(self, d_out: ndarray, d_loss: float, gradients: list[Any]) -> None:
        """Runs once only, because it overwrites what the forward pass left."""
        score, d_e = self.score, zeros(*self.alpha.shape)
        *score.d_z, score.d_a, d_f_e = self._own(gradients)
        aggregate_backward(*self.incoming, self.alpha, d_out, score.d_z[0], d_e)
        if self.attention.drop_projection:
            self._drop_projection(score.d_z[0], score.d_z[0])
        score.e_backward(self.edges, d_e)
        if self.attention.pairs is not None and d_loss:
            pair_kernels.edge_logits_backward(self.evidence, self.f_e, self.d_logits, d_loss, d_f_e)
            score.evidence_backward(self.pairs, self.evidence)
        score.finish_backward()


def _with_kernels(arrays: list[Any], attention: Attention) -> tuple[list[ndarray], Backward]:
    replicas, _, channels, heads = arrays[0].shape
    layers = [_Layer(attention, r, arrays) for r in range(replicas)]
    out = empty(replicas, attention.neighbourhoods.count, channels, heads)
    losses = np.array([layer.forward(out[layer.replica]) for layer in layers], np.float32)

    def backward(d_out: ndarray, d_losses: ndarray) -> list[Any]:
        gradients = [None if x is None else zeros(*x.shape) for x in arrays]
        for layer in layers:
            layer.backward(d_out[layer.replica], float(d_losses[layer.replica]), gradients)
        return gradients

    return [out, losses], backward


def _as_tensors(value: Any) -> Any:
    """The same named tuple, with a tensor for every array in it."""
    if isinstance(value, tuple):
        return type(value)(*map(_as_tensors, value))
    return torch.from_numpy(value) if isinstance(value, ndarray) else value


@torch.enable_grad()
def _in_plain_torch(arrays: list[Any], attention: Attention) -> tuple[list[ndarray], Backward]:
    tensors: Any = [None if x is None else torch.from_numpy(x).requires_grad_() for x in arrays]
    *z, a, f_e = tensors
    outputs = plain.attend(z, a, f_e, _as_tensors(attention))

    def backward(*upstream: ndarray) -> list[Any]:
        weighted = zip(outputs, map(torch.from_numpy, upstream), strict=True)
        torch.stack([(x * factor).sum() for x, factor in weighted]).sum().backward()
        return [
            None if x is None or x.grad is None else x.grad.contiguous().numpy() for x in tensors
        ]

    return [output.detach().numpy() for output in outputs], backward


def attend(z: list[Array], a: Array, f_e: Array, attention: Attention) -> tuple[Array, Array]:
    inputs = [*z, a, f_e]  # a score may lack the last two
    compute = _with_kernels if attention.score in KERNELS else _in_plain_torch
    outputs, backward = compute(list(map(value_of, inputs)), attention)
    out, losses = record(outputs, inputs, backward)
    return out, losses
