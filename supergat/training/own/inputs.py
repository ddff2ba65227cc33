"""What a user's module is given: the same input at every pass, and only the training labels."""

import copy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.notes import NoteKind, of_kind
from supergat.core.split import TRAIN
from supergat.data.importing.read.arrays import as_array
from supergat.models.arm import Arm
from supergat.recording.edges import edge_columns
from supergat.recording.outputs import is_same
from supergat.runs.pyg import TARGETS, as_data, as_one
from supergat.training.mini_batches import draw_parts


class ModuleInputs(NamedTuple):
    """A run's dataset as PyG's Data, or as a Batch. Neither holds a held-out label or mark."""

    whole: Any  # for evaluation
    steps: list[Any]  # what each training step of an epoch reads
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

    def steps(self, data: Any, is_seen: np.ndarray, batch_size: int) -> list[Any]:
        return [data if is_seen.all() else data.subgraph(torch.from_numpy(is_seen))]


class _ListOfData:
    """The handling of a collection."""

    def with_targets(self, given: Any, ours: Any) -> Any:
        return [_with_targets(*pair) for pair in zip(given, ours, strict=True)]

    def steps(self, data: Any, is_seen: np.ndarray, batch_size: int) -> list[Any]:
        seen = np.flatnonzero(is_seen)
        return [as_one(data.index_select(seen[part])) for part in draw_parts(len(seen), batch_size)]


_HANDLING: dict[type, _OneData | _ListOfData] = {Nodes: _OneData(), Graphs: _ListOfData()}


def _differences(graph: Graph, data: Any, ours: Any) -> list[str]:
    """Name what a user's Data holds beyond the graph that was made from it."""
    differences = []
    if of_kind(graph.notes, NoteKind.MADE_UNDIRECTED):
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
    steps = [step.to(device) for step in handling.steps(whole, is_seen, arm.batch_size)]
    return ModuleInputs(whole.to(device), steps, differences)
