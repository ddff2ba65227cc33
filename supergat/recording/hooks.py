"""Hooks on a model's modules, which read α as it passes or put another in its place."""

from dataclasses import dataclass, field
from functools import partial, wraps
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.pool.select import Select

from supergat.analysis.snapshot import Reweigh
from supergat.core.graph import Edges, Graph
from supergat.data.importing.read.arrays import as_array
from supergat.nn import AttentionTap
from supergat.nn.conv import as_edge_index
from supergat.recording import layers, scores
from supergat.recording.arrays import by_target, square
from supergat.recording.flow import Flow, tensors_in
from supergat.recording.outputs import arrays_in
from supergat.runs.run import RecordedLayer

POOLED = 1  # the mark of nodes that pooling chose; the calls have the marks above it


def title_of(path: str, module: torch.nn.Module) -> str:
    return f"{path} ({type(module).__name__})" if path else type(module).__name__


@dataclass
class Call:
    """One time that α passed."""

    title: str
    module: torch.nn.Module  # a layer or a tap
    number: int
    upstream: int  # the marks of the calls that it depends on
    layer: RecordedLayer | None = None
    obstacle: str = ""  # why it is no layer of the recording
    unscored: str = ""
    fixed: str = ""  # why its α cannot be replaced
    input: np.ndarray | None = None  # of its layer, if that is a hidden state
    output: np.ndarray | None = None

    @property
    def mark(self) -> int:
        return POOLED << 1 + self.number


@dataclass
class Frame:
    """A module while it runs."""

    path: str
    module: torch.nn.Module
    inputs: Any = ()
    sending: Any = None  # the edges and the other arguments of its `propagate`
    mixes: bool = False  # whether it passes values between nodes
    calls: list[Call] = field(default_factory=list)


class Hooks:
    def __init__(self, model: torch.nn.Module, nodes: int) -> None:
        self.nodes, self.stack = nodes, [Frame("", model)]

    @property
    def frame(self) -> Frame:
        """Of the running layer, whose aggregation and other parts count as itself."""
        passing = (x for x in reversed(self.stack) if isinstance(x.module, MessagePassing))
        return next(passing, self.stack[-1])

    def attach(self, path: str, module: Any) -> None:
        """Methods are replaced on the instance, since a direct call of `forward` skips hooks."""
        if isinstance(module, AttentionTap):
            vars(module)["forward"] = partial(self.tap, path, module)
            return
        if kind := layers.kind_of(module):
            layers.intercept(kind, module, partial(self.tap, path, module))
        forward, propagate = module.forward, getattr(module, "propagate", None)

        @wraps(forward)
        def framed(*args: Any, **kwargs: Any) -> Any:
            self.stack.append(frame := Frame(path, module, (*args, *kwargs.values())))
            try:
                output = forward(*args, **kwargs)
            finally:
                self.stack.pop()
            self.returned(frame, output)
            return output

        def sending(edge_index: Any, *args: Any, **given: Any) -> Any:
            self.frame.sending = edge_index, given
            return propagate(edge_index, *args, **given)  # type: ignore[misc]

        vars(module)["forward"] = framed
        if isinstance(module, MessagePassing):
            vars(module)["propagate"] = sending

    def ends(self, alpha: Tensor, edge_index: Any) -> Tensor | None:
        """[2, edge] of (source, target), or None if α should be a matrix."""
        frame = self.frame
        if edge_index is None and frame.sending and square(alpha, self.nodes) is None:
            edge_index = frame.sending[0]
        flow = getattr(frame.module, "flow", "source_to_target")
        return None if edge_index is None else as_edge_index(edge_index, flow)

    def rows(self, alpha: np.ndarray, ends: Tensor | None) -> tuple[Edges, Any, Any]:
        """The edges by target, a view of α with heads last, and where each edge is in that view."""
        if ends is None:
            matrix = square(alpha, self.nodes)
            target, source = places = (matrix != 0).any(axis=2).nonzero()
            return by_target(source, target, self.nodes)[0], matrix, places
        edges, order = by_target(as_array(ends[0]), as_array(ends[1]), self.nodes)
        return edges, alpha.reshape(len(order), -1), order

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        raise NotImplementedError

    def returned(self, frame: Frame, output: Any) -> None:
        pass


class Tamperer(Hooks):
    """`numbers` are those of the layers to change, by their calls' numbers."""

    def __init__(self, model: Any, nodes: int, reweigh: Reweigh, numbers: dict[int, int]) -> None:
        super().__init__(model, nodes)
        self.reweigh, self.numbers, self.calls = reweigh, numbers, count()

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        if not (number := self.numbers.get(next(self.calls))) or not alpha.numel():
            return alpha
        changed = as_array(alpha).copy()
        edges, view, places = self.rows(changed, self.ends(alpha, edge_index))
        view[places] = self.reweigh(number, edges, view[places])
        return torch.from_numpy(changed).to(alpha.device, alpha.dtype)


class Watcher(Hooks):
    def __init__(self, model: torch.nn.Module, graph: Graph, scored: bool) -> None:
        super().__init__(model, graph.num_nodes)
        self.graph, self.scored, self.flow = graph, scored, Flow(self.nodes, self._mixing)
        self.calls: list[Call] = []
        self.others: list[tuple[str, torch.nn.Module]] = []  # that passed messages without a call
        self.ran: set[torch.nn.Module] = set()

    def _mixing(self) -> None:
        self.frame.mixes = True

    def _node_counts(self, edges: int) -> set[int]:
        """How many sources and targets the running layer has."""
        given = self.frame.sending[1] if self.frame.sending else {}
        rows = [*tensors_in([given.get(name) for name in ("x", "query", "value")])]
        first = tensors_in(self.frame.inputs[:1])  # unless that is the edges, or values by edge
        rows = rows or [x for x in first if x.is_floating_point() and len(x) != edges]
        return {len(x) for x in rows} | {n for n in given.get("size") or () if n is not None}

    def _obstacle(self, alpha: Tensor, ends: Tensor | None) -> str:
        if pools := [x for x in self.stack if layers.is_pygs(x.module, "nn.pool")]:
            return f"it is a part of the pooling layer {title_of(pools[0].path, pools[0].module)}"
        if ends is None:
            if square(alpha, self.nodes) is None:
                return (
                    f"its α has shape {tuple(alpha.shape)}, for {self.nodes:,} nodes and no edges"
                )
        elif counts := self._node_counts(len(alpha)) - {self.nodes}:
            return f"it runs on {min(counts):,} nodes, not on the graph's {self.nodes:,}"
        elif ends.shape != (2, len(alpha)):
            return f"its α has shape {tuple(alpha.shape)}, and its edges {tuple(ends.shape)}"
        elif len(alpha) and ends.max() >= self.nodes:
            return f"it runs on more nodes than the graph's {self.nodes:,}"
        if self.flow.marks(alpha if ends is None else ends) & POOLED:
            return "a pooling layer before it has renumbered the nodes"
        return "" if alpha.any() else "it has no edges"

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        frame, kind, ends = self.frame, layers.kind_of(module), self.ends(alpha, edge_index)
        title = title_of(path, module if kind else frame.module)
        call = Call(title, module, len(self.calls), self.flow.marks(alpha, frame.inputs))
        self.calls.append(call)
        frame.calls.append(call)
        frame.mixes |= bool(kind)
        call.obstacle, call.fixed = (
            self._obstacle(alpha, ends),
            kind.why_fixed(module) if kind else "",
        )
        if not call.obstacle:
            edges, view, places = self.rows(as_array(alpha), ends)
            score: Any = "shows α alone"
            if self.scored and kind and frame.sending:
                score = scores.score_of(kind, module, frame.sending[1], edges, self.graph)
            call.unscored = score if isinstance(score, str) else ""
            call.layer = RecordedLayer(title, edges, view[places], None if call.unscored else score)
        self.flow.mark(alpha := alpha.clone(), call.mark)
        return alpha

    def _by_node(self, value: Any) -> np.ndarray | None:
        found = arrays_in([*tensors_in(value)][:1])
        return next((x for x in found if x.ndim == 2 and len(x) == self.nodes), None)

    def returned(self, frame: Frame, output: Any) -> None:
        module = frame.module
        self.ran.add(module)
        if isinstance(module, Select):
            self.flow.mark(output.node_index, POOLED)
        passes = frame.mixes or frame.sending or layers.is_pygs(module, "nn.attention")
        if not passes:  # it worked α out for the module that called it
            self.frame.calls += frame.calls
        elif not frame.calls:
            self.others.append((title_of(frame.path, module), module))
        for call in frame.calls if passes else ():
            call.input = self._by_node(frame.inputs) if self.flow.marks(frame.inputs) else None
            call.output = self._by_node(output) if frame.path or len(frame.calls) == 1 else None
