"""History, the stopping rule and the kept weights, all tracked on the device."""

import torch
from torch import Tensor

from supergat.models.scores.base import Array
from supergat.runs.run import HISTORY
from supergat.runs.spec import Stopping
from supergat.training.kernels.interface import Ops

_WATCHED = {"both": (0, 2), "accuracy": (0, 1), "loss": (1, 2)}
_ACCURACY, _LOSS = HISTORY.index("val_accuracy"), HISTORY.index("val_loss")


class Tracker:
    """Keeps the last epoch at which every watched value was the best so far (ties count), and
    ends a replica after `patience` epochs in which none improved (ties do not count)."""

    def __init__(
        self,
        weights: Tensor,
        epochs: int,
        rule: Stopping,
        patience: int,
        ops: Ops,
        pooled: bool = False,
    ) -> None:
        replicas, device = len(weights), weights.device
        self.watched, self.patience = slice(*_WATCHED[rule]), patience
        self.columns = HISTORY if pooled else HISTORY[:-1]
        self.history = weights.new_zeros(epochs + 1, replicas, len(self.columns))  # row 0 is unused
        self.best = weights.new_full((replicas, 2), -torch.inf)[:, self.watched].contiguous()
        self.kept_weights = weights.detach().clone()
        self.kept_epoch = torch.zeros(replicas, dtype=torch.long, device=device)
        self.improved_at = torch.zeros_like(self.kept_epoch)
        self.length = torch.zeros_like(self.kept_epoch)
        self.active = torch.ones(replicas, dtype=torch.bool, device=device)
        self._xp, self._on_cpu = ops.xp, device.type == "cpu"
        self._records = [ops.view(x) for x in (self.history, self.kept_weights, self.kept_epoch)]
        self._state = [ops.view(x) for x in (self.best, self.improved_at, self.length, self.active)]

    def record(self, epoch: Array, values: dict[str, Array], weights: Array) -> None:
        xp, (history, kept_weights, kept_epoch) = self._xp, self._records
        best, improved_at, length, active = self._state
        history[epoch] = xp.stack([values[name] for name in self.columns], axis=1)[None]
        row = history[epoch][0]  # as rounded, so that ties are ties in the history too
        scores = xp.stack([row[:, _ACCURACY], -row[:, _LOSS]], axis=1)[:, self.watched]
        keep = (scores >= best).all(1) & active
        # Asking costs nothing on the CPU and saves a copy of all the weights.
        if not self._on_cpu or keep.any():
            kept_weights[:] = xp.where(keep[:, None], weights, kept_weights)
            kept_epoch[:] = xp.where(keep, epoch, kept_epoch)
        improved_at[:] = xp.where((scores > best).any(1), epoch, improved_at)
        xp.maximum(best, scores, out=best)
        length += active
        active &= epoch - improved_at < self.patience
