"""What training and recording produce."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from supergat.core.errors import SpecError, TrainingError
from supergat.core.graph import (
    COMPUTED_CLASSES,
    FROM_STRUCTURE,
    MADE_UNDIRECTED,
    STANDARDISED,
    Edges,
    Graph,
)
from supergat.core.task import Task
from supergat.models.arm import Arm
from supergat.models.network import Weights
from supergat.models.readouts.base import Pooling
from supergat.models.scores.base import Score
from supergat.models.table import BASELINE
from supergat.runs.model import Model, arms_of, having
from supergat.runs.names import settings_line
from supergat.runs.pyg import as_data, scaling_matters
from supergat.runs.spec import RunSpec, named

VERSION = "0.1.0"  # the project's, which each run records

# The three training losses are those of the step, with dropout; the rest are in evaluation mode.
# Only a collection's history has the last column.
HISTORY = (
    "loss_v",
    "loss_e",
    "train_accuracy",
    "val_accuracy",
    "test_accuracy",
    "val_loss",
    "loss_p",
)
# How the notes begin that state a fact. Any other note is a caution.
WITHOUT_ATTENTION = "Layers without attention also ran"
_FACTS = (MADE_UNDIRECTED, STANDARDISED, COMPUTED_CLASSES, FROM_STRUCTURE, WITHOUT_ATTENTION)


def history_columns(graph: Graph) -> tuple[str, ...]:
    return HISTORY if graph.collection else HISTORY[:-1]


class RecordedLayer(NamedTuple):
    name: str  # its path in the user's module, and its class
    edges: Edges  # by target, then by source; repeated edges stay apart
    alpha: np.ndarray  # [edge, head]
    score: Score | None = None  # if the model has scores; a probe is fitted on inspection
    edge_values: tuple[tuple[str, np.ndarray], ...] = ()  # the data's weights or features, by name


class Control(NamedTuple):
    """One further pass of a recorded model, with its attention tampered with."""

    layer: int | None  # None is all at once
    control: str
    test_accuracy: float
    changed: float  # the share of test predictions


class Effects(NamedTuple):
    """How far a target's class probabilities move when it stops attending to one source."""

    source: np.ndarray
    target: np.ndarray
    effect: np.ndarray  # total variation distance


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """What was seen of a user's model, which cannot be run again."""

    layers: tuple[RecordedLayer, ...]
    logits: np.ndarray  # [example, class]; no columns if the model has no predictions
    embeddings: np.ndarray  # [node, unit], likewise
    accuracies: dict[str, float]  # those of HISTORY that the split allows
    controls: tuple[Control, ...] = ()
    effects: Effects | None = None
    poolings: tuple[Pooling, ...] = ()  # in the order of the model's `poolings`


@dataclass(frozen=True, eq=False, repr=False)
class Replica:
    """One model from one seed. It has either weights or a recording."""

    model: Model
    seed: int
    history: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # [epoch from 1, column]
    kept_epoch: int = 0
    weights: Weights = field(default_factory=dict)
    checkpoints: dict[int, Weights] = field(default_factory=dict)  # half precision
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))
    measures: tuple[dict[str, float], ...] = ()  # of attention at the kept epoch, by layer
    aucs: dict[str, float] = field(default_factory=dict)  # a collection's roc_auc and marks_auc
    recording: Recording | None = None

    @classmethod
    def recorded(cls, model: Model, seed: int, recording: Recording, **training: Any) -> "Replica":
        predictions = Task.predict(recording.logits)
        return cls(model, seed, predictions=predictions, recording=recording, **training)

    @property
    def arm(self) -> Arm:
        if self.model.arm is None:
            title, cause = self.model.title, self.model.why_no("weights")
            raise SpecError(f"There are no weights for {title}: {cause}.")
        return self.model.arm

    def measure(self, name: str, layer: int = 1) -> float:
        """NaN where the model or the graph cannot give it."""
        return self.measures[layer - 1].get(name, np.nan) if layer <= len(self.measures) else np.nan

    def kept(self, column: str) -> float:
        """A history value at the kept epoch, without float32's trailing noise."""
        if self.recording:
            return self.recording.accuracies.get(column, np.nan)
        return float(str(self.history[self.kept_epoch - 1, HISTORY.index(column)]))


class Divergence(NamedTuple):
    """A replica that has no result, because its loss stopped being a number at this epoch."""

    arm: Arm
    seed: int
    epoch: int


def divergence_words(diverged: Iterable[Divergence]) -> str:
    """As in "SuperGAT diverged at epoch 12 of seed 3"."""
    by_arm: dict[Arm, list[Divergence]] = {}
    for lost in diverged:
        by_arm.setdefault(lost.arm, []).append(lost)
    phrases = []
    for arm, own in by_arm.items():
        first = min(own, key=lambda lost: (lost.epoch, lost.seed))
        count = f" in {len(own)} seeds, first" if len(own) > 1 else ""
        phrases.append(f"{arm.title} diverged{count} at epoch {first.epoch} of seed {first.seed}")
    return "; ".join(phrases)


class DivergedError(TrainingError):
    """Every replica of a run diverged."""

    def __init__(self, diverged: Iterable[Divergence]) -> None:
        self.diverged = tuple(diverged)
        super().__init__(self.diverged)

    def __str__(self) -> str:
        return (
            f"{divergence_words(self.diverged)}. No model is left whose loss is a number. Lower "
            "the learning rate or λ_E, or scale the features."
        )


def new_id() -> str:
    """Ids sort by time, also within one second."""
    time = datetime.now()
    return f"{time:%Y%m%d-%H%M%S}-{time.microsecond // 10_000:02d}{secrets.token_hex(2)}"


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """A graph with some arms trained from some seeds, or with users' models recorded, or both."""

    name: str
    graph: Graph  # with the split that was used
    replicas: tuple[Replica, ...]  # those with weights first
    id: str = field(default_factory=new_id)
    created: str = field(default_factory=now)
    spec: RunSpec | None = None  # of what was trained here
    device: str = ""
    train_seconds: float = 0
    stopped: bool = False
    versions: dict[str, str] = field(default_factory=lambda: {"supergat": VERSION})
    diverged: tuple[Divergence, ...] = ()  # these are not among `replicas`
    notes: tuple[str, ...] = ()  # what a reader of the results must know
    truth: np.ndarray | None = None  # [edge, 2] (source, target): the edges that should matter

    def __repr__(self) -> str:
        return f"Run({self.id!r}, {self.name!r})"

    @property
    def trained_spec(self) -> RunSpec:
        if self.spec is None:
            raise SpecError("Nothing in this run was trained here: it holds only recorded models.")
        return self.spec

    @cached_property
    def seeds(self) -> tuple[int, ...]:
        planned = self.spec.seeds if self.spec else ()
        return tuple(dict.fromkeys([*planned, *(replica.seed for replica in self.replicas)]))

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(note for note in self.notes if not note.startswith(_FACTS))

    def to_pyg(self, model: str | None = None) -> Any:
        """The PyG Data that the models were given: their features, edges, labels and split. Of a
        collection, a list with one for each graph. `model` says whose, if they differ."""
        models = self.models if model is None else [self.model(model)]
        scalings = {x.scale_features: x for x in models if x.scale_features is not None}
        if not scalings:
            raise SpecError(f"{models[0].title}'s input was your own, which a run does not keep.")
        if len(scalings) > 1 and scaling_matters(self.graph):
            raise SpecError(
                f"{scalings[True].title} had its features scaled, and {scalings[False].title} had "
                f"not. Say whose you want, as in to_pyg({scalings[True].name!r})."
            )
        return as_data(self.graph, next(iter(scalings)))

    @cached_property
    def trained(self) -> tuple[Replica, ...]:
        """The replicas that have weights."""
        return tuple(replica for replica in self.replicas if replica.model.arm)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """Those that have results, which after an early Stop or a divergence may not be all."""
        return tuple(dict.fromkeys(replica.model for replica in self.replicas))

    def model(self, name: str) -> Model:
        return named(name, self.models)

    @property
    def analysed(self) -> bool:
        """False only between training and analysis. A run that was opened always is."""
        return all(len(replica.predictions) for replica in self.replicas)

    @cached_property
    def varied(self) -> str:
        """The setting in which the models of a `series` differ."""
        return "lambda_p" if len({model.lambda_p for model in self.models}) > 2 else "lambda_e"

    @cached_property
    def series(self) -> dict[str, list[Model]]:
        """For each kind of non-edges, three or more models that differ in λ_E alone, or in λ_P."""
        if not self.trained:
            return {}
        apart = {self.varied: 0, "variant": ""}
        usual = self.trained_pair()[1].changed(**apart)
        series: dict[str, list[Model]] = {usual.negatives: []}
        for arm in sorted(arms_of(self.models), key=attrgetter(self.varied)):
            if arm.changed(**apart, negatives=usual.negatives) == usual:
                series.setdefault(arm.negatives, []).append(Model.of(arm))
        return {negatives: own for negatives, own in series.items() if len(own) > 2}

    def series_of(self, model: Model) -> list[Model]:
        return next((own for own in self.series.values() if model in own), [])

    def stop_of(self, model: Model) -> float:
        """Its place on the slider along a series."""
        return float(getattr(model, self.varied))

    def replicas_of(self, model: Model | Arm) -> list[Replica]:
        return [replica for replica in self.replicas if replica.model.name == model.name]

    def shared_seeds(self, *models: Model) -> list[int]:
        own = [{x.seed for x in self.replicas_of(model)} for model in having("seeds", models)]
        shared = [seed for seed in self.seeds if all(seed in seeds for seeds in own)]
        return shared if own else shared[:1]

    def replica(self, model: Model | Arm, seed: int) -> Replica:
        for replica in self.replicas_of(model):
            if replica.seed == seed or not replica.model.has("seeds"):
                return replica
        lost = (x for x in self.diverged if (x.arm.name, x.seed) == (model.name, seed))
        raise SpecError(
            f"{divergence_words(lost) or f'This run has no seed {seed} for {model.name}'}."
        )

    def divergence_note(self, *compared: Model) -> str:
        """What divergence leaves out of a comparison of these models, or of the whole run."""
        unaffected = set(arms_of(self.models)) - set(arms_of(compared or self.models))
        if not (lost := [x for x in self.diverged if x.arm not in unaffected]):
            return ""
        which = "That seed is" if len({x.seed for x in lost}) == 1 else "Those seeds are"
        if not any(self.replicas_of(x.arm) for x in lost):
            which = "That model is" if len({x.arm for x in lost}) == 1 else "Those models are"
        return f"{divergence_words(lost)}. {which} left out of the verdict."

    def settings_line(self, models: Sequence[Model]) -> str:
        line = settings_line(self.graph, self.spec, arms := arms_of(models))
        return f"built-in: {line}" if line and len(arms) < len(models) else line

    def default_pair(self) -> tuple[Model, Model]:
        """(baseline, challenger). A user's first model is the challenger."""
        own = [model for model in self.models if not model.arm]
        if not self.trained:
            return own[1 if own[1:] else 0], own[0]
        left, right = map(Model.of, self.trained_pair())
        return (right, own[0]) if own else (left, right)

    def trained_pair(self) -> tuple[Arm, Arm]:
        """The first supervised arm, after its unsupervised twin or GAT."""
        arms = arms_of(self.models)
        right = next((arm for arm in arms if arm.model_type.supervised), arms[-1])
        others = [
            arm
            for arm in arms
            if arm != right and self.shared_seeds(Model.of(arm), Model.of(right))
        ]
        plain = [arm for arm in others if not arm.model_type.supervised]
        twins = [arm for arm in plain if arm.model_type.score is right.model_type.score]
        return [*twins, *(arm for arm in plain if arm.model == BASELINE), *others, right][0], right
