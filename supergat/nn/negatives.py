"""Non-edges within the graphs of a mini-batch, without rejection."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

SAMPLERS = ("uniform", "degree")
Sampler = Callable[[Tensor, Any], Tensor]  # as PyG's negative_sampling(edge_index, num_nodes)


def _starts(sizes: Tensor) -> Tensor:
    return torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])


class _Side:
    """The sources or the targets. A node has `weight` stubs, which lie graph by graph."""

    def __init__(self, graphs: Tensor, weight: Tensor, count: int) -> None:
        order = graphs.argsort(stable=True)
        self.weight, self.stubs = weight, order.repeat_interleave(weight[order])
        self.sizes = torch.bincount(graphs[self.stubs], minlength=count)  # by graph
        self.starts = _starts(self.sizes)
        self.first = _starts(weight[order])[order.argsort()] - self.starts[graphs]  # in its graph


def sample_non_edges(
    edge_index: Tensor, graphs: Sequence[Tensor], same_nodes: int, by_degree: bool
) -> Tensor:
    """For each edge, an ordered non-edge of its own graph, from torch's generator. A graph that has
    none to draw gets none. `graphs` are those of the sources and of the targets. Source n is target
    n, and so no pair with it, for n below `same_nodes`. `by_degree` weights a pair by its source's
    out-degree times its target's in-degree."""
    keys = (edge_index[0] * len(graphs[1]) + edge_index[1]).unique()
    edges = torch.stack([keys // len(graphs[1]), keys % len(graphs[1])])
    count = int(max(side.max() for side in graphs)) + 1
    sources, targets = (
        _Side(
            side, ends.bincount(minlength=len(side)) if by_degree else torch.ones_like(side), count
        )
        for side, ends in zip(graphs, edges, strict=True)
    )

    # Number the pairs of stubs by graph, source and target. Each pair of nodes is then one block,
    # and those of edges and self-pairs are skipped.
    starts = _starts(sources.sizes * targets.sizes)
    loops = torch.arange(same_nodes, device=edges.device).expand(2, -1)
    source, target = torch.cat([edges, loops], dim=1)
    graph, blocks = graphs[0][source], sources.weight[source] * targets.weight[target]
    begins = starts[graph] + sources.first[source] * targets.sizes[graph]
    begins, order = (begins + targets.first[target] * sources.weight[source])[blocks > 0].sort()
    skipped = _starts(blocks[blocks > 0][order])

    free_starts = starts - skipped[torch.searchsorted(begins, starts)]
    free, graph = free_starts.diff(), graphs[0][edge_index[0]]
    graph = graph[free[graph] > 0]
    numbers = free_starts[graph] + torch.randint_like(graph, 2**62) % free[graph]
    places = numbers + skipped[torch.searchsorted(begins - skipped[:-1], numbers, right=True)]
    places, width = places - starts[graph], targets.sizes[graph]
    source = sources.stubs[sources.starts[graph] + places // width]
    column = (places - sources.first[source] * width) // sources.weight[source]
    return torch.stack([source, targets.stubs[targets.starts[graph] + column]])


def sample_with(
    sampler: Sampler, edge_index: Tensor, graphs: Sequence[Tensor], bipartite: bool
) -> Tensor:
    """A user's function gets one graph at a time, with its nodes numbered from 0."""
    drawn, graph_of_edge = [], graphs[0][edge_index[0]]
    for graph in graph_of_edge.unique():
        nodes = [(side == graph).nonzero().ravel() for side in graphs]
        edges, sizes = edge_index[:, graph_of_edge == graph], tuple(map(len, nodes))
        edges = torch.stack([torch.searchsorted(nodes[n], edges[n]) for n in (0, 1)])
        pairs = sampler(edges, sizes if bipartite else sizes[0])
        if not isinstance(pairs, Tensor) or pairs.shape[:-1] != (2,) or pairs.dtype != torch.long:
            raise ValueError("The negatives function must return a long tensor, [2, pairs].")
        if any(((pairs[n] < 0) | (pairs[n] >= sizes[n])).any() for n in (0, 1)):
            raise ValueError("The negatives function returned a node outside its graph.")
        drawn.append(torch.stack([nodes[n][pairs[n]] for n in (0, 1)]))
    return torch.cat(drawn, dim=1)
