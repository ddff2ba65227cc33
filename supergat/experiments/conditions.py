"""When does supervision help? Under false edges, and across homophily and degree."""

from functools import partial
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from supergat.analysis.results.verdict import compare_words, too_few
from supergat.analysis.snapshot import Layer
from supergat.analysis.statistics import FEWEST_SEEDS, NO_ESTIMATE, Estimate, estimate, paired
from supergat.core.graph import Graph
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.data.edits import add_false_edges
from supergat.data.synthetic import synthetic_graph
from supergat.experiments.plan import Outcome, Part, Plan, fixed, require_one_graph
from supergat.models.table import BASELINE, CHALLENGER, PAIR


def _gain(rows: pd.DataFrame) -> Estimate:
    gat, supergat = (rows[rows["model"] == model] for model in PAIR)
    return paired(supergat, gat, "test_accuracy") or NO_ESTIMATE


class NoisePlan(Plan):
    kind = "noise"
    dataset: str
    shares: tuple[Annotated[float, Field(ge=0, le=4)], ...] = Field((0, 0.25, 1), min_length=1)

    @property
    def title(self) -> str:
        return f"False edges on {dataset_title(self.dataset)}"

    def check(self) -> None:
        require_one_graph(self.dataset, "Adding false edges")

    def _graph(self, share: float) -> Graph:
        return add_false_edges(load_dataset(self.dataset), share, seed=0)[0]

    def _measure(self, layer: Layer) -> dict[str, float]:
        """Mean α, as a ratio to uniform, on false edges over the same on true edges."""
        source, target, ratio = layer.edges.source, layer.edges.target, layer.ratio(None)
        true = load_dataset(self.dataset).adjacency[target, source] > 0
        false = ~true & (source != target)
        return {"false": float(ratio[false].mean() / ratio[true].mean())} if false.any() else {}

    def tasks(self) -> list[Part]:
        spec = self.spec(self.dataset)
        return [
            Part(f"share-{n}", partial(self._graph, share), spec, fixed(share=share), self._measure)
            for n, share in enumerate(dict.fromkeys(self.shares))
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        rows = rows.assign(**{name: rows.get(name, np.nan) for name in ("false_1", "false_2")})
        by_point = rows.groupby(["share", "model"])
        table = by_point.agg(
            test_accuracy=("test_accuracy", "mean"),
            sd=("test_accuracy", "std"),
            false_to_true_attention=("false_1", "mean"),
            attention_sd=("false_1", "std"),
            false_to_true_layer_2=("false_2", "mean"),
        ).reset_index()
        worst = rows[rows["share"] == rows["share"].max()]
        sentence = compare_words("SuperGAT", "GAT", _gain(worst))
        sentence += f", with {rows['share'].max():.0%} false edges added"
        if len(ratios := worst.loc[worst["model"] == CHALLENGER, "false_1"].dropna()):
            in_gat = worst.loc[worst["model"] == BASELINE, "false_1"].mean()
            beside = "" if np.isnan(in_gat) else f", against GAT's {in_gat:.3f}×"
            sign = estimate(ratios - 1).sign
            words = {1: "more attention than", -1: "less attention than"}
            unsure = "no detectably different attention from"
            if len(ratios) < FEWEST_SEEDS:
                unsure = "attention that too few seeds cannot tell from that of"
            sentence += (
                f"; in SuperGAT's first layer they get {words.get(sign, unsure)} "
                f"true ones ({ratios.mean():.3f}×{beside})"
            )
        return Outcome(f"{sentence}.", table)


class MapPlan(Plan):
    kind = "map"
    dataset: str  # only marked on the map
    homophilies: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        (0.2, 0.5, 0.9), min_length=1
    )
    degrees: tuple[Annotated[float, Field(ge=1, le=100)], ...] = Field((2, 5, 12), min_length=1)
    nodes: int = Field(2000, ge=100, le=50_000)

    @property
    def title(self) -> str:
        return "Homophily × degree map"

    def check(self) -> None:
        require_one_graph(self.dataset, "A place on the homophily map")

    def tasks(self) -> list[Part]:
        grid = product(sorted(set(self.homophilies)), sorted(set(self.degrees)))
        return [
            Part(
                f"cell-{number}",
                partial(synthetic_graph, nodes=self.nodes, homophily=homophily, degree=degree),
                self.spec("synthetic"),
                fixed(homophily=homophily, degree=degree),
                cost=degree + 5,
            )
            for number, (homophily, degree) in enumerate(grid)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        lines = []
        for (homophily, degree), cell in rows.groupby(["homophily", "degree"]):
            gain, accuracy = _gain(cell), cell.groupby("model")["test_accuracy"].mean()
            if not gain.seeds:
                continue
            lines.append(
                {"homophily": homophily, "degree": degree}
                | {"gat": accuracy[BASELINE], "supergat": accuracy[CHALLENGER]}
                | {"minus_gat": gain.mean, "low": gain.low, "high": gain.high, "sign": gain.sign}
            )
        table = pd.DataFrame(lines)
        if table.empty:
            return Outcome("", table)
        if self.seeds < FEWEST_SEEDS:
            return Outcome(f"{too_few(self.seeds)} rank SuperGAT and GAT on these graphs.", table)
        ahead, behind = (table["sign"] > 0).sum(), (table["sign"] < 0).sum()
        return Outcome(
            f"On {len(table)} synthetic graphs SuperGAT is detectably ahead of GAT in {ahead} and "
            f"behind in {behind}; chance alone would mark about {0.05 * len(table):.1f}.",
            table,
        )
