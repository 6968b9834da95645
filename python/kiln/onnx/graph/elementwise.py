"""Elementwise ops."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any

from ..errors import Invalid
from .folding import fold, fold_cast
from .large_arrays import by_blocks
from .size_steps import OnlyOnDevice, Real, cast_sizes, step_on_sizes
from .sizes import Size
from .types import DTYPES, NARROW_FLOATS
from .values import Value, call, constant, constant_arrays, known_arrays

Operand = Value | float | Size | Real


def step(op: str, *operands: Operand, **options: Any) -> Value:
    """A number or a size takes the type of the other operands."""
    if any(each is None for each in operands):
        raise Invalid("it lacks an input")
    typed = operands[1:] if op == "where" else operands
    types = {each.type for each in typed if isinstance(each, Value)}
    if len(types) != 1:
        raise Invalid(f"its inputs have the types {' and '.join(sorted(types))}")
    (type,) = types
    result = call(op, *(as_value(each, type) for each in operands), **options)
    if arrays := constant_arrays(result):
        folded = by_blocks(lambda *each: fold(op, list(each), options), arrays, DTYPES[result.type])
        return constant(folded, result.type)
    if arrays := known_arrays(result):
        with suppress(OnlyOnDevice):
            return constant(step_on_sizes(op, arrays, type, options), result.type)
    return result


def as_value(given: Operand, type: str) -> Value:
    if isinstance(given, Size):
        return cast(constant(given, "i64"), type)
    if isinstance(given, Real):
        return cast(constant(given, given.type), type)
    return given if isinstance(given, Value) else constant(given, type)


def cast(x: Value, type: str) -> Value:
    if x.type == type:
        return x
    if x.array is not None and x.op == "constant":
        convert = partial(fold_cast, source=x.type, type=type)
        return constant(by_blocks(convert, [x.array], DTYPES[type]), type)
    if x.array is not None:
        with suppress(OnlyOnDevice):
            return constant(cast_sizes(x.array, x.type, type), type)
    return call("cast", x, output=type)


def widened(x: Value) -> Value:
    """For the steps between an op's input and its result, which a narrow float could not hold."""
    return x if x.type == "f64" else cast(x, "f32")


def rounded_once(function: Callable[..., Value]) -> Callable[..., Value]:
    """Makes an op of several steps compute narrow floats in f32, and round only its result."""

    @wraps(function)
    def in_f32(x: Value, *others: Value, **attributes: Any) -> Value:
        if x.type not in NARROW_FLOATS:
            return function(x, *others, **attributes)
        inputs = (widened(each) if each.type == x.type else each for each in (x, *others))
        return cast(function(*inputs, **attributes), x.type)

    return in_f32


def gated(op: str, x: Value) -> Value:
    """gelu, silu or hard_swish as x times its gate. That is NaN at minus infinity, and not 0."""
    return add(step(op, x), mul(step("minimum", x, 0), 0))


add = partial(step, "add")
sub = partial(step, "sub")
mul = partial(step, "mul")
div = partial(step, "div")
where = partial(step, "where")
