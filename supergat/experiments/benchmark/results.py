"""A cell's figures: its mean, and its paired differences from other cells of its dataset."""

from collections import defaultdict
from dataclasses import dataclass
from math import isnan, nan
from operator import itemgetter
from statistics import fmean, stdev
from typing import Any

from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, estimate
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.saved import CellRows
from supergat.experiments.execution import WITH_UNIFORM_ALPHA
from supergat.store.experiments import Rows

SLIGHT_WEIGHT = 0.05  # of λ_E or λ_P
_EQUAL = 1e-9  # closer means differ only by the order of a sum


@dataclass(frozen=True)
class Scores:
    """What one cell's runs scored."""

    cell: Cell
    saved: CellRows

    @property
    def rows(self) -> Rows:
        """The runs that count. A cell that failed is blank, as what it has is no fair sample."""
        if self.saved.failure:
            return []
        return sorted(self.saved.results, key=itemgetter("split", "seed"))

    def _by_run(self, column: str) -> dict[tuple[int, int], float]:
        return {(row["split"], row["seed"]): row[column] for row in self.rows if column in row}

    def _by_unit(self, by_run: dict[tuple[int, int], float]) -> list[float]:
        """Return a value for each seed, or over several splits the mean for each split."""
        if self.cell.design.splits == 1:
            return list(by_run.values())
        by_split = defaultdict(list)
        for (split, _), value in by_run.items():
            by_split[split].append(value)
        return [fmean(values) for values in by_split.values()]

    def values(self, column: str = "") -> list[float]:
        """Return a column, by default the test metric, for each seed or split."""
        return self._by_unit(self._by_run(column or self.cell.metric.test_column))

    def mean(self, column: str = "") -> float:
        values = self.values(column)
        return fmean(values) if values else nan

    def sd(self, column: str = "") -> float:
        values = self.values(column)
        return stdev(values) if len(values) > 1 else nan

    def differences(self, other: "Scores", column: str = "") -> list[float]:
        """Return this cell minus another for each seed or split, over the runs that both have."""
        column = column or self.cell.metric.test_column
        ours = self._by_run(column)
        theirs = other._by_run(column)
        return self._by_unit({run: ours[run] - theirs[run] for run in ours if run in theirs})

    def minus(self, other: "Scores | None", column: str = "") -> Estimate | None:
        """Estimate this cell minus another, or return None if they have no run in common."""
        if other is None or other is self:
            return None
        differences = self.differences(other, column)
        return estimate(differences, self.cell.design.test_share or 0) if differences else None

    @property
    def tuned(self) -> dict[str, Any]:
        """The values that its search chose, or none if each of several splits has its own."""
        if self.cell.design.splits > 1 or not self.rows:
            return {}
        return {name: self.rows[0].get(name) for name in self.cell.ranges}

    @property
    def is_barely_supervised(self) -> bool:
        """Whether it has a twin, but losses of so little weight that it is nearly that twin."""
        arm = self.cell.entrant.changed(**self.tuned).arm
        is_known = bool(self.tuned or not self.cell.ranges)
        is_slight = max(arm.lambda_e, arm.lambda_p) < SLIGHT_WEIGHT
        return bool(self.cell.twin and self.rows) and is_known and is_slight

    @property
    def is_cut_short(self) -> bool:
        """Whether most of its runs kept an epoch from the last tenth of those allowed."""
        late = [row for row in self.rows if row["kept_epoch"] > 0.9 * self.cell.epochs]
        return 2 * len(late) > len(self.rows)


@dataclass(frozen=True)
class Result:
    """One cell among the others of its dataset."""

    scores: Scores
    minus_twin: Estimate | None
    minus_baseline: Estimate | None
    minus_twin_with_uniform_alpha: Estimate | None  # in both models
    is_best: bool  # or is not detectably worse than the best

    @property
    def cell(self) -> Cell:
        return self.scores.cell


def _is_tied(scores: Scores, best: Scores) -> bool:
    """Tell whether a cell cannot be told from the best. Without an interval, only equals tie."""
    if abs(scores.mean() - best.mean()) < _EQUAL:
        return True
    difference = scores.minus(best)
    if difference is None or difference.seeds < FEWEST_SEEDS or difference.is_unjudged:
        return False
    return difference.outcome(scores.cell.metric) >= 0


def compared(of_dataset: list[Scores], baseline: str) -> list[Result]:
    """Compare the cells of one dataset with their twins, with the baseline and with the best."""
    by_name = {scores.cell.name: scores for scores in of_dataset}
    direction = of_dataset[0].cell.metric.direction
    scored = [scores for scores in of_dataset if not isnan(scores.mean())]
    best = max(scored, key=lambda scores: direction * scores.mean(), default=None)
    results = []
    for scores in of_dataset:
        twin = by_name.get(scores.cell.twin)
        result = Result(
            scores,
            minus_twin=scores.minus(twin),
            minus_baseline=scores.minus(by_name.get(baseline)),
            minus_twin_with_uniform_alpha=scores.minus(twin, WITH_UNIFORM_ALPHA),
            is_best=best is not None and _is_tied(scores, best),
        )
        results.append(result)
    return results
