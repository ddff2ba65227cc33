"""A tile is eight rows of eight heads in one WIDE value: channels of a node, or eight pairs.

It is cut from an array's last two axes and stops at their ends; missing lanes read as 0.
"""

from collections.abc import Callable, Iterable
from typing import Any

from numba import types
from numba.core import cgutils

from supergat.ops.cpu.jit import inlined
from supergat.ops.cpu.lanes import LANES, WIDE, Emitter, LanesType, intrinsic


def _access(tile: Emitter, kinds: Any, values: Any, move: Callable[..., None]) -> None:
    """Emit `move(emitter, address, mask, the tile's lanes that lie there)` for (array, index).
    With eight heads or one, the whole tile is one stretch of memory."""
    builder, row = tile.builder, Emitter(tile.context, tile.builder, LANES)
    address, shape, (*_, rows, room) = tile.locate(kinds, values)
    heads, number = shape[-1], room.type
    with builder.if_else(builder.icmp_signed("==", heads, number(LANES)), likely=True) as eight:
        with eight[0], builder.if_else(builder.icmp_signed(">=", rows, number(LANES))) as whole:
            with whole[0]:
                move(tile, address, None, range(WIDE))
            with whole[1]:
                move(tile, address, tile.below(builder.mul(rows, heads)), range(WIDE))
        with eight[1], builder.if_else(builder.icmp_signed("==", heads, number(1))) as one:
            with one[0]:
                move(row, address, row.below(rows), range(0, WIDE, LANES))
            with one[1]:
                for n in range(LANES):
                    count = builder.select(
                        builder.icmp_signed(">", rows, number(n)), room, number(0)
                    )
                    start = builder.gep(address, [builder.mul(heads, number(n))])
                    move(row, start, row.below(count), range(n * LANES, (n + 1) * LANES))


@intrinsic
def load_tile(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        tile = Emitter(context, builder, WIDE)
        loaded = cgutils.alloca_once_value(builder, tile.constant(0.0))

        def move(emitter: Emitter, address: Any, mask: Any, lanes: range) -> None:
            part = tile.pick(emitter.load(address, mask), [n % len(lanes) for n in range(WIDE)])
            order = [WIDE + lanes.index(n) if n in lanes else n for n in range(WIDE)]
            builder.store(tile.pick(builder.load(loaded), order, part), loaded)

        _access(tile, signature.args, values, move)
        return builder.load(loaded)

    return LanesType(WIDE)(array, index), emit


@intrinsic
def store_tile(_: Any, array: Any, index: Any, tile: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def move(emitter: Emitter, address: Any, mask: Any, lanes: range) -> None:
            emitter.store(emitter.pick(values[2], lanes), address, mask)

        _access(Emitter(context, builder, WIDE), signature.args, values, move)

    return types.void(array, index, tile), emit


@inlined
def add_tile(array: Any, index: tuple[int, ...], tile: Any) -> None:
    store_tile(array, index, load_tile(array, index) + tile)


def _widened(order: Iterable[int]) -> Any:
    def widen(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return Emitter(context, builder, LANES).pick(values[0], order)

        return LanesType(WIDE)(lanes), emit

    return intrinsic(widen)


def _summed(addends: Callable[[int], tuple[range, range]]) -> Any:
    def add_up(_: Any, tile: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            emitter, value = Emitter(context, builder, WIDE), values[0]
            while value.type.count > LANES:
                value = builder.fadd(*(emitter.pick(value, x) for x in addends(value.type.count)))
            return value

        return LanesType(LANES)(tile), emit

    return intrinsic(add_up)


by_head = _widened([n % LANES for n in range(WIDE)])  # a value for each head, in every row
by_row = _widened([n // LANES for n in range(WIDE)])  # a value for each row, in every head
sum_rows = _summed(lambda width: (range(width // 2), range(width // 2, width)))
sum_heads = _summed(lambda width: (range(0, width, 2), range(1, width, 2)))
