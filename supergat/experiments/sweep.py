"""Sweeps of one setting, or of λ_E × p_e, with accuracy and edge AUC together."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, Literal, Self

import pandas as pd
from pydantic import model_validator

from supergat.analysis.attention.pairs import BASELINES, beside
from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import NO_ESTIMATE, paired
from supergat.core.errors import SpecError, StoreError
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.plan import Outcome, Part, Plan
from supergat.models.arm import SUPERVISION, Arm, SupervisedModel
from supergat.models.readouts.registry import READOUTS
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.table import BASELINE, CHALLENGER
from supergat.runs.presets import changed_arm, default_arm, settings_for
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS
from supergat.store import runs
from supergat.store.experiments import DIVERGED, ExperimentFolder

ARMS_PER_TASK = 4
AXES = {
    "lambda_e": "λ_E",
    "lambda_p": "λ_P",
    "readout": "readout",
    "p_e": "p_e",
    "heads": "heads",
    "layers": "layers",
    "negatives": "negatives",
    "inductive": "setting",
}
_QUICK: dict[str, tuple[Any, ...]] = {
    "lambda_e": (0.1, 1, 4, 16),
    "lambda_p": (0.03, 0.3, 3),
    "readout": tuple(READOUTS),
    "p_e": (0.1, 0.5, 0.9),
    "heads": (1, 4, 8),
    "layers": (1, 2, 3, 4),
    "negatives": tuple(SAMPLERS),
    "inductive": (False, True),
}
_FULL = _QUICK | {
    "lambda_e": (0.03, 0.1, 0.3, 1, 2, 4, 8, 16),
    "lambda_p": (0.03, 0.1, 0.3, 1, 3, 10),
    "p_e": (0.1, 0.3, 0.5, 0.7, 0.9, 1),
    "heads": (1, 2, 4, 8, 16),
}


def default_values(parameter: str, full: bool) -> tuple[Any, ...]:
    return (_FULL if full else _QUICK).get(parameter, ())


def _shown(arm: Arm, parameter: str) -> str:
    value = getattr(arm, parameter)
    if parameter == "inductive":
        return "inductive" if value else "transductive"
    return value if isinstance(value, str) else f"{value:g}"


def _on_marks(own: pd.DataFrame, baseline: pd.DataFrame) -> dict[str, float]:
    if "marks_auc" not in own:
        return {}
    found, gat = own["marks_auc"], baseline["marks_auc"]
    return {"marks_auc": found.mean(), "marks_auc_sd": found.std(), "gat_marks_auc": gat.mean()}


class SweepPlan(Plan):
    kind = "sweep"
    dataset: str
    model: SupervisedModel = CHALLENGER
    parameter: Literal[tuple(AXES)] = "lambda_e"  # type: ignore[valid-type]
    values: tuple[bool | float | str, ...]
    p_e_values: tuple[float, ...] = ()  # a second axis, for a heat map

    @model_validator(mode="after")
    def _points_are_valid(self) -> Self:
        if not self.values:
            raise ValueError("A sweep needs at least one value.")
        if self.p_e_values and self.parameter != "lambda_e":
            raise ValueError("Only λ_E can be crossed with p_e.")
        if len({arm.name for arm in self.points()}) < len(self.points()):
            raise ValueError("A sweep value is listed twice.")
        return self

    def check(self) -> None:
        if self.parameter not in settings_for(self.dataset):
            label = SETTINGS[self.parameter].label
            raise SpecError(f"{label} does nothing on {dataset_title(self.dataset)}.")

    @property
    def axes(self) -> list[str]:
        return [self.parameter, "p_e"] if self.p_e_values else [self.parameter]

    @property
    def title(self) -> str:
        swept = " × ".join(AXES[axis] for axis in self.axes)
        return f"Sweep of {swept} on {dataset_title(self.dataset)}"

    def _arm(self, model: str, values: tuple[Any, ...]) -> Arm:
        arm = changed_arm(
            default_arm(self.dataset, model), dict(zip(self.axes, values, strict=True))
        )
        parts = [f"{AXES[axis]} {_shown(arm, axis)}".removeprefix("setting ") for axis in self.axes]
        return arm.changed(variant=f"({', '.join(parts)})")

    def points(self) -> list[Arm]:
        grid = product(self.values, self.p_e_values) if self.p_e_values else product(self.values)
        return [self._arm(self.model, values) for values in grid]

    def baseline(self, point: Arm) -> Arm:
        """GAT, changed along with the point where the setting is not about supervision."""
        if self.parameter in ("heads", "layers", "inductive", "readout"):
            return self._arm(BASELINE, (getattr(point, self.parameter),))
        return default_arm(self.dataset, BASELINE)

    def tasks(self) -> list[Part]:
        arms = list(dict.fromkeys(arm for x in self.points() for arm in (self.baseline(x), x)))
        graph = partial(load_dataset, self.dataset)
        tasks = []
        for first in range(0, len(arms), ARMS_PER_TASK):
            spec = self.spec(self.dataset).changed(arms=arms[first : first + ARMS_PER_TASK])
            tasks.append(Part(f"arms-{first}", graph, spec, lambda _: {}, keep_run=True))
        return tasks

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        rows = rows.assign(auc_1=rows.get("auc_1", float("nan")))
        by_name, lines, gains = dict(list(rows.groupby("model"))), [], {}
        for point in self.points():
            own, baseline = (
                by_name.get(point.name),
                by_name.get(self.baseline(point).name, rows[:0]),
            )
            if own is None:
                continue
            gains[point.name] = gain = paired(own, baseline, "test_accuracy") or NO_ESTIMATE
            lines.append(
                {axis: _shown(point, axis) for axis in self.axes}
                | {
                    "model": point.name,
                    "val_accuracy": own["val_accuracy"].mean(),
                    "test_accuracy": own["test_accuracy"].mean(),
                    "sd": own["test_accuracy"].std(),
                    "gat_test_accuracy": baseline["test_accuracy"].mean(),
                    "gat_sd": baseline["test_accuracy"].std(),
                    "minus_gat": gain.mean,
                    "low": gain.low,
                    "high": gain.high,
                    "edge_auc": own["auc_1"].mean(),
                    "edge_auc_sd": own["auc_1"].std(),
                    "gat_probe_auc": baseline["auc_1"].mean(),
                }
                | {name: own[name].mean() for name in BASELINES if name in own}
                | _on_marks(own, baseline)
            )
        table = pd.DataFrame(lines)
        if table.empty:
            return Outcome("", table)
        best = table.loc[table["val_accuracy"].idxmax(), "model"]
        variant = best.partition(" ")[2]
        words = compare_words(Arm(model=self.model).title, "GAT", gains[best])
        sentence = f"{words}, at the point that is best on validation {variant}"
        if "marks_auc" in table:
            low, high = table["marks_auc"].min(), table["marks_auc"].max()
            sentence += f"; AUC on the marks runs from {low:.2f} to {high:.2f}"
        elif table["edge_auc"].notna().all():
            low, high = table["edge_auc"].min(), table["edge_auc"].max()
            sentence += f"; edge AUC runs from {low:.2f} to {high:.2f}{beside(table.iloc[0])}"
        return Outcome(f"{sentence}.", table)

    def open_point(self, folder: ExperimentFolder, name: str) -> Run:
        """A point and its GAT as a run of their own, from the weights that the sweep kept. Along
        λ_E or λ_P, the other trained points come with it, for the slider."""
        number, point = next((n, arm) for n, arm in enumerate(self.points()) if arm.name == name)
        parts = folder.parts().items()
        tasks = {row["model"]: key for key, rows in parts for row in rows if DIVERGED not in row}
        names = [self.baseline(point).name, name]
        if not all(wanted in tasks for wanted in names):
            raise StoreError("That point, or its GAT, has no results.")
        run_id, label = f"{folder.id}-{number}", point.variant
        series = [arm.name for arm in self.points() if arm.name in tasks]
        if self.parameter in SUPERVISION and not self.p_e_values and len(series) > 2:
            names[1:], run_id = series, f"{folder.id}-ladder-{len(series)}"
            label = f"({AXES[self.parameter]} sweep)"
        sources = [folder.run(tasks[wanted]) for wanted in names]
        arms = [run.trained_spec.arm(wanted) for run, wanted in zip(sources, names, strict=True)]
        replicas = [x for run, arm in zip(sources, arms, strict=True) for x in run.replicas_of(arm)]
        return replace(
            sources[1],
            id=run_id,
            name=f"{sources[1].graph.title} {label}",
            spec=sources[1].trained_spec.changed(arms=arms),
            replicas=tuple(replicas),
            diverged=tuple(
                dict.fromkeys(x for run in sources for x in run.diverged if x.arm in arms)
            ),
        )


def save_point(plan: SweepPlan, folder: ExperimentFolder, name: str) -> Run:
    run = plan.open_point(folder, name)
    if not runs.run_folder(run.id).exists():
        runs.save_run(run)
    return run
