"""A run: what training and recording produce, and what every page and export starts from."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.metrics import Metric
from supergat.core.notes import CHANGES, NoteKind, of_kind
from supergat.models.arm import Arm
from supergat.models.table import BASELINE
from supergat.runs.divergence import Divergence, divergence_words
from supergat.runs.model import Model, arms_of, having
from supergat.runs.names import settings_line
from supergat.runs.pyg import as_data, scaling_matters
from supergat.runs.replica import Replica
from supergat.runs.spec import RunSpec, named

VERSION = "0.1.0"  # the project's, which each run records
SHORTEST_SERIES = 3  # fewer models are a pair, which needs no slider


def new_id() -> str:
    """Make a run's id. Ids sort by time, also within one second."""
    time = datetime.now()
    return f"{time:%Y%m%d-%H%M%S}-{time.microsecond // 10_000:02d}{secrets.token_hex(2)}"


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """A graph with some models that were trained or recorded on it, each from some seeds.

    `supergat.compare`, `supergat.record` and `supergat.open_run` return one. Last in a notebook's
    cell, it shows its verdict, curves and results.

    Attributes:
        id: What `supergat.open_run`, the commands and the app's links know it by.
        name: What the app lists it as.
        graph: The dataset, with the split that was used.
        device: What it was trained on.
        stopped: Whether training was interrupted.
        diverged: The model, seed and epoch of each training whose loss stopped being a number.
        notes: What a conversion changed in the graph, and every warning about a user's model.
    """

    name: str
    graph: Graph
    replicas: tuple[Replica, ...]  # those with weights first
    id: str = field(default_factory=new_id)
    created: str = field(default_factory=now)
    spec: RunSpec | None = None  # of what was trained here
    device: str = ""
    train_seconds: float = 0
    stopped: bool = False
    versions: dict[str, str] = field(default_factory=lambda: {"supergat": VERSION})
    diverged: tuple[Divergence, ...] = ()  # these are not among `replicas`
    notes: tuple[str, ...] = ()
    truth: np.ndarray | None = None  # [edge, 2] (source, target): the edges that should matter

    def __repr__(self) -> str:
        return f"Run({self.id!r}, {self.name!r})"

    @property
    def metric(self) -> Metric:
        """What its models are judged by."""
        return self.graph.task.metric

    @property
    def trained_spec(self) -> RunSpec:
        """Its spec, for code that cannot work on recordings alone."""
        if self.spec is None:
            raise SpecError("Nothing in this run was trained here: it holds only recorded models.")
        return self.spec

    @cached_property
    def seeds(self) -> tuple[int, ...]:
        planned = self.spec.seeds if self.spec else ()
        return tuple(dict.fromkeys([*planned, *(replica.seed for replica in self.replicas)]))

    @property
    def cautions(self) -> tuple[str, ...]:
        """The notes that warn of something, and do not just state a fact."""
        facts = of_kind(self.notes, *CHANGES, NoteKind.WITHOUT_ATTENTION)
        return tuple(note for note in self.notes if note not in facts)

    def to_pyg(self, model: str | None = None) -> Any:
        """Return the features, edges, labels and split exactly as they were trained on.

        Args:
            model: Whose input to return, if only some models had their features scaled.

        Returns:
            A PyG `Data`. For a collection, a list with a `Data` for each graph.

        Raises:
            SuperGATError: If the inputs differ and no model is named, or if the input was a user's
                own `Data`, which a run does not keep.
        """
        models = self.models if model is None else [self.model(model)]
        by_scaling = {
            each.scale_features: each for each in models if each.scale_features is not None
        }
        if not by_scaling:
            raise SpecError(f"{models[0].title}'s input was your own, which a run does not keep.")
        if len(by_scaling) > 1 and scaling_matters(self.graph):
            raise SpecError(
                f"{by_scaling[True].title} had its features scaled, and {by_scaling[False].title} "
                f"had not. Say whose you want, as in to_pyg({by_scaling[True].name!r})."
            )
        return as_data(self.graph, scale_features=next(iter(by_scaling)))

    @cached_property
    def trained(self) -> tuple[Replica, ...]:
        """The replicas that have weights."""
        return tuple(replica for replica in self.replicas if replica.model.arm)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The models that have results. After an early stop or a divergence, some may not."""
        return tuple(dict.fromkeys(replica.model for replica in self.replicas))

    @property
    def own_models(self) -> list[Model]:
        """The models that are a user's."""
        return [model for model in self.models if not model.arm]

    def model(self, name: str) -> Model:
        """Return the model of this name, or raise an error that lists the run's models."""
        return named(name, self.models)

    @property
    def analysed(self) -> bool:
        """False only between training and analysis. A run that was opened always is analysed."""
        return all(len(replica.predictions) for replica in self.replicas)

    @cached_property
    def varied(self) -> str:
        """The setting in which the models of a `series` differ."""
        values_of_lambda_p = {model.lambda_p for model in self.models}
        return "lambda_p" if len(values_of_lambda_p) >= SHORTEST_SERIES else "lambda_e"

    @cached_property
    def series(self) -> dict[str, list[Model]]:
        """Groups of three or more models that differ in λ_E alone, or in λ_P.

        The challenger's go by their kind of non-edges, and any other by its model's name.
        """
        if not self.trained:
            return {}
        _, challenger = self.trained_pair()
        first_arms = {challenger.model: challenger}
        by_kind: dict[str, list[Model]] = {challenger.negatives: []}
        for arm in arms_of(self.models):
            first = first_arms.setdefault(arm.model, arm)
            alike = {self.varied: getattr(first, self.varied), "variant": first.variant}
            kind = arm.model
            if arm.model == challenger.model:
                kind = arm.negatives
                alike["negatives"] = first.negatives
            if arm.changed(**alike) == first:
                by_kind.setdefault(kind, []).append(Model.of(arm))
        return {
            kind: sorted(models, key=self.stop_of)
            for kind, models in by_kind.items()
            if len(models) >= SHORTEST_SERIES
        }

    def series_of(self, model: Model) -> list[Model]:
        """Return the series that a model is in, or an empty list."""
        return next((models for models in self.series.values() if model in models), [])

    def stop_of(self, model: Model) -> float:
        """Return a model's place on the slider along its series."""
        return float(getattr(model, self.varied))

    def replicas_of(self, model: Model | Arm) -> list[Replica]:
        return [replica for replica in self.replicas if replica.model.name == model.name]

    def chosen_replicas(self, model: str | None, seed: int | None) -> list[Replica]:
        """Return the replicas of one model or of all, and of one seed or of all."""
        replicas = list(self.replicas) if model is None else self.replicas_of(self.model(model))
        if seed is None:
            return replicas
        chosen = [each for each in replicas if each.seed == seed or not each.model.has("seeds")]
        if not chosen or seed not in self.seeds:
            raise SpecError(f"This run has no seed {seed}.")
        return chosen

    def shared_seeds(self, *models: Model) -> list[int]:
        """Return the seeds for which all these models have a result."""
        seeded = having("seeds", models)
        if not seeded:  # single passes are listed under the run's first seed
            return list(self.seeds[:1])
        seed_sets = [{replica.seed for replica in self.replicas_of(model)} for model in seeded]
        return [seed for seed in self.seeds if all(seed in seeds for seeds in seed_sets)]

    def replica(self, model: Model | Arm, seed: int) -> Replica:
        """Return a model's result for a seed. A single recorded pass answers for every seed."""
        for replica in self.replicas_of(model):
            if replica.seed == seed or not replica.model.has("seeds"):
                return replica
        for divergence in self.diverged:
            if divergence.arm.name == model.name and divergence.seed == seed:
                raise SpecError(f"{divergence_words([divergence])}.")
        raise SpecError(f"This run has no seed {seed} for {model.name}.")

    def divergence_note(self, *compared: Model) -> str:
        """Return a sentence on the seeds or models that diverged, or "" if none did.

        If some models are `compared`, the run's other models are passed over.
        """
        other_arms = set(arms_of(self.models)) - set(arms_of(compared or self.models))
        lost = [each for each in self.diverged if each.arm not in other_arms]
        if not lost:
            return ""
        if any(self.replicas_of(each.arm) for each in lost):
            several = len({each.seed for each in lost}) > 1
            which = "Those seeds are" if several else "That seed is"
        else:
            several = len({each.arm for each in lost}) > 1
            which = "Those models are" if several else "That model is"
        return f"{divergence_words(lost)}. {which} left out of the verdict."

    def settings_line(self, models: Sequence[Model]) -> str:
        """Put the main settings of these models in words."""
        arms = arms_of(models)
        line = settings_line(self.graph, self.spec, arms)
        if line and len(arms) < len(models):
            return f"built-in: {line}"
        return line

    def default_pair(self) -> tuple[Model, Model]:
        """Return the baseline and the challenger. A user's first model is the challenger."""
        own = self.own_models
        if not self.trained:
            baseline = own[1] if len(own) > 1 else own[0]
            return baseline, own[0]
        baseline, challenger = map(Model.of, self.trained_pair())
        if own:
            return challenger, own[0]
        return baseline, challenger

    def trained_pair(self) -> tuple[Arm, Arm]:
        """Return the first supervised arm, after its unsupervised twin or GAT."""
        arms = arms_of(self.models)
        challenger = next((arm for arm in arms if arm.model_type.supervised), arms[-1])
        comparable = [
            arm
            for arm in arms
            if arm != challenger and self.shared_seeds(Model.of(arm), Model.of(challenger))
        ]
        unsupervised = [arm for arm in comparable if not arm.model_type.supervised]
        twins = [arm for arm in unsupervised if arm.model_type.score is challenger.model_type.score]
        gats = [arm for arm in unsupervised if arm.model == BASELINE]
        by_preference = [*twins, *gats, *comparable, challenger]
        return by_preference[0], challenger
