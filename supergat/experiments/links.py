"""Held-out link prediction: does φ find edges that the model never saw?"""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.attention.pairs import BASELINES, baseline_aucs, beside, edge_auc
from supergat.analysis.results.tables import layer_rows
from supergat.analysis.snapshot import Layer
from supergat.core.graph import Graph
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.data.edits import HiddenEdges, hide_edges
from supergat.experiments.plan import Outcome, Part, Plan, require_one_graph
from supergat.models.arm import Arm, AttentionModel
from supergat.models.samplers import degree
from supergat.runs.model import Model
from supergat.runs.presets import default_arm


class LinksPlan(Plan):
    kind = "links"
    dataset: str
    models: tuple[AttentionModel, ...] = Field(("gat", "supergat", "supergat-mx"), min_length=1)

    @property
    def title(self) -> str:
        return f"Held-out links on {dataset_title(self.dataset)}"

    def check(self) -> None:
        require_one_graph(self.dataset, "Hiding links")

    def _hidden(self, seed: int) -> HiddenEdges:
        return hide_edges(load_dataset(self.dataset), seed)

    def _graph(self, seed: int) -> Graph:
        return self._hidden(seed).graph

    def _measure(self, seed: int, layer: Layer) -> dict[str, float]:
        hidden = self._hidden(seed)
        matched, aucs = degree.non_edges(load_dataset(self.dataset)), {}
        for part, edges in hidden.edges.items():
            aucs[f"{part}_auc"] = edge_auc(layer, edges, hidden.non_edges[part])
            aucs[f"{part}_auc_matched"] = edge_auc(layer, edges, matched.sample(len(edges), seed))
        return aucs

    def _baselines(self, seed: int, _: Arm) -> dict[str, float]:
        """Degrees are counted without the hidden edges, as the models saw them."""
        hidden = self._hidden(seed)
        return {
            f"{part}_{name}": value
            for part, edges in hidden.edges.items()
            for name, value in baseline_aucs(hidden.graph, edges, hidden.non_edges[part]).items()
        }

    def tasks(self) -> list[Part]:
        """Each seed hides other edges, so the spread includes the luck of that choice."""
        return [
            Part(
                f"seed-{seed}",
                partial(self._graph, seed),
                self.spec(self.dataset, models=self.models, seeds=[seed]),
                partial(self._baselines, seed),
                partial(self._measure, seed),
            )
            for seed in range(self.seeds)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        prefixes = {"training": "", "validation": "validation_", "test": "test_"}
        measures = [x + name for x in prefixes.values() for name in ("auc", "auc_matched")]
        by_layer = layer_rows(rows, *measures).dropna(subset="auc")
        table = pd.DataFrame(
            {"model": model, "layer": layer, "edges": part, "seeds": len(own)}
            | {"auc": own[f"{prefix}auc"].mean(), "sd": own[f"{prefix}auc"].std()}
            | {"auc_matched": own[f"{prefix}auc_matched"].astype(float).mean()}
            | {name: own[prefix + name].mean() for name in BASELINES if prefix + name in own}
            for model, layers in by_layer.groupby("model", sort=False)
            for layer, own in layers.groupby("layer")
            for part, prefix in prefixes.items()
        )
        first, phrases = table[table["layer"] == 1].set_index(["model", "edges"]), []
        for model in table["model"].unique():
            test = first.loc[model, "test"]
            title = Model.of(default_arm(self.dataset, model)).phi_title_in(1)
            matched = (
                f" ({test.auc_matched:.2f} degree-matched)" if pd.notna(test.auc_matched) else ""
            )
            phrases.append(
                f"{test.auc:.2f}{matched} for {title} "
                f"against {first.auc[model, 'training']:.2f} on its training edges"
            )
        floor = beside(table[table["edges"] == "test"].iloc[0])
        return Outcome(
            f"On hidden test edges{floor}, first-layer φ has AUC {'; '.join(phrases)}.", table
        )
