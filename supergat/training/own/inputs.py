"""What a user's module is given: the same input at every pass, and only the training labels."""

import copy
from typing import Any, NamedTuple

import torch
from torch import Tensor

from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import MADE_UNDIRECTED, Graph
from supergat.core.split import TRAIN
from supergat.data.importing.read.arrays import as_array
from supergat.models.arm import Arm
from supergat.recording.edges import edge_columns
from supergat.recording.outputs import is_same
from supergat.runs.pyg import TARGETS, as_data, as_one


class ModuleInputs(NamedTuple):
    """A run's dataset as PyG's Data, or as a Batch. Neither holds a held-out label or mark."""

    whole: Any  # for evaluation
    seen: Any  # what a training step reads
    differences: list[str]  # what a user's own Data has that the built-in models did not see


def fresh_copy(data: Any) -> Any:
    """Return a copy of a Data that a module may change in place without harming a later pass."""
    duplicate = copy.copy(data)
    # `Data.clone` would also walk through lists, such as that of the nodes' names, at every pass.
    for name, value in data:
        if isinstance(value, Tensor):
            duplicate[name] = value.clone()
    return duplicate


def _with_targets(given: Any, ours: Any) -> Any:
    """Return a user's Data with the run's labels and split, and its features if it has none."""
    names = list(TARGETS)
    if given.x is None:
        names.append("x")
    return given.clone().cpu().update({name: ours[name] for name in names if name in ours})


class _OneData:
    """The handling of one graph."""

    def with_targets(self, given: Any, ours: Any) -> Any:
        return _with_targets(given, ours)

    def select(self, data: Any, mask: Tensor) -> Any:
        return data if mask.all() else data.subgraph(mask)


class _ListOfData:
    """The handling of a collection."""

    def with_targets(self, given: Any, ours: Any) -> Any:
        return [_with_targets(*pair) for pair in zip(given, ours, strict=True)]

    def select(self, data: Any, mask: Tensor) -> Any:
        return as_one(data.index_select(mask))


_HANDLING: dict[type, _OneData | _ListOfData] = {Nodes: _OneData(), Graphs: _ListOfData()}


def _differences(graph: Graph, data: Any, ours: Any) -> list[str]:
    """Name what a user's Data holds beyond the graph that was made from it."""
    differences = []
    if any(note.startswith(MADE_UNDIRECTED) for note in graph.notes):
        differences.append("the edges' direction")
    if edge_columns(data):
        differences.append("the edge features")
    if not is_same(as_array(data.x), ours.x.numpy(), 1e-5):
        differences.append("your own values of x")
    return differences


def module_inputs(graph: Graph, arm: Arm, given: Any, device: torch.device) -> ModuleInputs:
    """Prepare a run's graph for users' modules.

    `given` is the user's Data, or list of them, if the graph was made from that, and else None.
    """
    handling = _HANDLING[type(graph.examples)]
    ours = as_data(graph, arm.scale_features)
    if given is None:
        whole = as_one(ours)
        differences = []
    else:
        whole = as_one(handling.with_targets(given, ours))
        differences = _differences(graph, whole, as_one(ours))
    # A module that takes the whole `data` could otherwise read the answers.
    whole.y = torch.from_numpy(graph.task.training_labels())
    if graph.marks is not None:
        whole.marks = torch.from_numpy(graph.marks & (graph.split == TRAIN))
    is_seen = graph.examples.seen_in_training(graph.task.split, arm.inductive)
    seen = handling.select(whole, torch.from_numpy(is_seen))
    return ModuleInputs(whole.to(device), seen.to(device), differences)
