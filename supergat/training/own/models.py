"""Adding users' own models to a run, seed by seed, so that an error or a stop loses no other."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import torch

from supergat.core.errors import RecordingError, SpecError, cause_of
from supergat.core.task import Task
from supergat.core.words import joined
from supergat.models.arm import Arm
from supergat.models.table import own_colours
from supergat.recording import edges, recordings
from supergat.recording.borrowing import same_random_state
from supergat.recording.outputs import readings_of
from supergat.recording.passes import Subject
from supergat.recording.whole_run import require_names, with_replicas
from supergat.runs.model import Model
from supergat.runs.progress import TRAINING, Progress, Watcher
from supergat.runs.replica import Replica
from supergat.runs.run import Run
from supergat.training.own.inputs import module_inputs
from supergat.training.own.trainer import Fitted, Make, ModuleTrainer, SeedDivergedError

_LIBRARIES = ("supergat", "torch", "torch_geometric")


def require_makers(own: Any, others: Sequence[Model]) -> None:
    """Raise unless `own` maps names that `others` lack to functions that build a module."""
    require_names(own, others)
    for name, make in own.items():
        if isinstance(make, torch.nn.Module) or not callable(make):
            raise SpecError(
                f"own[{name!r}] must be a function of (in_channels, out_channels) that builds a "
                f"fresh module for each seed, not {type(make).__name__}."
            )


def _place_of(error: Exception) -> str:
    """Name the last line of the user's own code that an error passed through."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _LIBRARIES:
            file = Path(frame.f_code.co_filename).name
            place = f" (in {file}, line {line}, in {frame.f_code.co_name})"
    return place


@dataclass
class Contender:
    """One of the user's models, and the seeds of it that are finished."""

    model: Model
    make: Make
    records: bool = True  # without that, only the learning curves are kept
    finished: dict[int, Fitted] = field(default_factory=dict)
    recorded: dict[int, recordings.Recorded] = field(default_factory=dict)
    diverged: dict[int, int] = field(default_factory=dict)  # the epoch, by seed
    failure: str = ""  # the cause of an error that ended the model
    notes: list[str] = field(default_factory=list)
    is_done: bool = False  # no further seed will be tried

    def train(self, trainer: ModuleTrainer, watch: Watcher, stop: Event) -> None:
        """Train each seed. One that diverges is left out, and any other error ends the model."""
        name = self.model.name
        seeds = trainer.spec.seeds
        earlier_weights: set[torch.Tensor] = set()

        def after_epoch(seeds_done: int, epoch: int) -> None:
            if stop.is_set():  # a half-trained seed would distort a mean over the finished ones
                raise KeyboardInterrupt
            fraction = (seeds_done + epoch / trainer.spec.epochs) / len(seeds)
            watch(Progress(f"{TRAINING} {name}", fraction))

        for seeds_done, seed in enumerate(seeds):
            try:
                module = trainer.build(self.make, seed, earlier_weights)
                fitted = trainer.fit(module, partial(after_epoch, seeds_done))
                if self.records:
                    self.recorded[seed] = self._record(trainer, module, seed)
                    self.notes += self.recorded[seed].notes
            except SeedDivergedError as error:
                self.diverged[seed] = error.epoch
                self.notes.append(f"{name} has no result for seed {seed}: {cause_of(error)}.")
                continue
            except Exception as error:  # the user's code may raise anything
                self.failure = f"{cause_of(error)}{_place_of(error)}"
                self.notes.append(
                    f"{name} has no result for seed {seed} or any later one: {self.failure}."
                )
                break
            self.finished[seed] = fitted
        self.is_done = True

    def _record(
        self, trainer: ModuleTrainer, module: torch.nn.Module, seed: int
    ) -> recordings.Recorded:
        """Record a trained module, so that its run opens without the user's code."""
        graph = trainer.graph
        subject = Subject(
            self.model.name, module, trainer.inputs.whole, graph, trainer.outputs_in_units
        )
        seen = subject.watch()
        (reading,) = readings_of([seen.output], graph, class_scores=True)
        return recordings.from_module(subject, seen, reading, seed)

    def replicas(self, task: Task) -> list[Replica]:
        """Return the finished seeds, or nothing if they are not seeds of one model."""
        if not self.finished:
            return []
        if not self.records:
            return [Replica(self.model, seed, *fitted) for seed, fitted in self.finished.items()]
        try:
            replicas = recordings.replicas_of(task, self.model, self.recorded)
        except RecordingError as error:
            self.failure = cause_of(error)
            self.notes.append(str(error))
            return []
        return [
            replace(replica, history=fitted.history, kept_epoch=fitted.kept_epoch)
            for replica, fitted in zip(replicas, self.finished.values(), strict=True)
        ]


@dataclass(frozen=True)
class OwnModels:
    """The models of `compare(own=…)`, and what they are trained with."""

    makers: Mapping[str, Make]
    arm: Arm  # gives the optimiser's settings and the weights of the losses
    given: Any  # the user's Data or list of them, if the run's graph was made from that

    def added_to(self, run: Run, watch: Watcher, stop: Event) -> Run:
        """Train the models under a run's protocol, and return the run with them.

        Ctrl-C sets `stop`. The run then has the seeds that were finished, and is marked as stopped.
        """
        device = torch.device(run.device.split()[0])
        inputs = module_inputs(run.graph, self.arm, self.given, device)
        trainer = ModuleTrainer(inputs, run.graph, self.arm, run.trained_spec)
        contenders = self._contenders(run)
        with same_random_state({device}), torch.inference_mode(False), torch.enable_grad():
            try:
                for contender in contenders:
                    if not stop.is_set():
                        contender.train(trainer, watch, stop)
            except KeyboardInterrupt:
                stop.set()

        replicas = [replica for each in contenders for replica in each.replicas(run.graph.task)]
        notes = [note for contender in contenders for note in contender.notes]
        unfinished = [contender for contender in contenders if not contender.is_done]
        for contender in unfinished:
            seeds = f"{len(contender.finished)} of {len(trainer.spec.seeds)} seeds"
            notes.append(f"Training was stopped when {contender.model.name} had {seeds}.")
        if inputs.differences and replicas:
            names = joined(replica.model.name for replica in replicas)
            notes.append(
                f"{names} got your Data as it is. The built-in models did not see "
                f"{joined(inputs.differences)}."
            )
        run = with_replicas(run, edges.with_edge_values(replicas, inputs.whole), notes)
        return replace(run, stopped=run.stopped or bool(unfinished))

    def _contenders(self, run: Run) -> list[Contender]:
        """Give each model a colour that the run has not used."""
        scale_features = self.arm.scale_features if self.given is None else None
        colours = own_colours(model.colour for model in run.models)
        return [
            Contender(Model(name, name, colour, (), scale_features=scale_features), make)
            for (name, make), colour in zip(self.makers.items(), colours, strict=False)
        ]
