"""One model from one seed: the weights that training kept, or what was seen of a user's module."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from supergat.core.edges import Edges
from supergat.core.errors import SpecError
from supergat.core.task import Task
from supergat.models.arm import Arm
from supergat.models.parameters import Weights
from supergat.models.readouts.base import Pooling
from supergat.models.scores.base import Score
from supergat.runs.model import Model


@dataclass(frozen=True, eq=False)
class History:
    """What training measured at each epoch. `Task.history_columns` says what the columns mean."""

    columns: tuple[str, ...]
    values: np.ndarray  # [epoch from 1, column]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, History):
            return NotImplemented
        return self.columns == other.columns and np.array_equal(self.values, other.values)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.values[:, self.columns.index(column)]


class RecordedLayer(NamedTuple):
    """One attention layer of a user's model, in one forward pass."""

    name: str  # its path in the user's module, and its class
    edges: Edges  # by target, then by source; repeated edges stay apart
    alpha: np.ndarray  # [edge, head]
    score: Score | None = None  # if the model has scores; a probe is fitted on inspection
    edge_values: tuple[tuple[str, np.ndarray], ...] = ()  # the data's weights or features, by name


class Control(NamedTuple):
    """One further pass of a recorded model, with its attention tampered with."""

    layer: int | None  # None is all at once
    control: str
    scores: dict[str, float]  # the test metrics by their columns, and the share `changed`


class Effects(NamedTuple):
    """How far a target's prediction moves when it stops attending to one source."""

    source: np.ndarray
    target: np.ndarray
    effect: np.ndarray  # as `Task.distance` measures it


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """What was seen of a user's model, which cannot be run again."""

    layers: tuple[RecordedLayer, ...]
    logits: np.ndarray  # [example, output]; no columns if the model has no predictions
    embeddings: np.ndarray  # [node, unit], likewise
    results: dict[str, float]  # by the names of a history's columns, as far as the split allows
    controls: tuple[Control, ...] = ()
    effects: Effects | None = None
    poolings: tuple[Pooling, ...] = ()  # in the order of the model's `poolings`


@dataclass(frozen=True, eq=False, repr=False)
class Replica:
    """One model from one seed. It has either weights or a recording."""

    model: Model
    seed: int
    history: History = field(default_factory=lambda: History((), np.empty((0, 0))))
    kept_epoch: int = 0
    weights: Weights = field(default_factory=dict)
    checkpoints: dict[int, Weights] = field(default_factory=dict)  # half precision
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))
    measures: tuple[dict[str, float], ...] = ()  # of attention at the kept epoch, by layer
    aucs: dict[str, float] = field(default_factory=dict)  # see analysis/further.py
    recording: Recording | None = None

    @classmethod
    def recorded(
        cls, task: Task, model: Model, seed: int, recording: Recording, **training: Any
    ) -> "Replica":
        """Make the replica of a recording. `training` is its history and kept epoch, if any."""
        predictions = task.predict(recording.logits)
        return cls(model, seed, predictions=predictions, recording=recording, **training)

    @property
    def arm(self) -> Arm:
        """Its settings, for code that cannot work on a recording."""
        if self.model.arm is None:
            cause = self.model.why_no("weights")
            raise SpecError(f"There are no weights for {self.model.title}: {cause}.")
        return self.model.arm

    @property
    def edge_value_names(self) -> list[str]:
        """The names of the weights or features that a recording's data gave its edges."""
        layers = self.recording.layers if self.recording else ()
        return [name for layer in layers for name, _ in layer.edge_values]

    def measure(self, name: str, layer: int = 1) -> float:
        """Return a stored measure of attention, or NaN where the model or graph cannot give it."""
        if layer > len(self.measures):
            return np.nan
        return self.measures[layer - 1].get(name, np.nan)

    def kept(self, column: str) -> float:
        """Return a result at the kept epoch, by the name of its column in a history."""
        if self.recording:
            return self.recording.results.get(column, np.nan)
        value = self.history[column][self.kept_epoch - 1]
        return float(str(value))  # through its text, which drops float32's trailing noise
