"""Non-edges within the graphs of a mini-batch, without rejection.

A node stands for as many stubs as its weight, which is 1 or its degree. The pairs of stubs are
numbered by graph, source and target, so that each pair of nodes is one block of numbers. A draw is
a number outside the blocks of the edges and the self-pairs.

Throughout, `graphs` holds two tensors: the graph of each source, and that of each target.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

SAMPLERS = ("uniform", "degree")
SamplerFunction = Callable[
    [Tensor, Any], Tensor
]  # as PyG's negative_sampling(edge_index, num_nodes)


def _starts(sizes: Tensor) -> Tensor:
    """Return where each of consecutive runs of these sizes starts, and where the last ends."""
    return torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])


class _Stubs:
    """The stubs of the sources or of the targets, which lie graph by graph."""

    def __init__(self, graph_of: Tensor, weight: Tensor, graph_count: int) -> None:
        order = graph_of.argsort(stable=True)
        self.graph_of = graph_of  # [node]
        self.weight = weight  # [node]
        self.node_of = order.repeat_interleave(weight[order])  # [stub]
        self.sizes = torch.bincount(graph_of[self.node_of], minlength=graph_count)  # [graph]
        self.starts = _starts(self.sizes)
        place_in_order = order.argsort()
        first_overall = _starts(weight[order])[place_in_order]
        self.first = first_overall - self.starts[graph_of]  # [node]: its first stub in its graph

    def node_at(self, graph: Tensor, stub: Tensor) -> Tensor:
        """Return the node of each stub, which counts from 0 within its graph."""
        return self.node_of[self.starts[graph] + stub]


class _StubPairs:
    """The numbering of all pairs of a source's stub and a target's stub in one graph."""

    def __init__(self, sources: _Stubs, targets: _Stubs) -> None:
        self.sources = sources
        self.targets = targets
        self.starts = _starts(sources.sizes * targets.sizes)  # [graph + 1]

    def blocks(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the first number and the size of each pair of nodes' block."""
        graph = self.sources.graph_of[source]
        source_weight = self.sources.weight[source]
        earlier_sources = self.sources.first[source] * self.targets.sizes[graph]
        earlier_targets = self.targets.first[target] * source_weight
        begins = self.starts[graph] + earlier_sources + earlier_targets
        return begins, source_weight * self.targets.weight[target]

    def nodes_at(self, graph: Tensor, numbers: Tensor) -> Tensor:
        """Return [2, pair] of (source, target): the nodes whose block each number lies in."""
        in_graph = numbers - self.starts[graph]
        width = self.targets.sizes[graph]
        source = self.sources.node_at(graph, in_graph // width)
        in_source = in_graph - self.sources.first[source] * width
        target = self.targets.node_at(graph, in_source // self.sources.weight[source])
        return torch.stack([source, target])


def _distinct(edge_index: Tensor, targets: int) -> Tensor:
    keys = (edge_index[0] * targets + edge_index[1]).unique()
    return torch.stack([keys // targets, keys % targets])


def sample_non_edges(
    edge_index: Tensor, graphs: Sequence[Tensor], same_nodes: int, by_degree: bool
) -> Tensor:
    """Draw, for each edge, an ordered non-edge of its own graph, from torch's generator.

    A graph that has none to draw gets none. Below `same_nodes`, source n and target n are one
    node, so (n, n) is never drawn. `by_degree` weights a pair by its source's out-degree times its
    target's in-degree. The result is [2, pair].
    """
    edges = _distinct(edge_index, len(graphs[1]))
    graph_count = int(max(graph_of.max() for graph_of in graphs)) + 1
    sides = []
    for graph_of, ends in zip(graphs, edges, strict=True):
        weight = ends.bincount(minlength=len(graph_of)) if by_degree else torch.ones_like(graph_of)
        sides.append(_Stubs(graph_of, weight, graph_count))
    pairs = _StubPairs(*sides)

    # The blocks that are skipped, in ascending order.
    loops = torch.arange(same_nodes, device=edges.device).expand(2, -1)
    begins, sizes = pairs.blocks(*torch.cat([edges, loops], dim=1))
    has_stubs = sizes > 0
    begins, order = begins[has_stubs].sort()
    skipped_before = _starts(sizes[has_stubs][order])

    # Count the free numbers alone, and draw one of its graph's for each edge.
    free_starts = pairs.starts - skipped_before[torch.searchsorted(begins, pairs.starts)]
    free_counts = free_starts.diff()
    graph = graphs[0][edge_index[0]]
    graph = graph[free_counts[graph] > 0]
    drawn = free_starts[graph] + torch.randint_like(graph, 2**62) % free_counts[graph]

    # Put back the skipped blocks that come before each draw.
    free_before = begins - skipped_before[:-1]
    blocks_passed = torch.searchsorted(free_before, drawn, right=True)
    return pairs.nodes_at(graph, drawn + skipped_before[blocks_passed])


def _require_pairs(pairs: Any, sizes: tuple[int, int]) -> None:
    """Refuse what a user's sampler returned, unless it is pairs of so many sources and targets."""
    if not isinstance(pairs, Tensor) or pairs.shape[:-1] != (2,) or pairs.dtype != torch.long:
        raise ValueError("The negatives function must return a long tensor, [2, pairs].")
    for ends, size in zip(pairs, sizes, strict=True):
        if ((ends < 0) | (ends >= size)).any():
            raise ValueError("The negatives function returned a node outside its graph.")


def sample_with(
    sampler: SamplerFunction, edge_index: Tensor, graphs: Sequence[Tensor], bipartite: bool
) -> Tensor:
    """Draw [2, pair] with a user's function, which gets one graph at a time, numbered from 0."""
    graph_of_edge = graphs[0][edge_index[0]]
    drawn = []
    for graph in graph_of_edge.unique():
        sources, targets = ((graph_of == graph).nonzero().ravel() for graph_of in graphs)
        source, target = edge_index[:, graph_of_edge == graph]
        edges = [torch.searchsorted(sources, source), torch.searchsorted(targets, target)]
        sizes = len(sources), len(targets)
        pairs = sampler(torch.stack(edges), sizes if bipartite else len(sources))
        _require_pairs(pairs, sizes)
        drawn.append(torch.stack([sources[pairs[0]], targets[pairs[1]]]))
    return torch.cat(drawn, dim=1)
