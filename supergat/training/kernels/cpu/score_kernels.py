"""The first half of Eq. 1: each score's e for a list of pairs, forwards and backwards.

These arrays have the same shape in every kernel, and so do their gradients:

    source, target: [pair], which are j and i
    z: [node, channel, head]
    a: [vector, channel, head]
    terms: [2, node, head]
    e: [pair, head]

Gradients are added to what their arrays hold. Asserting that shapes are equal lets the compiler
drop branches from the loads and stores.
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

TARGET, SOURCE = range(2)  # the rows of `a` and of `terms`
Ends = tuple[ndarray, ndarray]  # the source and the target of each pair
LeftAndRight = tuple[ndarray, ...]  # GATv2's two projections: W_l h for sources, W_r h for targets


@inlined
def _leaky_relu(x: Any) -> Any:
    return if_positive(x, x, x * LEAKY_SLOPE)


@kernel
def node_terms(z: ndarray, a: ndarray, terms: ndarray) -> None:
    """Split a · [z_i ‖ z_j] into one term for each node, so that pairs need no channels.

        terms[TARGET, i] = a[TARGET] · z_i
        terms[SOURCE, j] = a[SOURCE] · z_j

    z: [node, channel, head]
    a: [2, channel, head]
    terms: [2, node, head], which comes in as zeros
    """
    for h in range(0, z.shape[2], LANES):
        for c in range(0, z.shape[1], LANES):
            a_target = load_tile(a, (TARGET, c, h))
            a_source = load_tile(a, (SOURCE, c, h))
            for node in range(len(z)):
                value = load_tile(z, (node, c, h))
                add(terms, (TARGET, node, h), sum_rows(value * a_target))
                add(terms, (SOURCE, node, h), sum_rows(value * a_source))


@kernel
def node_terms_backward(
    z: ndarray, a: ndarray, d_terms: ndarray, d_z: ndarray, d_a: ndarray
) -> None:
    """Pass d_terms, [2, node, head], on to z and a. For each end, TARGET and SOURCE:

    d_z_n += d_terms[end, n] a[end]
    d_a[end] += Σ_n d_terms[end, n] z_n
    """
    for h in range(0, z.shape[2], LANES):
        for c in range(0, z.shape[1], LANES):
            a_target = load_tile(a, (TARGET, c, h))
            a_source = load_tile(a, (SOURCE, c, h))
            d_a_target = d_a_source = fill_wide(0)
            for node in range(len(z)):
                d_i = load(d_terms, (TARGET, node, h))
                d_j = load(d_terms, (SOURCE, node, h))
                if nonzero(d_i) | nonzero(d_j):
                    value = load_tile(z, (node, c, h))
                    d_a_target += value * by_head(d_i)
                    d_a_source += value * by_head(d_j)
                    add_tile(d_z, (node, c, h), a_target * by_head(d_i) + a_source * by_head(d_j))
            add_tile(d_a, (TARGET, c, h), d_a_target)
            add_tile(d_a, (SOURCE, c, h), d_a_source)


@inlined
def _term_sum(terms: ndarray, i: int, j: int, h: int) -> Any:
    """Return a · [z_i ‖ z_j] for the heads from h on."""
    return load(terms, (TARGET, i, h)) + load(terms, (SOURCE, j, h))


@inlined
def _term_sum_backward(i: int, j: int, h: int, d_sum: Any, d_terms: ndarray) -> None:
    add(d_terms, (TARGET, i, h), d_sum)
    add(d_terms, (SOURCE, j, h), d_sum)


@inlined
def _dot(z: ndarray, i: int, j: int, h: int) -> Any:
    """Return z_i · z_j for the heads from h on."""
    products = fill_wide(0)
    for c in range(0, z.shape[1], LANES):
        products += load_tile(z, (i, c, h)) * load_tile(z, (j, c, h))
    return sum_rows(products)


@inlined
def _dot_backward(z: ndarray, i: int, j: int, h: int, d_dot: Any, d_z: ndarray) -> None:
    """Add d_dot z_j to d_z_i, and d_dot z_i to d_z_j."""
    for c in range(0, z.shape[1], LANES):
        add_tile(d_z, (i, c, h), by_head(d_dot) * load_tile(z, (j, c, h)))
        add_tile(d_z, (j, c, h), by_head(d_dot) * load_tile(z, (i, c, h)))


@kernel
def additive(source: ndarray, target: ndarray, terms: ndarray, e: ndarray) -> None:
    """Compute GAT's score, e_ij = LeakyReLU(a · [z_i ‖ z_j]) (Eq. 1).

    source, target: [pair]
    terms: [2, node, head], from `node_terms`
    e: [pair, head]
    """
    for h in range(0, e.shape[1], LANES):
        for pair in range(len(e)):
            store(e, (pair, h), _leaky_relu(_term_sum(terms, target[pair], source[pair], h)))


@kernel
def additive_backward(
    source: ndarray, target: ndarray, terms: ndarray, d_e: ndarray, d_terms: ndarray
) -> None:
    """Add d_e_ij LeakyReLU'(a · [z_i ‖ z_j]) to d_terms[TARGET, i] and to d_terms[SOURCE, j].

    d_e: [pair, head]
    terms, d_terms: [2, node, head]
    """
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            i = target[pair]
            j = source[pair]
            summed = _term_sum(terms, i, j, h)
            d_sum = load(d_e, (pair, h)) * if_positive(summed, 1, LEAKY_SLOPE)
            _term_sum_backward(i, j, h, d_sum, d_terms)


@kernel
def mixed(source: ndarray, target: ndarray, z: ndarray, terms: ndarray, e: ndarray) -> None:
    """Compute the MX score, e_ij = LeakyReLU(a · [z_i ‖ z_j] × σ(z_i · z_j)) (Eq. 1).

    z: [node, channel, head]
    terms: [2, node, head], from `node_terms`
    e: [pair, head]
    """
    for h in range(0, e.shape[1], LANES):
        for pair in range(len(e)):
            i = target[pair]
            j = source[pair]
            prefetch(z, source, pair, 0, h)
            summed = _term_sum(terms, i, j, h)
            gate = sigmoid(_dot(z, i, j, h))
            store(e, (pair, h), _leaky_relu(summed * gate))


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
    """Pass d_e, [pair, head], on to d_terms and d_z.

    With sum = a · [z_i ‖ z_j] and gate = σ(z_i · z_j), which is positive:

        d_sum = d_e LeakyReLU'(sum) gate
        d_dot = d_sum × sum × (1 − gate)
    """
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            i = target[pair]
            j = source[pair]
            prefetch(z, source, pair, 0, h)
            prefetch(d_z, source, pair, 0, h)
            summed = _term_sum(terms, i, j, h)
            gate = sigmoid(_dot(z, i, j, h))
            d_sum = load(d_e, (pair, h)) * if_positive(summed, 1, LEAKY_SLOPE) * gate
            _term_sum_backward(i, j, h, d_sum, d_terms)
            _dot_backward(z, i, j, h, d_sum * summed * (1 - gate), d_z)


@kernel
def dot(
    source: ndarray, target: ndarray, z: ndarray, scale: float, negative_slope: float, e: ndarray
) -> None:
    """Compute e_ij = LeakyReLU(scale × z_i · z_j), which is the SD score (Eq. 1).

    A negative slope of 1 leaves the product as it is, for the logit of φ (Eq. 2).

    z: [node, channel, head]
    e: [pair, head]
    """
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
    """Pass d_e, [pair, head], on to d_z, through d_dot = scale × d_e LeakyReLU'(z_i · z_j)."""
    for h in range(0, d_e.shape[1], LANES):
        for pair in range(len(d_e)):
            prefetch(z, source, pair, 0, h)
            prefetch(d_z, source, pair, 0, h)
            i = target[pair]
            j = source[pair]
            d_dot = load(d_e, (pair, h)) * scale
            if negative_slope != 1:
                d_dot *= if_positive(_dot(z, i, j, h), 1, negative_slope)
            _dot_backward(z, i, j, h, d_dot, d_z)


@inlined
def _v2(ends: Ends, z: LeftAndRight, a: ndarray, signs: ndarray, e: ndarray) -> None:
    """Do the work of `v2`, which compiles two copies of this."""
    source, target = ends
    z_l, z_r = z
    for h in range(0, e.shape[1], LANES):
        for c in range(0, z_l.shape[1], LANES):
            vector = load_tile(a, (0, c, h))
            for pair in range(len(e)):
                prefetch(z_l, source, pair, c, h)
                prefetch(z_r, target, pair, c, h)
                summed = load_tile(z_l, (source[pair], c, h)) + load_tile(z_r, (target[pair], c, h))
                signs[h // LANES, c // LANES, pair] = nonzero(larger(summed, 0))
                part = sum_rows(vector * larger(summed, summed * LEAKY_SLOPE))
                if c > 0:  # `e` holds the sum over the earlier channels
                    part = load(e, (pair, h)) + part
                store(e, (pair, h), part)


@kernel
def v2(ends: Ends, z: LeftAndRight, a: ndarray, signs: ndarray, e: ndarray) -> None:
    """Compute GATv2's score, e_ij = a · LeakyReLU(z_l[j] + z_r[i]) (Eq. 1).

    z: z_l and z_r, each [node, channel, head]
    a: [1, channel, head]
    signs: [head tile, channel tile, pair], which gets a bit for each positive input of LeakyReLU
    e: [pair, head]
    """
    assert z[0].shape == z[1].shape and e.shape[1] == z[0].shape[2]
    if e.shape[1] == 1:  # a copy of its own, compiled for one head, is faster
        return _v2(ends, z, a, signs, e)
    return _v2(ends, z, a, signs, e)


@kernel
def v2_backward(
    source: ndarray,
    target: ndarray,
    signs: ndarray,
    d_e: ndarray,
    by_source: ndarray,
    by_target: ndarray,
) -> None:
    """Sum d_e_ij LeakyReLU'(z_l[j] + z_r[i]) into by_source[j] and by_target[i].

    The signs spare reading z again, and `v2_nodes_backward` multiplies by a once for each node.

    signs: [head tile, channel tile, pair], from `v2`
    d_e: [pair, head]
    by_source, by_target: [node, channel, head]
    """
    assert by_source.shape == by_target.shape and d_e.shape[1] == by_source.shape[2]
    for h in range(0, d_e.shape[1], LANES):
        for c in range(0, by_source.shape[1], LANES):
            for pair in range(len(d_e)):
                prefetch(by_source, source, pair, c, h)
                prefetch(by_target, target, pair, c, h)
                upstream = load(d_e, (pair, h))
                positive = signs[h // LANES, c // LANES, pair]
                slope = if_set(positive, by_head(upstream), by_head(upstream * LEAKY_SLOPE))
                add_tile(by_source, (source[pair], c, h), slope)
                add_tile(by_target, (target[pair], c, h), slope)


@kernel
def v2_nodes_backward(
    z: LeftAndRight, a: ndarray, by_source: ndarray, d_z: LeftAndRight, d_a: ndarray
) -> None:
    """Turn the sums of `v2_backward`, each [node, channel, head], into d_z and d_a.

        d_z_l += a × by_source
        d_z_r = a × by_target
        d_a += Σ_n by_source[n] z_l[n] + by_target[n] z_r[n]

    d_z_r comes in holding by_target, since nothing else adds to it.
    """
    z_l, z_r = z
    d_z_l, d_z_r = d_z
    assert z_l.shape == z_r.shape == by_source.shape == d_z_l.shape == d_z_r.shape
    for h in range(0, z_l.shape[2], LANES):
        for c in range(0, z_l.shape[1], LANES):
            vector = load_tile(a, (0, c, h))
            d_vector = fill_wide(0)
            for node in range(len(z_l)):
                at = (node, c, h)
                as_source = load_tile(by_source, at)
                as_target = load_tile(d_z_r, at)
                if nonzero(as_source) | nonzero(as_target):
                    d_vector += as_source * load_tile(z_l, at) + as_target * load_tile(z_r, at)
                    add_tile(d_z_l, at, as_source * vector)
                    store_tile(d_z_r, at, as_target * vector)
            add_tile(d_a, (0, c, h), d_vector)
