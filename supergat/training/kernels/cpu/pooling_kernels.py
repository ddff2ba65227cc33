"""The readouts' kernels, which work over each graph's nodes.

`spans`, [graph, 3], is that of `Members`: a graph's first node, the node after its last, and how
many `sag` keeps. Sums and maxima run over the nodes n of one graph.
"""

import math

from numpy import ndarray

from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import LANES, fill, if_positive, load, store, total


@kernel
def softmax(spans: ndarray, s: ndarray, out: ndarray) -> None:
    """Compute out_n = exp(s_n) / Σ_m exp(s_m).

    s, out: [node]
    """
    for graph in range(len(spans)):
        nodes = range(spans[graph, 0], spans[graph, 1])
        peak = -math.inf  # subtracted, so that exp cannot overflow
        for n in nodes:
            peak = max(peak, s[n])
        mass = 0.0
        for n in nodes:
            out[n] = math.exp(s[n] - peak)
            mass += out[n]
        for n in nodes:
            out[n] /= mass


@kernel
def softmax_backward(spans: ndarray, out: ndarray, d_out: ndarray, d_s: ndarray) -> None:
    """Compute d_s_n = out_n (d_out_n − Σ_m out_m d_out_m).

    out, d_out, d_s: [node]
    """
    for graph in range(len(spans)):
        nodes = range(spans[graph, 0], spans[graph, 1])
        mean = 0.0
        for n in nodes:
            mean += out[n] * d_out[n]
        for n in nodes:
            d_s[n] = out[n] * (d_out[n] - mean)


@inlined
def _select(values: ndarray, low: int, high: int, place: int) -> None:
    """Reorder values[low..high] until `place` holds what a descending sort would put there.

    This is Hoare's selection, which takes linear time.
    """
    while low < high:
        pivot = values[place]
        left = low
        right = high
        while left <= right:
            while values[left] > pivot:
                left += 1
            while values[right] < pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left += 1
                right -= 1
        if right < place:
            low = left
        if place < left:
            high = right


@kernel
def top(spans: ndarray, s: ndarray, out: ndarray) -> None:
    """Write 1 / k for each graph's k highest scores, the earlier of equal ones, and else 0.

    s, out: [node]
    """
    for graph in range(len(spans)):
        start = spans[graph, 0]
        end = spans[graph, 1]
        keep = spans[graph, 2]
        for n in range(start, end):  # `out` serves as scratch space first
            out[n] = s[n]
        last_kept = start + keep - 1
        _select(out, start, end - 1, last_kept)
        lowest = out[last_kept]
        # Comparisons are counted as 0 or 1 below, because branches on scores would mispredict.
        room_for_ties = keep
        for n in range(start, end):
            room_for_ties -= s[n] > lowest
        for n in range(start, end):
            is_tie = s[n] == lowest
            room_for_ties -= is_tie
            is_kept = (s[n] > lowest) | (is_tie & (room_for_ties >= 0))
            out[n] = is_kept / keep


@kernel
def weighted_sum(spans: ndarray, h: ndarray, weight: ndarray, out: ndarray) -> None:
    """Compute out = Σ_n weight_n h_n.

    h: [node, unit]
    weight: [node]
    out: [graph, unit]
    """
    for graph in range(len(spans)):
        for unit in range(0, h.shape[1], LANES):
            summed = fill(0)
            for n in range(spans[graph, 0], spans[graph, 1]):
                summed += load(h, (n, unit)) * weight[n]
            store(out, (graph, unit), summed)


@kernel
def weighted_sum_backward(
    spans: ndarray, h: ndarray, weight: ndarray, d_out: ndarray, d_h: ndarray, d_weight: ndarray
) -> None:
    """Compute d_h_n = weight_n d_out and d_weight_n = d_out · h_n.

    h, d_h: [node, unit]
    weight, d_weight: [node]
    d_out: [graph, unit]
    """
    for graph in range(len(spans)):
        for n in range(spans[graph, 0], spans[graph, 1]):
            products = fill(0)
            for unit in range(0, h.shape[1], LANES):
                products += load(d_out, (graph, unit)) * load(h, (n, unit))
                store(d_h, (n, unit), load(d_out, (graph, unit)) * weight[n])
            d_weight[n] = total(products)


@kernel
def weighted_max(spans: ndarray, h: ndarray, weight: ndarray, kept: ndarray, out: ndarray) -> None:
    """Compute out = max_n weight_n h_n in each unit, over the nodes where `kept` is not 0.

    h: [node, unit]
    weight, kept: [node]
    out: [graph, unit]
    """
    for graph in range(len(spans)):
        for unit in range(0, h.shape[1], LANES):
            peak = fill(-math.inf)
            for n in range(spans[graph, 0], spans[graph, 1]):
                weighted = load(h, (n, unit)) * weight[n]
                peak = if_positive((weighted - peak) * kept[n], weighted, peak)
            store(out, (graph, unit), peak)


@kernel
def weighted_max_backward(
    spans: ndarray,
    h: ndarray,
    weight: ndarray,
    kept: ndarray,
    out: ndarray,
    d_out: ndarray,
    d_h: ndarray,
    d_weight: ndarray,
) -> None:
    """Give each unit's d_out to the first kept node that reached its maximum.

    With g_n as what node n is given, d_h_n = weight_n g_n and d_weight_n = g_n · h_n.

    h, d_h: [node, unit]
    weight, kept, d_weight: [node]. `d_weight` comes in as zeros.
    out, d_out: [graph, unit]
    """
    for graph in range(len(spans)):
        for unit in range(0, h.shape[1], LANES):
            peak = load(out, (graph, unit))
            waiting = load(d_out, (graph, unit))  # what no node has taken yet
            for n in range(spans[graph, 0], spans[graph, 1]):
                vector = load(h, (n, unit))
                taken = if_positive(peak - vector * weight[n], 0, waiting) if kept[n] else fill(0)
                waiting -= taken
                store(d_h, (n, unit), taken * weight[n])
                d_weight[n] += total(taken * vector)
