"""Held-out link prediction: does φ find edges that the model never saw?"""

from functools import partial

import pandas as pd
from pydantic import Field

from supergat.analysis.attention.pairs import BASELINES, baseline_aucs, beside, edge_auc
from supergat.analysis.layer import Layer
from supergat.analysis.results.tables import layer_rows
from supergat.core.graph import Graph
from supergat.data.catalogue import dataset_title
from supergat.data.edits import HiddenEdges, hide_edges
from supergat.experiments.execution import Part
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.models.arm import AttentionModel
from supergat.models.samplers import degree
from supergat.runs.model import Model

# How the saved columns start, for each set of edges.
_PREFIXES = {"training": "", "validation": "validation_", "test": "test_"}


def _aucs(replicas: pd.DataFrame, prefix: str) -> dict[str, float]:
    """Return the table's columns for one set of edges: φ's AUCs, and those of the baselines."""
    aucs = {
        "auc": replicas[f"{prefix}auc"].mean(),
        "sd": replicas[f"{prefix}auc"].std(),
        "auc_matched": replicas[f"{prefix}auc_matched"].astype(float).mean(),
    }
    for name in BASELINES:
        if prefix + name in replicas:
            aucs[name] = replicas[prefix + name].mean()
    return aucs


class LinksPlan(OneDatasetPlan):
    """Some models on a graph from which edges are hidden, and how well φ finds those."""

    kind = "links"
    models: tuple[AttentionModel, ...] = Field(("gat", "supergat", "supergat-mx"), min_length=1)

    @property
    def title(self) -> str:
        return f"Held-out links on {dataset_title(self.dataset)}"

    def check(self) -> None:
        self.require_one_graph("Hiding links")
        super().check()

    def _hidden(self, seed: int) -> HiddenEdges:
        return hide_edges(self.load_graph(), seed)

    def _remaining_graph(self, seed: int) -> Graph:
        return self._hidden(seed).graph

    def _measure(self, seed: int, layer: Layer) -> dict[str, float]:
        """Return φ's AUC on each set of hidden edges, against both kinds of non-edge."""
        hidden = self._hidden(seed)
        matched = degree.non_edges(self.load_graph())
        aucs = {}
        for name, edges in hidden.edges.items():
            aucs[f"{name}_auc"] = edge_auc(layer, edges, hidden.non_edges[name])
            aucs[f"{name}_auc_matched"] = edge_auc(layer, edges, matched.sample(len(edges), seed))
        return aucs

    def _baselines(self, seed: int) -> dict[str, float]:
        """Return the AUC of each baseline on each set of hidden edges."""
        hidden = self._hidden(seed)
        aucs = {}
        for name, edges in hidden.edges.items():
            # Degrees are counted without the hidden edges, as the models saw them.
            for baseline, auc in baseline_aucs(hidden.graph, edges, hidden.non_edges[name]).items():
                aucs[f"{name}_{baseline}"] = auc
        return aucs

    def parts(self) -> list[Part]:
        """Return a run for each seed. Each hides other edges, so the spread includes that luck."""
        return [
            Part(
                f"seed-{seed}",
                partial(self._remaining_graph, seed),
                self.spec(self.dataset, models=self.models, seeds=[seed]),
                shared_columns=partial(self._baselines, seed),
                measure=partial(self._measure, seed),
            )
            for seed in range(self.seeds)
        ]

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each model, layer and set of edges, and a sentence on layer 1."""
        columns = [
            prefix + name for prefix in _PREFIXES.values() for name in ("auc", "auc_matched")
        ]
        by_layer = layer_rows(rows, *columns).dropna(subset="auc")
        lines = []
        for model, layers in by_layer.groupby("model", sort=False):
            for layer, replicas in layers.groupby("layer"):
                for edges, prefix in _PREFIXES.items():
                    line = {"model": model, "layer": layer, "edges": edges, "seeds": len(replicas)}
                    lines.append(line | _aucs(replicas, prefix))
        table = pd.DataFrame(lines)
        phrases = "; ".join(self._phrase(model, table) for model in table["model"].unique())
        baselines = beside(table[table["edges"] == "test"].iloc[0])
        return Outcome(f"On hidden test edges{baselines}, first-layer φ has AUC {phrases}.", table)

    def _phrase(self, model: str, table: pd.DataFrame) -> str:
        """Set a model's first-layer AUC on test edges beside that on its training edges."""
        by_edges = table[(table["model"] == model) & (table["layer"] == 1)].set_index("edges")
        test = by_edges.loc["test"]
        training = by_edges.loc["training"]
        figures = f"{test.auc:.2f}"
        if pd.notna(test.auc_matched):
            figures += f" ({test.auc_matched:.2f} degree-matched)"
        title = Model.of(self.default_arm(model)).phi_title_in(1)
        return f"{figures} for {title} against {training.auc:.2f} on its training edges"
