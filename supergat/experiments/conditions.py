"""When does supervision help? Under false edges, and across homophily and degree."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from supergat.analysis.layer import Layer
from supergat.analysis.results.verdict import compare_words, too_few
from supergat.analysis.statistics import FEWEST_SEEDS, NO_ESTIMATE, Estimate, estimate, paired
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.metrics import ACCURACY, Metric
from supergat.data.catalogue import dataset_title
from supergat.data.edits import add_false_edges
from supergat.data.synthetic import synthetic_graph
from supergat.experiments.entrants import Entrant
from supergat.experiments.execution import Part
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.models.table import BASELINE, CHALLENGER
from supergat.runs.described import Described
from supergat.runs.presets import make_spec


def _minus_gat(rows: pd.DataFrame, model: str, metric: Metric) -> Estimate:
    gat = rows[rows["model"] == BASELINE]
    return paired(rows[rows["model"] == model], gat, metric.test_column) or NO_ESTIMATE


def _attention_clause(rows: pd.DataFrame, model: Entrant) -> str:
    """Say how much attention false edges get in the first layer, or return "" if unknown."""
    ratios = rows.loc[rows["model"] == model.name, "false_1"].dropna()
    if ratios.empty:
        return ""
    sign = estimate(ratios - 1).sign
    if sign > 0:
        comparison = "more attention than"
    elif sign < 0:
        comparison = "less attention than"
    elif len(ratios) < FEWEST_SEEDS:
        comparison = "attention that too few seeds cannot tell from that of"
    else:
        comparison = "no detectably different attention from"
    figures = f"{ratios.mean():.3f}×"
    in_gat = rows.loc[rows["model"] == BASELINE, "false_1"].mean()
    if not np.isnan(in_gat):
        figures += f", against GAT's {in_gat:.3f}×"
    return f"; in {model.title}'s first layer they get {comparison} true ones ({figures})"


class NoisePlan(OneDatasetPlan):
    """The pair and any user's models on one graph, as more and more random edges are added."""

    kind = "noise"
    takes_own = True
    shares: tuple[Annotated[float, Field(ge=0, le=4)], ...] = Field((0, 0.25, 1), min_length=1)

    @property
    def title(self) -> str:
        return f"False edges on {dataset_title(self.dataset)}"

    def check(self) -> None:
        self.require_one_graph("Adding false edges")
        super().check()

    def _noisy_graph(self, share: float) -> Graph:
        return add_false_edges(self.load_graph(), share, seed=0)[0]

    def _measure(self, layer: Layer) -> dict[str, float]:
        """Return mean α, as a ratio to uniform, on false edges over the same on true edges."""
        source = layer.edges.source
        target = layer.edges.target
        is_true = self.load_graph().adjacency[target, source] > 0
        is_false = ~is_true & (source != target)
        if not is_false.any():
            return {}
        ratio = layer.ratio(None)
        return {"false": float(ratio[is_false].mean() / ratio[is_true].mean())}

    def parts(self) -> list[Part]:
        """Return the pair's run for each share of false edges, and one for each user's model."""
        spec = self.spec(self.dataset)
        parts = []
        for number, share in enumerate(dict.fromkeys(self.shares)):
            pair = Part(
                f"share-{number}",
                partial(self._noisy_graph, share),
                spec,
                shared_columns=partial(dict, share=share),
                measure=self._measure,
            )
            parts.append(pair)
            for place, own in enumerate(self.own_entrants):
                own_spec = spec.changed(arms=[own.arm])
                parts.append(replace(pair, key=f"{pair.key}-own-{place}", spec=own_spec, own=own))
        return parts

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each share and model, and a sentence on the largest share."""
        # Without false edges, or without a second layer, rows have no such measure.
        rows = rows.assign(false_1=rows.get("false_1", np.nan), false_2=rows.get("false_2", np.nan))
        table = pd.DataFrame(
            {
                "share": share,
                "model": model,
                **self.test_results(replicas),
                "false_to_true_attention": replicas["false_1"].mean(),
                "attention_sd": replicas["false_1"].std(),
                "false_to_true_layer_2": replicas["false_2"].mean(),
            }
            for (share, model), replicas in rows.groupby(["share", "model"])
        )
        metric = self.main_metric
        largest_share = rows["share"].max()
        noisiest = rows[rows["share"] == largest_share]
        condition = f"with {largest_share:.0%} false edges added"
        findings = []
        for model in (Entrant.built_in(self.default_arm(CHALLENGER)), *self.own_entrants):
            difference = _minus_gat(noisiest, model.name, metric)
            comparison = compare_words(model.title, "GAT", difference, metric=metric)
            findings.append(f"{comparison}, {condition}{_attention_clause(noisiest, model)}.")
        return Outcome(" ".join(findings), table)


class MapPlan(OneDatasetPlan):
    """The pair on a grid of synthetic graphs. The dataset only has its place shown among them."""

    kind = "map"
    homophilies: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        (0.2, 0.5, 0.9), min_length=1
    )
    degrees: tuple[Annotated[float, Field(ge=1, le=100)], ...] = Field((2, 5, 12), min_length=1)
    nodes: int = Field(2000, ge=100, le=50_000)

    @property
    def title(self) -> str:
        return "Homophily × degree map"

    def metric_on(self, dataset: str) -> Metric:
        return ACCURACY  # that of the synthetic graphs, whatever the dataset's is

    def check(self) -> None:
        """Raise if the dataset has no homophily, or if another metric is asked for."""
        what = "A place on the homophily map"
        self.require_one_graph(what)
        if not self.basis(self.dataset).has_classes:
            raise SpecError(f"{what} needs classes, and {self.dataset} has a measurement instead.")
        if self.metric not in (None, ACCURACY.name):
            raise SpecError(
                f"The map's synthetic graphs have several classes, so their metric is "
                f"{ACCURACY.name}, not {self.metric}."
            )

    def parts(self) -> list[Part]:
        """Return a run for each cell of the grid."""
        # Its name alone might also be that of a user's dataset, which has defaults of its own.
        synthetic = Described("synthetic", "nodes")
        spec = make_spec(synthetic, seeds=self.seeds, epochs=self.epochs, checkpoints=())
        grid = product(sorted(set(self.homophilies)), sorted(set(self.degrees)))
        return [
            Part(
                f"cell-{number}",
                partial(synthetic_graph, nodes=self.nodes, homophily=homophily, degree=degree),
                spec,
                shared_columns=partial(dict, homophily=homophily, degree=degree),
                cost=degree + 5,
            )
            for number, (homophily, degree) in enumerate(grid)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each cell that has both models, and count where each is ahead."""
        metric = self.main_metric
        lines = []
        for (homophily, degree), cell in rows.groupby(["homophily", "degree"]):
            difference = _minus_gat(cell, CHALLENGER, metric)
            if not difference.seeds:
                continue
            means = cell.groupby("model")[metric.test_column].mean()
            lines.append(
                {
                    "homophily": homophily,
                    "degree": degree,
                    "gat": means[BASELINE],
                    "supergat": means[CHALLENGER],
                    "minus_gat": difference.mean,
                    "low": difference.low,
                    "high": difference.high,
                    "sign": difference.outcome(metric),
                }
            )
        table = pd.DataFrame(lines)
        if table.empty:
            return Outcome("", table)
        if self.seeds < FEWEST_SEEDS:
            return Outcome(f"{too_few(self.seeds)} rank SuperGAT and GAT on these graphs.", table)
        ahead = (table["sign"] > 0).sum()
        behind = (table["sign"] < 0).sum()
        return Outcome(
            f"On {len(table)} synthetic graphs SuperGAT is detectably ahead of GAT in {ahead} and "
            f"behind in {behind}; chance alone would mark about {0.05 * len(table):.1f}.",
            table,
        )
