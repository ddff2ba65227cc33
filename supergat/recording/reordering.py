"""Recognising that a model has put the nodes in another order."""

import numpy as np
import torch
from torch import Tensor

from supergat.core.edges import undirected_edges
from supergat.recording.flow import Operation

# The operations that can move rows, and the place of the moved tensor among their arguments.
_READING = ("getitem", "index_select", "gather", "take_along_dim", "flip", "flipud", "roll")
_WRITING = ("setitem", "index_put", "index_copy", "index_add", "scatter", "scatter_add")
_MOVED_ARGUMENT = {**dict.fromkeys(_READING, 0), "embedding": 1, **dict.fromkeys(_WRITING, -1)}
_SAYING_WHERE = ("dim", "dims", "index", "indices", "shifts")  # keywords that a replay needs
_REFINEMENTS = 4


def _is_permutation(numbers: Tensor) -> bool:
    return torch.equal(numbers.long().sort().values.cpu(), torch.arange(len(numbers)))


def moved_rows(operation: Operation, node_counts: set[int]) -> tuple[Tensor, np.ndarray] | None:
    """Return the tensor whose rows an operation reordered, and the former place of each row.

    The result is None unless every row of a tensor by node is kept, once, and some row moves.
    """
    place = _MOVED_ARGUMENT.get(operation.name)
    if place is None or not -len(operation.args) <= place < len(operation.args):
        return None
    moved = operation.args[place]
    if not isinstance(moved, Tensor) or moved.layout != torch.strided or not moved.numel():
        return None
    count = next((size for size in moved.shape if size != 1), 0)  # past a batch of one graph
    if count not in node_counts or getattr(operation.result, "shape", None) != moved.shape:
        return None
    if operation.name in _WRITING and operation.kwargs:  # its last argument may not be the values
        return None
    if moved.ndim == 1 and not moved.is_floating_point() and _is_permutation(moved):
        return None  # node numbers, as in the making of an inverse order

    places = _replayed(operation, place, count).reshape(count, -1)
    rows = places[:, 0]
    if not (places == rows[:, None]).all() or not _is_permutation(rows):
        return None
    former_places = rows.cpu().numpy()
    if np.array_equal(former_places, np.arange(count)):
        return None
    return moved, former_places


def _replayed(operation: Operation, place: int, count: int) -> Tensor:
    """Run an operation again, on a tensor that holds each row's number in place of its values."""
    moved = operation.args[place]
    axes_after = moved.ndim - moved.shape.index(count) - 1
    numbers = torch.arange(1, count + 1, device=moved.device)  # 0 is a row that nothing wrote
    arguments = list(operation.args)
    arguments[place] = numbers.view(count, *[1] * axes_after).expand(moved.shape)
    if operation.name == "embedding":
        return arguments[place][arguments[0]] - 1
    if operation.name in _WRITING:
        arguments[0] = numbers.new_zeros(moved.shape)
    options = {key: value for key, value in operation.kwargs.items() if key in _SAYING_WHERE}
    result = operation.function(*arguments, **options)
    if operation.name == "setitem":
        result = arguments[0]
    return result - 1


def is_renumbering(ends: np.ndarray, edges: np.ndarray, nodes: int) -> bool:
    """Say whether [2, edge] `ends` are a graph's [edge, 2] `edges` under other node numbers.

    This is the Weisfeiler-Leman test, which gives each node a colour from its neighbours' colours
    and compares the colours that occur. Direction, repeats and self-loops are ignored.
    """
    links = undirected_edges(ends.T)
    if len(links) != len(edges) or np.array_equal(links, edges):
        return False
    both = np.concatenate([edges, links.astype(np.int64) + nodes])  # as one graph of two parts
    colours = np.zeros(2 * nodes, np.int64)
    generator = np.random.default_rng(0)
    for _ in range(_REFINEMENTS):
        # A sum of random codes stands for the multiset of the neighbours' colours.
        own_codes, codes = generator.integers(2**64, size=(2, colours.max() + 1), dtype=np.uint64)
        signatures = own_codes[colours]
        np.add.at(signatures, both, codes[colours[both[:, ::-1]]])
        colours = np.unique(signatures, return_inverse=True)[1]
        if not np.array_equal(np.sort(colours[:nodes]), np.sort(colours[nodes:])):
            return False
    return True
