"""What all experiments share: a plan is a list of runs, and each finished run is saved as rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from supergat.analysis.results.tables import layer_columns, replica_table
from supergat.analysis.snapshot import Layer, snapshot_of
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.settings import Spec
from supergat.core.words import counted
from supergat.models.arm import Arm
from supergat.runs import progress
from supergat.runs.presets import described, make_spec
from supergat.runs.progress import Progress, Watcher
from supergat.runs.run import DivergedError, Divergence, Run
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store.experiments import DIVERGED, ExperimentFolder, Rows
from supergat.training.train import train


class Outcome(NamedTuple):
    sentence: str
    table: pd.DataFrame


@dataclass(frozen=True)
class Part:
    """One run. Its rows are the replicas' results, with `labels` and each layer's `measure`."""

    key: str
    graph: Callable[[], Graph]
    spec: RunSpec
    labels: Callable[[Arm], dict[str, Any]]
    measure: Callable[[Layer], dict[str, float]] | None = None
    keep_run: bool = False
    cost: float = 1.0  # of one replica, relative to the plan's other tasks

    def rows(self, run: Run) -> Rows:
        rows = []
        for replica, row in zip(run.replicas, replica_table(run).to_dict("records"), strict=True):
            row |= {"task": self.key, "device": run.device, **self.labels(replica.arm)}
            if self.measure:
                layers = snapshot_of(run.graph, replica).layers
                row |= layer_columns(map(self.measure, layers))
            rows.append({name: value for name, value in row.items() if not pd.isna(value)})
        return rows + self.lost_rows(run.diverged)

    def lost_rows(self, diverged: tuple[Divergence, ...]) -> Rows:
        return [
            {"model": arm.name, "seed": seed, DIVERGED: epoch, "task": self.key, **self.labels(arm)}
            for arm, seed, epoch in diverged
        ]


@dataclass
class Execution:
    """Where and for whom a plan is being carried out."""

    folder: ExperimentFolder
    device: str = "auto"
    watch: Watcher = progress.ignore
    stop: Event = field(default_factory=Event)
    storage: str | None = None  # a shared Optuna database; never saved, as it may hold a password
    clock: progress.Clock = field(default_factory=progress.Clock)
    check_datasets: Callable[[], None] = lambda: None  # raises if one has been replaced

    def report(self, label: str, done: float, share: float, inner: Progress) -> None:
        """Pass on the progress of a run that makes up `share` of the work, after `done`."""
        fraction = min(done + share * inner.fraction, 1.0)
        phase = inner.phase if inner.phase in (progress.CHECKING, progress.COMPILING) else label
        self.watch(Progress(phase, fraction, self.clock.seconds_left(fraction), inner.device))

    def carry_out(self, task: Part, watch: Watcher) -> None:
        graph = task.graph()
        self.check_datasets()
        try:
            run = train(graph, task.spec, self.device, watch, self.stop)
        except DivergedError as error:  # it would again, so the part is finished
            if not self.stop.is_set():
                self.folder.save_part(task.key, task.lost_rows(error.diverged))
            return
        if not run.stopped:
            rows = task.rows(run)
            if task.measure:  # which loads the dataset anew
                self.check_datasets()
            self.folder.save_part(task.key, rows, run if task.keep_run else None)


class Plan(Spec):
    """An experiment's settings. Subclasses give the tasks and sum up their rows."""

    kind: ClassVar[str]
    seeds: int = SETTINGS["seeds"].field(3)
    epochs: int = SETTINGS["epochs"].field(1000)

    @property
    def title(self) -> str:
        raise NotImplementedError

    def check(self) -> None:
        """Whether it suits its dataset. This is asked at the start, and never of a saved one."""

    def tasks(self) -> list[Part]:
        raise NotImplementedError

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """From the rows so far. There is at least one, but any may be missing: its part may be
        damaged, or its replica may have diverged. An empty table means no outcome."""
        raise NotImplementedError

    def divergence_note(self, lost: Rows) -> str:
        titles = {arm.name: arm.title for task in self.tasks() for arm in task.spec.arms}
        names = ", ".join(dict.fromkeys(titles[row["model"]] for row in lost))
        return f"Left out for diverging: {counted(len(lost), 'replica')} of {names}."

    def spec(self, dataset: str, **settings: Any) -> RunSpec:
        defaults: dict[str, Any] = {"seeds": self.seeds, "epochs": self.epochs, "checkpoints": ()}
        return make_spec(dataset, **defaults | settings)

    @property
    def replicas(self) -> int:
        return sum(len(task.spec.arms) * len(task.spec.seeds) for task in self.tasks())

    def is_complete(self, parts: dict[str, Rows]) -> bool:
        return all(task.key in parts for task in self.tasks())

    def execute(self, execution: Execution) -> None:
        """Run what is not saved yet. A stopped task is dropped whole, as half of one would bias."""
        tasks, folder = self.tasks(), execution.folder
        saved = set(folder.parts()) - set(folder.damaged(thorough=True))
        work = {task.key: task.cost * len(task.spec.arms) * len(task.spec.seeds) for task in tasks}
        shares = {key: amount / sum(work.values()) for key, amount in work.items()}
        done = sum(shares[key] for key in saved if key in shares)
        for number, task in enumerate(tasks, start=1):
            if task.key in saved or execution.stop.is_set():
                continue
            label = f"Part {number} of {len(tasks)}"
            watch = partial(execution.report, label, done, shares[task.key])
            execution.carry_out(task, watch)
            done += shares[task.key]


def require_one_graph(dataset: str, what: str) -> None:
    if described(dataset).kind != "nodes":
        raise SpecError(f"{what} needs one graph, and {dataset} is a collection of graphs.")


def fixed(**labels: Any) -> Callable[[Arm], dict[str, Any]]:
    return lambda _: labels
