"""History, the stopping rule and the kept weights, all tracked on the device."""

import torch
from torch import Tensor

from supergat.core.task import Task
from supergat.models.scores.base import Array
from supergat.runs.replica import History
from supergat.runs.spec import RunSpec, Stopping
from supergat.training.kernels.interface import Ops


def _watched_columns(task: Task, rule: Stopping) -> dict[str, int]:
    """Return the columns that a rule watches, with 1 where higher is better and otherwise -1."""
    metric = {task.metric.validation_column: task.metric.direction}
    loss = {"val_loss": -1}
    return {"accuracy": metric, "loss": loss, "both": metric | loss}[rule]


class Tracker:
    """Records each epoch of R replicas, and applies the stopping rule to each.

    It keeps the last epoch at which every watched value was the best so far, where ties count. It
    ends a replica after `patience` epochs in which none improved, where ties do not count.
    """

    def __init__(self, weights: Tensor, task: Task, spec: RunSpec, ops: Ops) -> None:
        replicas = len(weights)
        self.ops = ops
        self.patience = spec.patience
        self.columns = task.history_columns
        self.watched = _watched_columns(task, spec.stopping)
        # [epoch, R, column]. Epochs count from 1, so row 0 is unused.
        self.history = weights.new_zeros(spec.epochs + 1, replicas, len(self.columns))
        self.kept_weights = weights.detach().clone()
        self.kept_epoch = torch.zeros(replicas, dtype=torch.long, device=weights.device)
        self.length = torch.zeros_like(self.kept_epoch)  # how many epochs it was active for
        self.active = torch.ones_like(self.kept_epoch, dtype=torch.bool)
        self._on_cpu = weights.device.type == "cpu"
        # `record` works on views of the same memory, in the arrays that the operations use.
        self._history = ops.view(self.history)
        self._kept_weights = ops.view(self.kept_weights)
        self._kept_epoch = ops.view(self.kept_epoch)
        self._length = ops.view(self.length)
        self._active = ops.view(self.active)
        self._best = ops.view(weights.new_full((replicas, len(self.watched)), -torch.inf))
        self._improved_at = ops.view(torch.zeros_like(self.kept_epoch))

    def record(self, epoch: Array, values: dict[str, Array], weights: Array) -> None:
        """Take in one epoch: its number [1], each column's value [R], and the weights."""
        xp = self.ops.xp
        self._history[epoch] = xp.stack([values[name] for name in self.columns], axis=1)[None]
        row = self._history[epoch][0]  # as rounded, so that ties are ties in the history too
        scores = xp.stack(
            [sign * row[:, self.columns.index(name)] for name, sign in self.watched.items()], axis=1
        )
        keep = (scores >= self._best).all(1) & self._active
        # Asking costs nothing on the CPU, and saves a copy of all the weights.
        if not self._on_cpu or keep.any():
            self._kept_weights[:] = xp.where(keep[:, None], weights, self._kept_weights)
            self._kept_epoch[:] = xp.where(keep, epoch, self._kept_epoch)
        improved = (scores > self._best).any(1)
        self._improved_at[:] = xp.where(improved, epoch, self._improved_at)
        xp.maximum(self._best, scores, out=self._best)
        self._length += self._active
        self._active &= epoch - self._improved_at < self.patience

    def histories(self) -> list[History]:
        """Return each replica's history so far. On a GPU this waits for the device."""
        lengths = self.length.tolist()
        table = self.history[1 : max(lengths) + 1].cpu().numpy()
        return [
            History(self.columns, table[:length, place].copy())
            for place, length in enumerate(lengths)
        ]
