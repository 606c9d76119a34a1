"""Eight numbers at once, inside numba kernels.

The operators act lane by lane, and a plain number beside lanes stands in all eight. Comparisons give masks.
LLVM turns them into whatever vector instructions the processor has, with the same results on all.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any
"""Of float64, float32, int32 or bool. They exist only in compiled code."""


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


register_model(_Lanes)(_Model)
_MASK, _INT = _Lanes(types.boolean), ir.IntType(32)


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    if isinstance(given, _Lanes):
        return value
    empty = ir.Constant(context.get_value_type(wanted), None)
    first = builder.insert_element(empty, context.cast(builder, value, given, wanted.dtype), _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, LANES), None))


def _common(*kinds: Any) -> _Lanes | None:
    """The one type of lanes among `kinds`."""
    found = {kind for kind in kinds if isinstance(kind, _Lanes)}
    return found.pop() if len(found) == 1 else None


def _define(function: Any, on_floats: str, on_integers: str, comparison: str = "") -> None:
    def typer(a, b):  # type: ignore[no-untyped-def]  # numba compares this signature with the operator's.
        return _MASK if comparison and _common(a, b) else _common(a, b)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind: Any = _common(*signature.args)
        a, b = (_as_lanes(context, builder, *pair, kind) for pair in zip(values, signature.args, strict=True))
        emit = getattr(builder, on_floats if isinstance(kind.dtype, types.Float) else on_integers)
        return emit(comparison, a, b) if comparison else emit(a, b)

    type_callable(function)(lambda context: typer)
    for other in (_Lanes, types.Number, types.Boolean):
        lower_builtin(function, _Lanes, other)(lower)
        if other is not _Lanes:
            lower_builtin(function, other, _Lanes)(lower)


_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", "")
_define(operator.and_, "", "and_")
_define(operator.or_, "", "or_")
_define(operator.lshift, "", "shl")
_define(operator.rshift, "", "ashr")
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), "fcmp_ordered", "icmp_signed", _sign)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types, and gives the signature and the code that emits it."""
    operation: Callable[..., Any] = intrinsic(define)
    return operation


@_operation
def count_up(_: Any) -> Any:
    """0 to 7."""
    return _Lanes(types.int32)(), lambda *_: ir.Constant(ir.VectorType(_INT, LANES), list(range(LANES)))


@_operation
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    kind = _common(yes, no) or _Lanes(types.float64)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        options = (_as_lanes(context, builder, values[n], signature.args[n], kind) for n in (1, 2))
        return builder.select(values[0], *options)

    return kind(mask, yes, no), emit


@_operation
def bits(_: Any, mask: Any) -> Any:
    """A mask as an integer, with lane 0 in its lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), emit


@_operation
def lowest_bit(_: Any, number: Any) -> Any:
    """The first lane that is set in `bits`."""
    return number(number), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@_operation
def lane(_: Any, lanes: Any, index: Any) -> Any:
    return lanes.dtype(lanes, index), lambda _, builder, __, values: builder.extract_element(*values)


def _rounding(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    def round_off(_: Any, lanes: Any) -> Any:
        return lanes(_Lanes(types.float64)), emit

    return _operation(round_off)


floor, ceil = _rounding(f"llvm.floor.v{LANES}f64"), _rounding(f"llvm.ceil.v{LANES}f64")


def _conversion(dtype: Any, **instructions: str) -> Callable[..., Any]:
    def convert(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            wanted = context.get_value_type(signature.return_type)
            return getattr(builder, instructions[lanes.dtype.name])(values[0], wanted)

        return _Lanes(dtype)(lanes), emit

    return _operation(convert)


to_float64 = _conversion(types.float64, float32="fpext", int32="sitofp")
to_float32 = _conversion(types.float32, float64="fptrunc")
to_int32 = _conversion(types.int32, float64="fptosi")
float_bits = _conversion(types.int32, float32="bitcast")


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """Eight elements of a contiguous array, counted as if it were flat. Nothing checks its bounds."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        pointer = builder.bitcast(_address(context, builder, array, *values), kind.as_pointer())
        return builder.load(pointer, align=1)

    return _Lanes(array.dtype)(array, types.intp), emit


@_operation
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(pointer, values[2].type.as_pointer()), align=1)

    return types.none(array, types.intp, _Lanes(array.dtype)), emit


@_operation
def gather(_: Any, array: Any, places: Any) -> Any:
    """The 32-bit integers at eight places of a flat array. The places are read as unsigned."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = ir.Constant(values[1].type, None)
        for index in map(_INT, range(LANES)):
            place = builder.zext(builder.extract_element(values[1], index), ir.IntType(64))
            element = builder.load(_address(context, builder, array, values[0], place))
            found = builder.insert_element(found, element, index)
        return found

    return places(array, places), emit
