"""A run's figures by name, so that pages, the tour, the report and exports all show the same."""

from dataclasses import dataclass
from typing import NamedTuple

import plotly.graph_objects as go

from supergat.analysis import profiles
from supergat.analysis.inspect import attention_arms, inspect
from supergat.analysis.pairs import box_table, roc, sampled_non_edges
from supergat.analysis.results import histories_of
from supergat.analysis.statistics import counted
from supergat.errors import SpecError
from supergat.figures import attention
from supergat.figures.training import curves_figure
from supergat.run import Run
from supergat.spec import Arm

CHARTS = ("curves", "boxes", "roc", "entropy", "same-class", "classes", "gain")


class Chart(NamedTuple):
    figure: go.Figure
    caption: str


@dataclass(frozen=True)
class Comparison:
    """Two arms of a run, and which seed, layer and head to look at."""

    run: Run
    left: Arm
    right: Arm
    seed: int
    layer: int = 1
    head: int | None = None

    @classmethod
    def of(
        cls,
        run: Run,
        left: str | None = None,
        right: str | None = None,
        seed: int | None = None,
        layer: int = 1,
        head: int | None = None,
    ) -> "Comparison":
        """From names and numbers as a user gives them."""
        names = zip((left, right), run.default_pair(), strict=True)
        first, second = (run.spec.arm(name) if name else default for name, default in names)
        seeds = run.shared_seeds(first, second)
        if not seeds or seed not in (None, *seeds):
            raise SpecError(f"This run has no seed {seed} for both models. It has {seeds}.")
        chosen = cls(run, first, second, seeds[0] if seed is None else seed, layer, head)
        if layer not in (1, 2) or head not in (None, *range(1, chosen.heads + 1)):
            raise SpecError(f"The layer must be 1 or 2, and the head from 1 to {chosen.heads}.")
        return chosen

    @property
    def arms(self) -> list[Arm]:
        """Those of the two that have attention."""
        return attention_arms(self.left, self.right)

    @property
    def heads(self) -> int:
        """How many heads both models have in this layer."""
        counts = [arm.heads if self.layer == 1 else arm.output_heads for arm in self.arms]
        return min(counts, default=1)

    def curves(self, accuracy: str = "val_accuracy") -> Chart:
        return Chart(
            curves_figure(histories_of(self.run, list(self.run.arms)), accuracy),
            "Mean ± one standard deviation over the seeds still training. Losses are those of the "
            "training step, with dropout; GAT's edge loss is measured but never trained.",
        )

    def _require_attention(self) -> None:
        if not self.arms:
            raise SpecError("GCN and MLP have no attention to show.")

    def boxes(self, quantity: str = "e") -> Chart:
        self._require_attention()
        snapshots = [inspect(self.run, arm, self.seed) for arm in self.arms]
        table = box_table(snapshots, self.layer, quantity, self.head)
        if table.empty:
            raise SpecError("This graph has no edges, so there are no scores to compare.")
        heads = "all heads" if self.head is None or quantity == "phi" else f"head {self.head}"
        what = f"{heads} and both directions, on all edges and as many random non-edges"
        if quantity == "alpha":
            what = f"{heads}, times degree + 1. Non-edges have no α"
        return Chart(
            attention.box_figure(table, quantity, self.layer),
            f"Seed {self.seed}; averaged over {what}. The dashed line is the mean; whiskers reach "
            "1.5 box heights; at most 150 outliers a box are drawn.",
        )

    def _profile(self, profile: profiles.Profile) -> tuple[attention.Tables, str]:
        self._require_attention()
        seeds = profiles.profile_seeds(self.run, self.arms)
        tables = {
            arm: profiles.over_seeds(profile, self.run, arm, seeds, self.layer, self.head)
            for arm in self.arms
        }
        if any(table.empty for table in tables.values()):
            raise SpecError("This graph has too few edges, non-edges or labels for this chart.")
        return tables, f"Mean ± standard deviation over the first {counted(len(seeds), 'seed')}."

    def roc(self) -> Chart:
        tables, spread = self._profile(roc)
        score = "φ" if self.head is None else f"Head {self.head}'s term of φ's logit, alone,"
        edges = "training edges (so this is fit, not prediction: see Experiments)"
        if any(arm.inductive for arm in self.arms):
            edges = "all edges, including those hidden in inductive training,"
        count = len(sampled_non_edges(self.run.graph))
        caption = f"{score} on {edges} against {count:,} random non-edges. {spread}"
        return Chart(attention.roc_figure(tables), caption)

    def entropy(self) -> Chart:
        tables, spread = self._profile(profiles.entropy_deficit)
        means = [f"{profiles.overall(x):.3%} in {arm.title}" for arm, x in tables.items()]
        return Chart(
            attention.by_degree_figure(tables, "Entropy below uniform"),
            f"A head's entropy is on average below uniform by {' and '.join(means)}. {spread}",
        )

    def same_class(self) -> Chart:
        tables, spread = self._profile(profiles.same_class_share)
        shares = [f"{profiles.overall(x, 'share'):.3%} in {arm.title}" for arm, x in tables.items()]
        uniform = profiles.overall(tables[self.arms[0]], "uniform")
        return Chart(
            attention.by_degree_figure(tables, "Same-class share above uniform"),
            f"Same-class neighbours get {' and '.join(shares)} of the attention on labelled "
            f"neighbours; uniform attention would give {uniform:.3%}. {spread}",
        )

    def classes(self) -> Chart:
        tables, spread = self._profile(profiles.class_to_class)
        return Chart(
            attention.class_figure(tables, self.run.graph.class_names),
            f"Mean α over uniform on edges from one class to another; blank means none. {spread}",
        )

    def gain(self) -> Chart:
        axes = {"Degree": "degree", "Neighbours in the node's class": "homophily"}
        tables = {
            title: profiles.accuracy_gain(self.run, self.left, self.right, by)
            for title, by in axes.items()
        }
        return Chart(
            attention.gain_figure(tables, self.left, self.right),
            "Test nodes, paired over all seeds. With this many bands, one interval may miss zero "
            "by chance.",
        )

    def chart(self, name: str) -> Chart:
        if name not in CHARTS:
            raise SpecError(f"Unknown chart {name!r}. Choose from {', '.join(CHARTS)}.")
        return getattr(self, name.replace("-", "_"))()
