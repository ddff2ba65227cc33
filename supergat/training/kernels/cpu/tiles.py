"""A tile is eight rows of eight heads in one WIDE value: channels of a node, or eight pairs.

It is cut from an array's last two axes and stops at their ends; missing lanes read as 0. Where a
kernel takes a `Chunk`, a tile may also have only four rows, which halves the work on few channels.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from supergat.training.kernels.cpu.jit import inlined
from supergat.training.kernels.cpu.lanes import (
    HALF,
    LANES,
    WIDE,
    Chunk,
    Emitter,
    LanesType,
    intrinsic,
)

_AHEAD = 12  # pairs; on a large graph a node's row takes about that long to arrive
FULL_HEIGHT: Chunk = (0, 0)
_HALF_HEIGHT: Chunk = (0,)


def height_for(channels: int, heads: int) -> Chunk:
    """Choose the height of a layer's tiles. The choice changes speed, but no result."""
    # A single head gains little, and would cost most networks a second compilation.
    return _HALF_HEIGHT if channels * LANES <= HALF and heads > 1 else FULL_HEIGHT


def _access(tile: Emitter, kinds: Any, values: Any, move: Callable[..., None]) -> None:
    """Emit `move(emitter, address, mask, lanes)` for each way that a tile can lie in an array.

    `kinds` and `values` are as in `Emitter.locate`. `lanes` are those of the tile at that address.
    """
    builder = tile.builder
    row = Emitter(tile.context, builder, LANES)
    height = tile.width // LANES
    column = Emitter(tile.context, builder, height)
    address, shape, remaining = tile.locate(kinds, values)
    rows_left, heads_left = remaining[-2:]
    heads = shape[-1]
    number = heads_left.type
    done = builder.append_basic_block()

    def holds(left: Any, relation: str, right: int) -> Any:
        return builder.icmp_signed(relation, left, number(right))

    def row_by_row(mask: Any) -> None:
        for n in range(height):
            start = builder.gep(address, [builder.mul(heads, number(n))])
            move(row, start, mask, range(n * LANES, (n + 1) * LANES))
            with builder.if_then(holds(rows_left, "==", n + 1)):
                builder.branch(done)
        builder.branch(done)

    # Masked access is slow, so the common shapes come first and avoid it.
    with builder.if_then(builder.and_(holds(heads, "==", LANES), holds(rows_left, ">=", height))):
        move(tile, address, None, range(tile.width))
        builder.branch(done)
    with builder.if_then(holds(heads, "==", 1)):
        move(column, address, column.below(rows_left), range(0, tile.width, LANES))
        builder.branch(done)
    with builder.if_then(holds(heads_left, ">=", LANES)):
        row_by_row(None)
    row_by_row(row.below(heads_left))
    builder.position_at_end(done)


def _load_tile(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a load from the last two arguments, which are an array and an index."""
    width = signature.return_type.width
    tile = Emitter(context, builder, width)
    loaded = cgutils.alloca_once_value(builder, tile.constant(0.0))

    def move(emitter: Emitter, address: Any, mask: Any, lanes: range) -> None:
        part = tile.pick(emitter.load(address, mask), [n % len(lanes) for n in range(width)])
        order = [width + lanes.index(n) if n in lanes else n for n in range(width)]
        builder.store(tile.pick(builder.load(loaded), order, part), loaded)

    _access(tile, signature.args[-2:], values[-2:], move)
    return builder.load(loaded)


@intrinsic
def load_tile(_: Any, array: Any, index: Any) -> Any:
    """Read the tile whose first row and head are at `index`."""
    return LanesType(WIDE)(array, index), _load_tile


@intrinsic
def load_rows(_: Any, height: Any, array: Any, index: Any) -> Any:
    """Read a tile of a chosen height."""
    return LanesType(HALF * len(height))(height, array, index), _load_tile


@intrinsic
def store_tile(_: Any, array: Any, index: Any, tile: Any) -> Any:
    """Write a tile with its first row and head at `index`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def move(emitter: Emitter, address: Any, mask: Any, lanes: range) -> None:
            emitter.store(emitter.pick(values[2], lanes), address, mask)

        _access(Emitter(context, builder, tile.width), signature.args, values, move)

    return types.void(array, index, tile), emit


@intrinsic
def _prefetch_tile(_: Any, array: Any, index: Any, height: Any) -> Any:
    """Ask the processor to bring the tile at `index` into its cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        emitter = Emitter(context, builder, WIDE)
        number = ir.IntType(32)
        hints = [number(0), number(3), number(1)]  # to be read, to be kept near, and data
        address, _, _ = emitter.locate(signature.args, values)
        for start in range(0, HALF * len(height), 16):  # a cache line holds 16 lanes
            line = builder.gep(address, [number(start)])
            emitter.call("llvm.prefetch.p0", ir.VoidType(), line, *hints)

    return types.void(array, index, height), emit


@inlined
def prefetch_rows(height: Chunk, z: Any, nodes: Any, place: int, c: int, h: int) -> None:
    """Start fetching the tile of a node a little further along `nodes`, as if of eight heads."""
    _prefetch_tile(z, (nodes[min(place + _AHEAD, len(nodes) - 1)], c, h), height)


@inlined
def prefetch(z: Any, nodes: Any, place: int, c: int, h: int) -> None:
    prefetch_rows(FULL_HEIGHT, z, nodes, place, c, h)


@inlined
def add_tile(array: Any, index: tuple[int, ...], tile: Any) -> None:
    store_tile(array, index, load_tile(array, index) + tile)


@inlined
def add_rows(height: Chunk, array: Any, index: tuple[int, ...], tile: Any) -> None:
    store_tile(array, index, load_rows(height, array, index) + tile)


@intrinsic
def in_rows(_: Any, height: Any, lanes: Any) -> Any:
    """Do as `by_head` does, for a tile of a chosen height."""
    width = HALF * len(height)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return Emitter(context, builder, LANES).pick(values[1], [n % LANES for n in range(width)])

    return LanesType(width)(height, lanes), emit


def _widened(order: Iterable[int]) -> Any:
    """Return a function that makes a tile from LANES values, taken in this order."""

    def widen(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return Emitter(context, builder, LANES).pick(values[0], order)

        return LanesType(WIDE)(lanes), emit

    return intrinsic(widen)


def _summed(addends: Callable[[int], tuple[range, range]]) -> Any:
    """Return a function that sums a tile down to LANES values, halving it at each step.

    For a width, `addends` gives the two sets of lanes that are added to each other.
    """

    def add_up(_: Any, tile: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            emitter = Emitter(context, builder, WIDE)
            sums = values[0]
            while sums.type.count > LANES:
                left, right = addends(sums.type.count)
                sums = builder.fadd(emitter.pick(sums, left), emitter.pick(sums, right))
            return sums

        return LanesType(LANES)(tile), emit

    return intrinsic(add_up)


by_head = _widened([n % LANES for n in range(WIDE)])  # a value for each head, in every row
by_row = _widened([n // LANES for n in range(WIDE)])  # a value for each row, in every head
# A tile's sum over its rows, by head; and its sum over its heads, by row.
sum_rows = _summed(lambda width: (range(width // 2), range(width // 2, width)))
sum_heads = _summed(lambda width: (range(0, width, 2), range(1, width, 2)))
