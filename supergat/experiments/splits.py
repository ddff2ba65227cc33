"""The same pair on several random splits, for an interval that covers the luck of the split."""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.core.metrics import Metric
from supergat.data.catalogue import BUILT_IN
from supergat.data.splits import apply_split
from supergat.experiments.execution import Part
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.models.arm import ModelName
from supergat.models.table import MODELS, PAIR
from supergat.runs.spec import RunSpec


class SplitsPlan(OneDatasetPlan):
    """Two models on each of several random splits."""

    kind = "splits"
    models: tuple[ModelName, ...] = Field(PAIR, min_length=2, max_length=2)
    splits: int = Field(10, ge=2, le=200)

    @property
    def title(self) -> str:
        return f"Random splits of {BUILT_IN.get(self.dataset, self.dataset)}"

    def require_measurable(self, graph: Graph) -> None:
        super().require_measurable(apply_split(graph, self._spec_of_split(0)))

    def _spec_of_split(self, number: int) -> RunSpec:
        # Each split has seeds of its own, so that no lucky seed counts in all of them.
        seeds = range(number * self.seeds, (number + 1) * self.seeds)
        return self.spec(
            self.dataset, models=self.models, seeds=seeds, split="random", split_number=number
        )

    def parts(self) -> list[Part]:
        """Return a run for each split."""
        return [
            Part(
                f"split-{number}",
                self.load_graph,
                self._spec_of_split(number),
                shared_columns=partial(dict, split=number),
            )
            for number in range(self.splits)
        ]

    def _means(self, rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
        """Return a test metric by split and model, over the seeds that both models have."""
        by_seed = rows.pivot(index=["split", "seed"], columns="model", values=metric.test_column)
        return by_seed.reindex(columns=self.models).dropna().groupby("split").mean()

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each split, and a sentence with the interval across the splits."""
        metric = self.main_metric
        left, right = self.models
        table = self._means(rows, metric)
        table["difference"] = table[right] - table[left]
        for other in self.other_metrics:
            table = table.join(self._means(rows, other).add_suffix(f"_{other.test_column}"))
        table = table.reset_index().rename_axis(columns=None)
        table.attrs["metric"] = metric.name  # its columns are named after the models

        challenger = MODELS[right].title
        difference = estimate(table["difference"])
        comparison = compare_words(
            challenger, MODELS[left].title, difference, unit="random split", metric=metric
        )
        ahead = (metric.direction * table["difference"] > 0).sum()
        return Outcome(f"{comparison}; {challenger} is ahead on {ahead} of them.", table)
