"""What training and recording produce."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from supergat.core.errors import SpecError, TrainingError
from supergat.core.graph import Edges, Graph
from supergat.models.arm import Arm, RecordedArm
from supergat.models.network import Weights
from supergat.models.scores.base import Score
from supergat.models.table import BASELINE
from supergat.runs.spec import RunSpec

VERSION = "0.1.0"  # the project's, which each run records

# The two training losses are those of the step, with dropout; the rest are in evaluation mode.
HISTORY = ("loss_v", "loss_e", "train_accuracy", "val_accuracy", "test_accuracy", "val_loss")


@dataclass(frozen=True, eq=False, repr=False)
class Replica:
    """One arm trained from one seed."""

    arm: Arm
    seed: int
    history: np.ndarray  # [epoch, HISTORY]; row 0 is epoch 1
    kept_epoch: int
    weights: Weights
    checkpoints: dict[int, Weights] = field(default_factory=dict)  # half precision
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))
    measures: tuple[dict[str, float], ...] = ()  # of attention at the kept epoch, by layer

    def measure(self, name: str, layer: int = 1) -> float:
        """NaN where the model or the graph cannot give it."""
        return self.measures[layer - 1][name] if layer <= len(self.measures) else np.nan

    def kept(self, column: str) -> float:
        """A history value at the kept epoch, without float32's trailing noise."""
        return float(str(self.history[self.kept_epoch - 1, HISTORY.index(column)]))


class RecordedLayer(NamedTuple):
    name: str  # its path in the user's module, and its class
    edges: Edges  # by target, then by source; repeated edges stay apart
    alpha: np.ndarray  # [edge, head]
    score: Score | None = None  # unless the arm lacks scores; a probe is fitted on inspection


class Control(NamedTuple):
    """One further pass of a recorded model, with its attention tampered with."""

    layer: int | None  # None is all at once
    control: str
    test_accuracy: float
    changed: float  # the share of test predictions


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """One forward pass of a user's model. It answers for every seed of its run."""

    arm: RecordedArm
    layers: tuple[RecordedLayer, ...]
    logits: np.ndarray  # [node, class]; no columns if the arm lacks predictions
    embeddings: np.ndarray  # [node, unit], likewise
    accuracies: dict[str, float]  # those of HISTORY that the split allows
    controls: tuple[Control, ...] = ()

    @cached_property
    def predictions(self) -> np.ndarray:
        return predicted_classes(self.logits)

    def kept(self, column: str) -> float:
        return self.accuracies.get(column, np.nan)


def predicted_classes(logits: np.ndarray) -> np.ndarray:
    """-1 throughout if there are no classes."""
    return logits.argmax(axis=1) if logits.shape[1] else np.full(len(logits), -1)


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


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A graph with some arms trained from some seeds, or with users' models recorded, or both."""

    id: str
    name: str
    created: str
    graph: Graph  # with the split that was used
    spec: RunSpec | None  # None if nothing was trained here
    replicas: tuple[Replica, ...]
    device: str
    train_seconds: float
    stopped: bool
    versions: dict[str, str]
    diverged: tuple[Divergence, ...] = ()  # these are not among `replicas`
    recordings: tuple[Recording, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader of the recordings must know

    def __repr__(self) -> str:
        return f"Run({self.id!r}, {self.name!r})"

    @property
    def trained_spec(self) -> RunSpec:
        if self.spec is None:
            raise SpecError("Nothing in this run was trained here: it holds only recorded models.")
        return self.spec

    @property
    def seeds(self) -> tuple[int, ...]:
        return self.spec.seeds if self.spec else (0,)

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (*self.trained_arms, *(recording.arm for recording in self.recordings))

    @property
    def trained_arms(self) -> tuple[Arm, ...]:
        """The arms that have results, which after an early Stop or a divergence may not be all."""
        return tuple(dict.fromkeys(replica.arm for replica in self.replicas))

    @property
    def analysed(self) -> bool:
        """False only between training and analysis. A run that was opened always is."""
        return all(len(replica.predictions) for replica in self.replicas)

    @cached_property
    def ladder(self) -> list[Arm]:
        """By λ_E, if the run has three or more arms that differ in nothing else."""
        if not self.replicas:
            return []
        plain = self.trained_pair()[1].changed(lambda_e=0, variant="")
        rungs = [arm for arm in self.trained_arms if arm.changed(lambda_e=0, variant="") == plain]
        return sorted(rungs, key=lambda arm: arm.lambda_e) if len(rungs) > 2 else []

    def replicas_of(self, arm: Arm) -> list[Replica]:
        return [replica for replica in self.replicas if replica.arm == arm]

    def shared_seeds(self, *arms: Arm) -> list[int]:
        trained = [{x.seed for x in self.replicas_of(arm)} for arm in arms if not arm.recorded]
        shared = [seed for seed in self.seeds if all(seed in seeds for seeds in trained)]
        return shared if trained else shared[:1]

    def results_of(self, arm: Arm, seeds: Iterable[int]) -> list[Replica | Recording]:
        """Those of these seeds that it has."""
        own = [x for x in self.replicas_of(arm) if x.seed in seeds]
        return [*own, *(x for x in self.recordings if x.arm == arm)]

    def result(self, arm: Arm, seed: int) -> Replica | Recording:
        return next((x for x in self.recordings if x.arm == arm), None) or self.replica(arm, seed)

    def replica(self, arm: Arm, seed: int) -> Replica:
        if arm.recorded:
            raise SpecError(f"There are no weights for {arm.title}: {arm.lacks('weights')}.")
        for replica in self.replicas_of(arm):
            if replica.seed == seed:
                return replica
        lost = divergence_words(x for x in self.diverged if (x.arm, x.seed) == (arm, seed))
        raise SpecError(f"{lost}." if lost else f"This run has no seed {seed} for {arm.name}.")

    def divergence_note(self, *compared: Arm) -> str:
        """What divergence leaves out of a comparison of these arms, or of the whole run."""
        lost = [
            x for x in self.diverged if not compared or x.arm in compared or x.arm not in self.arms
        ]
        if not lost:
            return ""
        which = "That seed is" if len({x.seed for x in lost}) == 1 else "Those seeds are"
        if not any(x.arm in self.arms for x in lost):
            which = "That model is" if len({x.arm for x in lost}) == 1 else "Those models are"
        return f"{divergence_words(lost)}. {which} left out of the verdict."

    def default_pair(self) -> tuple[Arm, Arm]:
        """(baseline, challenger). A user's first model is the challenger."""
        if not self.recordings:
            return self.trained_pair()
        right, *others = (recording.arm for recording in self.recordings)
        return self.trained_pair()[1] if self.replicas else [*others, right][0], right

    def trained_pair(self) -> tuple[Arm, Arm]:
        """The first supervised arm, after its unsupervised twin or GAT."""
        arms = self.trained_arms
        right = next((arm for arm in arms if arm.model_info.supervised), arms[-1])
        others = [x for x in arms if x != right and self.shared_seeds(x, right)] or [right]
        plain = [arm for arm in others if not arm.model_info.supervised]
        twins = [arm for arm in plain if arm.model_info.score is right.model_info.score]
        return (twins + [arm for arm in plain if arm.model == BASELINE] + others)[0], right


def new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
