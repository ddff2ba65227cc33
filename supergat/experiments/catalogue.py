"""The kinds of experiment, their quick and full sizes, and saved experiments."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.core.errors import SpecError, StoreError, TrainingError
from supergat.core.words import counted
from supergat.data.catalogue import load_dataset
from supergat.experiments.conditions import MapPlan, NoisePlan
from supergat.experiments.links import LinksPlan
from supergat.experiments.plan import Execution, Outcome, Plan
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


def make_plan(kind: str, size: str = "quick", **settings: Any) -> Plan:
    """A size's settings with `settings` (None is unset) on top."""
    if size not in SIZES[kind]:
        raise SpecError(f"Unknown size {size!r}. Choose from {', '.join(SIZES[kind])}.")
    values = SIZES[kind][size] | {name: x for name, x in settings.items() if x is not None}
    if "dataset" in values:
        values["dataset"] = values["dataset"].lower()
    if kind == "tuning" and settings.get("random_trials") is None:
        values["random_trials"] = min(values["random_trials"], -(-values["trials"] // 3))
    if kind == "sweep":
        values["parameter"] = values.get("parameter", "lambda_e").lower().replace("-", "_")
        if values["parameter"] == GRID:
            values["parameter"] = "lambda_e"
            values.setdefault("p_e_values", default_values("p_e", size == "full"))
        values.setdefault("values", default_values(values["parameter"], size == "full"))
    plan = PLANS[kind](**values)
    plan.check()
    return plan


def plan_of_command(command: str, dataset: Any, size: str, **settings: Any) -> Plan:
    """As `make_plan`, from a command's name and one dataset or several."""
    if (kind := COMMANDS.get(command)) is None:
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
    folder: ExperimentFolder
    plan: Plan
    created: str

    @classmethod
    def create(cls, plan: Plan) -> "Experiment":
        settings = plan.model_dump()
        names = settings.get("datasets") or [settings["dataset"]]
        datasets = {
            "graphs": {name: load_dataset(name).fingerprint for name in names},
            "splits": {name: load_dataset(name).split_fingerprint for name in names},
        }
        return cls.open(ExperimentFolder.create({"kind": plan.kind, **settings}, datasets).id)

    @classmethod
    def open(cls, experiment_id: str) -> "Experiment":
        folder = ExperimentFolder(experiment_id)
        with reading(folder.what):
            header = folder.header()
            settings = dict(header["plan"])
            return cls(folder, PLANS[settings.pop("kind")](**settings), header["created"])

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
        """Those with a result."""
        return pd.DataFrame(self._rows(diverged=False))

    def outcome(self) -> Outcome | None:
        rows, lost = self.rows(), self._rows(diverged=True)
        with reading(self.folder.what):
            if rows.empty or (outcome := self.plan.outcome(rows)).table.empty:
                return None
            note = f" {self.plan.divergence_note(lost)}" if lost else ""
            return outcome._replace(sentence=outcome.sentence + note)

    @property
    def problem(self) -> str:
        """What a reader of the outcome, or of its absence, must be told."""
        if damaged := self.folder.damaged():
            return (
                f"Damage was found in {counted(len(damaged), 'part')} ({', '.join(damaged)}). "
                "The other results are shown. Resuming redoes what is damaged."
            )
        if (lost := self._rows(diverged=True)) and self.outcome() is None:
            return f"There is nothing to compare. {self.plan.divergence_note(lost)}"
        return ""

    def execute(self, **circumstances: Any) -> None:
        """Start or resume; see `Execution` for the keywords."""
        if self.status == "finished" and not self.folder.damaged(thorough=True):
            return
        self.require_same_graphs()
        with self.folder.claimed():
            self._record_splits()
            checked = Execution(
                self.folder, **circumstances, check_datasets=self.require_same_graphs
            )
            self.plan.execute(checked)
        if self.status == "finished" and self.outcome() is None:
            raise TrainingError(self.problem)

    def require_same_graphs(self) -> None:
        header = self.folder.header()
        for name, fingerprint in header.get("graphs", {}).items():
            graph = load_dataset(name)
            if graph.fingerprint != fingerprint:
                raise StoreError(f"The dataset {name} has been replaced. Start a new experiment.")
            if header.get("splits", {}).get(name) not in (None, graph.split_fingerprint):
                raise _other_split(name)

    def _record_splits(self) -> None:
        """Format 1 did not. A sweep's runs show theirs; otherwise today's must be trusted."""
        header = self.folder.header()
        if "splits" in header:
            return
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
    id: str
    status: str  # running, finished, unfinished or unreadable
    title: str


def list_experiments() -> list[ExperimentListing]:
    listed = []
    for folder in ExperimentFolder.all():
        try:
            experiment = Experiment.open(folder.id)
            listed.append(ExperimentListing(folder.id, experiment.status, experiment.plan.title))
        except StoreError as error:
            listed.append(ExperimentListing(folder.id, "unreadable", str(error)))
    return listed
