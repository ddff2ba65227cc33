"""The paper's Table 2."""

from functools import partial
from math import nan
from typing import Any

import pandas as pd
from pydantic import Field

from supergat.analysis.statistics import FEWEST_SEEDS, paired
from supergat.core.words import points
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.plan import Outcome, Part, Plan, fixed
from supergat.models.arm import Arm, ModelName
from supergat.models.table import BASELINE, CHALLENGER, MODELS, PAIR
from supergat.runs.presets import default_arm, tuned_arm

SEEDS_PER_TASK = 20
TWIN = "(same λ_2)"
TWIN_NAME = f"{BASELINE} {TWIN}"
# Published test accuracy and standard deviation: Kim and Oh 2019, Table 2.
PUBLISHED: dict[str, dict[str, tuple[float, float]]] = {
    "cora": {
        "mlp": (0.551, nan),
        "gcn": (0.815, nan),
        "gat": (0.830, 0.007),
        "supergat": (0.834, 0.006),
    },
    "citeseer": {
        "mlp": (0.465, nan),
        "gcn": (0.703, nan),
        "gat": (0.725, 0.007),
        "supergat": (0.730, 0.009),
    },
    "pubmed": {
        "mlp": (0.714, nan),
        "gcn": (0.790, nan),
        "gat": (0.790, 0.003),
        "supergat": (0.785, 0.004),
    },
}


def _cost(dataset: str, arm: Arm) -> float:
    return (5 if dataset == "pubmed" else 1) * (1 if arm.has_attention else 0.1)


def _place(name: str) -> tuple[bool, bool, bool, int, str]:
    """Rows go from the plainest model to the supervised ones."""
    row = MODELS[name.partition(" ")[0]]
    return row.supervised, bool(row.score), row.uses_edges, list(MODELS).index(row.name), name


class TablePlan(Plan):
    kind = "table"
    datasets: tuple[str, ...] = Field(("cora", "citeseer", "pubmed"), min_length=1)
    models: tuple[ModelName, ...] = Field(tuple(MODELS), min_length=1)
    other_seeds: int | None = Field(None, ge=1)  # at most, for rows beside GAT and SuperGAT

    @property
    def title(self) -> str:
        return f"Table 2 on {', '.join(dataset_title(name) for name in self.datasets)}"

    def arms(self, dataset: str) -> list[Arm]:
        """Each model with its own tuned values. If GAT's differ from SuperGAT's, a second GAT takes
        SuperGAT's, which separates the effect of supervision from the luck of tuning."""
        arms = [tuned_arm(dataset, model) for model in dict.fromkeys(self.models)]
        twin = default_arm(dataset, BASELINE)
        if set(PAIR) <= set(self.models) and twin not in arms:
            arms.insert(self.models.index(BASELINE) + 1, twin.changed(variant=TWIN))
        return arms

    def tasks(self) -> list[Part]:
        tasks = []
        for dataset in dict.fromkeys(self.datasets):
            graph, labels = partial(load_dataset, dataset), fixed(dataset=dataset)
            for first in range(0, self.seeds, SEEDS_PER_TASK):
                for arm in self.arms(dataset):
                    most = self.seeds if arm.name in PAIR else self.other_seeds or self.seeds
                    if not (seeds := range(first, min(first + SEEDS_PER_TASK, self.seeds, most))):
                        continue
                    spec = self.spec(dataset, seeds=seeds).changed(arms=[arm])
                    key = f"{dataset}-{'twin' if arm.variant else arm.model}-{first}"
                    tasks.append(Part(key, graph, spec, labels, cost=_cost(dataset, arm)))
        return tasks

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        lines, findings = [], []
        order = sorted({*self.models, TWIN_NAME}, key=_place)
        for dataset in dict.fromkeys(self.datasets):
            by_model = dict(list(rows[rows["dataset"] == dataset].groupby("model")))
            lines += [_line(dataset, name, by_model) for name in order if name in by_model]
            if set(PAIR) <= set(by_model) and (finding := _finding(dataset, by_model)):
                findings.append(finding)
        sentence = "No dataset has results for both GAT and SuperGAT."
        if findings:
            sentence = f"Against GAT, SuperGAT is {'; '.join(findings)}."
        return Outcome(sentence, pd.DataFrame(lines))


def _line(dataset: str, name: str, by_model: dict[str, pd.DataFrame]) -> dict[str, Any]:
    own = by_model[name]
    published, published_sd = PUBLISHED.get(dataset, {}).get(name, (nan, nan))
    line = {
        "dataset": dataset,
        "model": name,
        "seeds": len(own),
        "test_accuracy": own["test_accuracy"].mean(),
        "sd": own["test_accuracy"].std(),
        "published": published,
        "published_sd": published_sd,
    }
    if name != BASELINE and (gain := paired(own, by_model.get(BASELINE, own[:0]), "test_accuracy")):
        line |= {"minus_gat": gain.mean, "low": gain.low, "high": gain.high}
    return line


def _finding(dataset: str, by_model: dict[str, pd.DataFrame]) -> str:
    words = ("not detectably different", "ahead", "behind")
    tuned, level = (
        paired(by_model[CHALLENGER], by_model.get(name, by_model[BASELINE]), "test_accuracy")
        for name in (BASELINE, TWIN_NAME)
    )
    if not tuned:
        return ""
    if tuned.seeds < FEWEST_SEEDS:
        gain = f"{points(tuned.mean)} points"
        return f"not ranked on {dataset_title(dataset)}, with too few seeds ({gain})"
    finding = f"{words[tuned.sign]} on {dataset_title(dataset)} ({points(tuned.mean)} points)"
    if level and level.sign != tuned.sign:
        finding += f", but {words[level.sign]} there at the same λ_2 ({points(level.mean)})"
    return finding
