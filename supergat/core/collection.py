"""Many graphs as one disjoint graph: which nodes make up each, and what else is known of them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError

ARRAYS = ("starts", "marks", "duplicates", "scaffolds", "points", "bonds")
TEXT = ("names", "marks_note", "smiles")


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Join ranges of whole numbers, each given by its start and its size."""
    starts_in_result = sizes.cumsum() - sizes
    return np.arange(sizes.sum()) + np.repeat(starts - starts_in_result, sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """The division of a Graph into small graphs, each of which has consecutive nodes."""

    starts: np.ndarray  # [graph + 1]: each graph's first node
    names: tuple[str, ...]  # distinct
    marks: np.ndarray | None = None  # [node], true for those that are known to matter
    marks_note: str = ""  # which those are, as in "the atoms of an amide group"
    # [graph] each. Graphs with one number stay in one part of any split, or of a scaffold split.
    duplicates: np.ndarray | None = None
    scaffolds: np.ndarray | None = None
    # Of molecules only, whose nodes are named as atoms are written: "CH3", "OH", "N+".
    smiles: tuple[str, ...] = ()
    points: np.ndarray | None = None  # [node, 2], in which a bond is 1.5 long and y points up
    bonds: np.ndarray | None = None  # [edge]: the order of each of the graph's edges, from 1 to 3

    def __len__(self) -> int:
        return len(self.names)

    @property
    def unit(self) -> str:
        return "molecule" if self.smiles else "graph"

    @property
    def node_word(self) -> str:
        return "atom" if self.smiles else "node"

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def graph_of(self) -> np.ndarray:
        """[node]: its graph's number, which PyG calls `batch`."""
        return self.spread(np.arange(len(self)))

    @cached_property
    def places(self) -> np.ndarray:
        """[node]: its number within its graph."""
        return np.arange(self.starts[-1]) - self.spread(self.starts[:-1])

    def nodes_of(self, graph: int) -> slice:
        """Return the nodes of one graph."""
        return slice(*self.starts[graph : graph + 2].tolist())

    def nodes_in(self, graphs: np.ndarray) -> np.ndarray:
        """Return the nodes of these graphs, one graph after another."""
        return ranges(self.starts[graphs], self.sizes[graphs])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Repeat [graph, ...] values for each node, as [node, ...]."""
        return np.repeat(values, self.sizes, axis=0)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Add up [node, ...] values by graph."""
        return np.add.reduceat(values, self.starts[:-1])

    def part(self, nodes: np.ndarray, edges: np.ndarray) -> "Collection":
        """Keep these nodes (ascending) and the edges at these places, and drop emptied graphs."""
        graphs, sizes = np.unique(self.graph_of[nodes], return_counts=True)

        def at(values: np.ndarray | None, places: np.ndarray) -> np.ndarray | None:
            return None if values is None else values[places]

        return Collection(
            starts=np.append(0, sizes.cumsum()),
            names=tuple(self.names[graph] for graph in graphs),
            marks=at(self.marks, nodes),
            marks_note=self.marks_note,
            duplicates=at(self.duplicates, graphs),
            scaffolds=at(self.scaffolds, graphs),
            smiles=self.smiles and tuple(self.smiles[graph] for graph in graphs),
            points=at(self.points, nodes),
            bonds=at(self.bonds, edges),
        )

    @cached_property
    def fingerprint(self) -> bytes:
        """A hash of all that the collection holds."""
        digest = hashlib.sha256(json.dumps([getattr(self, name) for name in TEXT]).encode())
        for array in (getattr(self, name) for name in ARRAYS):
            digest.update(b"none" if array is None else array.astype("<f8").tobytes())
        return digest.digest()

    def check(self, edges: np.ndarray, *by_node: np.ndarray) -> None:
        """Raise unless the collection fits these edges, and values that are alike in a graph."""
        count = len(self)
        nodes = len(by_node[0])
        limits.require_at_most(count, limits.GRAPHS, f"{self.unit}s", "Use fewer.")
        if self.starts.shape != (count + 1,) or (self.starts[0], self.starts[-1]) != (0, nodes):
            raise DataError("The graphs' sizes do not add up to the number of nodes.")
        empty = np.flatnonzero(self.sizes <= 0)
        if len(empty):
            raise DataError(f"The {self.unit} {self.names[empty[0]]!r} has no {self.node_word}s.")
        if len(set(self.names)) < count:
            raise DataError(f"Two {self.unit}s have one name.")
        if np.diff(self.graph_of[edges]).any():
            raise DataError("An edge joins two graphs of the collection.")
        for values in by_node:
            of_first_node = self.spread(values[self.starts[:-1]])
            if (values != of_first_node).any():
                raise DataError("The nodes of one graph differ in their class or split.")
        shapes = {"marks": (nodes,), "points": (nodes, 2), "bonds": (len(edges),)}
        shapes |= {"duplicates": (count,), "scaffolds": (count,)}
        for name, shape in shapes.items():
            array = getattr(self, name)
            if array is not None and array.shape != shape:
                raise DataError(f"The collection's {name} do not match its size.")
