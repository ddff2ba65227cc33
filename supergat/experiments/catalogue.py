"""The kinds of experiment, their quick and full sizes, and saved experiments."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.core.errors import SpecError, StoreError, TrainingError
from supergat.core.words import counted
from supergat.data.catalogue import load_dataset
from supergat.experiments.conditions import MapPlan, NoisePlan
from supergat.experiments.execution import Execution
from supergat.experiments.links import LinksPlan
from supergat.experiments.plan import Outcome, Plan
from supergat.experiments.splits import SplitsPlan
from supergat.experiments.sweep import SweepPlan, default_values
from supergat.experiments.table import TablePlan
from supergat.experiments.tuning import TuningPlan
from supergat.store.documents import reading
from supergat.store.experiments import DIVERGED, ExperimentFolder, Rows

PLANS: dict[str, type[Plan]] = {
    plan.kind: plan
    for plan in (TablePlan, TuningPlan, SweepPlan, LinksPlan, NoisePlan, MapPlan, SplitsPlan)
}
_QUICK = {"seeds": 3, "epochs": 300}
SIZES: dict[str, dict[str, dict[str, Any]]] = {
    "table": {"quick": _QUICK, "full": {"seeds": 100}},
    "tuning": {
        "quick": _QUICK | {"seeds": 2, "trials": 12, "random_trials": 4},
        "full": {"seeds": 5, "trials": 60, "random_trials": 16},
        "paper": {"seeds": 30, "trials": 800, "random_trials": 100},
    },
    "sweep": {"quick": _QUICK, "full": {"seeds": 10}},
    "splits": {"quick": _QUICK | {"seeds": 1}, "full": {"seeds": 3}},
    "links": {"quick": _QUICK, "full": {"seeds": 20}},
    "noise": {"quick": _QUICK, "full": {"seeds": 20, "shares": (0, 0.1, 0.25, 0.5, 1, 2)}},
    "map": {
        "quick": _QUICK,
        "full": {
            "seeds": 10,
            "homophilies": (0.1, 0.3, 0.5, 0.7, 0.9),
            "degrees": (2, 4, 8, 16, 32),
        },
    },
}
# The kinds by the names of their commands.
COMMANDS = {
    "reproduce": "table",
    "tune": "tuning",
    "sweep": "sweep",
    "splits": "splits",
    "links": "links",
    "false-edges": "noise",
    "map": "map",
}
GRID = "lambda_e,p_e"  # as a sweep's parameter, the heat map


def _with_sweep_axes(values: dict[str, Any], full: bool) -> dict[str, Any]:
    """Return a sweep's settings with its parameter's plain name, and with default values."""
    parameter = values.get("parameter", "lambda_e").lower().replace("-", "_")
    defaults = {}
    if parameter == GRID:
        parameter = "lambda_e"
        defaults["p_e_values"] = default_values("p_e", full)
    defaults["values"] = default_values(parameter, full)
    return {**defaults, **values, "parameter": parameter}


def make_plan(kind: str, size: str = "quick", **settings: Any) -> Plan:
    """Return a checked plan: a size's settings with `settings` on top, where None means unset."""
    if size not in SIZES[kind]:
        raise SpecError(f"Unknown size {size!r}. Choose from {', '.join(SIZES[kind])}.")
    given = {name: value for name, value in settings.items() if value is not None}
    values = SIZES[kind][size] | given
    if "dataset" in values:
        values["dataset"] = values["dataset"].lower()
    if kind == "tuning" and "random_trials" not in given:
        values["random_trials"] = min(values["random_trials"], math.ceil(values["trials"] / 3))
    if kind == "sweep":
        values = _with_sweep_axes(values, full=size == "full")
    plan = PLANS[kind](**values).with_bases()
    plan.check()
    return plan


def plan_of_command(command: str, dataset: Any, size: str, **settings: Any) -> Plan:
    """Make a plan as `make_plan` does, from a command's name and one dataset or several."""
    kind = COMMANDS.get(command)
    if kind is None:
        raise SpecError(f"Unknown experiment {command!r}. Choose from {', '.join(COMMANDS)}.")
    if kind == "table":
        names = [dataset] if isinstance(dataset, str) else dataset
        return make_plan(kind, size, **{"datasets": names} | settings)
    if not isinstance(dataset, str):
        raise SpecError(
            f"The {command} experiment needs one dataset's name. supergat.import_graph gives your "
            "own graph a name."
        )
    return make_plan(kind, size, dataset=dataset, **settings)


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
        settings = {"kind": plan.kind, **plan.with_bases().model_dump()}
        return cls.open(ExperimentFolder.create(settings, fingerprints).id)

    @classmethod
    def open(cls, experiment_id: str) -> "Experiment":
        folder = ExperimentFolder(experiment_id)
        with reading(folder.what):
            header = folder.header()
            settings = dict(header["plan"])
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

    def _rows(self, diverged: bool) -> Rows:
        parts = self.folder.parts().values()
        return [row for rows in parts for row in rows if (DIVERGED in row) == diverged]

    def rows(self) -> pd.DataFrame:
        """Return the rows of the replicas or trials that have a result."""
        return pd.DataFrame(self._rows(diverged=False))

    def outcome(self) -> Outcome | None:
        """Return what has been found so far, or None if there is nothing to show."""
        rows = self.rows()
        if rows.empty:
            return None
        lost = self._rows(diverged=True)
        with reading(self.folder.what):
            sentence, table = self.plan.outcome(rows)
            if table.empty:
                return None
            if lost:
                sentence += f" {self.plan.divergence_note(lost)}"
        return Outcome(sentence, table)

    @property
    def problem(self) -> str:
        """What a reader of the outcome, or of its absence, must be told."""
        damaged = self.folder.damaged()
        if damaged:
            return (
                f"Damage was found in {counted(len(damaged), 'part')} ({', '.join(damaged)}). "
                "The other results are shown. Resuming redoes what is damaged."
            )
        lost = self._rows(diverged=True)
        if lost and self.outcome() is None:
            return f"There is nothing to compare. {self.plan.divergence_note(lost)}"
        return ""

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
        if self.status == "finished" and self.outcome() is None:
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
