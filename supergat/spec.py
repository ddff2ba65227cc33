"""What to train: arms and runs, validated once with the ranges that widgets and flags reuse."""

from typing import Any, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from supergat import limits
from supergat.errors import SpecError

Model = Literal["gat", "supergat", "supergat-mx", "supergat-sd", "gcn", "mlp"]
Stopping = Literal["both", "loss", "accuracy"]
Negatives = Literal["uniform", "two-hop"]
MODELS: tuple[Model, ...] = get_args(Model)
DEVICES = ("auto", "cpu", "cuda")
MODEL_TITLES: dict[str, str] = {
    "gat": "GAT",
    "supergat": "SuperGAT",
    "supergat-mx": "SuperGAT-MX",
    "supergat-sd": "SuperGAT-SD",
    "gcn": "GCN",
    "mlp": "MLP",
}

# How a pair of nodes is scored: a · [z_i ‖ z_j], that times sigmoid(z_i · z_j), or z_i · z_j / √C.
ADDITIVE, MIXED, SCALED_DOT = range(3)
FORMS = {"gat": ADDITIVE, "supergat": ADDITIVE, "supergat-mx": MIXED, "supergat-sd": SCALED_DOT}
LEAKY_SLOPE = 0.2


class Range(NamedTuple):
    low: float
    high: float
    label: str
    help: str


RANGES = {
    "lambda_e": Range(0, 100, "λ_E", "Weight of the edge loss. At 0, SuperGAT is GAT."),
    "p_e": Range(0, 1, "p_e", "Chance that a pair takes part in the edge loss at each step."),
    "lambda_2": Range(0, 1, "λ_2", "Weight decay."),
    "heads": Range(1, 16, "Heads", "Attention heads in the first layer."),
    "hidden": Range(1, 64, "Hidden units", "Units per head in the first layer."),
    "output_heads": Range(1, 16, "Output heads", "Heads in the second layer, averaged."),
    "dropout": Range(0, 0.95, "Dropout", "Share of inputs and attention dropped at each step."),
    "learning_rate": Range(1e-5, 1, "Learning rate", "Adam's step size."),
    "seeds": Range(1, 200, "Seeds", "Repeats from different starting weights, paired by model."),
    "epochs": Range(1, 10_000, "Epochs", "The most epochs to train."),
    "patience": Range(1, 10_000, "Patience", "Stop after this many epochs without improvement."),
}


def ranged(name: str, default: float) -> Any:
    return Field(default, ge=RANGES[name].low, le=RANGES[name].high)


def seed_range(count: int) -> tuple[int, ...]:
    if not RANGES["seeds"].low <= count <= RANGES["seeds"].high:
        raise SpecError(f"seeds must be from 1 to {RANGES['seeds'].high}, not {count}.")
    return tuple(range(count))


class Spec(BaseModel):
    """Frozen settings whose validation failures read as one line."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                raise SpecError(str(first["ctx"]["error"])) from None
            where = ".".join(map(str, first["loc"]))
            raise SpecError(f"{where} = {first['input']!r}: {first['msg']}.") from None

    def changed(self, **values: Any) -> Self:
        return type(self)(**{**dict(self), **values})


class Arm(Spec):
    """A model with its hyperparameters."""

    model: Model
    variant: str = ""  # tells apart arms of one model, as in a sweep
    lambda_e: float = ranged("lambda_e", 0.0)
    p_e: float = ranged("p_e", 0.9)
    lambda_2: float = ranged("lambda_2", 5e-4)
    heads: int = ranged("heads", 8)
    hidden: int = ranged("hidden", 8)
    output_heads: int = ranged("output_heads", 1)
    dropout: float = ranged("dropout", 0.6)
    learning_rate: float = ranged("learning_rate", 0.005)
    scale_features: bool = True
    drop_projection: bool = True  # dropout on z before aggregation
    negative_ratio: float = Field(1.0, gt=0, le=1)
    negatives: Negatives = "uniform"
    inductive: bool = False
    max_epochs: int | None = Field(None, ge=1)  # a cap below the run's, as GCN's 200

    @model_validator(mode="after")
    def _only_supergat_is_supervised(self) -> Self:
        if self.lambda_e and not self.model.startswith("supergat"):
            raise ValueError(f"{self.model} has no edge loss, so its lambda_e must be 0.")
        return self

    @property
    def name(self) -> str:
        return f"{self.model} {self.variant}".strip()

    @property
    def title(self) -> str:
        return f"{MODEL_TITLES[self.model]} {self.variant}".strip()

    @property
    def has_attention(self) -> bool:
        return self.model in FORMS

    @property
    def form(self) -> int:
        return FORMS[self.model]

    @property
    def has_probe(self) -> bool:
        """Whether f_e never trains, so that φ comes from a probe fitted afterwards."""
        return FORMS.get(self.model) == ADDITIVE and (self.lambda_e == 0 or self.p_e == 0)


class RunSpec(Spec):
    """Arms, seeds and the protocol that they share."""

    arms: tuple[Arm, ...] = Field(min_length=1)
    seeds: tuple[int, ...] = Field((0, 1, 2, 3, 4), min_length=1)
    epochs: int = ranged("epochs", 1000)
    patience: int = ranged("patience", 100)
    stopping: Stopping = "both"
    split: Literal["stored", "random"] = "stored"
    split_number: int = Field(0, ge=0, lt=2**31)  # which stored split, or the random one's seed
    checkpoints: tuple[int, ...] = (0, 10, 25, 50, 100, 200, 400)  # of the first seed

    @model_validator(mode="after")
    def _replicas_are_distinct_and_few_enough(self) -> Self:
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("A model is listed twice.")
        if len(set(self.seeds)) < len(self.seeds) or not all(0 <= s < 2**31 for s in self.seeds):
            raise ValueError("Seeds must be distinct whole numbers from 0 to 2^31 - 1.")
        replicas = len(self.arms) * len(self.seeds)
        limits.require_at_most(replicas, limits.REPLICAS, "replicas", "Lower the seeds or models.")
        return self

    def arm(self, name: str) -> Arm:
        for arm in self.arms:
            if arm.name == name:
                return arm
        known = ", ".join(arm.name for arm in self.arms)
        raise SpecError(f"This run has no model {name!r}. It has {known}.")

    def epochs_for(self, arm: Arm) -> int:
        return min(self.epochs, arm.max_epochs or self.epochs)
