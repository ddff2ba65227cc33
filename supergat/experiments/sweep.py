"""Sweeps of one setting, or of λ_E × p_e, with the metric and the edge AUC together."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, product
from typing import Any, Literal, Self

import pandas as pd
from pydantic import model_validator

from supergat.analysis.attention.pairs import BASELINES, beside
from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import NO_ESTIMATE, Estimate, paired
from supergat.core.errors import SpecError, StoreError
from supergat.data.catalogue import dataset_title
from supergat.experiments.entrants import KEYWORD, OF_TRAINING, Entrant
from supergat.experiments.execution import Part
from supergat.experiments.gathering import gathered
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.models.arm import SUPERVISION, Arm, SupervisedModel, variant_words
from supergat.models.readouts.registry import READOUTS
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.table import BASELINE, CHALLENGER
from supergat.runs.presets import changed_arm, settings_for
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS
from supergat.store.experiments import DIVERGED, ExperimentFolder

ARMS_PER_PART = 4
# The settings that can be swept, as the stored names of arms call them.
AXES = {
    "lambda_e": "λ_E",
    "lambda_p": "λ_P",
    "readout": "readout",
    "p_e": "p_e",
    "heads": "heads",
    "layers": "layers",
    "residual": "skip connections",
    "negatives": "negatives",
    "inductive": "setting",
}
_TITLES = AXES | {"negatives": "non-edges"}
_SHARED_WITH_GAT = ("heads", "layers", "residual", "inductive", "readout")
_SWITCHES = {
    "inductive": {False: "transductive", True: "inductive"},
    "residual": {False: "off", True: "on"},
}
_QUICK: dict[str, tuple[Any, ...]] = {
    "lambda_e": (0.1, 1, 4, 16),
    "lambda_p": (0.03, 0.3, 3),
    "readout": tuple(READOUTS),
    "p_e": (0.1, 0.5, 0.9),
    "heads": (1, 4, 8),
    "layers": (1, 2, 3, 4),
    "residual": (False, True),
    "negatives": tuple(SAMPLERS),
    "inductive": (False, True),
}
_FULL = _QUICK | {
    "lambda_e": (0.03, 0.1, 0.3, 1, 2, 4, 8, 16),
    "lambda_p": (0.03, 0.1, 0.3, 1, 3, 10),
    "p_e": (0.1, 0.3, 0.5, 0.7, 0.9, 1),
    "heads": (1, 2, 4, 8, 16),
    "layers": (1, 2, 3, 4, 6, 8, 12),
}


def default_values(parameter: str, full: bool) -> tuple[Any, ...]:
    """Return the values that a quick or a full sweep tries, or none for an unknown setting."""
    by_parameter = _FULL if full else _QUICK
    return by_parameter.get(parameter, ())


def _shown(arm: Arm, parameter: str) -> str:
    """Write an arm's value of a setting, for its name and for the table."""
    value = getattr(arm, parameter)
    if parameter in _SWITCHES:
        return _SWITCHES[parameter][value]
    return value if isinstance(value, str) else f"{value:g}"


def _aucs(replicas: pd.DataFrame, of_gat: pd.DataFrame) -> dict[str, float]:
    """Return the table's columns on edges and, where a collection has them, on its marks."""
    aucs = {
        "edge_auc": replicas["auc_1"].mean(),
        "edge_auc_sd": replicas["auc_1"].std(),
        "gat_probe_auc": of_gat["auc_1"].mean(),
    }
    for name in BASELINES:
        if name in replicas:
            aucs[name] = replicas[name].mean()
    if "marks_auc" in replicas:
        aucs["marks_auc"] = replicas["marks_auc"].mean()
        aucs["marks_auc_sd"] = replicas["marks_auc"].std()
        aucs["gat_marks_auc"] = of_gat["marks_auc"].mean()
    return aucs


def _range_of(aucs: pd.Series) -> str:
    return f"runs from {aucs.min():.2f} to {aucs.max():.2f}"


def _auc_clause(table: pd.DataFrame) -> str:
    """Say how far the AUC ranges over the points, or return "" if some point has none."""
    if "marks_auc" in table:
        return f"; AUC on the marks {_range_of(table['marks_auc'])}"
    if table["edge_auc"].notna().all():
        return f"; edge AUC {_range_of(table['edge_auc'])}{beside(table.iloc[0])}"
    return ""


class SweepPlan(OneDatasetPlan):
    """One supervised model at each of some values of a setting, beside GAT. Each is a point."""

    kind = "sweep"
    takes_own = True
    model: SupervisedModel = CHALLENGER
    parameter: Literal[tuple(AXES)] = "lambda_e"  # type: ignore[valid-type]
    values: tuple[bool | float | str, ...]
    p_e_values: tuple[float, ...] = ()  # a second axis, for a heat map

    @model_validator(mode="after")
    def _points_are_valid(self) -> Self:
        """Refuse a sweep without values, with a repeated one, or with the wrong two axes."""
        if not self.values:
            raise ValueError("A sweep needs at least one value.")
        if self.p_e_values and self.parameter != "lambda_e":
            raise ValueError("Only λ_E can be crossed with p_e.")
        names = [point.name for point in self.points()]
        if len(set(names)) < len(names):
            raise ValueError("A sweep value is listed twice.")
        return self

    def check(self) -> None:
        """Raise unless the swept setting does something on the dataset, and to each own model."""
        if self.parameter not in settings_for(self.described):
            label = SETTINGS[self.parameter].label
            raise SpecError(f"{label} does nothing on {dataset_title(self.dataset)}.")
        for own in self.own:
            if self.parameter in SUPERVISION and not own.supervised:
                raise SpecError(f"{own.name} has no loss for {AXES[self.parameter]} to weigh.")
            for axis in self.axes:
                if axis not in OF_TRAINING and not own.takes(axis):
                    raise SpecError(
                        f"To sweep {axis}, the function of {own.name} needs a keyword of that name."
                    )
        super().check()

    @property
    def axes(self) -> list[str]:
        return [self.parameter, "p_e"] if self.p_e_values else [self.parameter]

    @property
    def title(self) -> str:
        swept = " × ".join(_TITLES[axis] for axis in self.axes)
        return f"Sweep of {swept} on {dataset_title(self.dataset)}"

    def _arm(self, model: str, values: tuple[Any, ...]) -> Arm:
        """Return a model with a value for each axis, and with those in its name."""
        arm = changed_arm(self.default_arm(model), dict(zip(self.axes, values, strict=True)))
        # "inductive" and "transductive" need no word before them.
        words = [f"{AXES[axis]} {_shown(arm, axis)}".removeprefix("setting ") for axis in self.axes]
        return arm.changed(variant=f"({', '.join(words)})")

    def points(self) -> list[Arm]:
        grid = product(self.values, self.p_e_values) if self.p_e_values else product(self.values)
        return [self._arm(self.model, values) for values in grid]

    def _own_at(self, entrant: Entrant, point: Arm) -> Entrant:
        """Return a user's model at one of the points."""
        values = {
            axis if axis in OF_TRAINING else KEYWORD + axis: getattr(point, axis)
            for axis in self.axes
        }
        return entrant.changed(variant=point.variant, **values)

    def swept(self) -> list[tuple[Entrant, Arm]]:
        """Return the built-in model and then each of the user's at every point, with the point."""
        points = self.points()
        swept = [(Entrant.built_in(point), point) for point in points]
        for entrant in self.own_entrants:
            swept += [(self._own_at(entrant, point), point) for point in points]
        return swept

    def baseline(self, point: Arm) -> Arm:
        """Return the GAT that a point is compared with. It shares all but the supervision."""
        if self.parameter in _SHARED_WITH_GAT:
            return self._arm(BASELINE, (getattr(point, self.parameter),))
        return self.default_arm(BASELINE)

    def parts(self) -> list[Part]:
        """Return runs of a few arms each, which are kept so that a point can be opened."""
        arms: list[Arm] = []
        for point in self.points():
            arms += [arm for arm in (self.baseline(point), point) if arm not in arms]
        parts = []
        for first in range(0, len(arms), ARMS_PER_PART):
            spec = self.spec(self.dataset).changed(arms=arms[first : first + ARMS_PER_PART])
            parts.append(Part(f"arms-{first}", self.load_graph, spec, keep_run=True))
        own = [entrant for entrant, _ in self.swept() if entrant.own]
        for number, entrant in enumerate(own):
            spec = self.spec(self.dataset).changed(arms=[entrant.arm])
            parts.append(Part(f"own-{number}", self.load_graph, spec, keep_run=True, own=entrant))
        return parts

    def _results(
        self, replicas: pd.DataFrame, of_gat: pd.DataFrame, difference: Estimate
    ) -> dict[str, float]:
        """Return the table's columns on the metrics, for a point and its GAT."""
        metric = self.main_metric
        results = {
            metric.validation_column: replicas[metric.validation_column].mean(),
            metric.test_column: replicas[metric.test_column].mean(),
            "sd": replicas[metric.test_column].std(),
            f"gat_{metric.test_column}": of_gat[metric.test_column].mean(),
            "gat_sd": of_gat[metric.test_column].std(),
            "minus_gat": difference.mean,
            "low": difference.low,
            "high": difference.high,
        }
        for other in self.other_metrics:
            results[other.validation_column] = replicas[other.validation_column].mean()
            results[other.test_column] = replicas[other.test_column].mean()
            results[f"gat_{other.test_column}"] = of_gat[other.test_column].mean()
        return results

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each model and point, and a sentence on each model's best point."""
        metric = self.main_metric
        rows = rows.assign(auc_1=rows.get("auc_1", float("nan")))
        lines_by_title: dict[str, list[dict[str, Any]]] = defaultdict(list)
        differences = {}
        for entrant, point in self.swept():
            replicas = rows[rows["model"] == entrant.name]
            if replicas.empty:
                continue
            of_gat = rows[rows["model"] == self.baseline(point).name]
            difference = paired(replicas, of_gat, metric.test_column) or NO_ESTIMATE
            differences[entrant.name] = (difference, point.variant)
            line = {
                **{axis: _shown(point, axis) for axis in self.axes},
                "model": entrant.name,
                **self._results(replicas, of_gat, difference),
                **_aucs(replicas, of_gat),
            }
            lines_by_title[entrant.changed(variant="").title].append(line)

        findings = []
        for title, lines in lines_by_title.items():
            best = max(lines, key=lambda line: metric.direction * line[metric.validation_column])
            difference, variant = differences[best["model"]]
            comparison = compare_words(title, "GAT", difference, metric=metric)
            where = f"at the point that is best on validation {variant_words(variant)}"
            findings.append(f"{comparison}, {where}{_auc_clause(pd.DataFrame(lines))}.")
        return Outcome(" ".join(findings), pd.DataFrame(chain(*lines_by_title.values())))

    def open_point(self, folder: ExperimentFolder, name: str) -> Run:
        """Return a model at a point, and its GAT, as a run of their own from what was kept.

        Along λ_E or λ_P, the built-in model's other trained points come with it, for the slider.
        """
        swept = self.swept()
        number = [entrant.name for entrant, _ in swept].index(name)
        entrant, point = swept[number]
        gat = self.baseline(point).name
        part_of: dict[str, str] = {}  # by the name of each model that has a result
        for key, rows in folder.parts().items():
            part_of |= {row["model"]: key for row in rows if DIVERGED not in row}
        if gat not in part_of or name not in part_of:
            raise StoreError("That point, or its GAT, has no results.")

        trained = [each.name for each in self.points() if each.name in part_of]
        has_slider = self.parameter in SUPERVISION and not self.p_e_values and not entrant.own
        if has_slider and len(trained) > 2:
            names = [gat, *trained]
            run_id = f"{folder.id}-ladder-{len(trained)}"
            label = f"({AXES[self.parameter]} sweep)"
        else:
            names = [gat, name]
            run_id = f"{folder.id}-{number}"
            label = entrant.title if entrant.own else variant_words(point.variant)
        run = gathered({model: folder.run(part_of[model]) for model in names})
        return replace(run, id=run_id, name=f"{run.graph.title} {label}")
