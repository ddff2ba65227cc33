"""What an example is: a node of one graph, or a graph of a collection.

`Graph.examples` makes that choice once. Code that differs between the two asks the answer.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from supergat.core.collection import Collection
from supergat.core.edges import adjacency_of
from supergat.core.split import TEST, TRAIN, VALIDATION

# What has a label: nodes, whole graphs, or whole graphs whose nodes have marks.
Kind = Literal["nodes", "graphs", "marks"]


def _as_index(names: Sequence[str]) -> Any:
    """Return names in pandas' own type for text, which a table repeats without converting."""
    import pandas as pd  # the commands that need no table start without it

    return pd.Index(names)


class Examples(ABC):
    """The things that have a label, a part of the split and a prediction."""

    selector: ClassVar[str]  # the keyword, flag and link parameter that picks one of them

    @property
    @abstractmethod
    def kind(self) -> Kind: ...

    @property
    @abstractmethod
    def unit(self) -> str:
        """What one example is called."""

    @property
    @abstractmethod
    def links(self) -> sparse.csr_array | None:
        """The adjacency among the examples, if they can be linked at all."""

    @property
    @abstractmethod
    def marks(self) -> np.ndarray | None:
        """[node]: true for those that are known to matter, if any are."""

    @property
    @abstractmethod
    def losses(self) -> tuple[str, ...]:
        """The history columns of the losses that only these examples have."""

    @abstractmethod
    def from_nodes(self, values: np.ndarray) -> np.ndarray:
        """Return [example] from a label or a split, which a Graph stores by node."""

    @abstractmethod
    def seen_in_training(self, split: np.ndarray, inductive: bool) -> np.ndarray:
        """Return a mask of what a training step may read, for a split by node or by example."""

    @abstractmethod
    def name_columns(self) -> dict[str, Sequence[str]]:
        """Return the columns that say which example each row of a table is about."""

    @abstractmethod
    def edge_columns(self, source: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        """Return the columns that say which edge each row of a table is about."""


@dataclass(frozen=True, eq=False)
class Nodes(Examples):
    """The nodes of one graph."""

    selector = "node"

    ids: tuple[str, ...]
    names: tuple[str, ...]
    edges: np.ndarray  # [edge, 2], each once

    @property
    def kind(self) -> Kind:
        return "nodes"

    @property
    def unit(self) -> str:
        return "node"

    @property
    def links(self) -> sparse.csr_array:
        return adjacency_of(self.edges, len(self.ids))

    @property
    def marks(self) -> None:
        return None

    @property
    def losses(self) -> tuple[str, ...]:
        return ()

    def from_nodes(self, values: np.ndarray) -> np.ndarray:
        return values

    def seen_in_training(self, split: np.ndarray, inductive: bool) -> np.ndarray:
        hidden_parts = (VALIDATION, TEST) if inductive else ()
        return ~np.isin(split, hidden_parts)

    def name_columns(self) -> dict[str, Sequence[str]]:
        return {"node": self.ids, "name": self.names}

    def edge_columns(self, source: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        ids = _as_index(self.ids)
        return {"source": ids[source], "target": ids[target]}


@dataclass(frozen=True, eq=False)
class Graphs(Examples):
    """The graphs of a collection."""

    selector = "graph"

    collection: Collection

    @property
    def kind(self) -> Kind:
        return "graphs" if self.marks is None else "marks"

    @property
    def unit(self) -> str:
        return self.collection.unit

    @property
    def links(self) -> None:
        return None

    @property
    def marks(self) -> np.ndarray | None:
        return self.collection.marks

    @property
    def losses(self) -> tuple[str, ...]:
        return ("loss_p",)

    def from_nodes(self, values: np.ndarray) -> np.ndarray:
        first_nodes = self.collection.starts[:-1]
        return values[first_nodes]

    def seen_in_training(self, split: np.ndarray, inductive: bool) -> np.ndarray:
        # Nothing of another graph, and so none of its marks, is in a step.
        return split == TRAIN

    def name_columns(self) -> dict[str, Sequence[str]]:
        return {"graph": self.collection.names}

    def edge_columns(self, source: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        names = _as_index(self.collection.names)
        places = self.collection.places
        return {
            "graph": names[self.collection.graph_of[target]],
            "source": places[source],
            "target": places[target],
        }
