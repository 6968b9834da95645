"""Elementwise ops."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..errors import Invalid
from .broadcasting import joint_shape, spelt_as
from .size_steps import Inexact, cast_sizes, step_on_sizes
from .sizes import Size
from .steps import STEPS
from .types import FLOATS
from .values import Value, constant, constant_arrays, known_arrays

Operand = Value | float | Size


def step(name: str, *operands: Operand, **options: Any) -> Value:
    """A number or a size takes the type of the other operands."""
    typed = operands[1:] if name == "where" else operands
    types = {each.type for each in typed if isinstance(each, Value)}
    if len(types) != 1:
        raise Invalid(f"its inputs have the types {' and '.join(sorted(types))}")
    (type,) = types
    inputs = [each if isinstance(each, Value) else number(each, type) for each in operands]
    shape = joint_shape(*(each.shape for each in inputs))
    result_type = "bool" if STEPS[name].is_test else type
    if arrays := constant_arrays(inputs, shape):
        with np.errstate(all="ignore"):
            return constant(STEPS[name].fold(*arrays, **options), result_type)
    if arrays := known_arrays(inputs, shape):
        with suppress(Inexact):
            return constant(step_on_sizes(name, arrays, type in FLOATS), result_type)
    return Value(name, result_type, shape, tuple(spelt_as(each, shape) for each in inputs), options)


def number(given: float | Size, type: str) -> Value:
    return cast(constant(given, "i64"), type) if isinstance(given, Size) else constant(given, type)


def cast(x: Value, type: str) -> Value:
    if x.type == type:
        return x
    if x.op == "constant":
        return constant(x.array, type)
    if x.array is not None:
        with suppress(Inexact):
            return constant(cast_sizes(x.array, type), type)
    return Value("cast", type, x.shape, (x,))


def widened(x: Value) -> Value:
    """For the steps between an op's input and its result, which a narrow float could not hold."""
    return x if x.type == "f64" else cast(x, "f32")


add = partial(step, "add")
sub = partial(step, "sub")
mul = partial(step, "mul")
div = partial(step, "div")
where = partial(step, "where")
