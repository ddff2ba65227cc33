"""The kernel that draws one replica's negatives."""

from numpy import ndarray, uint64

from supergat.draws import MIX_1, MIX_2, STRIDE
from supergat.ops.cpu.lanes import inlined, kernel

_LOW_32 = 0xFFFFFFFF


@inlined
def _draw_31(key: int, index: int) -> int:
    """The top 31 bits of `draws.draw`."""
    bits = ((index * STRIDE) ^ key) & _LOW_32
    bits = ((bits ^ (bits >> 16)) * MIX_1) & _LOW_32
    bits = ((bits ^ (bits >> 15)) * MIX_2) & _LOW_32
    return (bits ^ (bits >> 16)) >> 1


@kernel
def draw_negatives(
    keys: tuple[int, int],
    nodes: int,
    count: int,
    listed: bool,
    table: ndarray,
    places: ndarray,
    shift: int,
    found: ndarray,
    source: ndarray,
    target: ndarray,
) -> None:
    """See `NonEdges` for the table and `PairPool.shortcuts` for the places; `found` is scratch.

    Separate passes let the divisions and the cache misses of many pairs overlap.
    """
    for pair in range(len(found)):
        found[pair] = uint64(_draw_31(keys[0], pair) << 31 | _draw_31(keys[1], pair)) % uint64(
            count
        )
    if listed:
        for pair in range(len(found)):
            found[pair] = table[found[pair]]
    else:
        for pair in range(len(found)):
            source[pair] = places[found[pair] >> shift]
        for pair in range(len(found)):
            place = source[pair]
            while place < len(table) and table[place] <= found[pair]:
                place += 1
            found[pair] += place
    for pair in range(len(found)):
        row = uint64(found[pair]) // uint64(nodes)
        target[pair], source[pair] = row, uint64(found[pair]) - row * uint64(nodes)
