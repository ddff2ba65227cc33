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
from supergat.models.readouts.base import Pooling
from supergat.nn import AttentionTap
from supergat.nn.conv import as_edge_index
from supergat.recording import layers, poolers, scores
from supergat.recording.arrays import by_target, square
from supergat.recording.flow import Flow, tensors_in
from supergat.recording.numbering import POOLED, RENUMBERED, Numbering
from supergat.recording.outputs import arrays_in
from supergat.runs.run import RecordedLayer


def title_of(path: str, module: torch.nn.Module) -> str:
    return f"{path} ({type(module).__name__})" if path else type(module).__name__


@dataclass
class Call:
    """One time that α passed, or the weights of a pooling."""

    title: str
    module: torch.nn.Module  # a layer or a tap
    number: int
    upstream: int  # the marks of the calls that it depends on
    layer: RecordedLayer | None = None
    pools: bool = False
    pooling: Pooling | None = None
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
    weighs: bool = False  # whether it ranks nodes or takes a softmax, as pooling does
    calls: list[Call] = field(default_factory=list)


class Hooks:
    def __init__(self, model: torch.nn.Module, graph: Graph) -> None:
        self.graph, self.nodes, self.stack = graph, graph.num_nodes, [Frame("", model)]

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
        elif self.graph.collection and poolers.is_followed(module):
            poolers.intercept(module, partial(self._tap_pooling, path, module))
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

    def _tap_pooling(self, path: str, module: Any, table: Tensor, ends: Tensor) -> Tensor:
        """An aggregation within a layer weighs messages, not nodes."""
        inner = isinstance(self.frame.module, MessagePassing)
        return table if inner else self.tap(path, module, table, ends)

    def ends(self, alpha: Tensor, edge_index: Any) -> Tensor | None:
        """[2, edge] of (source, target), or None if α should be a matrix."""
        frame = self.frame
        if edge_index is None and frame.sending and square(alpha, self.nodes) is None:
            edge_index = frame.sending[0]
        flow = getattr(frame.module, "flow", "source_to_target")
        return None if edge_index is None else as_edge_index(edge_index, flow)

    def rows(self, alpha: np.ndarray, ends: Any) -> tuple[Edges, Any, Any]:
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

    def __init__(self, model: Any, graph: Graph, reweigh: Reweigh, numbers: dict[int, int]) -> None:
        super().__init__(model, graph)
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
        super().__init__(model, graph)
        self.scored, self.flow = scored, Flow(self.nodes, self._mixing, self._weighing)
        self.numbering = Numbering(graph)
        self.calls: list[Call] = []
        self.others: list[tuple[str, torch.nn.Module]] = []  # that passed messages without a call
        self.unfollowed: list[str] = []  # the modules that may pool in a way of their own
        self.ran: set[torch.nn.Module] = set()

    def _mixing(self) -> None:
        self.frame.mixes = True

    @property
    def _pooler(self) -> Frame | None:
        """Of the running pooling layer."""
        return next((x for x in self.stack[1:] if poolers.is_pooling(x.module)), None)

    def _weighing(self, values: Tensor, ranks: bool) -> int:
        """Outside the known layers, a ranking or a softmax of nodes may be hand-written pooling."""
        graphs, frame = self.graph.collection, self.frame
        if not graphs or self._pooler or isinstance(frame.module, MessagePassing):
            return 0
        frame.weighs |= ranks or values.ndim > 2 or values.shape[:1] != (len(graphs),)
        return POOLED * ranks

    def _node_counts(self, edges: int) -> set[int]:
        """How many sources and targets the running layer has."""
        given = self.frame.sending[1] if self.frame.sending else {}
        rows = [*tensors_in([given.get(name) for name in ("x", "query", "value")])]
        first = tensors_in(self.frame.inputs[:1])  # unless that is the edges, or values by edge
        rows = rows or [x for x in first if x.is_floating_point() and len(x) != edges]
        return {len(x) for x in rows} | {n for n in given.get("size") or () if n is not None}

    def _obstacle(self, alpha: Tensor, ends: np.ndarray | None, nodes: np.ndarray) -> str:
        count, whose = len(nodes), "the graph's" if len(nodes) == self.nodes else "the pooled"
        if ends is None:
            if square(alpha, self.nodes) is None:
                return (
                    f"its α has shape {tuple(alpha.shape)}, for {self.nodes:,} nodes and no edges"
                )
        elif counts := self._node_counts(len(alpha)) - {count}:
            return f"it runs on {min(counts):,} nodes, not on {whose} {count:,}"
        elif ends.shape != (2, len(alpha)):
            return f"its α has shape {tuple(alpha.shape)}, and its edges {ends.shape}"
        elif len(alpha) and ends.max() >= count:
            return f"it runs on more nodes than {whose} {count:,}"
        if not alpha.any():
            return "it has no edges"
        return "" if self.numbering.fits(ends, nodes) else f"{RENUMBERED}, and changed the edges"

    def _layer(self, call: Call, alpha: Tensor, ends: np.ndarray | None, nodes: np.ndarray) -> None:
        kind, sending = layers.kind_of(call.module), self.frame.sending
        edges, view, places = self.rows(as_array(alpha), None if ends is None else nodes[ends])
        score: Any = "shows α alone"
        if nodes is not self.numbering.original:
            score = "runs after pooling"
        elif self.scored and kind and sending:
            score = scores.score_of(kind, call.module, sending[1], edges, self.graph)
        call.unscored, score = (score, None) if isinstance(score, str) else ("", score)
        call.layer = RecordedLayer(call.title, edges, view[places], score)

    def _step(self, call: Call, values: np.ndarray, nodes: np.ndarray) -> None:
        step = poolers.step_of(call.module, values, nodes, self.graph.graphs)
        call.obstacle, call.pooling = (step, None) if isinstance(step, str) else ("", step)
        if poolers.selects(call.module):
            self.numbering.chosen[call.mark] = chosen = nodes[poolers.kept_rows(values)]
            self.flow.counts.add(len(chosen))

    def _keep(self, call: Call, alpha: Tensor, edges: Tensor | None) -> None:
        """As a layer or as a step of pooling, or else with its obstacle."""
        ends, pooler = None if edges is None else as_array(edges), self._pooler
        marks = self.flow.marks(alpha if edges is None else edges), self.flow.marks(alpha)
        nodes = self.numbering.nodes(*marks)
        reads_out = nodes is not None and ends is not None and self.numbering.reads_out(ends, nodes)
        call.pools = reads_out or poolers.is_followed(call.module)
        if pooler and pooler.module is not call.module:
            title = title_of(pooler.path, pooler.module)
            call.obstacle = f"it is a part of the pooling layer {title}"
        elif nodes is None or (call.pools and call.upstream & POOLED):
            call.obstacle = RENUMBERED
        elif reads_out:
            self._step(call, as_array(alpha), nodes)
        elif call.pools:
            call.obstacle = "it does not pool each graph's own nodes"
        elif obstacle := self._obstacle(alpha, ends, nodes):
            call.obstacle = obstacle
        else:
            self._layer(call, alpha, ends, nodes)

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        frame, kind = self.frame, layers.kind_of(module)
        title = title_of(path, frame.module if isinstance(module, AttentionTap) else module)
        call = Call(title, module, len(self.calls), self.flow.marks(alpha, frame.inputs))
        self.calls.append(call)
        frame.calls += [] if poolers.is_followed(module) else [call]
        frame.mixes |= bool(kind)
        call.fixed = kind.why_fixed(module) if kind else ""
        self._keep(call, alpha, self.ends(alpha, edge_index))
        lost = poolers.selects(module) and call.mark not in self.numbering.chosen
        self.flow.mark(alpha := alpha.clone(), call.mark | POOLED * lost)
        return alpha

    def _pooled(self, frame: Frame, output: Any) -> None:
        """What a module that is not followed may have done to the nodes."""
        outer, collection = self._pooler, self.graph.collection
        followed = collection and poolers.is_followed((outer or frame).module)
        if isinstance(frame.module, Select) and not followed:
            self.flow.mark(output.node_index, POOLED)
        pools = poolers.is_pooling(frame.module) or (frame.weighs and not frame.calls)
        if collection and pools and not (followed or outer):
            self.unfollowed.append(title_of(frame.path, frame.module))

    def _by_node(self, value: Any) -> np.ndarray | None:
        found = arrays_in([*tensors_in(value)][:1])
        return next((x for x in found if x.ndim == 2 and len(x) == self.nodes), None)

    def returned(self, frame: Frame, output: Any) -> None:
        module = frame.module
        self.ran.add(module)
        self._pooled(frame, output)
        passes = frame.mixes or frame.sending or layers.is_pygs(module, "nn.attention")
        if not passes:  # it worked α out for the module that called it
            self.frame.calls += frame.calls
        elif not frame.calls:
            self.others.append((title_of(frame.path, module), module))
        for call in frame.calls if passes else ():
            call.input = self._by_node(frame.inputs) if self.flow.marks(frame.inputs) else None
            call.output = self._by_node(output) if frame.path or len(frame.calls) == 1 else None
