"""`attend` on the CPU: through a score's kernels where it has them, and in plain torch if not."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray

from supergat.models.network import Attention
from supergat.models.scores.base import Array
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import pair_kernels
from supergat.training.kernels.cpu.attention_kernels import aggregate, aggregate_backward
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.dropout_kernels import apply_dropout, dropout_of
from supergat.training.kernels.cpu.scores import KERNELS
from supergat.training.kernels.cpu.tape import Backward, record, value_of
from supergat.training.kernels.cpu.tiles import height_for
from supergat.training.kernels.interface import Pairs


class _Layer:
    """One replica's pass through an attention layer, holding what its backward pass needs."""

    def __init__(self, attention: Attention, replica: int, arrays: list[Any]) -> None:
        """Take one replica's part of `arrays`, which are each projection's z, then a and f_e."""
        self.attention = attention
        self.replica = replica
        *z, a, self.f_e = self._of_replica(arrays)
        self.score = KERNELS[attention.score](z, a)

    def _of_replica(self, arrays: list[Any]) -> list[Any]:
        return [None if array is None else array[self.replica] for array in arrays]

    def _drop_projection(self, z: ndarray, out: ndarray) -> None:
        dropout = dropout_of(self.attention.drop_projection, self.replica)
        apply_dropout(z.reshape(-1), dropout, out.reshape(-1))

    def forward(self, out: ndarray) -> float:
        """Write the layer's result (Eq. 1) into `out`, and return its edge loss (Eq. 3)."""
        edges = self.attention.neighbourhoods
        source = edges.source.numpy()
        self.edge_ends = (source, edges.target.numpy())
        self.alpha = self.score.e(self.edge_ends)  # `aggregate` turns e into α in place
        messages = self.score.z[0]
        if self.attention.drop_projection:
            messages = empty(*messages.shape)
            self._drop_projection(self.score.z[0], messages)
        dropout = dropout_of(self.attention.drop_alpha, self.replica)
        height = height_for(self.score.channels, self.score.heads)
        self.incoming = (height, edges.starts.numpy(), source, messages, dropout)
        aggregate(*self.incoming, self.alpha, out)
        if self.attention.pairs is None:
            return 0.0
        return self._edge_loss(self.attention.pairs)

    def _edge_loss(self, pairs: Pairs) -> float:
        """Return L_E on a sample of pairs (Eq. 2 to 4)."""
        self.pair_ends = (pairs.source[self.replica], pairs.target[self.replica])
        self.evidence = self.score.evidence(self.pair_ends)
        logits = empty(len(self.evidence))
        pair_kernels.edge_logits(self.evidence, self.f_e, logits)
        loss = pair_kernels.binary_cross_entropy(logits, pairs.kept[self.replica], pairs.positives)
        self.d_logits = logits  # which the kernel has overwritten with their gradient
        return loss

    def backward(self, d_out: ndarray, d_loss: float, gradients: list[Any]) -> None:
        """Add this replica's part to the gradients of the arrays that the layer was made with.

        It can run only once, because it overwrites what the forward pass left.
        """
        score = self.score
        *score.d_z, score.d_a, d_f_e = self._of_replica(gradients)
        d_e = zeros(*self.alpha.shape)
        aggregate_backward(*self.incoming, self.alpha, d_out, score.d_z[0], d_e)
        if self.attention.drop_projection:
            self._drop_projection(score.d_z[0], score.d_z[0])
        score.e_backward(self.edge_ends, d_e)
        if self.attention.pairs is not None and d_loss:
            pair_kernels.edge_logits_backward(self.evidence, self.f_e, self.d_logits, d_loss, d_f_e)
            d_evidence = self.evidence  # which the kernel has overwritten with its gradient
            score.evidence_backward(self.pair_ends, d_evidence)
        score.finish_backward()


def _with_kernels(arrays: list[Any], attention: Attention) -> tuple[list[ndarray], Backward]:
    """Return `attend`'s two results and its backward pass, computed by the score's kernels."""
    replicas, _, channels, heads = arrays[0].shape
    layers = [_Layer(attention, replica, arrays) for replica in range(replicas)]
    out = empty(replicas, attention.neighbourhoods.count, channels, heads)
    losses = np.array([layer.forward(out[layer.replica]) for layer in layers], np.float32)

    def backward(d_out: ndarray, d_losses: ndarray) -> list[Any]:
        gradients = [None if array is None else zeros(*array.shape) for array in arrays]
        for layer in layers:
            layer.backward(d_out[layer.replica], float(d_losses[layer.replica]), gradients)
        return gradients

    return [out, losses], backward


def _as_tensors(value: Any) -> Any:
    """Return the same named tuple, with a tensor for every array in it."""
    if isinstance(value, tuple):
        return type(value)(*map(_as_tensors, value))
    if isinstance(value, ndarray):
        return torch.from_numpy(value)
    return value


def _as_leaf(array: ndarray | None) -> Any:
    return None if array is None else torch.from_numpy(array).requires_grad_()


def _gradient_of(leaf: torch.Tensor | None) -> ndarray | None:
    if leaf is None or leaf.grad is None:
        return None
    return leaf.grad.contiguous().numpy()


@torch.enable_grad()
def _in_plain_torch(arrays: list[Any], attention: Attention) -> tuple[list[ndarray], Backward]:
    """Return `attend`'s two results and its backward pass, computed by torch and autograd."""
    leaves = [_as_leaf(array) for array in arrays]
    *z, a, f_e = leaves
    outputs = plain.attend(z, a, f_e, _as_tensors(attention))

    def backward(*d_outputs: ndarray) -> list[Any]:
        weighted_sums = [
            (output * torch.from_numpy(d_output)).sum()
            for output, d_output in zip(outputs, d_outputs, strict=True)
        ]
        torch.stack(weighted_sums).sum().backward()
        return [_gradient_of(leaf) for leaf in leaves]

    return [output.detach().numpy() for output in outputs], backward


def attend(z: list[Array], a: Array, f_e: Array, attention: Attention) -> tuple[Array, Array]:
    """Return a layer's result, [R, T, C, H] (Eq. 1), and its edge loss, [R] (Eq. 3)."""
    inputs = [*z, a, f_e]  # a score may lack the last two
    compute = _with_kernels if attention.score in KERNELS else _in_plain_torch
    outputs, backward = compute(list(map(value_of, inputs)), attention)
    out, losses = record(outputs, inputs, backward)
    return out, losses
