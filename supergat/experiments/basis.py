"""What a plan keeps of each dataset, so that its settings and words never change afterwards."""

from pydantic import Field

from supergat.core.examples import Kind
from supergat.core.metrics import METRICS, Metric, Rmse
from supergat.core.settings import Spec
from supergat.data.catalogue import load_dataset
from supergat.runs.described import Described, Recipe, described


class Basis(Spec):
    """What a dataset's defaults came from when an experiment began."""

    name: str
    kind: Kind
    recipe: Recipe
    metric: str
    spread: float | None = Field(None, gt=0)  # of its measurements, if it has no classes

    @classmethod
    def of(cls, name: str) -> "Basis":
        """Describe a dataset as it is now."""
        dataset = described(name)
        spread = load_dataset(name).scale.sd if dataset.metric == Rmse.name else None
        return cls(**dataset._asdict(), spread=spread)

    @classmethod
    def before_format_4(cls, name: str) -> "Basis":
        """Return what an older plan began with, when defaults depended on the kind alone."""
        return cls(**Described(name, described(name).kind)._asdict())

    @property
    def described(self) -> Described:
        return Described(self.name, self.kind, self.recipe, self.metric)

    @property
    def has_classes(self) -> bool:
        return self.spread is None

    def metric_named(self, name: str) -> Metric:
        """Return a metric that writes its values to suit this dataset."""
        if name == Rmse.name and self.spread:
            return Rmse(self.spread)
        return METRICS[name]
