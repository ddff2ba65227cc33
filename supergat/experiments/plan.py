"""What all experiments share: a plan lists the runs to train, and sums up their rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, Self

import pandas as pd

from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.metrics import ACCURACY, METRICS, Metric
from supergat.core.settings import Spec
from supergat.core.words import counted, sentences
from supergat.data.catalogue import load_dataset
from supergat.experiments.basis import Basis
from supergat.experiments.entrants import Entrant, OwnModel
from supergat.experiments.execution import Execution, Part
from supergat.models.arm import Arm
from supergat.models.table import CHALLENGER
from supergat.runs.described import Described
from supergat.runs.presets import default_arm, default_metric, make_spec
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store.experiments import DIVERGED, Rows


@dataclass(frozen=True)
class Outcome:
    """What an experiment found."""

    sentence: str
    table: pd.DataFrame


class Plan(Spec):
    """An experiment's settings. Subclasses give the parts and sum up their rows."""

    kind: ClassVar[str]
    takes_own: ClassVar[bool] = False
    seeds: int = SETTINGS["seeds"].field(3)
    epochs: int = SETTINGS["epochs"].field(1000)
    metric: Literal[tuple(METRICS)] | None = None  # type: ignore[valid-type]
    bases: tuple[Basis, ...] = ()  # one for each dataset; plans before format 4 have none
    own: tuple[OwnModel, ...] = ()

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def dataset_names(self) -> list[str]:
        raise NotImplementedError

    def parts(self) -> list[Part]:
        """Return the runs to train. Their keys name the saved files, and so must never change."""
        raise NotImplementedError

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Sum up the rows so far. An empty table means that there is no outcome yet.

        There is at least one row, but any may be missing: its part may be damaged, or its replica
        may have diverged.
        """
        raise NotImplementedError

    def summed_up(self, rows: Rows) -> Outcome | None:
        """Sum up all saved rows, with or without a result, or return None if nothing is to show."""
        results = [row for row in rows if DIVERGED not in row]
        if not results:
            return None
        outcome = self.outcome(pd.DataFrame(results))
        if outcome.table.empty:
            return None
        return Outcome(sentences(outcome.sentence, self.missing_note(rows)), outcome.table)

    def missing_note(self, rows: Rows) -> str:
        """Say which of these rows have no result, or return "" if all have one."""
        lost = [row for row in rows if DIVERGED in row]
        return self.divergence_note(lost) if lost else ""

    def with_bases(self) -> Self:
        """Return the plan with its defaults fixed by the datasets as they are now."""
        return self.changed(bases=[Basis.of(name) for name in self.dataset_names])

    def basis(self, dataset: str) -> Basis:
        """Return what the defaults for one of its datasets come from."""
        for basis in self.bases:
            if basis.name == dataset:
                return basis
        return Basis.before_format_4(dataset)

    def metric_on(self, dataset: str) -> Metric:
        """Return what judges the models on a dataset: the setting `metric`, or else its own."""
        basis = self.basis(dataset)
        return basis.metric_named(self.metric or default_metric(basis.described))

    @property
    def main_metric(self) -> Metric:
        """The metric that judges the models on the first dataset."""
        return self.metric_on(self.dataset_names[0])

    @property
    def other_metrics(self) -> list[Metric]:
        """Those that tables show beside it, which is accuracy wherever there are classes."""
        has_classes = self.basis(self.dataset_names[0]).has_classes
        return [ACCURACY] if has_classes and self.main_metric is not ACCURACY else []

    def check(self) -> None:
        """Raise unless it suits its datasets. This is asked at the start, never of a saved plan."""
        if not self.metric:  # a dataset's own always suits it
            return
        for name in self.dataset_names:
            self.require_measurable(load_dataset(name).judged_by(self.metric))

    def require_measurable(self, graph: Graph) -> None:
        """Raise if the metric cannot be computed on the split that the plan trains on."""
        graph.task.require_measurable()

    def spec(self, dataset: str, **settings: Any) -> RunSpec:
        """Return the spec of a run on one of its datasets, with `settings` on top of its own."""
        of_plan: dict[str, Any] = {
            "seeds": self.seeds,
            "epochs": self.epochs,
            "metric": self.metric_on(dataset).name,
            "checkpoints": (),
        }
        return make_spec(self.basis(dataset).described, **of_plan | settings)

    def test_results(self, rows: pd.DataFrame) -> dict[str, float]:
        """Return the table's columns for one model's rows: each metric's mean and deviation."""
        tested = self.main_metric.test_column
        results = {tested: rows[tested].mean(), "sd": rows[tested].std()}
        for metric in self.other_metrics:
            results[metric.test_column] = rows[metric.test_column].mean()
            results[f"{metric.test_column}_sd"] = rows[metric.test_column].std()
        return results

    def divergence_note(self, lost: Rows) -> str:
        """Say which replicas were left out, from their rows."""
        parts = self.parts()
        titles = {arm.name: arm.title for part in parts for arm in part.spec.arms}
        titles |= {part.own.name: part.own.title for part in parts if part.own}
        names = ", ".join(dict.fromkeys(titles[row["model"]] for row in lost))
        return f"Left out for diverging: {counted(len(lost), 'replica')} of {names}."

    @property
    def replicas(self) -> int:
        return sum(part.replicas for part in self.parts())

    def is_complete(self, saved: dict[str, Rows]) -> bool:
        return all(part.key in saved for part in self.parts())

    def execute(self, execution: Execution) -> None:
        """Train the parts that are not saved yet, or that are damaged."""
        parts = self.parts()
        folder = execution.folder
        saved = set(folder.parts()) - set(folder.damaged(thorough=True))
        execution.require_own(part.own for part in parts if part.own and part.key not in saved)
        all_work = sum(part.cost * part.replicas for part in parts)
        shares = {part.key: part.cost * part.replicas / all_work for part in parts}
        done = sum(share for key, share in shares.items() if key in saved)
        for number, part in enumerate(parts, start=1):
            if part.key in saved or execution.stop.is_set():
                continue
            label = f"Part {number} of {len(parts)}"
            watch = partial(execution.report, label, done, shares[part.key])
            execution.carry_out(part, watch)
            done += shares[part.key]


class OneDatasetPlan(Plan):
    """A plan for a single dataset, as all but a benchmark are."""

    dataset: str

    @property
    def dataset_names(self) -> list[str]:
        return [self.dataset]

    @property
    def described(self) -> Described:
        """The dataset as it was at the start, to ask for its defaults."""
        return self.basis(self.dataset).described

    def default_arm(self, model: str) -> Arm:
        return default_arm(self.described, model)

    @property
    def own_entrants(self) -> list[Entrant]:
        """The user's models, with SuperGAT's default settings."""
        return [Entrant.of_user(own, self.default_arm(CHALLENGER)) for own in self.own]

    def load_graph(self) -> Graph:
        return load_dataset(self.dataset)

    def require_one_graph(self, what: str) -> None:
        """Raise if the dataset is a collection. `what` starts the sentence that says so."""
        if self.described.kind != "nodes":
            raise SpecError(
                f"{what} needs one graph, and {self.dataset} is a collection of graphs."
            )
