"""A SIMD value type for numba: several float32 lanes that arithmetic treats as one number.

LLVM vectorises a loop over heads well only when their count is a compile-time constant, and that
would recompile whenever a slider moves. Explicit lanes give one compilation for every shape.
Loads and stores run along an array's last axis and stop at its end; missing lanes read as 0.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.cpython.unsafe import numbers as unsafe
from numba.extending import lower_builtin, models, register_model, type_callable

from supergat.core.draws import MIX_1, MIX_2, STRIDE
from supergat.training.kernels.cpu.jit import inlined

LANES = 8  # one per attention head
WIDE = 64  # for long rows; LLVM splits it over as many registers as the processor needs
HALF = WIDE // 2
# How much of a row a kernel takes at a time: HALF lanes for each item. numba compiles a tuple's
# length in, which it would not do with a number.
Chunk = tuple[int, ...]
_IN_REGISTERS = 512 if "+avx512f" in get_host_cpu_features() else 128  # lanes
# As Any, because mypy would take an intrinsic's typing context for its first argument.
intrinsic: Any = numba.extending.intrinsic
trailing_zeros: Any = unsafe.trailing_zeros
_FLOAT = ir.FloatType()
_INT = ir.IntType(32)


class LanesType(types.Type):
    """numba's type for so many float32 lanes."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    """Tells numba that lanes are an LLVM vector."""

    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(_FLOAT, lanes.width))


class Emitter:
    """Writes LLVM instructions for vectors of one width."""

    def __init__(self, context: Any, builder: Any, width: int) -> None:
        self.context = context
        self.builder = builder
        self.width = width
        self.floats = ir.VectorType(_FLOAT, width)
        self.ints = ir.VectorType(_INT, width)
        self.positions = ir.Constant(self.ints, list(range(width)))

    def constant(self, value: float) -> Any:
        """Put a Python number in every lane: an int as an integer, and a float as a float."""
        vector_type = self.ints if isinstance(value, int) else self.floats
        return ir.Constant(vector_type, [value] * self.width)

    def spread(self, scalar: Any) -> Any:
        """Put a compiled scalar in every lane."""
        empty = ir.Constant(ir.VectorType(scalar.type, self.width), ir.Undefined)
        one = self.builder.insert_element(empty, scalar, _INT(0))
        return self.builder.shuffle_vector(one, empty, self.constant(0))

    def as_floats(self, value: Any, kind: Any) -> Any:
        """Return lanes as they are, and spread a number of numba's type `kind` as floats."""
        if isinstance(kind, LanesType):
            return value
        return self.spread(self.context.cast(self.builder, value, kind, types.float32))

    def as_ints(self, value: Any, kind: Any) -> Any:
        """Spread a number of numba's type `kind` as integers."""
        return self.spread(self.context.cast(self.builder, value, kind, types.int32))

    def call(self, name: str, returns: Any, *arguments: Any, **options: Any) -> Any:
        """Call an LLVM intrinsic. A {} in its name stands for this vector type."""
        signature = ir.FunctionType(returns, [argument.type for argument in arguments])
        name = name.format(f"v{self.width}f32")
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments, **options)

    def multiply_add(self, a: Any, b: Any, c: Any) -> Any:
        return self.call("llvm.fmuladd.{}", self.floats, a, b, c)

    def larger(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered("<", a, b), b, a)

    def below(self, count: Any) -> Any:
        """Return a mask of the first `count` lanes."""
        return self.builder.icmp_signed("<", self.positions, self.as_ints(count, types.intp))

    def pick(self, lanes: Any, order: Iterable[int], more: Any = None) -> Any:
        """Return the lanes with these numbers. Numbers past the last lane run on into `more`."""
        numbers = list(order)
        indices = ir.Constant(ir.VectorType(_INT, len(numbers)), numbers)
        return self.builder.shuffle_vector(lanes, lanes if more is None else more, indices)

    def load(self, address: Any, mask: Any) -> Any:
        """Read the lanes that the mask allows, or all without one. The others are 0."""
        vector = self.builder.bitcast(address, self.floats.as_pointer())
        if mask is None:
            return self.builder.load(vector, align=4, typ=self.floats)
        zeros = self.constant(0.0)
        return self.call("llvm.masked.load.{}.p0", self.floats, vector, _INT(4), mask, zeros)

    def store(self, lanes: Any, address: Any, mask: Any) -> None:
        """Write the lanes that the mask allows, or all without one."""
        vector = self.builder.bitcast(address, self.floats.as_pointer())
        if mask is None:
            self.builder.store(lanes, vector, align=4)
        else:
            self.call("llvm.masked.store.{}.p0", ir.VoidType(), lanes, vector, _INT(4), mask)

    def locate(self, kinds: Any, values: Any) -> tuple[Any, list[Any], list[Any]]:
        """Return an element's address, its array's shape, and what is left of each axis from it.

        `values` begins with an array and an index, and `kinds` with numba's types for them.
        """
        array_kind, index_kinds = kinds[:2]
        if array_kind.dtype != types.float32 or array_kind.layout != "C":  # lanes read raw memory
            raise TypeError(f"Kernels take contiguous float32 arrays, not {array_kind}.")
        context = self.context
        builder = self.builder
        array = context.make_array(array_kind)(context, builder, values[0])
        parts = zip(cgutils.unpack_tuple(builder, values[1]), index_kinds, strict=True)
        index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
        address = cgutils.get_item_pointer(context, builder, array_kind, array, index)
        shape = cgutils.unpack_tuple(builder, array.shape)
        return address, shape, list(map(builder.sub, shape, index))

    def access(self, kinds: Any, values: Any, move: Callable[..., None]) -> None:
        """Emit `move(emitter, address, mask)` once for each way that an array's row can end.

        `kinds` and `values` are as in `locate`.
        """
        builder = self.builder
        address, _, remaining = self.locate(kinds, values)
        room = remaining[-1]
        # Masked access is slow, so whole vectors and single heads avoid it.
        fits = builder.icmp_signed(">=", room, room.type(self.width))
        with builder.if_else(fits, likely=True) as (whole, partial):
            with whole:
                move(self, address, None)
            with partial:
                is_single = builder.icmp_signed("==", room, room.type(1))
                with builder.if_else(is_single) as (single, several):
                    with single:
                        move(Emitter(self.context, builder, 1), address, None)
                    with several:
                        move(self, address, self.below(room))

    def exp(self, x: Any) -> Any:
        """Compute exp(x) for x ≤ 88, as 2^n · exp(r) with |r| ≤ ln 2 / 2.

        Below -87 it stays at exp(-87).
        """
        builder = self.builder
        constant = self.constant
        x = self.larger(x, constant(-87.0))
        rounder = constant(1.5 * 2**23)  # adding it leaves the nearest integer in the low bits
        shifted = self.multiply_add(x, constant(1 / math.log(2)), rounder)
        n = builder.fsub(shifted, rounder)
        coarse = 355 / 512  # ln 2 in two parts, the first exact in float32
        r = self.multiply_add(n, constant(-coarse), x)
        r = self.multiply_add(n, constant(coarse - math.log(2)), r)
        series = constant(1 / math.factorial(6))
        for power in range(5, -1, -1):
            series = self.multiply_add(series, r, constant(1 / math.factorial(power)))
        exponent = builder.add(builder.bitcast(shifted, self.ints), constant(127))
        two_to_the_n = builder.bitcast(builder.shl(exponent, constant(23)), self.floats)
        return builder.fmul(series, two_to_the_n)


def _lanewise(function: Any, emit: Callable[..., Any], arity: int) -> Any:
    """Teach numba `function` on lanes; plain numbers among its arguments go to every lane."""

    def result(*kinds: Any) -> LanesType | None:
        return next((kind for kind in kinds if isinstance(kind, LanesType)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = Emitter(context, builder, signature.return_type.width)
        return emit(emitter, *map(emitter.as_floats, values, signature.args))

    # numba reads a typer's signature, so each number of arguments needs its own.
    typers = (lambda a: result(a), lambda a, b: result(a, b), lambda a, b, c: result(a, b, c))
    type_callable(function)(lambda _: typers[arity - 1])
    lower_builtin(function, LanesType, *[types.Any] * (arity - 1))(lower)
    if arity == 2:
        lower_builtin(function, types.Number, LanesType)(lower)
    return function


def _arithmetic(instruction: str) -> Callable[..., Any]:
    """Return what emits one arithmetic instruction. LLVM may fuse a product with a sum."""
    return lambda emitter, a, b: getattr(emitter.builder, instruction)(a, b, flags=["contract"])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _lanewise(getattr(operator, _name), _arithmetic(_instruction), 2)
    _lanewise(getattr(operator, f"i{_name}"), _arithmetic(_instruction), 2)


def _if_positive(emitter: Emitter, x: Any, then: Any, otherwise: Any) -> Any:
    positive = emitter.builder.fcmp_ordered(">", x, emitter.constant(0.0))
    return emitter.builder.select(positive, then, otherwise)


# The lambdas are only names for numba to recognise; they never run.
exp = _lanewise(lambda x: ..., Emitter.exp, 1)
sqrt = _lanewise(lambda x: ..., lambda e, x: e.call("llvm.sqrt.{}", e.floats, x), 1)
larger = _lanewise(lambda a, b: ..., Emitter.larger, 2)
if_positive = _lanewise(lambda x, then, otherwise: ..., _if_positive, 3)


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a load from the last two arguments, which are an array and an index."""
    width = signature.return_type.width
    emitter = Emitter(context, builder, width)
    loaded = cgutils.alloca_once(builder, emitter.floats)

    def move(part: Emitter, address: Any, mask: Any) -> None:
        order = [min(n, part.width) for n in range(width)]  # pads a narrower part with zeros
        padded = part.pick(part.load(address, mask), order, part.constant(0.0))
        builder.store(padded, loaded)

    emitter.access(signature.args[-2:], values[-2:], move)
    return builder.load(loaded)


def _fill(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit lanes that all hold the last argument."""
    emitter = Emitter(context, builder, signature.return_type.width)
    return emitter.as_floats(values[-1], signature.args[-1])


def _of_width(width: int) -> tuple[Any, Any]:
    """Return `fill(value)` and `load(array, index)` for so many lanes."""

    @intrinsic
    def fill(_: Any, value: Any) -> Any:
        return LanesType(width)(value), _fill

    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        return LanesType(width)(array, index), _load

    return fill, load


fill, load = _of_width(LANES)
fill_wide, load_wide = _of_width(WIDE)


def chunk_for(units: int, held: int = 1) -> Chunk:
    """Choose the chunk for rows of so many units. The choice changes speed, but no result.

    `held` is how many chunks the kernel keeps in registers at once.
    """
    wide_chunks_fit = 2 * held * WIDE <= _IN_REGISTERS
    if units > HALF and wide_chunks_fit:
        return (0, 0)
    return (0,)


@intrinsic
def fill_chunk(_: Any, chunk: Any, value: Any) -> Any:
    return LanesType(HALF * len(chunk))(chunk, value), _fill


@intrinsic
def load_chunk(_: Any, chunk: Any, array: Any, index: Any) -> Any:
    return LanesType(HALF * len(chunk))(chunk, array, index), _load


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes along an array's last axis, from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def move(part: Emitter, address: Any, mask: Any) -> None:
            part.store(part.pick(values[2], range(part.width)), address, mask)

        Emitter(context, builder, lanes.width).access(signature.args, values, move)

    return types.void(array, index, lanes), emit


@inlined
def add(array: Any, index: tuple[int, ...], lanes: Any) -> None:
    """Add LANES values to an array, from `index` on."""
    store(array, index, load(array, index) + lanes)


@inlined
def sigmoid(x: Any) -> Any:
    small = exp(0 - larger(x, 0 - x))  # exp(-|x|), which cannot overflow
    return if_positive(x, 1, small) / (small + 1)


@intrinsic
def nonzero(_: Any, lanes: Any) -> Any:
    """Return an integer whose bit n says that lane n is not 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = Emitter(context, builder, lanes.width).constant(0.0)
        mask = builder.fcmp_unordered("!=", values[0], zeros)
        return builder.zext(builder.bitcast(mask, ir.IntType(lanes.width)), ir.IntType(64))

    return types.int64(lanes), emit


@intrinsic
def if_set(_: Any, bits: Any, then: Any, otherwise: Any) -> Any:
    """Take lane n from `then` where bit n is set, and from `otherwise` where it is not."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.bitcast(values[0], ir.VectorType(ir.IntType(1), WIDE))
        return builder.select(mask, values[1], values[2])

    return then(types.int64, then, otherwise), emit


@intrinsic
def first_lanes(_: Any, lanes: Any, count: Any) -> Any:
    """Keep the first `count` lanes, and zero those after them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = Emitter(context, builder, lanes.width)
        return builder.select(emitter.below(values[1]), values[0], emitter.constant(0.0))

    return lanes(lanes, types.intp), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """Return the sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = Emitter(context, builder, lanes.width)
        name = "llvm.vector.reduce.fadd.{}"
        return emitter.call(name, _FLOAT, _FLOAT(-0.0), values[0], fastmath=("reassoc",))

    return types.float32(lanes), emit


@intrinsic
def keep_drawn(_: Any, lanes: Any, key: Any, start: Any, threshold: Any) -> Any:
    """Zero lane n unless the top 24 bits of `draws.draw(key, start + n)` are below threshold."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = Emitter(context, builder, lanes.width)
        keys, starts, limit = map(emitter.as_ints, values[1:], signature.args[1:])
        bits = builder.mul(builder.add(starts, emitter.positions), emitter.constant(STRIDE))
        bits = builder.xor(bits, keys)
        for shift, factor in ((16, MIX_1), (15, MIX_2), (16, 1)):
            bits = builder.xor(bits, builder.lshr(bits, emitter.constant(shift)))
            bits = builder.mul(bits, emitter.constant(factor))
        kept = builder.icmp_unsigned("<", builder.lshr(bits, emitter.constant(8)), limit)
        return builder.select(kept, values[0], emitter.constant(0.0))

    return lanes(lanes, key, start, threshold), emit
