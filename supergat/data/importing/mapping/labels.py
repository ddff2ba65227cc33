"""What is predicted of each example of an import: a class, or a measured number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError

TINY_CLASS = 5
Spread = Callable[[np.ndarray], np.ndarray]  # from [example] to [node]


@dataclass(frozen=True, eq=False)
class Labels(ABC):
    """A value for each example, some of which may be unknown."""

    values: np.ndarray

    word: ClassVar[str]  # what one value is called
    unknown: ClassVar[float]

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """[example]: the group whose share a split keeps in each part, or -1 without a label."""

    @abstractmethod
    def require_learnable(self) -> None:
        """Raise unless the known values differ."""

    @abstractmethod
    def by_node(self, spread: Spread = np.asarray) -> dict[str, Any]:
        """Return the arguments of `build_graph` that hold them."""

    def padded(self, count: int) -> Self:
        """Add so many examples without a label."""
        return replace(self, values=np.pad(self.values, (0, count), constant_values=self.unknown))

    def tiny_classes(self) -> int:
        """Count the classes that have too few examples to judge."""
        return 0


@dataclass(frozen=True, eq=False)
class Classes(Labels):
    """Each example's class number, or -1."""

    names: Sequence[str] = ()

    word = "class"
    unknown = -1

    @property
    def strata(self) -> np.ndarray:
        return self.values

    @property
    def sizes(self) -> np.ndarray:
        """The number of examples in each class that has any."""
        return np.unique(self.values[self.values >= 0], return_counts=True)[1]

    def require_learnable(self) -> None:
        if len(self.sizes) < 2:
            raise DataError("Training needs at least two classes, and the labels hold fewer.")
        count = self.values.max() + 1
        limits.require_at_most(count, limits.CLASSES, "classes", "Choose another column.")

    def by_node(self, spread: Spread = np.asarray) -> dict[str, Any]:
        return {"labels": spread(self.values), "class_names": self.names}

    def tiny_classes(self) -> int:
        return int((self.sizes < TINY_CLASS).sum())


@dataclass(frozen=True, eq=False)
class Measurements(Labels):
    """Each example's measured number, or NaN."""

    name: str

    word = "measurement"
    unknown = np.nan

    @property
    def strata(self) -> np.ndarray:
        return np.where(np.isnan(self.values), -1, 0)

    def require_learnable(self) -> None:
        if len(np.unique(self.values[self.strata >= 0])) < 2:
            raise DataError(f"Training needs different numbers, and {self.name} has at most one.")

    def by_node(self, spread: Spread = np.asarray) -> dict[str, Any]:
        values = spread(self.values)
        no_classes = np.full(len(values), -1)
        return {"labels": no_classes, "measurements": values, "measurement_name": self.name}
