"""Held-out link prediction: does φ find edges that the model never saw?"""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.pairs import edge_auc
from supergat.analysis.results import layer_rows
from supergat.analysis.snapshot import Layer
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.data.edits import HiddenEdges, hide_edges
from supergat.experiments.plan import Outcome, Plan, Task, fixed
from supergat.graph import Graph
from supergat.presets import default_arm
from supergat.spec import AttentionModel


class LinksPlan(Plan):
    kind = "links"
    dataset: str
    models: tuple[AttentionModel, ...] = Field(("gat", "supergat", "supergat-mx"), min_length=1)

    @property
    def title(self) -> str:
        return f"Held-out links on {dataset_title(self.dataset)}"

    def _hidden(self, seed: int) -> HiddenEdges:
        return hide_edges(load_dataset(self.dataset), seed)

    def _graph(self, seed: int) -> Graph:
        return self._hidden(seed).graph

    def _measure(self, seed: int, layer: Layer) -> dict[str, float]:
        hidden = self._hidden(seed)
        parts = hidden.edges.items()
        return {f"{part}_auc": edge_auc(layer, x, hidden.non_edges[part]) for part, x in parts}

    def tasks(self) -> list[Task]:
        """Each seed hides other edges, so the spread includes the luck of that choice."""
        return [
            Task(
                f"seed-{seed}",
                partial(self._graph, seed),
                self.spec(self.dataset, models=self.models, seeds=[seed]),
                fixed(),
                partial(self._measure, seed),
            )
            for seed in range(self.seeds)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        columns = {"training": "auc", "validation": "validation_auc", "test": "test_auc"}
        by_layer = layer_rows(rows, *columns.values()).dropna(subset="auc")
        table = pd.DataFrame(
            {"model": model, "layer": layer, "edges": part, "seeds": len(own)}
            | {"auc": own[column].mean(), "sd": own[column].std()}
            for model, layers in by_layer.groupby("model", sort=False)
            for layer, own in layers.groupby("layer")
            for part, column in columns.items()
        )
        auc = table[table["layer"] == 1].set_index(["model", "edges"])["auc"]
        phrases = [
            f"{auc[model, 'test']:.2f} for {default_arm(self.dataset, model).phi_title} "
            f"against {auc[model, 'training']:.2f} on its training edges"
            for model in table["model"].unique()
        ]
        return Outcome(f"On hidden test edges, first-layer φ has AUC {'; '.join(phrases)}.", table)
