"""Users' own modules, trained in plain torch under a run's protocol and kept as recordings."""

import random
import traceback
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from supergat.core.errors import RecordingError, SpecError, TrainingError, cause_of
from supergat.core.graph import MADE_UNDIRECTED, Graph
from supergat.core.words import joined
from supergat.data.importing.read.arrays import as_array
from supergat.models.arm import Arm
from supergat.recording import edges, recordings
from supergat.recording.borrowing import same_random_state
from supergat.recording.outputs import is_same, parts_of, readings_of
from supergat.recording.passes import Subject, usual_call
from supergat.recording.whole_run import colours, require_names, with_replicas
from supergat.runs.model import Model
from supergat.runs.progress import TRAINING, Progress, Watcher
from supergat.runs.pyg import TARGETS, as_data, as_one
from supergat.runs.run import HISTORY, Replica, Run
from supergat.runs.spec import RunSpec
from supergat.training.engine.stopping import Tracker
from supergat.training.kernels import plain

Make = Callable[[int, int], Any]
_LIBRARIES = ("supergat", "torch", "torch_geometric")


class _DivergedError(TrainingError):
    """Other seeds may still train."""


def require_makers(own: Any, spec: RunSpec) -> None:
    require_names(own, [Model.of(arm) for arm in spec.arms])
    for name, make in own.items():
        if isinstance(make, torch.nn.Module) or not callable(make):
            raise SpecError(
                f"own[{name!r}] must be a function of (in_channels, out_channels) that builds a "
                f"fresh module for each seed, not {type(make).__name__}."
            )


def _losses(module: torch.nn.Module, method: str) -> Iterator[Callable[..., Tensor]]:
    """A module that has the method answers for its parts."""
    if callable(own := getattr(module, method, None)):
        yield own
    else:
        for child in module.children():
            yield from _losses(child, method)


@dataclass(frozen=True)
class ModuleTrainer:
    """`arm` gives the learning rate, λ_2, λ_E and λ_P, and `spec` the epochs and when to stop."""

    data: Any
    graph: Graph
    arm: Arm
    spec: RunSpec

    def logits(self, output: Any, data: Any) -> Tensor:
        shape = (len(data.y), self.graph.num_classes)
        parts = [x for x in parts_of(output) if torch.is_tensor(x)]
        if not (found := [x for x in parts if x.shape in (shape, (1, *shape))]):
            shapes = [tuple(x.shape) for x in parts]
            raise TrainingError(f"it must return class scores of shape {shape}, not {shapes}")
        return found[0].reshape(shape)

    def _optimiser(self, model: torch.nn.Module) -> torch.optim.Optimizer:
        named = [(name.rpartition(".")[2] == "f_e", x) for name, x in model.named_parameters()]
        groups: list[dict[str, Any]] = [
            {"params": [x for is_f_e, x in named if not is_f_e], "weight_decay": self.arm.lambda_2},
            {"params": [x for is_f_e, x in named if is_f_e]},
        ]
        return torch.optim.Adam(groups, self.arm.learning_rate)

    def fit(self, model: torch.nn.Module, tick: Callable[[int], None]) -> tuple[np.ndarray, int]:
        """The history and the kept epoch, whose weights the model is left with."""
        data = seen = self.data.clone()
        if pooled := bool(self.graph.collection):  # no other graph, nor its marks, is in a step
            seen = as_one(data.index_select(data.train_mask))
        elif self.arm.inductive:
            seen = data.subgraph(~(data.val_mask | data.test_mask))
        step, evaluate = usual_call(model, seen), usual_call(model, data)
        parts = [x.nonzero().ravel() for x in (data.train_mask, data.val_mask, data.test_mask)]
        labels, training = [data.y[x] for x in parts], seen.train_mask.nonzero().ravel()
        optimiser, edge_losses = self._optimiser(model), list(_losses(model, "edge_loss"))
        pooling_losses = [] if self.graph.marks is None else list(_losses(model, "pooling_loss"))
        spec, no_weights = self.spec, torch.zeros(1, 0)
        tracker = Tracker(no_weights, spec.epochs, spec.stopping, spec.patience, plain, pooled)
        for epoch in range(1, spec.epochs + 1):
            model.train()
            optimiser.zero_grad()
            loss_v = F.cross_entropy(self.logits(step(), seen)[training], labels[0])
            loss_e = sum((loss() for loss in edge_losses), loss_v.new_zeros(()))
            loss_p = sum((loss(seen.marks) for loss in pooling_losses), loss_v.new_zeros(()))
            (loss_v + self.arm.lambda_e * loss_e + self.arm.lambda_p * loss_p).backward()
            optimiser.step()
            model.eval()
            with torch.no_grad():
                logits = self.logits(evaluate(), data)
                own = [logits[x] for x in parts]
                right = (
                    (x.argmax(1) == y).float().mean() for x, y in zip(own, labels, strict=True)
                )
                val_loss = F.cross_entropy(own[1], labels[1])
                row = torch.stack([loss_v, loss_e, *right, val_loss, loss_p])
            if not (row := row.float().cpu()).isfinite().all():
                raise _DivergedError(f"its loss stopped being a number at epoch {epoch}")
            values = dict(zip(HISTORY, row[:, None], strict=True))
            tracker.record(torch.tensor([epoch]), values, no_weights)
            if tracker.kept_epoch.item() == epoch:
                kept = deepcopy(model.state_dict())
            tick(epoch)
            if not tracker.active.item():
                break
        model.load_state_dict(kept)
        return tracker.history[1 : epoch + 1, 0].numpy().copy(), int(tracker.kept_epoch)

    def build(self, make: Make, seed: int, earlier: set[Tensor]) -> torch.nn.Module:
        random.seed(seed), np.random.seed(seed), torch.manual_seed(seed)
        model = make(self.data.num_features, self.graph.num_classes)
        if not isinstance(model, torch.nn.Module):
            raise TrainingError(f"its function returned {type(model).__name__}, not a torch module")
        weights = {x for x in model.parameters() if x.requires_grad}
        if not weights.isdisjoint(earlier):
            raise TrainingError("its function returned weights that were trained before")
        earlier |= weights
        return model.to(self.data.y.device)


def _data_for(run: Run, arm: Arm, given: Any) -> tuple[Any, list[str]]:
    """With the run's labels and split; and what the built-in models saw otherwise."""
    ours = as_data(run.graph, arm.scale_features)
    if given is None:
        return as_one(ours), []

    def with_targets(data: Any, ours: Any) -> Any:
        keys = [*TARGETS, "x"] if data.x is None else TARGETS
        return data.clone().cpu().update({key: ours[key] for key in keys if key in ours})

    if run.graph.collection:
        data, ours = as_one([*map(with_targets, given, ours)]), as_one(ours)
    else:
        data = with_targets(given, ours)
    unseen = {
        "the edges' direction": any(x.startswith(MADE_UNDIRECTED) for x in run.notes),
        "the edge features": bool(edges.edge_columns(data)),
        "your own values of x": not is_same(as_array(data.x), ours.x.numpy(), 1e-5),
    }
    return data, [what for what, differs in unseen.items() if differs]


def _replicas(
    model: Model, make: Make, trainer: ModuleTrainer, run: Run, watch: Watcher, notes: list[str]
) -> list[Replica]:
    """A seed that diverges is left out. After any other error no further seed is tried."""
    name, seeds, epochs = model.name, trainer.spec.seeds, trainer.spec.epochs
    by_seed, curves, earlier = {}, list[dict[str, Any]](), set[Tensor]()

    def forward(module: Any, data: Any) -> Tensor:
        return trainer.logits(usual_call(module, data)(), data)

    def tick(place: int, epoch: int) -> None:
        watch(Progress(f"{TRAINING} {name}", (place + epoch / epochs) / len(seeds)))

    for place, seed in enumerate(seeds):
        try:
            module = trainer.build(make, seed, earlier)
            history, kept_epoch = trainer.fit(module, partial(tick, place))
            seen = (subject := Subject(name, module, trainer.data, run.graph, forward)).watch()
            (reading,) = readings_of([seen.output], run.graph, class_scores=True)
            by_seed[seed] = recordings.from_module(subject, seen, reading, seed)
        except Exception as error:  # the user's code may raise anything
            alone = isinstance(error, _DivergedError)
            which = f"seed {seed}" if alone else f"seed {seed} or any later one"
            notes.append(f"{name} has no result for {which}: {cause_of(error)}{_place(error)}.")
            if alone:
                continue
            break
        notes += by_seed[seed].notes
        curves.append({"history": history, "kept_epoch": kept_epoch})
    try:
        replicas = recordings.replicas_of(model, by_seed) if by_seed else []
    except RecordingError as error:
        notes.append(str(error))
        return []
    return [replace(x, **own) for x, own in zip(replicas, curves, strict=True)]


def _place(error: Exception) -> str:
    """The last line of the user's own code that an error passed through."""
    frames = [
        (Path(frame.f_code.co_filename).name, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
    ]
    return " (in {}, line {}, in {})".format(*frames[-1]) if frames else ""


def with_own_models(run: Run, own: Mapping[str, Make], arm: Arm, given: Any, watch: Watcher) -> Run:
    """`given` is the user's Data or list of them, if the run's graph was made from that."""
    device, made, notes = torch.device(run.device.split()[0]), [], list[str]()
    data, unseen = _data_for(run, arm, given)
    trainer = ModuleTrainer(data.to(device), run.graph, arm, run.trained_spec)
    scale = arm.scale_features if given is None else None
    with same_random_state({device}), torch.inference_mode(False), torch.enable_grad():
        for (name, make), colour in zip(own.items(), colours(run.models), strict=False):
            model = Model(name, name, colour, (), scale_features=scale)
            made += _replicas(model, make, trainer, run, watch, notes)
    if unseen and made:
        names = joined(x.model.name for x in made)
        notes.append(
            f"{names} got your Data as it is. The built-in models did not see {joined(unseen)}."
        )
    return with_replicas(run, edges.with_edge_values(made, data), notes)
