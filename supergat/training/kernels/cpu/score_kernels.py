"""The scores' arithmetic for lists of pairs, forwards and backwards. Each serves one replica.

z is [node, channel, head], a is [vector, channel, head] and e is [pair, head]; i is the target and
j the source. Gradients (`d_`) are added to what their arrays hold. Asserting that shapes are
equal lets the compiler drop branches from the loads and stores.
"""

from typing import Any

from numpy import ndarray

from supergat.models.scores.base import LEAKY_SLOPE
from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import (
    LANES,
    add,
    fill_wide,
    if_positive,
    if_set,
    larger,
    load,
    nonzero,
    sigmoid,
    store,
)
from supergat.training.kernels.cpu.tiles import (
    add_tile,
    by_head,
    load_tile,
    prefetch,
    store_tile,
    sum_rows,
)

TARGET, SOURCE = 0, 1
Two = tuple[ndarray, ...]


@inlined
def _leaky_relu(x: Any) -> Any:
    return if_positive(x, x, x * LEAKY_SLOPE)


@kernel
def node_terms(z: ndarray, a: ndarray, terms: ndarray) -> None:
    """a · [z_i ‖ z_j] is terms[TARGET, i] + terms[SOURCE, j]. `terms` comes in as zeros."""
    for h in range(0, z.shape[2], LANES):
        for c in range(0, z.shape[1], LANES):
            a_target, a_source = load_tile(a, (TARGET, c, h)), load_tile(a, (SOURCE, c, h))
            for node in range(len(z)):
                value = load_tile(z, (node, c, h))
                add(terms, (TARGET, node, h), sum_rows(value * a_target))
                add(terms, (SOURCE, node, h), sum_rows(value * a_source))


@kernel
def node_terms_backward(
    z: ndarray, a: ndarray, d_terms: ndarray, d_z: ndarray, d_a: ndarray
) -> None:
    for h in range(0, z.shape[2], LANES):
        for c in range(0, z.shape[1], LANES):
            a_target, a_source = load_tile(a, (TARGET, c, h)), load_tile(a, (SOURCE, c, h))
            d_a_target, d_a_source = fill_wide(0), fill_wide(0)
            for node in range(len(z)):
                d_i, d_j = load(d_terms, (TARGET, node, h)), load(d_terms, (SOURCE, node, h))
                if nonzero(d_i) | nonzero(d_j):
                    value = load_tile(z, (node, c, h))
                    d_a_target += value * by_head(d_i)
                    d_a_source += value * by_head(d_j)
                    add_tile(d_z, (node, c, h), a_target * by_head(d_i) + a_source * by_head(d_j))
            add_tile(d_a, (TARGET, c, h), d_a_target)
            add_tile(d_a, (SOURCE, c, h), d_a_source)


@inlined
def _sum(terms: ndarray, i: int, j: int, h: int) -> Any:
    return load(terms, (TARGET, i, h)) + load(terms, (SOURCE, j, h))


@inlined
def _sum_backward(i: int, j: int, h: int, d_sum: Any, d_terms: ndarray) -> None:
    add(d_terms, (TARGET, i, h), d_sum)
    add(d_terms, (SOURCE, j, h), d_sum)


@inlined
def _dot(z: ndarray, i: int, j: int, h: int) -> Any:
    products = fill_wide(0)
    for c in range(0, z.shape[1], LANES):
        products += load_tile(z, (i, c, h)) * load_tile(z, (j, c, h))
    return sum_rows(products)


@inlined
def _dot_backward(z: ndarray, i: int, j: int, h: int, d_dot: Any, d_z: ndarray) -> None:
    for c in range(0, z.shape[1], LANES):
        add_tile(d_z, (i, c, h), by_head(d_dot) * load_tile(z, (j, c, h)))
        add_tile(d_z, (j, c, h), by_head(d_dot) * load_tile(z, (i, c, h)))


@kernel
def additive(source: ndarray, target: ndarray, terms: ndarray, e: ndarray) -> None:
    for h in range(0, e.shape[1], LANES):
        for pair in range(len(e)):
            store(e, (pair, h), _leaky_relu(_sum(terms, target[pair], source[pair], h)))


@kernel
def additive_backward(
    source: ndarray, target: ndarray, terms: ndarray, d_e: ndarray, d_terms: ndarray
) -> None:
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            i, j = target[pair], source[pair]
            d_sum = load(d_e, (pair, h)) * if_positive(_sum(terms, i, j, h), 1, LEAKY_SLOPE)
            _sum_backward(i, j, h, d_sum, d_terms)


@kernel
def mixed(source: ndarray, target: ndarray, z: ndarray, terms: ndarray, e: ndarray) -> None:
    for h in range(0, e.shape[1], LANES):
        for pair in range(len(e)):
            i, j = target[pair], source[pair]
            prefetch(z, source, pair, 0, h)
            store(e, (pair, h), _leaky_relu(_sum(terms, i, j, h) * sigmoid(_dot(z, i, j, h))))


@kernel
def mixed_backward(
    source: ndarray,
    target: ndarray,
    z: ndarray,
    terms: ndarray,
    d_e: ndarray,
    d_z: ndarray,
    d_terms: ndarray,
) -> None:
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            i, j = target[pair], source[pair]
            prefetch(z, source, pair, 0, h)
            prefetch(d_z, source, pair, 0, h)
            summed, gate = _sum(terms, i, j, h), sigmoid(_dot(z, i, j, h))
            d_sum = load(d_e, (pair, h)) * if_positive(summed, 1, LEAKY_SLOPE) * gate
            _sum_backward(i, j, h, d_sum, d_terms)
            _dot_backward(z, i, j, h, d_sum * summed * (1 - gate), d_z)


@kernel
def dot(
    source: ndarray, target: ndarray, z: ndarray, scale: float, negative_slope: float, e: ndarray
) -> None:
    """LeakyReLU(scale × z_i · z_j). A negative slope of 1 leaves the product as it is."""
    for h in range(0, e.shape[1], LANES):
        for pair in range(len(e)):
            prefetch(z, source, pair, 0, h)
            prefetch(z, target, pair, 0, h)
            product = _dot(z, target[pair], source[pair], h) * scale
            store(e, (pair, h), if_positive(product, product, product * negative_slope))


@kernel
def dot_backward(
    source: ndarray,
    target: ndarray,
    z: ndarray,
    scale: float,
    negative_slope: float,
    d_e: ndarray,
    d_z: ndarray,
) -> None:
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            prefetch(z, source, pair, 0, h)
            prefetch(d_z, source, pair, 0, h)
            i, j, d_dot = target[pair], source[pair], load(d_e, (pair, h)) * scale
            if negative_slope != 1:
                d_dot *= if_positive(_dot(z, i, j, h), 1, negative_slope)
            _dot_backward(z, i, j, h, d_dot, d_z)


@inlined
def _v2(ends: Two, z: Two, a: ndarray, signs: ndarray, e: ndarray) -> None:
    (source, target), (z_l, z_r) = ends, z
    for h in range(0, e.shape[1], LANES):
        for c in range(0, z_l.shape[1], LANES):
            vector = load_tile(a, (0, c, h))
            for pair in range(len(e)):
                prefetch(z_l, source, pair, c, h)
                prefetch(z_r, target, pair, c, h)
                summed = load_tile(z_l, (source[pair], c, h)) + load_tile(z_r, (target[pair], c, h))
                signs[h // LANES, c // LANES, pair] = nonzero(larger(summed, 0))
                part = sum_rows(vector * larger(summed, summed * LEAKY_SLOPE))
                store(e, (pair, h), load(e, (pair, h)) + part if c else part)


@kernel
def v2(ends: Two, z: Two, a: ndarray, signs: ndarray, e: ndarray) -> None:
    """`signs` [head tile, channel tile, pair] gets a bit for each positive input of LeakyReLU."""
    assert z[0].shape == z[1].shape and e.shape[1] == z[0].shape[2]
    if e.shape[1] == 1:  # a copy of its own, compiled for one head, is faster
        return _v2(ends, z, a, signs, e)
    return _v2(ends, z, a, signs, e)


@kernel
def v2_backward(
    source: ndarray, target: ndarray, signs: ndarray, d_e: ndarray, by_j: ndarray, by_i: ndarray
) -> None:
    """Sums d_e times LeakyReLU's slope by source and by target. The signs spare reading z again,
    and `v2_nodes_backward` multiplies by a once for each node."""
    assert by_j.shape == by_i.shape and d_e.shape[1] == by_j.shape[2]
    for h in range(0, d_e.shape[1], LANES):
        for c in range(0, by_j.shape[1], LANES):
            for pair in range(len(d_e)):
                prefetch(by_j, source, pair, c, h)
                prefetch(by_i, target, pair, c, h)
                upstream, positive = load(d_e, (pair, h)), signs[h // LANES, c // LANES, pair]
                slope = if_set(positive, by_head(upstream), by_head(upstream * LEAKY_SLOPE))
                add_tile(by_j, (source[pair], c, h), slope)
                add_tile(by_i, (target[pair], c, h), slope)


@kernel
def v2_nodes_backward(z: Two, a: ndarray, by_j: ndarray, d_z: Two, d_a: ndarray) -> None:
    """d_z[1] comes in holding the sums by target, since nothing else adds to it."""
    z_l, z_r = z
    assert z_l.shape == z_r.shape == by_j.shape == d_z[0].shape == d_z[1].shape
    for h in range(0, z_l.shape[2], LANES):
        for c in range(0, z_l.shape[1], LANES):
            vector, d_vector = load_tile(a, (0, c, h)), fill_wide(0)
            for node in range(len(z_l)):
                at = (node, c, h)
                as_source, as_target = load_tile(by_j, at), load_tile(d_z[1], at)
                if nonzero(as_source) | nonzero(as_target):
                    d_vector += as_source * load_tile(z_l, at) + as_target * load_tile(z_r, at)
                    add_tile(d_z[0], at, as_source * vector)
                    store_tile(d_z[1], at, as_target * vector)
            add_tile(d_a, (0, c, h), d_vector)
