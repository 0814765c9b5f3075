"""Lanes: 16 doubles or 32 floats that compiled code handles as one number.

numba vectorises only simple loops, and keeps no vector in a register from one loop to the next.
This type says it outright, in LLVM's portable vectors, which become whatever the processor has.
Arithmetic mixes lanes with plain numbers. Each lane rounds as a plain number would.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

Lanes = Any  # in annotations: a value that exists only inside compiled code
WIDTH = 16
NARROW_WIDTH = 32

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
# As many running sums of lanes as fit in the processor's registers.
REGISTER_ROWS = 6 if "+avx512f" in _FEATURES else 3


def aligned(shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """An empty array that starts on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = WIDTH if dtype == types.float64 else NARROW_WIDTH
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _shuffle(builder: Any, vector: Any, places: Any) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))
    return builder.shuffle_vector(vector, vector, picks)


def _spread(context: Any, builder: Any, value: Any, source: Any, kind: _LanesType) -> Any:
    if source == kind:
        return value
    number = context.cast(builder, value, source, kind.dtype)
    blank = ir.Constant(context.get_value_type(kind), ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * kind.count)


def _operation(build: Callable[..., Any], *names: Any, returns: Any = None) -> Any:
    """Teach numba `build(builder, *vectors)`, under the given operators or as a new function."""

    def function(*arguments: Any) -> Any:
        raise TypeError("Lanes exist only in compiled code.")

    def lanes_among(kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)

    def typer(first: Any, second: Any = None, third: Any = None) -> Any:
        kind = lanes_among((first, second, third))
        return kind and (returns or kind)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = lanes_among(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_spread(context, builder, *pair, kind) for pair in pairs))

    for name in names or (function,):
        type_callable(name)(lambda context: typer)
        lower_builtin(name, _LanesType, types.VarArg(types.Any))(lower)
        lower_builtin(name, types.Number, _LanesType, types.VarArg(types.Any))(lower)
    return function


def _llvm(name: str) -> Callable[..., Any]:
    def build(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
        signature = ir.FunctionType(kind, [kind] * len(vectors))
        declared = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(declared, vectors)

    return build


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    # Halving in a fixed order gives the same bits on every processor.
    def build(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low = _shuffle(builder, vector, range(half))
            vector = combine(builder, low, _shuffle(builder, vector, range(half, 2 * half)))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return build


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


def _count_below(builder: Any, count: Any, a: Any, b: Any) -> Any:
    one_more = builder.fadd(count, ir.Constant(a.type, [1.0] * a.type.count))
    return builder.select(builder.fcmp_ordered("<", a, b), one_more, count)


def _where_positive(builder: Any, value: Any, test: Any) -> Any:
    zero = ir.Constant(value.type, None)
    return builder.select(builder.fcmp_ordered(">", test, zero), value, zero)


def _low_bits_as_exponent(builder: Any, a: Any) -> Any:
    whole = ir.VectorType(ir.IntType(64), WIDTH)
    moved = builder.shl(builder.bitcast(a, whole), ir.Constant(whole, [52] * WIDTH))
    return builder.bitcast(moved, a.type)


_operation(ir.IRBuilder.fadd, operator.add, operator.iadd)
_operation(ir.IRBuilder.fsub, operator.sub)
_operation(ir.IRBuilder.fmul, operator.mul, operator.imul)
_operation(_llvm("fabs"), abs)
root = _operation(_llvm("sqrt"))
multiply_add = _operation(_llvm("fmuladd"))  # a * b + c, fused where the processor can
larger = _operation(_pick(">"))
smaller = _operation(_pick("<"))
total = _operation(_fold(ir.IRBuilder.fadd), returns=types.float64)
greatest = _operation(_fold(_pick(">")), returns=types.float64)
least = _operation(_fold(_pick("<")), returns=types.float64)
at_most = _operation(_at_most, returns=types.int64)  # bit i is set where a[i] <= b[i]
count_below = _operation(_count_below)  # count + (a < b)
where_positive = _operation(_where_positive)  # value where test > 0, else 0
low_bits_as_exponent = _operation(_low_bits_as_exponent)


def _primitive(definition: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=definition.__name__ == "on_stack")(definition)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    lanes = context.get_value_type(_LanesType(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [values[1]]), lanes.as_pointer())


@_primitive
def load(typing: Any, array: Any, start: Any) -> Any:
    """The lanes at flat position `start` of a contiguous array."""

    def build(*site: Any) -> Any:
        return site[1].load(_address(*site), align=1)

    return _LanesType(array.dtype)(array, types.intp), build


@_primitive
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write lanes at flat position `start` of a contiguous array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, types.intp, lanes), build


@_primitive
def gather(typing: Any, array: Any, starts: Any, shift: Any) -> Any:
    """The lanes `array.flat[starts[lane] + shift]`."""
    kind = _LanesType(array.dtype)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[2]])
        places = context.make_array(starts)(context, builder, values[1]).data
        lanes = ir.Constant(context.get_value_type(kind), ir.Undefined)
        for lane in map(ir.IntType(32), range(kind.count)):
            place = builder.load(builder.gep(places, [lane]))
            lanes = builder.insert_element(lanes, builder.load(builder.gep(data, [place])), lane)
        return lanes

    return kind(array, starts, types.intp), build


@_primitive
def lane_of(typing: Any, lanes: Any, lane: Any) -> Any:
    """The number in one lane."""
    return lanes.dtype(lanes, types.intp), lambda _, builder, __, v: builder.extract_element(*v)


@_primitive
def filled(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    kind = _LanesType(number)
    return kind(number), lambda context, builder, _, v: _spread(context, builder, *v, number, kind)


@_primitive
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest set bit."""
    return bits(bits), lambda _, builder, __, v: builder.cttz(v[0], cgutils.true_bit)


@_primitive
def on_stack(typing: Any, size: Any, dtype: Any) -> Any:
    """A scratch array of constant size that lives as long as the calling function."""
    kind = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = context.get_data_type(kind.dtype)
        memory = cgutils.alloca_once(builder, element, size=size.literal_value)
        memory.align = 64
        array = context.make_array(kind)(context, builder)
        step = context.get_constant(types.intp, context.get_abi_sizeof(element))
        length = context.get_constant(types.intp, size.literal_value)
        populate_array(array, memory, [length], [step], step, meminfo=None)
        return array._getvalue()

    return kind(size, dtype), build


@_primitive
def register_rows(typing: Any, lanes: Any) -> Any:
    """`REGISTER_ROWS` copies of the lanes, as a tuple."""
    kind = types.UniTuple(lanes, REGISTER_ROWS)
    return kind(lanes), lambda context, builder, _, v: context.make_tuple(
        builder, kind, [v[0]] * REGISTER_ROWS
    )


@_primitive
def add_outer(typing: Any, sums: Any, lanes: Any, array: Any, start: Any) -> Any:
    """The tuple of `sums[r] + lanes * array.flat[start + r]`: one step of a matrix product."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, values[2]).data, [values[3]])
        rows = []
        for r, row in enumerate(cgutils.unpack_tuple(builder, values[0])):
            number = builder.load(builder.gep(data, [ir.IntType(64)(r)]))
            factor = _spread(context, builder, number, array.dtype, lanes)
            rows.append(_llvm("fmuladd")(builder, values[1], factor, row))
        return context.make_tuple(builder, sums, rows)

    return sums(sums, lanes, array, types.intp), build
