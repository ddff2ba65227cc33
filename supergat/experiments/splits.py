"""The same pair on several random splits, for an interval that covers the luck of the split."""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import estimate
from supergat.data.catalogue import BUILT_IN, load_dataset
from supergat.experiments.plan import Outcome, Part, Plan, fixed
from supergat.models.arm import ModelName
from supergat.models.table import MODELS, PAIR


class SplitsPlan(Plan):
    kind = "splits"
    dataset: str
    models: tuple[ModelName, ...] = Field(PAIR, min_length=2, max_length=2)
    splits: int = Field(10, ge=2, le=200)

    @property
    def title(self) -> str:
        return f"Random splits of {BUILT_IN.get(self.dataset, self.dataset)}"

    def tasks(self) -> list[Part]:
        """Each split has seeds of its own, so that no lucky seed counts in all of them."""
        graph, tasks = partial(load_dataset, self.dataset), []
        for number in range(self.splits):
            seeds = range(number * self.seeds, (number + 1) * self.seeds)
            chosen = {"models": self.models, "split": "random", "split_number": number}
            spec = self.spec(self.dataset, seeds=seeds, **chosen)
            tasks.append(Part(f"split-{number}", graph, spec, fixed(split=number)))
        return tasks

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        by_seed = rows.pivot(index=["split", "seed"], columns="model", values="test_accuracy")
        means = by_seed.reindex(columns=self.models).dropna().groupby("split").mean()
        table = means.assign(difference=means[self.models[1]] - means[self.models[0]])
        left, right = (MODELS[model].title for model in self.models)
        words = compare_words(right, left, estimate(table["difference"]), "random split")
        ahead = f"{right} is ahead on {(table['difference'] > 0).sum()} of them"
        return Outcome(f"{words}; {ahead}.", table.reset_index().rename_axis(columns=None))
