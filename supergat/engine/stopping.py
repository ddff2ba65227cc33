"""History, the stopping rule and the kept weights, all tracked on the device."""

import torch
from torch import Tensor

from supergat.run import HISTORY
from supergat.spec import Stopping

_WATCHED = {"both": (0, 2), "accuracy": (0, 1), "loss": (1, 2)}


class Tracker:
    """Keeps the last epoch at which every watched value was the best so far (ties count), and
    ends a replica after `patience` epochs in which none improved (ties do not count)."""

    def __init__(self, weights: Tensor, epochs: int, rule: Stopping, patience: int) -> None:
        replicas, device = len(weights), weights.device
        self.watched, self.patience = slice(*_WATCHED[rule]), patience
        self.history = weights.new_zeros(epochs + 1, replicas, len(HISTORY))  # row 0 is unused
        self.best = weights.new_full((replicas, 2), -torch.inf)[:, self.watched].contiguous()
        self.kept_weights = weights.detach().clone()
        self.kept_epoch = torch.zeros(replicas, dtype=torch.long, device=device)
        self.improved_at = torch.zeros_like(self.kept_epoch)
        self.length = torch.zeros_like(self.kept_epoch)
        self.active = torch.ones(replicas, dtype=torch.bool, device=device)

    def record(self, epoch: Tensor, values: dict[str, Tensor], weights: Tensor) -> None:
        row = torch.stack([values[name] for name in HISTORY], dim=1)
        self.history.index_copy_(0, epoch, row[None])
        scores = torch.stack([values["val_accuracy"], -values["val_loss"]], 1)[:, self.watched]
        keep = (scores >= self.best).all(1) & self.active
        # Asking costs nothing on the CPU and saves a copy of all the weights.
        if weights.device.type != "cpu" or keep.any():
            torch.where(keep[:, None], weights, self.kept_weights, out=self.kept_weights)
            torch.where(keep, epoch, self.kept_epoch, out=self.kept_epoch)
        torch.where((scores > self.best).any(1), epoch, self.improved_at, out=self.improved_at)
        torch.maximum(self.best, scores, out=self.best)
        self.length += self.active
        self.active &= epoch - self.improved_at < self.patience
