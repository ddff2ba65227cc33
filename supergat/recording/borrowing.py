"""Using someone's model, and giving it back as it was."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain

import numpy as np
import torch
from torch.nn.parameter import is_lazy


def _is_dense(tensor: torch.Tensor) -> bool:
    return not is_lazy(tensor) and tensor.layout == torch.strided


@contextmanager
def same_random_state(devices: set[torch.device]) -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        with ExitStack() as stack:
            stack.enter_context(torch.random.fork_rng([]))  # the CPU's
            for device in devices:
                if device.type in ("cuda", "mps"):
                    stack.enter_context(torch.random.fork_rng([device], device_type=device.type))
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextmanager
def borrowed(model: torch.nn.Module) -> Iterator[None]:
    """In evaluation mode, without gradients. A pass can leave more behind than its mode: layers
    keep tensors for their next loss, fill caches, and some change their weights in place."""
    tensors = [x for x in chain(model.parameters(), model.buffers()) if _is_dense(x)]
    values = [x.detach().clone() for x in tensors]
    states = [(x, dict(vars(x)), dict(x._buffers)) for x in model.modules()]
    try:
        with same_random_state({x.device for x in tensors}), torch.no_grad():
            model.eval()
            yield
    finally:
        for module, attributes, buffers in states:
            for current, before in ((vars(module), attributes), (module._buffers, buffers)):
                current.clear()
                current.update(before)
        for tensor, value in zip(tensors, values, strict=True):
            if not torch.equal(tensor, value):
                tensor.data.copy_(value)
