"""One part of an experiment, and how it is trained and saved as rows."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import Any

import pandas as pd

from supergat.analysis.controls.reruns import reruns_of
from supergat.analysis.controls.tampering import UNIFORM
from supergat.analysis.layer import Layer
from supergat.analysis.results.tables import layer_columns, replica_table
from supergat.analysis.snapshot import snapshot_of
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.experiments.entrants import Entrant, Makers
from supergat.runs import progress
from supergat.runs.divergence import DivergedError, Divergence
from supergat.runs.progress import Progress, Watcher
from supergat.runs.replica import Replica
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.store.experiments import DIVERGED, ExperimentFolder, Rows
from supergat.training.train import train

_PART_KEY = "task"  # the stored column that names a row's part
WITH_UNIFORM_ALPHA = "with_uniform_alpha"  # the column of the test metric under that control


def own_flags(names: Iterable[str]) -> str:
    """Write the flags that give a user's models again, with places for their code."""
    return " ".join(f"--own {shlex.quote(name)}=FILE.py:CLASS" for name in names)


def _uniform_control(run: Run, replica: Replica) -> dict[str, object]:
    """Return a replica's test metric with α made uniform in all layers, if that can be had."""
    if not replica.model.has("controls"):
        return {}
    for row in reruns_of(run, replica.model, replica.seed).control_rows(None):
        if row["control"] == UNIFORM:
            return {WITH_UNIFORM_ALPHA: row[run.metric.test_column]}
    return {}


@dataclass(frozen=True)
class Part:
    """One run of an experiment. It is saved as a row of results for each replica."""

    key: str
    graph: Callable[[], Graph]
    spec: RunSpec
    shared_columns: Callable[[], dict[str, Any]] = dict  # gives what all of its rows have
    measure: Callable[[Layer], dict[str, float]] | None = None  # gives columns for each layer
    keep_run: bool = False
    cost: float = 1.0  # of one replica, relative to the plan's other parts
    own: Entrant | None = None  # a user's model, which trains in place of the spec's one arm
    with_control: bool = False  # its rows also have the test metric with uniform α

    @property
    def replicas(self) -> int:
        return len(self.spec.arms) * len(self.spec.seeds)

    def rows(self, run: Run) -> Rows:
        """Return a row for each replica of its finished run, leaving out missing values."""
        shared = {_PART_KEY: self.key, "device": run.device, **self.shared_columns()}
        rows = []
        for replica, row in zip(run.replicas, replica_table(run).to_dict("records"), strict=True):
            row |= shared
            if self.own:  # of a built-in model, its settings tell this
                row["phi_is_probe"] = 1 in replica.model.probed
            if self.with_control:
                row |= _uniform_control(run, replica)
            if self.measure:
                layers = snapshot_of(run.graph, replica).layers
                row |= layer_columns(map(self.measure, layers))
            rows.append({name: value for name, value in row.items() if not pd.isna(value)})
        return rows + self.lost_rows(run.diverged)

    def lost_rows(self, diverged: tuple[Divergence, ...]) -> Rows:
        """Return a row for each replica that diverged, which has its epoch in place of results."""
        return [
            {
                "model": self.own.name if self.own else arm.name,
                "seed": seed,
                DIVERGED: epoch,
                _PART_KEY: self.key,
                **self.shared_columns(),
            }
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
    own: Makers = field(default_factory=dict)  # the user's models, as far as they are at hand

    def can_train(self, entrant: Entrant) -> bool:
        """Tell whether a model is built in, or is a user's whose code is at hand."""
        return entrant.own is None or entrant.own.name in self.own

    def require_own(self, entrants: Iterable[Entrant]) -> None:
        """Raise if any of these models is a user's whose code was not given."""
        needed = dict.fromkeys(entrant.own.name for entrant in entrants if entrant.own)
        missing = [name for name in needed if name not in self.own]
        if missing:
            raise SpecError(
                f"An experiment does not keep the code of your models, so give {joined(missing)} "
                f"again. In Python, pass resume={self.folder.id!r} and own. The command is "
                f"`supergat experiments {self.folder.id} --resume {own_flags(missing)}`."
            )

    def train(
        self,
        graph: Graph,
        spec: RunSpec,
        entrant: Entrant | None,
        watch: Watcher,
        measure: bool = True,
    ) -> Run:
        """Train the arms of a spec or, if `entrant` is a user's model, that with the one arm."""
        if entrant is None or entrant.own is None:
            return train(graph, spec, self.device, watch, self.stop, measure=measure)
        from supergat.training.own.alone import train_alone  # torch loads only for training

        make = partial(self.own[entrant.own.name], **entrant.keywords)
        return train_alone(graph, spec, entrant.name, make, self.device, watch, self.stop, measure)

    def report(self, label: str, done: float, share: float, inner: Progress) -> None:
        """Pass on the progress of a run that makes up `share` of the work, after `done`."""
        fraction = min(done + share * inner.fraction, 1.0)
        phase = inner.phase if inner.phase in (progress.CHECKING, progress.COMPILING) else label
        self.watch(Progress(phase, fraction, self.clock.seconds_left(fraction), inner.device))

    def carry_out(self, part: Part, watch: Watcher) -> None:
        """Train a part and save it. A stopped one is dropped whole, as half of it would bias."""
        graph = part.graph()
        self.check_datasets()
        try:
            run = self.train(graph, part.spec, part.own, watch)
        except DivergedError as error:  # it would again, so the part is finished
            if not self.stop.is_set():
                self.folder.save_part(part.key, part.lost_rows(error.diverged))
            return
        if run.stopped:
            return
        rows = part.rows(run)
        if part.measure:  # which loads the dataset anew
            self.check_datasets()
        if run.spec is None:  # a saved run tells of a user's diverged seeds in its notes alone
            run = replace(run, diverged=())
        self.folder.save_part(part.key, rows, run if part.keep_run else None)
