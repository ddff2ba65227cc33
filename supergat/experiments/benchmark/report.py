"""A benchmark's outcome: its results, its sentences and its long table."""

from dataclasses import dataclass
from itertools import groupby
from math import nan
from typing import Any

import pandas as pd

from supergat.analysis.attention.pairs import BASELINES
from supergat.analysis.statistics import NO_ESTIMATE, Estimate, Finding
from supergat.core.metrics import ACCURACY
from supergat.core.words import sentences
from supergat.experiments.benchmark import findings
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.protocol import protocol
from supergat.experiments.benchmark.published import PUBLISHED
from supergat.experiments.benchmark.results import Result, Scores, compared
from supergat.experiments.benchmark.saved import Saved
from supergat.experiments.benchmark.setup import Setup
from supergat.experiments.execution import WITH_UNIFORM_ALPHA
from supergat.experiments.plan import Outcome
from supergat.experiments.search import values_words
from supergat.models.table import CHALLENGER
from supergat.runs.model import Model


@dataclass(frozen=True)
class Report(Outcome):
    """What a benchmark found. Its `table` has a row for each dataset and model."""

    plan: Setup
    results: list[Result]
    subjects: list[str]  # the names of the models that the finding is about
    finding: Finding
    missing: list[str]  # sentences on the cells that failed, and the runs that diverged
    cautions: list[str]  # on cells that are unfinished, or were cut short by the epochs
    protocol: list[str]

    @property
    def titles(self) -> dict[str, str]:
        """Each model's title by its name, in the order of a table's rows."""
        names: list[str] = []
        for _, cells in groupby(self.plan.cells, key=lambda cell: cell.dataset):
            place = 0  # a model that only this dataset has goes after its neighbour there
            for cell in cells:
                if cell.name not in names:
                    names.insert(place, cell.name)
                place = names.index(cell.name) + 1
        titles = {cell.name: cell.entrant.title for cell in self.plan.cells}
        return {name: titles[name] for name in names}

    @property
    def baseline_title(self) -> str:
        return self.titles[self.plan.baseline_name]

    def long_table(self, details: bool = False) -> pd.DataFrame:
        """Return the table. `details` adds the control with uniform α and the edge AUCs."""
        return _long_table(self.plan, self.results, details)

    def runs(self) -> pd.DataFrame:
        """Return a row for each run: its split, seed, results and any tuned values."""
        lines = [_run_line(each.cell, row) for each in self.results for row in each.scores.rows]
        return pd.DataFrame(lines)


def _run_line(cell: Cell, row: dict[str, Any]) -> dict[str, Any]:
    """Return the line of one run, from its saved row."""
    line = {name: row[name] for name in ("dataset", "model", "split", "seed")}
    line["metric"] = cell.metric.name
    line["test"] = row[cell.metric.test_column]
    line["validation"] = row[cell.metric.validation_column]
    further = (ACCURACY.test_column, "mae", "r2", "marks_auc")
    line |= {name: row[name] for name in further if name in row}
    return line | {name: row.get(name) for name in ("kept_epoch", "epochs", *cell.ranges)}


def published(plan: Setup, cell: Cell) -> tuple[float, float] | None:
    """Return the paper's mean and deviation for a cell, if it was trained as the paper's was."""
    is_comparable = cell.metric is ACCURACY and cell.design.split == "stored"
    if plan.preset != "reproduce" or not is_comparable:
        return None
    return PUBLISHED.get(cell.dataset, {}).get(cell.name)


def phi_is_probe(result: Result) -> bool:
    """Tell whether a cell's φ was fitted afterwards, as its model has no edge loss."""
    entrant = result.cell.entrant
    if entrant.own:
        return any(row["phi_is_probe"] for row in result.scores.rows)
    entrant = entrant.changed(**result.scores.tuned)
    return 1 in Model.of(entrant.arm).probed


def _difference(name: str, difference: Estimate | None) -> dict[str, float]:
    mean, low, high, _ = difference or NO_ESTIMATE
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def _details(result: Result) -> dict[str, Any]:
    """Return a cell's columns on its attention."""
    scores = result.scores
    return {
        WITH_UNIFORM_ALPHA: scores.mean(WITH_UNIFORM_ALPHA),
        **_difference("minus_twin_uniform", result.minus_twin_with_uniform_alpha),
        "edge_auc": scores.mean("auc_1"),
        "edge_auc_matched": scores.mean("auc_matched_1"),
        "phi_is_probe": phi_is_probe(result),
        **{name: scores.mean(name) for name in BASELINES},
    }


def _long_table(plan: Setup, results: list[Result], details: bool) -> pd.DataFrame:
    """Return a row for each cell. docs/experiments.md explains the columns."""
    lines = []
    for result in results:
        cell = result.cell
        scores = result.scores
        line = {
            "dataset": cell.dataset,
            "model": cell.name,
            "metric": cell.metric.name,
            "mean": scores.mean(),
            "sd": scores.sd(),
            "runs": len(scores.rows),
            "over": f"{cell.design.unit}s",
            "best": result.is_best,
            "twin": cell.twin,
            **_difference("minus_twin", result.minus_twin),
            "baseline": plan.baseline_name,
            **_difference("minus_baseline", result.minus_baseline),
            "validation": scores.mean(cell.metric.validation_column),
        }
        if plan.tune:
            line["tuned"] = values_words(scores.tuned)
        if plan.preset == "reproduce":
            line["published"], line["published_sd"] = published(plan, cell) or (nan, nan)
        if details:
            line |= _details(result)
        lines.append(line | {"failed": scores.saved.failure})
    return pd.DataFrame(lines)


def _subjects(plan: Setup, all_scores: list[Scores]) -> list[str]:
    """Name the models that the findings are about: the user's, or else the supervised ones."""
    baseline = plan.baseline_name
    scored = {scores.cell.name for scores in all_scores if scores.rows} - {baseline}
    others = [name for name in plan.models if name in scored]
    supervised = [cell.name for cell in plan.cells if cell.entrant.supervised]
    by_preference = [
        [own.name for own in plan.own if own.name in scored],
        [name for name in others if name == CHALLENGER and plan.preset == "reproduce"],
        [name for name in others if name in supervised],
        others,
        [baseline],  # which may still have a twin
    ]
    return next(names for names in by_preference if names)


def report_of(plan: Setup, saved: Saved) -> Report | None:
    """Sum up what is saved of a benchmark, or return None if no cell has a result."""
    all_scores = [Scores(cell, saved.of(cell)) for cell in plan.cells]
    if not any(scores.rows for scores in all_scores):
        return None
    results = []
    for _, of_dataset in groupby(all_scores, key=lambda scores: scores.cell.dataset):
        results += compared(list(of_dataset), plan.baseline_name)
    subjects = _subjects(plan, all_scores)
    finding = findings.finding(results, subjects, plan.baseline_name)
    missing = findings.missing_runs(all_scores)
    return Report(
        sentence=sentences(*finding, *missing),
        table=_long_table(plan, results, details=False),
        plan=plan,
        results=results,
        subjects=subjects,
        finding=finding,
        missing=missing,
        cautions=findings.cautions(all_scores),
        protocol=protocol(plan),
    )
