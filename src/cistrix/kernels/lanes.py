"""SIMD vectors for Numba kernels.

A value made by :func:`load` or :func:`splat` is a fixed number of lanes held in registers. LLVM
splits it to fit the processor, so the same kernel serves AVX-512, AVX2 and NEON. The operators
``+ - * & | ^ << >> ~`` and the comparisons work lane by lane, on two vectors of one type or on a
vector and a scalar to its right; integers wrap. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

# Numba annotates an intrinsic with its definition's arguments, which are not those of a call.
intrinsic: Any = extending.intrinsic


class Lanes(types.Type):
    """The Numba type of ``count`` lanes of ``dtype``; comparisons give boolean lanes."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.count))


def _address(context: Any, builder: Any, kinds: Any, values: Any, lanes: Lanes) -> Any:
    data = context.make_array(kinds[0])(context, builder, values[0]).data
    element = builder.gep(data, [context.cast(builder, values[1], kinds[1], types.intp)])
    return builder.bitcast(element, context.get_value_type(lanes).as_pointer())


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if kind == lanes:
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    scalar = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C"


@intrinsic(prefer_literal=True)
def _load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    if not (_is_flat(array) and isinstance(count, types.IntegerLiteral)):
        return None
    lanes = Lanes(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values, lanes), align=1)

    return lanes(array, index, count), generate


@intrinsic
def _store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    if not (_is_flat(array) and isinstance(lanes, Lanes) and lanes.dtype == array.dtype):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, values, lanes), align=1)

    return types.void(array, index, lanes), generate


@intrinsic(prefer_literal=True)
def _splat(typing: Any, value: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    lanes = Lanes(types.unliteral(value), count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], value, lanes)

    return lanes(value, count), generate


@intrinsic
def _where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    lanes = chosen if isinstance(chosen, Lanes) else other

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = [_as_lanes(context, builder, values[i], signature.args[i], lanes) for i in (1, 2)]
        return builder.select(values[0], *sides)

    return lanes(mask, chosen, other), generate


@intrinsic
def _bitmask(typing: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.uint64(mask), generate


@intrinsic
def _popcount(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(value, Lanes):
            return builder.ctpop(values[0])
        name = f"llvm.ctpop.v{value.count}i{value.dtype.bitwidth}"
        kind = ir.FunctionType(values[0].type, [values[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return value(value), generate


@intrinsic
def _convert(typing: Any, source: Any, dtype: Any) -> Any:
    old, new = source.dtype, dtype.instance_type
    lanes = Lanes(new, source.count)
    if isinstance(old, types.Float):
        name = "fptosi"
    elif isinstance(new, types.Float):
        name = "sitofp" if _is_signed(old) else "uitofp"
    elif old != types.boolean and old.bitwidth > new.bitwidth:
        name = "trunc"
    else:
        name = "sext" if _is_signed(old) else "zext"

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, name)(values[0], context.get_value_type(lanes))

    return lanes(source, dtype), generate


def _is_signed(dtype: Any) -> bool:
    return getattr(dtype, "signed", False)


load: Callable[[Any, Any, int], Any] = _load
"""``load(array, index, count)``: from a flat index of a C-ordered array; ``count`` is constant."""
store: Callable[[Any, Any, Any], None] = _store
"""``store(array, index, lanes)``: the reverse of :func:`load`."""
splat: Callable[[Any, int], Any] = _splat
"""``splat(scalar, count)``: the scalar in every lane; its type is the lanes' type."""
where: Callable[[Any, Any, Any], Any] = _where
"""``where(mask, chosen, other)``: one of the two may be a scalar."""
bitmask: Callable[[Any], Any] = _bitmask
"""``bitmask(mask)``: up to 64 boolean lanes as the bits of a ``uint64``, lane 0 lowest."""
popcount: Callable[[Any], Any] = _popcount
"""``popcount(value)``: the set bits of an integer, or of each lane."""
convert: Callable[[Any, Any], Any] = _convert
"""``convert(lanes, np.int32)``: between integer types, or between an integer type and a float."""


def _define(operators: list[Any], emit: Callable[..., Any], *, compares: bool = False) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            other = _as_lanes(context, builder, values[1], right, left)
            return emit(builder, left.dtype, values[0], other)

        return (Lanes(types.boolean, left.count) if compares else left)(left, right), generate

    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) and (right == left or isinstance(right, types.Number)):
            return lambda left, right: apply(left, right)
        return None

    for function in operators:
        overload(function, strict=False, jit_options={"forceinline": True})(choose)


def _arithmetic(floating: str, signed: str, unsigned: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        integer = signed if _is_signed(dtype) else unsigned
        return getattr(builder, floating if isinstance(dtype, types.Float) else integer)(
            left, right
        )

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        if isinstance(dtype, types.Float):
            return builder.fcmp_ordered(symbol, left, right)
        compare = builder.icmp_signed if _is_signed(dtype) else builder.icmp_unsigned
        return compare(symbol, left, right)

    return emit


def maximum(left: Any, right: Any) -> Any:
    """The greater of each pair of lanes. Only for use inside kernels."""
    raise TypeError("maximum() runs only inside a kernel")


def _greater(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
    return builder.select(_comparison(">")(builder, dtype, left, right), left, right)


@overload(operator.invert, strict=False, jit_options={"forceinline": True})
def _invert(value: Any) -> Any:
    return (lambda value: value ^ -1) if isinstance(value, Lanes) else None


_define([maximum], _greater)
for _name, _instructions in {
    "add": ("fadd", "add", "add"),
    "sub": ("fsub", "sub", "sub"),
    "mul": ("fmul", "mul", "mul"),
    "and": ("", "and_", "and_"),
    "or": ("", "or_", "or_"),
    "xor": ("", "xor", "xor"),
    "lshift": ("", "shl", "shl"),
    "rshift": ("", "ashr", "lshr"),
}.items():
    _define([getattr(operator, f"__{i}{_name}__") for i in ("", "i")], _arithmetic(*_instructions))
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    _define([getattr(operator, _name)], _comparison(_symbol), compares=True)
