"""A pass in which each α and each pooling is read as it goes by."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.pool.select import Select

from supergat.data.importing.read.arrays import as_array
from supergat.nn import AttentionTap
from supergat.recording import layers, poolers, scores, softmaxes
from supergat.recording.arrays import as_matrix, matrix_ends
from supergat.recording.flow import NO_ORIGINS, RANKING, Flow, Operation, Origins, tensors_in
from supergat.recording.hooks import Call, Frame, Hooks, title_of
from supergat.recording.levels import Level
from supergat.recording.numbering import UNKNOWN_ORDER, Numbering
from supergat.recording.outputs import arrays_in
from supergat.recording.reordering import is_renumbering, moved_rows
from supergat.runs.replica import RecordedLayer

# Why a call is left out, where its rows are not the graph's nodes in their order.
AFTER_POOLING = "a pooling layer before it has renumbered the nodes"
REORDERED = "the model has renumbered the nodes before it, and its edges are not the graph's own"
RELABELLED = (
    "its edges are the graph's own under other node numbers, and the model's renumbering could "
    "not be followed (reorder the nodes by indexing, as in x[order])"
)


class AttentionWatcher(Hooks):
    """Hooks that keep a `Call` for each α. `scored` says whether e is wanted too."""

    def __init__(self, model: torch.nn.Module, level: Level, scored: bool) -> None:
        super().__init__(model, level)
        self.scored = scored
        self.flow = Flow(self._observe)
        self.numbering = Numbering(level)
        self.calls: list[Call] = []
        self.finished: list[Frame] = []  # in the order in which they returned
        self.untapped: list[Frame] = []  # those that passed messages without a call
        self.unfollowed: list[str] = []  # the modules that may pool in a way of their own
        self.ranked = NO_ORIGINS  # of whatever was sorted

    @property
    def _pooler(self) -> Frame | None:
        """The running pooling layer's frame."""
        return next((x for x in self.stack[1:] if poolers.is_pooling(x.module)), None)

    # Each operation of torch

    def _observe(self, operation: Operation, origins: Origins) -> Origins:
        """Note what an operation does to the nodes, and return the origins of its result."""
        frame = self.frame
        counts = self.numbering.counts
        if operation.mixes_nodes(counts):
            frame.mixes = True
        if self._may_pool(operation):
            frame.weighs = True
            if operation.name in RANKING:
                origins |= {UNKNOWN_ORDER}
        if operation.name in RANKING:
            self.ranked |= origins
        moved = moved_rows(operation, counts)
        if moved and not self._pooler:
            tensor, rows = moved
            origins |= {self.numbering.add_reordering(rows, self.flow.origins(tensor))}
        return softmaxes.with_step(operation, origins, frame, self.flow, counts)

    def _may_pool(self, operation: Operation) -> bool:
        """Say whether an operation ranks or weighs nodes outside the known layers."""
        if not self.level.has_pooling or operation.name not in (*RANKING, "exp", "softmax"):
            return False
        in_known_layer = self._pooler or isinstance(self.frame.module, MessagePassing)
        if in_known_layer or not operation.is_on_floats:
            return False
        values = operation.args[0]
        is_by_graph = values.ndim <= 2 and values.shape[:1] == (self.level.num_examples,)
        return operation.name in RANKING or not is_by_graph

    # Each α

    def tap(self, path: str, module: Any, alpha: Tensor, edge_index: Any = None) -> Tensor:
        """Keep a call, and return a copy of its α that has the call among its origins."""
        frame = self.frame
        title = title_of(path, frame.module if isinstance(module, AttentionTap) else module)
        call = Call(title, module, len(self.calls), self.flow.origins(alpha, frame.inputs))
        self.calls.append(call)
        if not poolers.is_followed(module):
            frame.calls.append(call)
        kind = layers.kind_of(module)
        if kind:
            frame.mixes = True
            call.why_fixed = kind.why_fixed(module)
        call.obstacle = self._keep(call, alpha, self.edges_of(alpha, edge_index))

        origins = softmaxes.without_steps(self.flow.origins(alpha)) | {call}
        lost_selection = poolers.selects(module) and not self.numbering.has_selection(call)
        if lost_selection or call.obstacle == RELABELLED:
            origins |= {UNKNOWN_ORDER}
        alpha = alpha.clone()
        self.flow.assign(alpha, origins)
        return alpha

    def _keep(self, call: Call, alpha: Tensor, edge_index: Tensor | None) -> str:
        """Give a call its layer or its step of pooling, or else return the obstacle."""
        values = as_array(alpha)
        of_values = self.flow.origins(alpha)
        if edge_index is None:  # a matrix is its own edges
            ends = None
            of_edges = of_values
        else:
            ends = as_array(edge_index)
            of_edges = self.flow.origins(edge_index)
        links = self._links(values, ends)
        self.numbering.add_edges(links)

        nodes = self.numbering.after_pooling(of_edges, of_values)
        why_unknown = AFTER_POOLING
        if nodes is self.numbering.original:
            nodes = self.numbering.after_reordering(links, of_edges | of_values)
            why_unknown = REORDERED
            if nodes is not self.numbering.original:
                call.order = nodes
        reads_out = nodes is not None and self.level.is_readout(links, nodes)
        call.pools = reads_out or poolers.is_followed(call.module)

        pooler = self._pooler
        if pooler and pooler.module is not call.module:
            return f"it is a part of the pooling layer {pooler.title}"
        if nodes is None:
            return why_unknown
        if call.pools and UNKNOWN_ORDER in call.upstream:
            return AFTER_POOLING
        if reads_out:
            return self._keep_step(call, values, nodes)
        if call.pools:
            return "it does not pool each graph's own nodes"
        obstacle = self._misfit(values, ends, len(nodes)) or self._misnumbering(call, links, nodes)
        if not obstacle:
            self._keep_layer(call, values, ends, nodes)
        return obstacle

    def _links(self, alpha: np.ndarray, ends: np.ndarray | None) -> np.ndarray:
        """Return a call's edges as [2, edge], also where its α is a matrix."""
        if ends is not None:
            return ends
        matrix = as_matrix(alpha, self.num_nodes)
        if matrix is None:
            return np.empty((2, 0), int)
        return matrix_ends(matrix)

    def _node_counts(self, edges: int) -> set[int]:
        """Return how many sources and targets the running layer has."""
        frame = self.frame
        arguments = frame.propagation.arguments if frame.propagation else {}
        by_node = list(tensors_in([arguments.get(name) for name in ("x", "query", "value")]))
        if not by_node:  # the first input, unless that is the edges or has a row for each
            first = tensors_in(frame.inputs[:1])
            by_node = [x for x in first if x.is_floating_point() and len(x) != edges]
        sizes = {size for size in arguments.get("size") or () if size is not None}
        return {len(x) for x in by_node} | sizes

    def _misfit(self, alpha: np.ndarray, ends: np.ndarray | None, count: int) -> str:
        """Say why α is not that of a layer on so many nodes, or return an empty string."""
        whose = "the graph's" if count == self.num_nodes else "the pooled"
        if ends is None:
            if as_matrix(alpha, self.num_nodes) is None:
                return f"its α has shape {alpha.shape}, for {self.num_nodes:,} nodes and no edges"
        else:
            other_counts = self._node_counts(len(alpha)) - {count}
            if other_counts:
                return f"it runs on {min(other_counts):,} nodes, not on {whose} {count:,}"
            if ends.shape != (2, len(alpha)):
                return f"its α has shape {alpha.shape}, and its edges {ends.shape}"
            if len(alpha) and ends.max() >= count:
                return f"it runs on more nodes than {whose} {count:,}"
        if alpha.any():
            return ""
        return "it has no edges"

    def _misnumbering(self, call: Call, links: np.ndarray, nodes: np.ndarray) -> str:
        """Say why a layer's rows may not be these nodes, or return an empty string."""
        if nodes is self.numbering.original:
            if is_renumbering(links, self.graph.edges, self.num_nodes):
                return RELABELLED
            return ""
        if call.order is None and not self.numbering.are_graphs_edges(links, nodes):
            return f"{AFTER_POOLING}, and changed the edges"
        return ""

    def _keep_layer(
        self, call: Call, alpha: np.ndarray, ends: np.ndarray | None, nodes: np.ndarray
    ) -> None:
        """Give a call its layer, with a score if e can be had."""
        edges, view, places = self.sort(alpha, ends, nodes)
        kind = layers.kind_of(call.module)
        propagation = self.frame.propagation
        score: Any = "shows α alone"
        if call.order is not None:
            score = "runs on renumbered nodes"
        elif nodes is not self.numbering.original:
            score = "runs after pooling"
        elif self.scored and kind and propagation:
            score = scores.score_of(kind, call.module, propagation.arguments, edges, self.graph)
        if isinstance(score, str):
            call.why_unscored = score
            score = None
        call.layer = RecordedLayer(call.title, edges, view[places], score)

    def _keep_step(self, call: Call, values: np.ndarray, nodes: np.ndarray) -> str:
        """Give a call its step of pooling, or else return the obstacle."""
        if poolers.selects(call.module):
            self.numbering.add_selection(call, nodes[poolers.kept_rows(values)])
        step = poolers.step_of(call.module, values, nodes, self.graph.graphs)
        if isinstance(step, str):
            return step
        call.pooling = step
        return ""

    # Each module

    def returned(self, frame: Frame, output: Any) -> None:
        """Give a layer's calls its input and output, or note a layer that made no call."""
        self.finished.append(frame)
        self._note_unfollowed_pooling(frame, output)
        is_attention = layers.is_pygs(frame.module, "nn.attention")
        if not (frame.mixes or frame.propagation or is_attention):
            self.frame.calls += frame.calls  # it worked α out for the module that called it
            return
        if not frame.calls:
            self.untapped.append(frame)
        origins = self.flow.origins(frame.inputs)
        is_hidden = any(isinstance(x, Call) or x == UNKNOWN_ORDER for x in origins)
        is_one_layer = bool(frame.path) or len(frame.calls) == 1
        for call in frame.calls:
            call.input = self._by_node(frame.inputs, call) if is_hidden else None
            call.output = self._by_node(output, call) if is_one_layer else None

    def _note_unfollowed_pooling(self, frame: Frame, output: Any) -> None:
        """Note what a module that is not followed may have done to the nodes."""
        outer = self._pooler
        if self.follows((outer or frame).module):
            return
        if isinstance(frame.module, Select):
            self.flow.add(output.node_index, frozenset({UNKNOWN_ORDER}))
        pools = poolers.is_pooling(frame.module) or (frame.weighs and not frame.calls)
        if self.level.has_pooling and pools and not outer:
            self.unfollowed.append(frame.title)

    def _by_node(self, value: Any, call: Call) -> np.ndarray | None:
        """Return a value's first tensor in the graph's order, if that is [node, unit]."""
        first = list(tensors_in(value))[:1]
        for rows in arrays_in(first):
            if rows.ndim == 2 and len(rows) == self.num_nodes:
                if call.order is None:
                    return rows
                return rows[self.numbering.order_of(self.flow.origins(first)).argsort()]
        return None
