"""The training loop for one seed of a user's module, under the engine's stopping rule."""

import random
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from supergat.core.errors import TrainingError
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS
from supergat.models.arm import Arm
from supergat.recording.calling import usual_call
from supergat.recording.outputs import parts_of
from supergat.runs.replica import History
from supergat.runs.spec import RunSpec
from supergat.training.engine.stopping import Tracker
from supergat.training.kernels import plain
from supergat.training.own.inputs import ModuleInputs, fresh_copy

Make = Callable[[int, int], Any]  # from in_channels and out_channels to a new module
_LOSSES = ("loss_v", "loss_e", "loss_p")


class SeedDivergedError(TrainingError):
    """One seed's loss stopped being a number. Other seeds may still train."""

    def __init__(self, epoch: int) -> None:
        super().__init__(f"its loss stopped being a number at epoch {epoch}")
        self.epoch = epoch


class Fitted(NamedTuple):
    """How one seed's training went."""

    history: History
    kept_epoch: int


class _TorchLosses:
    """The operations that a Task asks for, as torch's own functions, which have no replica axis."""

    xp = torch
    cross_entropy = staticmethod(F.cross_entropy)

    @staticmethod
    def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
        return F.mse_loss(outputs[:, 0], labels.to(outputs.dtype))


def _loss_methods(module: torch.nn.Module, name: str) -> Iterator[Callable[..., Tensor]]:
    """Yield the methods of this name in a module. One that has it answers for its parts."""
    method = getattr(module, name, None)
    if callable(method):
        yield method
        return
    for child in module.children():
        yield from _loss_methods(child, name)


def has_supervision(module: torch.nn.Module) -> bool:
    """Tell whether a module, or any part of it, has a loss that λ_E or λ_P weighs."""
    return any(list(_loss_methods(module, name)) for name in ("edge_loss", "pooling_loss"))


class ModuleTrainer:
    """Trains modules on one graph. `arm` gives the learning rate, λ_2, λ_E and λ_P."""

    def __init__(self, inputs: ModuleInputs, graph: Graph, arm: Arm, spec: RunSpec) -> None:
        self.inputs = inputs
        self.graph = graph
        self.task = graph.task
        self.arm = arm
        self.spec = spec
        self.device = inputs.whole.y.device
        # The labels stay here, out of the module's reach.
        labels = torch.tensor(self.task.loss_labels(), device=self.device)
        self._parts = [
            torch.tensor(self.task.examples_in(part), device=self.device) for part in SCORED_PARTS
        ]
        self._labels = [labels[examples] for examples in self._parts]

    def build(self, make: Make, seed: int, earlier_weights: set[Tensor]) -> torch.nn.Module:
        """Make a seed's module, and add its weights to `earlier_weights`."""
        random.seed(seed)
        np.random.seed(seed)
        torch.manual_seed(seed)
        module = make(self.inputs.whole.num_features, self.task.num_outputs)
        if not isinstance(module, torch.nn.Module):
            kind = type(module).__name__
            raise TrainingError(f"its function returned {kind}, not a torch module")
        weights = {weight for weight in module.parameters() if weight.requires_grad}
        if not weights.isdisjoint(earlier_weights):
            raise TrainingError("its function returned weights that were trained before")
        earlier_weights |= weights
        return module.to(self.device)

    def outputs(self, module: Any, data: Any) -> Tensor:
        """Run a module on a copy of `data`, and return its outputs [example, output]."""
        returned = usual_call(module, fresh_copy(data))()
        tensors = [part for part in parts_of(returned) if torch.is_tensor(part)]
        shape = (len(data.y), self.task.num_outputs)
        for tensor in tensors:
            # A dense layer adds a batch axis, and a single column is often squeezed away.
            if tensor.shape in (shape, (1, *shape)) or (*tensor.shape, 1) == shape:
                return tensor.reshape(shape)
        shapes = [tuple(tensor.shape) for tensor in tensors]
        wanted = f"outputs of shape {shape}, a row for each {self.task.unit}"
        raise TrainingError(f"it must return {wanted}, not {shapes}")

    def outputs_in_units(self, module: Any, data: Any) -> Tensor:
        """Return the same on the scale of the labels, as a recording keeps them."""
        return self.task.in_units(self.outputs(module, data))

    def fit(self, module: torch.nn.Module, after_epoch: Callable[[int], None]) -> Fitted:
        """Train a module, and leave it with the weights of its kept epoch."""
        optimiser = self._optimiser(module)
        no_weights = torch.zeros(1, 0)  # they are kept below, as a state dict
        tracker = Tracker(no_weights, self.task, self.spec, plain)
        for epoch in range(1, self.spec.epochs + 1):
            by_step = [self._step(module, optimiser, data) for data in self.inputs.steps]
            values = dict(zip(_LOSSES, torch.stack(by_step).mean(0), strict=True))
            values |= self._evaluate(module)
            row = torch.stack(list(values.values())).float().cpu()
            if not row.isfinite().all():
                raise SeedDivergedError(epoch)
            by_column = dict(zip(values, row[:, None], strict=True))
            tracker.record(torch.tensor([epoch]), by_column, no_weights)
            if tracker.kept_epoch.item() == epoch:
                kept_state = deepcopy(module.state_dict())
            after_epoch(epoch)
            if not tracker.active.item():
                break
        module.load_state_dict(kept_state)
        return Fitted(tracker.histories()[0], int(tracker.kept_epoch))

    def _optimiser(self, module: torch.nn.Module) -> torch.optim.Optimizer:
        """Return Adam, with weight decay on everything but f_e."""
        decayed = []
        f_e = []
        for name, weight in module.named_parameters():
            if name.rpartition(".")[2] == "f_e":
                f_e.append(weight)
            else:
                decayed.append(weight)
        groups: list[dict[str, Any]] = [
            {"params": decayed, "weight_decay": self.arm.lambda_2},
            {"params": f_e},
        ]
        return torch.optim.Adam(groups, self.arm.learning_rate)

    def _step(self, module: torch.nn.Module, optimiser: torch.optim.Optimizer, seen: Any) -> Tensor:
        """Take one step on L_V + λ_E Σ L_E + λ_P L_P, and return those three losses."""
        module.train()
        optimiser.zero_grad()
        outputs = self.outputs(module, seen)[seen.train_mask]
        loss_v = self.task.loss(_TorchLosses, outputs, seen.y[seen.train_mask])
        zero = loss_v.new_zeros(())
        loss_e = sum((edge_loss() for edge_loss in _loss_methods(module, "edge_loss")), zero)
        loss_p = zero
        if self.graph.marks is not None:
            for pooling_loss in _loss_methods(module, "pooling_loss"):
                loss_p = loss_p + pooling_loss(seen.marks.clone())
        loss = loss_v + self.arm.lambda_e * loss_e + self.arm.lambda_p * loss_p
        loss.backward()
        optimiser.step()
        return torch.stack([loss_v, loss_e, loss_p]).detach()

    @torch.no_grad()
    def _evaluate(self, module: torch.nn.Module) -> dict[str, Tensor]:
        """Judge the present weights on each part of the split."""
        module.eval()
        outputs = self.outputs(module, self.inputs.whole)
        # In half precision, a count of right answers would be rounded.
        outputs = outputs.to(torch.promote_types(outputs.dtype, torch.float32))
        by_part = [outputs[examples] for examples in self._parts]
        return self.task.evaluate(_TorchLosses, by_part, self._labels)
