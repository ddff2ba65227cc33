"""Uniform non-edges within the graphs of a mini-batch, without rejection."""

import torch
from torch import Tensor


def sample_non_edges(
    edge_index: Tensor, source_graphs: Tensor, target_graphs: Tensor, same_nodes: int
) -> Tensor:
    """For each edge, an ordered non-edge of its own graph, from torch's generator. A complete graph
    gets none. Source n is target n, and so no pair with it, for n below `same_nodes`."""
    if not edge_index.shape[1]:
        return edge_index
    if (source_graphs[edge_index[0]] != target_graphs[edge_index[1]]).any():
        raise ValueError("An edge joins two graphs of the batch. Check batch against edge_index.")
    count = int(max(source_graphs.max(), target_graphs.max())) + 1
    sides = (source_graphs, target_graphs)
    sources, targets = sizes = [torch.bincount(side, minlength=count) for side in sides]
    orders = [side.argsort(stable=True) for side in sides]
    firsts = [size.cumsum(0) - size for size in sizes]

    # Number the pairs graph by graph, and within a graph source by source.
    starts = torch.cat([sources.new_zeros(1), (sources * targets).cumsum(0)])
    loops = torch.arange(same_nodes, device=edge_index.device).expand(2, -1)
    pairs = torch.cat([edge_index, loops], dim=1)
    graph = source_graphs[pairs[0]]
    row, column = (orders[n].argsort()[pairs[n]] - firsts[n][graph] for n in (0, 1))
    taken = (starts[graph] + row * targets[graph] + column).unique()

    free_starts = starts - torch.searchsorted(taken, starts)
    free, graph = free_starts.diff(), source_graphs[edge_index[0]]
    graph = graph[free[graph] > 0]
    numbers = free_starts[graph] + torch.randint_like(graph, 2**62) % free[graph]
    free_before = taken - torch.arange(len(taken), device=taken.device)
    places = numbers + torch.searchsorted(free_before, numbers, right=True) - starts[graph]
    ends = (places // targets[graph], places % targets[graph])
    return torch.stack([orders[n][firsts[n][graph] + ends[n]] for n in (0, 1)])
