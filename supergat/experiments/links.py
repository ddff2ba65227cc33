"""Held-out link prediction: does φ find edges that the model never saw?"""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.pairs import edge_auc
from supergat.analysis.snapshot import take_snapshot
from supergat.data.catalogue import BUILT_IN, load_dataset
from supergat.data.edits import HiddenEdges, hide_edges
from supergat.experiments.plan import Outcome, Plan, Task, fixed
from supergat.graph import Graph
from supergat.run import Run
from supergat.spec import MODEL_TITLES, Arm, Model


class LinksPlan(Plan):
    kind = "links"
    dataset: str
    models: tuple[Model, ...] = Field(("gat", "supergat", "supergat-mx"), min_length=1)

    @property
    def title(self) -> str:
        return f"Held-out links on {BUILT_IN.get(self.dataset, self.dataset)}"

    def _hidden(self, seed: int) -> HiddenEdges:
        return hide_edges(load_dataset(self.dataset), seed)

    def _graph(self, seed: int) -> Graph:
        return self._hidden(seed).graph

    def _measure(self, run: Run, arm: Arm, seed: int) -> dict[str, float]:
        hidden = self._hidden(seed)
        snapshot = take_snapshot(run.graph, arm, run.replica(arm, seed).weights)
        return {
            f"{part}_auc_{number}": edge_auc(layer, edges, hidden.non_edges[part])
            for number, layer in enumerate(snapshot.layers, start=1)
            for part, edges in hidden.edges.items()
        }

    def tasks(self) -> list[Task]:
        """Each seed hides other edges, so the spread includes the luck of that choice."""
        return [
            Task(
                f"seed-{seed}",
                partial(self._graph, seed),
                self.spec(self.dataset, models=self.models, seeds=[seed]),
                fixed(),
                self._measure,
            )
            for seed in range(self.seeds)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        prefixes = {"training": "", "validation": "validation_", "test": "test_"}
        table = pd.DataFrame(
            {"model": model, "layer": layer, "edges": part, "seeds": len(own)}
            | {"auc": own[f"{prefix}auc_{layer}"].mean(), "sd": own[f"{prefix}auc_{layer}"].std()}
            for model, own in rows.dropna(subset="auc_1").groupby("model", sort=False)
            for layer in (1, 2)
            for part, prefix in prefixes.items()
        )
        auc = table[table["layer"] == 1].set_index(["model", "edges"])["auc"]
        phrases = [
            f"{auc[model, 'test']:.2f} for {MODEL_TITLES[model]}"
            f"{' (fitted probe)' * (model == 'gat')} "
            f"against {auc[model, 'training']:.2f} on its training edges"
            for model in table["model"].unique()
        ]
        return Outcome(f"On hidden test edges, first-layer φ has AUC {'; '.join(phrases)}.", table)
