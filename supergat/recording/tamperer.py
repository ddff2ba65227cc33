"""A pass in which some layers get another α, for the controls and the measured effects."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from supergat.analysis.numpy_operations import Reweigh
from supergat.data.importing.read.arrays import as_array
from supergat.recording.hooks import Hooks
from supergat.recording.levels import Level


class Target(NamedTuple):
    """A call whose α can be changed, as a watched pass found it."""

    call: int  # its number among the pass's calls
    number: int  # among the layers, or among the pooling steps, from 1
    order: np.ndarray | None  # the node of each row, if the model has reordered them


class Tamperer(Hooks):
    """Hooks that replace the α of some calls with what `reweigh` makes of it."""

    def __init__(self, model: Any, level: Level, reweigh: Reweigh, targets: list[Target]) -> None:
        super().__init__(model, level)
        self.reweigh = reweigh
        self.targets = {target.call: target for target in targets}
        self.call_numbers = count()

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        """Return another α if this call is a target, and otherwise its own."""
        target = self.targets.get(next(self.call_numbers))
        if target is None or not alpha.numel():
            return alpha
        changed = as_array(alpha).copy()
        edge_index = self.edges_of(alpha, edge_index)
        ends = None if edge_index is None else as_array(edge_index)
        edges, view, places = self.sort(changed, ends, target.order)
        view[places] = self.reweigh(target.number, edges, view[places])
        return torch.from_numpy(changed).to(alpha.device, alpha.dtype)
