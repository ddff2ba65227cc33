"""Saved experiments: creating, opening, resuming and listing them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.core.errors import SpecError, StoreError, TrainingError
from supergat.core.words import counted, joined
from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.migration import migrated
from supergat.experiments.entrants import Makers, describe_own
from supergat.experiments.execution import Execution
from supergat.experiments.kinds import PLANS
from supergat.experiments.plan import Outcome, Plan
from supergat.store.documents import reading
from supergat.store.experiments import DIVERGED, FAILED, ExperimentFolder


def _stored(plan: Plan) -> dict[str, Any]:
    """Return a plan as its experiment's header holds it."""
    return {"kind": plan.kind, **plan.model_dump(mode="json")}


@dataclass(frozen=True)
class Experiment:
    """A saved experiment: its plan, and the folder that holds its results so far."""

    folder: ExperimentFolder
    plan: Plan
    created: str

    @classmethod
    def create(cls, plan: Plan) -> "Experiment":
        """Save a plan as a new experiment, in which nothing is trained yet."""
        graphs = {name: load_dataset(name) for name in plan.dataset_names}
        fingerprints = {
            "graphs": {name: graph.fingerprint for name, graph in graphs.items()},
            "splits": {name: graph.split_fingerprint for name, graph in graphs.items()},
        }
        return cls.open(ExperimentFolder.create(_stored(plan.with_bases()), fingerprints).id)

    @classmethod
    def open(cls, experiment_id: str) -> "Experiment":
        folder = ExperimentFolder(experiment_id)
        with reading(folder.what):
            header = folder.header()
            settings = migrated(header["plan"])
            plan_type = PLANS[settings.pop("kind")]
            return cls(folder, plan_type(**settings), header["created"])

    @property
    def id(self) -> str:
        return self.folder.id

    @property
    def status(self) -> str:
        if self.folder.running:
            return "running"
        complete = self.plan.is_complete(self.folder.parts()) and not self.folder.damaged()
        return "finished" if complete else "unfinished"

    def rows(self) -> pd.DataFrame:
        """Return the rows of the replicas or trials that have a result."""
        rows = self.folder.rows()
        return pd.DataFrame([row for row in rows if DIVERGED not in row and FAILED not in row])

    def outcome(self) -> Outcome | None:
        """Return what has been found so far, or None if there is nothing to show."""
        rows = self.folder.rows()
        with reading(self.folder.what):
            return self.plan.summed_up(rows)

    @property
    def problem(self) -> str:
        """What a reader of the outcome, or of its absence, must be told."""
        damaged = self.folder.damaged()
        if damaged:
            return (
                f"Damage was found in {counted(len(damaged), 'part')} ({', '.join(damaged)}). "
                "The other results are shown. Resuming redoes what is damaged."
            )
        cause = self.plan.missing_note(self.folder.rows())
        if cause and self.outcome() is None:
            return f"There is nothing to compare. {cause}"
        return ""

    def with_own(self, makers: Makers | None) -> "Experiment":
        """Return the experiment, ready to resume with the user's models as they are now.

        One that has no result yet may have been mended, and is described anew. Any other must
        have the losses and the search that it had.
        """
        if not makers:
            return self
        by_name = {own.name: own for own in self.plan.own}
        for name in makers:
            if name not in by_name:
                known = f"Its own are {joined(by_name)}" if by_name else "It has none of your own"
                raise SpecError(f"Experiment {self.id} has no model {name!r}. {known}.")
        graphs = [load_dataset(name) for name in self.plan.dataset_names]
        trained = {row["model"] for row in self.folder.rows() if FAILED not in row}
        for own in describe_own(makers, graphs):
            before = by_name[own.name]
            if not any(own.is_called(name) for name in trained):
                by_name[own.name] = own
            elif (own.supervised, own.search) != (before.supervised, before.search):
                raise SpecError(
                    f"{own.name} has other losses or another search than when its results were "
                    "saved. Start a new experiment."
                )
        plan = self.plan.changed(own=list(by_name.values()))
        if plan.own == self.plan.own:
            return self
        plan.check()
        with self.folder.claimed():
            self.folder.save_header(self.folder.header() | {"plan": _stored(plan)})
        return replace(self, plan=plan)

    def execute(self, **circumstances: Any) -> None:
        """Start or resume; see `Execution` for the keywords."""
        if self.status == "finished" and not self.folder.damaged(thorough=True):
            return
        self.require_same_graphs()
        with self.folder.claimed():
            self._record_splits()
            execution = Execution(
                self.folder, **circumstances, check_datasets=self.require_same_graphs
            )
            self.plan.execute(execution)
        if not execution.stop.is_set() and self.outcome() is None:
            raise TrainingError(self.problem)

    def require_same_graphs(self) -> None:
        """Raise if a dataset, or its split, is no longer the one that the experiment began on."""
        header = self.folder.header()
        for name, fingerprint in header.get("graphs", {}).items():
            graph = load_dataset(name)
            if graph.fingerprint != fingerprint:
                raise StoreError(f"The dataset {name} has been replaced. Start a new experiment.")
            if header.get("splits", {}).get(name) not in (None, graph.split_fingerprint):
                raise _other_split(name)

    def _record_splits(self) -> None:
        """Add the splits' fingerprints to a header of format 1, which has none."""
        header = self.folder.header()
        if "splits" in header:
            return
        # A sweep's runs show their split. Otherwise today's must be trusted.
        for run in self.folder.kept_runs():
            if not np.array_equal(run.graph.split, load_dataset(run.graph.name).split):
                raise _other_split(run.graph.name)
        splits = {name: load_dataset(name).split_fingerprint for name in header.get("graphs", {})}
        self.folder.save_header(header | {"splits": splits})


def _other_split(name: str) -> StoreError:
    return StoreError(
        f"The dataset {name} has been replaced by one with another split. Start a new experiment."
    )


class ExperimentListing(NamedTuple):
    """A line in the list of experiments."""

    id: str
    status: str  # running, finished, unfinished or unreadable
    title: str


def list_experiments() -> list[ExperimentListing]:
    """List the saved experiments, newest first. One that is damaged hides no other."""
    listed = []
    for folder in ExperimentFolder.all():
        try:
            experiment = Experiment.open(folder.id)
            listed.append(ExperimentListing(folder.id, experiment.status, experiment.plan.title))
        except StoreError as error:
            listed.append(ExperimentListing(folder.id, "unreadable", str(error)))
    return listed
