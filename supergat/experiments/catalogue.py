"""The kinds of experiment, their quick and full sizes, and saved experiments."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from supergat.data.catalogue import load_dataset
from supergat.errors import SpecError, StoreError
from supergat.experiments.conditions import MapPlan, NoisePlan
from supergat.experiments.links import LinksPlan
from supergat.experiments.plan import Execution, Outcome, Plan
from supergat.experiments.sweep import SweepPlan, default_values
from supergat.experiments.table import TablePlan
from supergat.experiments.tuning import TuningPlan
from supergat.store.documents import reading
from supergat.store.experiments import ExperimentFolder

PLANS: dict[str, type[Plan]] = {
    plan.kind: plan for plan in (TablePlan, TuningPlan, SweepPlan, LinksPlan, NoisePlan, MapPlan)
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
    return PLANS[kind](**values)


@dataclass(frozen=True)
class Experiment:
    folder: ExperimentFolder
    plan: Plan
    created: str

    @classmethod
    def create(cls, plan: Plan) -> "Experiment":
        settings = plan.model_dump()
        names = settings.get("datasets") or [settings["dataset"]]
        graphs = {name: load_dataset(name).fingerprint for name in names}
        return cls.open(ExperimentFolder.create({"kind": plan.kind, **settings}, graphs).id)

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
        return "finished" if self.plan.is_complete(self.folder.parts()) else "unfinished"

    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(row for rows in self.folder.parts().values() for row in rows)

    def outcome(self) -> Outcome | None:
        rows = self.rows()
        with reading(self.folder.what):
            return None if rows.empty else self.plan.outcome(rows)

    def require_same_graphs(self) -> None:
        for name, fingerprint in self.folder.header().get("graphs", {}).items():
            if load_dataset(name).fingerprint != fingerprint:
                raise StoreError(f"The dataset {name} has been replaced. Start a new experiment.")

    def execute(self, **circumstances: Any) -> None:
        """Start or resume; see `Execution` for the keywords."""
        if self.status == "finished":
            return
        self.require_same_graphs()
        with self.folder.claimed():
            self.plan.execute(Execution(self.folder, **circumstances))


class Listing(NamedTuple):
    id: str
    status: str  # running, finished, unfinished or unreadable
    title: str


def list_experiments() -> list[Listing]:
    listed = []
    for folder in ExperimentFolder.all():
        try:
            experiment = Experiment.open(folder.id)
            listed.append(Listing(folder.id, experiment.status, experiment.plan.title))
        except StoreError as error:
            listed.append(Listing(folder.id, "unreadable", str(error)))
    return listed
