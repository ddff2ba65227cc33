"""An arm is a model of the table with the settings that it is trained with."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from supergat.core.limits import GRAPHS, MOST_LAYERS
from supergat.core.settings import Spec, setting
from supergat.models.readouts.base import Readout
from supergat.models.readouts.registry import READOUTS
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.table import MODELS, ModelType, model_named, with_attention, with_supervision

ModelName = Annotated[str, AfterValidator(lambda name: model_named(name).name)]
AttentionModel = Annotated[ModelName, AfterValidator(with_attention)]
SupervisedModel = Annotated[ModelName, AfterValidator(with_supervision)]
SUPERVISION = ("lambda_e", "lambda_p")  # the settings that are 0 in a model without it


def variant_words(variant: str) -> str:
    """Write an arm's variant for a reader. A sweep's stored names call non-edges negatives."""
    for name, sampler in SAMPLERS.items():
        if variant == f"(negatives {name})":
            return f"({sampler.label.lower()} non-edges)"
    return variant


class Arm(Spec):
    """A model with its hyperparameters."""

    model: ModelName
    variant: str = ""  # tells apart arms of one model, as in a sweep
    lambda_e: float = setting(
        0.0,
        "Edge supervision λ_E",
        "Weight of the edge loss. At 0, SuperGAT is GAT.",
        ge=0,
        le=100,
        step=0.5,
    )
    p_e: float = setting(
        0.9,
        "Pair sampling p_e",
        "Chance that a pair takes part in the edge loss at each step.",
        ge=0,
        le=1,
        step=0.05,
    )
    lambda_2: float = setting(
        5e-4, "Weight decay λ_2", "How hard weights are pulled to zero.", ge=0, le=1, step=1e-4
    )
    layers: int = setting(
        2,
        "Layers",
        "Attention layers. The last gives the outputs, or feeds the readout.",
        ge=1,
        le=MOST_LAYERS,
    )
    heads: int = setting(8, "Heads", "Attention heads in each hidden layer.", ge=1, le=16)
    hidden: int = setting(8, "Hidden units", "Units per head in each hidden layer.", ge=1, le=64)
    output_heads: int = setting(
        1, "Output heads", "Heads in the last layer, averaged.", ge=1, le=16
    )
    dropout: float = setting(
        0.6, "Dropout", "Share of inputs and attention dropped a step.", ge=0, le=0.95, step=0.05
    )
    learning_rate: float = setting(
        0.005, "Learning rate", "Adam's step size.", ge=1e-5, le=1, step=1e-3
    )
    negatives: Literal[tuple(SAMPLERS)] = setting(  # type: ignore[valid-type]
        "uniform",
        "Non-edges",
        "The unlinked pairs that attention learns to tell from edges: random pairs, pairs as well "
        "connected as the ends of edges, or pairs two hops apart. Each model has its own default.",
        options={name: sampler.label for name, sampler in SAMPLERS.items()},
    )
    inductive: bool = setting(
        False, "Inductive", "Hide validation and test nodes, and their edges, during training."
    )
    readout: Literal[("", *READOUTS)] = setting(  # type: ignore[valid-type]
        "",
        "Readout",
        "For a collection: how a graph's nodes are pooled into one vector.",
        options={name: readout.label for name, readout in READOUTS.items()},
    )
    lambda_p: float = setting(
        0.0,
        "Pooling supervision λ_P",
        "For a collection with marks: weight of the loss on them.",
        ge=0,
        le=100,
        step=0.5,
    )
    keep_ratio: float = setting(
        0.5,
        "Keep ratio",
        "The share of each graph's nodes that SAGPool keeps.",
        ge=0.01,
        le=1,
        step=0.05,
    )
    residual: bool = setting(
        False, "Skip connections", "Add a linear map of each attention layer's input to its result."
    )
    scale_features: bool = setting(
        True, "Scale features", "Scale each row of word counts, or of 0s and 1s, to sum to 1."
    )
    batch_size: int = setting(
        0,
        "Batch size",
        "For a collection: the most graphs in a training step. 0 is all at once.",
        ge=0,
        le=GRAPHS,
        step=32,
    )
    drop_projection: bool = True  # dropout on z before aggregation
    negative_ratio: float = Field(1.0, gt=0, le=1)
    max_epochs: int | None = Field(None, ge=1)  # a cap below the run's, as GCN's 200

    @model_validator(mode="before")
    @classmethod
    def _defaults_follow_the_model(cls, values: Any) -> Any:
        """Fill in the model's own sampler, and a skip under a readout, unless these are given."""
        if not isinstance(values, dict):
            return values
        model_type = MODELS.get(str(values.get("model")))
        if model_type is None:  # the field's own check will say so
            return values
        # Without a skip, an atom's own element would be blurred with its neighbours' at once.
        residual = bool(values.get("readout")) and model_type.score is not None
        return {"negatives": model_type.negatives, "residual": residual} | values

    @model_validator(mode="after")
    def _losses_need_supervision(self) -> Self:
        """Refuse a weight on a loss that this model does not have."""
        if self.lambda_e and not self.model_type.supervised:
            raise ValueError(f"{self.model} has no edge loss, so its lambda_e must be 0.")
        if self.lambda_p and not self.model_type.supervised:
            raise ValueError(f"{self.model} has no supervision, so its lambda_p must be 0.")
        if self.lambda_p and self.readout and not self.scores_nodes:
            raise ValueError(
                f"The {self.readout} readout has no scores to supervise, so lambda_p must be 0."
            )
        return self

    def __str__(self) -> str:
        return self.name

    @property
    def model_type(self) -> ModelType:
        return MODELS[self.model]

    @property
    def name(self) -> str:
        return f"{self.model} {self.variant}".strip()

    @property
    def title(self) -> str:
        return f"{self.model_type.title} {variant_words(self.variant)}".strip()

    @property
    def has_attention(self) -> bool:
        return self.model_type.score is not None

    @property
    def pooling(self) -> type[Readout] | None:
        return READOUTS.get(self.readout)

    @property
    def scores_nodes(self) -> bool:
        """Whether its readout ranks the nodes of a graph."""
        return bool(self.pooling and self.pooling.scorer)

    def is_hidden(self, layer: int) -> bool:
        """Tell whether a layer feeds another step, and so does not give the outputs itself."""
        return layer < self.layers or bool(self.readout)

    def heads_in(self, layer: int) -> int:
        """Return the number of heads in a layer, which counts from 1."""
        if not self.has_attention:
            return 1
        return self.heads if self.is_hidden(layer) else self.output_heads
