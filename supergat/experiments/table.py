"""The paper's Table 2."""

from functools import partial
from math import nan
from typing import Any

import pandas as pd
from pydantic import Field

from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, paired
from supergat.core.errors import SpecError
from supergat.core.metrics import ACCURACY, Metric
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.execution import Part
from supergat.experiments.plan import Outcome, Plan
from supergat.models.arm import Arm, ModelName
from supergat.models.table import BASELINE, CHALLENGER, MODELS, PAIR
from supergat.runs.presets import default_arm, tuned_arm

SEEDS_PER_PART = 20
TWIN = "(same λ_2)"
TWIN_NAME = f"{BASELINE} {TWIN}"
_STANDINGS = {1: "ahead", 0: "not detectably different", -1: "behind"}  # by `Estimate.outcome`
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
    """Estimate a replica's time, for the progress bar, where GAT's on Cora is 1."""
    of_dataset = 5 if dataset == "pubmed" else 1
    of_model = 1 if arm.has_attention else 0.1
    return of_dataset * of_model


def _place(name: str) -> tuple[bool, bool, bool, int, str]:
    """Return a key that sorts arms' names from the plainest model to the supervised ones."""
    model = MODELS[name.partition(" ")[0]]
    in_table = list(MODELS).index(model.name)
    return model.supervised, bool(model.score), model.uses_edges, in_table, name


class TablePlan(Plan):
    """Some models on some datasets, beside the published figures where there are any."""

    kind = "table"
    datasets: tuple[str, ...] = Field(("cora", "citeseer", "pubmed"), min_length=1)
    models: tuple[ModelName, ...] = Field(tuple(MODELS), min_length=1)
    other_seeds: int | None = Field(None, ge=1)  # at most, for rows beside GAT and SuperGAT

    @property
    def title(self) -> str:
        return f"Table 2 on {', '.join(dataset_title(name) for name in self.datasets)}"

    @property
    def dataset_names(self) -> list[str]:
        return list(dict.fromkeys(self.datasets))

    def check(self) -> None:
        """Raise unless one metric suits all of the datasets."""
        with_classes = [name for name in self.datasets if self.basis(name).has_classes]
        measured = [name for name in self.datasets if name not in with_classes]
        if with_classes and measured:
            raise SpecError(
                f"One table has one metric, but {with_classes[0]} has classes and {measured[0]} "
                "has a measurement. Make a table for each."
            )
        super().check()

    def arms(self, dataset: str) -> list[Arm]:
        """Return each model with its own tuned values.

        If GAT's differ from SuperGAT's, a second GAT takes SuperGAT's, which separates the effect
        of supervision from the luck of tuning.
        """
        described = self.basis(dataset).described
        arms = [tuned_arm(described, model) for model in dict.fromkeys(self.models)]
        twin = default_arm(described, BASELINE)
        if set(PAIR) <= set(self.models) and twin not in arms:
            arms.insert(self.models.index(BASELINE) + 1, twin.changed(variant=TWIN))
        return arms

    def _seeds_for(self, arm: Arm) -> range:
        if arm.name in PAIR or self.other_seeds is None:
            return range(self.seeds)
        return range(min(self.seeds, self.other_seeds))

    def parts(self) -> list[Part]:
        """Return a run for each dataset, group of seeds and arm, in that order."""
        parts = []
        for dataset in self.dataset_names:
            graph = partial(load_dataset, dataset)
            shared_columns: partial[dict[str, Any]] = partial(dict, dataset=dataset)
            arms = self.arms(dataset)
            for first in range(0, self.seeds, SEEDS_PER_PART):
                for arm in arms:
                    seeds = self._seeds_for(arm)[first : first + SEEDS_PER_PART]
                    if not seeds:
                        continue
                    model = "twin" if arm.variant else arm.model
                    key = f"{dataset}-{model}-{first}"
                    spec = self.spec(dataset, seeds=seeds).changed(arms=[arm])
                    parts.append(Part(key, graph, spec, shared_columns, cost=_cost(dataset, arm)))
        return parts

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each dataset and model, and say where SuperGAT stands against GAT."""
        lines = []
        findings = []
        order = sorted({*self.models, TWIN_NAME}, key=_place)
        for dataset in self.dataset_names:
            by_model = dict(list(rows[rows["dataset"] == dataset].groupby("model")))
            lines += [self._line(dataset, name, by_model) for name in order if name in by_model]
            finding = _finding(dataset, by_model, self.metric_on(dataset))
            if finding:
                findings.append(finding)
        sentence = "No dataset has results for both GAT and SuperGAT."
        if findings:
            sentence = f"Against GAT, SuperGAT is {'; '.join(findings)}."
        return Outcome(sentence, pd.DataFrame(lines))

    def _line(self, dataset: str, name: str, by_model: dict[str, pd.DataFrame]) -> dict[str, Any]:
        """Return the table's line for one arm on one dataset."""
        metric = self.main_metric
        by_name = PUBLISHED.get(dataset, {}) if metric is ACCURACY else {}
        published, published_sd = by_name.get(name, (nan, nan))
        line = {
            "dataset": dataset,
            "model": name,
            "seeds": len(by_model[name]),
            **self.test_results(by_model[name]),
            "published": published,
            "published_sd": published_sd,
        }
        difference = _difference(by_model, name, BASELINE, metric)
        if difference and name != BASELINE:
            line |= {"minus_gat": difference.mean, "low": difference.low, "high": difference.high}
        return line


def _difference(
    by_model: dict[str, pd.DataFrame], challenger: str, baseline: str, metric: Metric
) -> Estimate | None:
    """Estimate one arm minus another, or return None if they have no seed in common."""
    if challenger not in by_model or baseline not in by_model:
        return None
    return paired(by_model[challenger], by_model[baseline], metric.test_column)


def _finding(dataset: str, by_model: dict[str, pd.DataFrame], metric: Metric) -> str:
    """Say where SuperGAT stands on one dataset, or return "" if it cannot be compared."""
    against_gat = _difference(by_model, CHALLENGER, BASELINE, metric)
    if not against_gat:
        return ""
    title = dataset_title(dataset)
    figure = metric.difference_words(against_gat.mean)
    if not metric.difference_unit:  # nothing else in the sentence would name the metric
        figure = f"{metric.title} {figure}"
    if against_gat.seeds < FEWEST_SEEDS:
        return f"not ranked on {title}, with too few seeds ({figure})"
    finding = f"{_STANDINGS[against_gat.outcome(metric)]} on {title} ({figure})"
    against_twin = _difference(by_model, CHALLENGER, TWIN_NAME, metric)
    if against_twin and against_twin.sign != against_gat.sign:
        standing = _STANDINGS[against_twin.outcome(metric)]
        figure = metric.format_difference(against_twin.mean)
        finding += f", but {standing} there at the same λ_2 ({figure})"
    return finding
