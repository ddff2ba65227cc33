"""Hooks on a model's modules, which send each α through one method, `tap`."""

from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing

from supergat.core.edges import Edges
from supergat.models.readouts.base import Pooling
from supergat.nn import AttentionTap
from supergat.nn.conv import as_edge_index
from supergat.recording import layers, poolers
from supergat.recording.arrays import as_matrix, by_target, matrix_ends
from supergat.recording.flow import Origins
from supergat.recording.levels import Level
from supergat.runs.replica import RecordedLayer


def title_of(path: str, module: torch.nn.Module) -> str:
    """Name a module by its path in the model and its class."""
    kind = type(module).__name__
    return f"{path} ({kind})" if path else kind


@dataclass(eq=False)
class Call:
    """One time that α passed, or the weights of a pooling. It is an origin of what follows."""

    title: str
    module: torch.nn.Module  # a layer or a tap
    number: int
    upstream: Origins
    layer: RecordedLayer | None = None
    pools: bool = False
    pooling: Pooling | None = None
    order: np.ndarray | None = None  # the node of each row, if the model has reordered them
    obstacle: str = ""  # why it is no layer of the recording
    why_unscored: str = ""  # why it has no e
    why_fixed: str = ""  # why its α cannot be replaced
    input: np.ndarray | None = None  # of its layer, if that is a hidden state
    output: np.ndarray | None = None


class Propagation(NamedTuple):
    """The arguments of a layer's `propagate`."""

    edge_index: Any
    arguments: dict[str, Any]


@dataclass(eq=False)
class Frame:
    """A module while it runs."""

    path: str
    module: torch.nn.Module
    inputs: Any = ()
    propagation: Propagation | None = None
    mixes: bool = False  # whether it passes values between nodes
    weighs: bool = False  # whether it ranks nodes or takes a softmax, as pooling does
    calls: list[Call] = field(default_factory=list)

    @property
    def title(self) -> str:
        return title_of(self.path, self.module)


class SortedAlpha(NamedTuple):
    """α in the order of its targets, as `view[places]`, which can be read or written."""

    edges: Edges
    view: np.ndarray  # of the layer's own α, with the heads last
    places: Any  # the index of each edge in that view


class Hooks:
    """What watching a pass and tampering with one share. A subclass says what a tap does."""

    def __init__(self, model: torch.nn.Module, level: Level) -> None:
        self.level = level
        self.graph = level.graph
        self.num_nodes = self.graph.num_nodes
        self.stack = [Frame("", model)]  # the first is for what runs outside any module

    @property
    def frame(self) -> Frame:
        """The running layer's frame. Its aggregation and other parts count as the layer itself."""
        for frame in reversed(self.stack):
            if isinstance(frame.module, MessagePassing):
                return frame
        return self.stack[-1]

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        """Return the α that the model goes on with."""
        raise NotImplementedError

    def returned(self, frame: Frame, output: Any) -> None:
        """Take note of a module that has finished."""

    def follows(self, module: Any) -> bool:
        """Say whether a module is pooling whose weights pass through `tap`."""
        return self.level.has_pooling and poolers.is_followed(module)

    def attach(self, path: str, module: Any) -> None:
        """Hook one module. Only this instance changes, and `borrowed` undoes that."""
        # Methods are replaced, since a direct call of `forward` skips torch's own hooks.
        if isinstance(module, AttentionTap):
            vars(module)["forward"] = partial(self.tap, path, module)
            return
        kind = layers.kind_of(module)
        if kind:
            layers.intercept(kind, module, partial(self.tap, path, module))
        elif self.follows(module):
            poolers.intercept(module, partial(self._tap_pooling, path, module))
        self._give_frames(path, module)
        if isinstance(module, MessagePassing):
            self._keep_propagations(module)

    def _give_frames(self, path: str, module: Any) -> None:
        """Keep a frame on the stack whenever the module runs."""
        forward = module.forward

        @wraps(forward)
        def framed(*args: Any, **kwargs: Any) -> Any:
            """Run the module's own `forward`, and report when it has returned."""
            frame = Frame(path, module, (*args, *kwargs.values()))
            self.stack.append(frame)
            try:
                output = forward(*args, **kwargs)
            finally:
                self.stack.pop()
            self.returned(frame, output)
            # Frames outlive the pass, and an aggregation's input is every message.
            frame.inputs = ()
            return output

        vars(module)["forward"] = framed

    def _keep_propagations(self, module: MessagePassing) -> None:
        """Keep the arguments of the layer's `propagate` in its frame."""
        propagate = module.propagate

        def keeping(edge_index: Any, *args: Any, **arguments: Any) -> Any:
            self.frame.propagation = Propagation(edge_index, arguments)
            return propagate(edge_index, *args, **arguments)

        vars(module)["propagate"] = keeping

    def _tap_pooling(self, path: str, module: Any, table: Tensor, ends: Tensor) -> Tensor:
        if isinstance(self.frame.module, MessagePassing):
            return table  # an aggregation within a layer weighs messages, not nodes
        return self.tap(path, module, table, ends)

    def edges_of(self, alpha: Tensor, edge_index: Any) -> Tensor | None:
        """Return α's edges as [2, edge] of (source, target), or None if α should be a matrix."""
        frame = self.frame
        if edge_index is None and frame.propagation and as_matrix(alpha, self.num_nodes) is None:
            edge_index = frame.propagation.edge_index
        if edge_index is None:
            return None
        return as_edge_index(edge_index, getattr(frame.module, "flow", "source_to_target"))

    def sort(
        self, alpha: np.ndarray, ends: np.ndarray | None, nodes: np.ndarray | None
    ) -> SortedAlpha:
        """Put α in the order of its targets. `nodes` are the graph's numbers for its rows."""
        if ends is None:
            view = as_matrix(alpha, self.num_nodes)
            ends = matrix_ends(view)
            edges, order = by_target(*_numbered(ends, nodes), self.num_nodes)
            source, target = ends[:, order]
            return SortedAlpha(edges, view, (target, source))
        edges, order = by_target(*_numbered(ends, nodes), self.num_nodes)
        return SortedAlpha(edges, alpha.reshape(len(order), -1), order)


def _numbered(ends: np.ndarray, nodes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    source, target = ends if nodes is None else nodes[ends]
    return source, target
