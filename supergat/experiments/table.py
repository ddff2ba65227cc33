"""The paper's Table 2."""

from functools import partial
from typing import Any

import pandas as pd
from pydantic import Field

from supergat.analysis.statistics import paired
from supergat.data.catalogue import BUILT_IN, load_dataset
from supergat.experiments.plan import Outcome, Plan, Task, fixed
from supergat.presets import tuned_arm
from supergat.spec import Arm, Model

SEEDS_PER_TASK = 20
# Published test accuracy and standard deviation: Kim and Oh 2019, Table 2.
PUBLISHED: dict[str, dict[str, tuple[float, float | None]]] = {
    "cora": {
        "mlp": (0.551, None),
        "gcn": (0.815, None),
        "gat": (0.830, 0.007),
        "supergat": (0.834, 0.006),
    },
    "citeseer": {
        "mlp": (0.465, None),
        "gcn": (0.703, None),
        "gat": (0.725, 0.007),
        "supergat": (0.730, 0.009),
    },
    "pubmed": {
        "mlp": (0.714, None),
        "gcn": (0.790, None),
        "gat": (0.790, 0.003),
        "supergat": (0.785, 0.004),
    },
}


def _cost(dataset: str, arm: Arm) -> float:
    return (5 if dataset == "pubmed" else 1) * (1 if arm.has_attention else 0.1)


class TablePlan(Plan):
    kind = "table"
    datasets: tuple[str, ...] = Field(("cora", "citeseer", "pubmed"), min_length=1)
    models: tuple[Model, ...] = Field(
        ("mlp", "gcn", "gat", "supergat", "supergat-mx", "supergat-sd"), min_length=1
    )

    @property
    def title(self) -> str:
        return f"Table 2 on {', '.join(BUILT_IN.get(name, name) for name in self.datasets)}"

    def tasks(self) -> list[Task]:
        tasks = []
        for dataset in dict.fromkeys(self.datasets):
            for first in range(0, self.seeds, SEEDS_PER_TASK):
                seeds = range(first, min(first + SEEDS_PER_TASK, self.seeds))
                for arm in (tuned_arm(dataset, model) for model in dict.fromkeys(self.models)):
                    spec = self.spec(dataset, seeds=seeds).changed(arms=[arm])
                    key, graph = f"{dataset}-{arm.model}-{first}", partial(load_dataset, dataset)
                    labels = fixed(dataset=dataset)
                    tasks.append(Task(key, graph, spec, labels, cost=_cost(dataset, arm)))
        return tasks

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        lines, findings = [], []
        for dataset in dict.fromkeys(self.datasets):
            by_model = dict(list(rows[rows["dataset"] == dataset].groupby("model")))
            for model in (model for model in dict.fromkeys(self.models) if model in by_model):
                own = by_model[model]
                published, published_sd = PUBLISHED.get(dataset, {}).get(model, (None, None))
                line: dict[str, Any] = {
                    "dataset": dataset,
                    "model": model,
                    "seeds": len(own),
                    "test_accuracy": own["test_accuracy"].mean(),
                    "sd": own["test_accuracy"].std(),
                    "published": published,
                    "published_sd": published_sd,
                }
                gain = paired(own, by_model.get("gat", own[:0]), "test_accuracy")
                if gain and model != "gat":
                    line |= {"minus_gat": gain.mean, "low": gain.low, "high": gain.high}
                if gain and model == "supergat":
                    word = ("not detectably different", "ahead", "behind")[gain.sign]
                    findings.append(
                        f"{word} on {BUILT_IN.get(dataset, dataset)}, {gain.in_points()}"
                    )
                lines.append(line)
        sentence = "No dataset has results for both GAT and SuperGAT."
        if findings:
            sentence = f"Against GAT, SuperGAT is {'; '.join(findings)}."
        return Outcome(
            sentence, pd.DataFrame(lines).astype({"published": float, "published_sd": float})
        )
