"""Using someone's model, and giving it back as it was."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch.nn.parameter import is_lazy


def _is_dense(tensor: torch.Tensor) -> bool:
    return not is_lazy(tensor) and tensor.layout == torch.strided


def _refill(current: dict[str, Any], before: dict[str, Any]) -> None:
    current.clear()
    current.update(before)


@contextmanager
def same_random_state(devices: set[torch.device]) -> Iterator[None]:
    """Put back the random states of Python, NumPy and torch, on the CPU and on these devices."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(torch.random.fork_rng([]))
        for device in devices:
            if device.type in ("cuda", "mps"):
                stack.enter_context(torch.random.fork_rng([device], device_type=device.type))
        yield


@contextmanager
def borrowed(model: torch.nn.Module) -> Iterator[None]:
    """Put a model in evaluation mode without gradients, and afterwards undo every change to it.

    A pass can leave more behind than its mode: layers keep tensors for their next loss, fill
    caches, and some change their weights in place.
    """
    tensors = [x for x in chain(model.parameters(), model.buffers()) if _is_dense(x)]
    values = [tensor.detach().clone() for tensor in tensors]
    states = [(module, dict(vars(module)), dict(module._buffers)) for module in model.modules()]
    try:
        with same_random_state({tensor.device for tensor in tensors}), torch.no_grad():
            model.eval()
            yield
    finally:
        for module, attributes, buffers in states:
            _refill(vars(module), attributes)
            _refill(module._buffers, buffers)
        for tensor, value in zip(tensors, values, strict=True):
            if not torch.equal(tensor, value):
                tensor.data.copy_(value)
