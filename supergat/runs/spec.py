"""What to train: arms and runs."""

from collections.abc import Sequence
from typing import Literal, Self, TypeVar

from pydantic import Field, model_validator

from supergat.core import limits
from supergat.core.errors import SpecError
from supergat.core.metrics import METRICS
from supergat.core.settings import Spec, setting
from supergat.models.arm import Arm

Stopping = Literal["both", "loss", "accuracy"]
T = TypeVar("T")
DEVICES = ("auto", "cpu", "cuda")


class Repeats(Spec):
    """The number of seeds, which is how users choose them."""

    seeds: int = setting(
        5, "Seeds", "Repeats from different starting weights, paired by model.", ge=1, le=200
    )


class RunSpec(Spec):
    """Arms, seeds and the protocol that they share."""

    arms: tuple[Arm, ...] = Field(min_length=1)
    seeds: tuple[int, ...] = Field((0, 1, 2, 3, 4), min_length=1)
    epochs: int = setting(1000, "Epochs", "The most epochs to train.", ge=1, le=10_000, step=50)
    patience: int = setting(
        100, "Patience", "Stop after this many epochs without improvement.", ge=1, le=10_000
    )
    metric: Literal[tuple(METRICS)] = setting(  # type: ignore[valid-type]
        "accuracy",
        "Metric",
        "What the curves, the stopping rule, the verdict and the baselines use.",
        options={name: metric.heading for name, metric in METRICS.items()},
    )
    stopping: Stopping = setting(
        "both",
        "Stopping rule",
        "What picks the kept epoch, on the validation set.",
        options={"both": "Metric and loss", "loss": "Loss", "accuracy": "Metric"},
    )
    split: Literal["stored", "random", "scaffold"] = setting(
        "stored",
        "Split",
        "Which nodes or graphs train, validate and test.",
        options={"stored": "The dataset's own", "random": "Seeded random", "scaffold": "Scaffold"},
    )
    split_number: int = setting(
        0, "Split number", "Which stored split, or another one's seed.", ge=0, le=2**31 - 1
    )
    checkpoints: tuple[int, ...] = (0, 10, 25, 50, 100, 200, 400)  # of the first seed

    @model_validator(mode="after")
    def _replicas_are_distinct_and_few_enough(self) -> Self:
        """Refuse a repeated model or seed, and more replicas than the limit."""
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("A model is listed twice.")
        are_distinct = len(set(self.seeds)) == len(self.seeds)
        if not (are_distinct and all(0 <= seed < 2**31 for seed in self.seeds)):
            raise ValueError("Seeds must be distinct whole numbers from 0 to 2^31 - 1.")
        replicas = len(self.arms) * len(self.seeds)
        limits.require_at_most(replicas, limits.REPLICAS, "replicas", "Lower the seeds or models.")
        return self

    def arm(self, name: str) -> Arm:
        return named(name, self.arms)

    def one_arm_per_model(self, *preferred: Arm) -> Self:
        """Return the spec with only each model's first arm, or with a preferred one."""
        chosen = {arm.model: arm for arm in (*reversed(self.arms), *preferred)}
        models = dict.fromkeys(arm.model for arm in self.arms)
        return self.changed(arms=[chosen[model].changed(variant="") for model in models])

    def longer(self) -> Self:
        """Return the spec with three times the epochs, and at least the usual number."""
        setting = SETTINGS["epochs"]
        epochs = max(3 * self.epochs, setting.default)
        return self.changed(epochs=min(epochs, setting.high))

    def epochs_for(self, arm: Arm) -> int:
        return min(self.epochs, arm.max_epochs or self.epochs)


def named(name: str, models: Sequence[T]) -> T:
    """Find an arm, or a run's model, by its name."""
    for model in models:
        if str(model) == name:
            return model
    raise SpecError(f"This run has no model {name!r}. It has {', '.join(map(str, models))}.")


SETTINGS = Arm.settings() | Repeats.settings() | RunSpec.settings()  # all that `make_spec` takes
# Those that a benchmark can fix for all of its models. It chooses the others in its own way.
FIXABLE = [
    name for name in SETTINGS if name not in ("seeds", "epochs", "metric", "split", "split_number")
]
