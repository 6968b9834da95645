"""Ops that make a tensor from numbers and sizes."""

import math
from collections.abc import Sequence

from ..errors import Invalid
from ..graph.data_sizes import LARGEST_READ, extents
from ..graph.elementwise import add, cast, div, mul, step, sub, where, widened
from ..graph.indexing import iota, positions
from ..graph.sizes import ceil_divide, count, larger, magnitude, require
from ..graph.types import FLOATS, type_of_code
from ..graph.values import Value, constant, scalar
from ..graph.views import broadcast, reshape
from .table import translates


@translates("Constant")
def constant_node(
    *,
    value: Value | None = None,
    value_float: float | None = None,
    value_floats: Sequence[float] | None = None,
    value_int: int | None = None,
    value_ints: Sequence[int] | None = None,
) -> Value:
    choices = ((value_float, "f32"), (value_floats, "f32"), (value_int, "i64"), (value_ints, "i64"))
    given = [constant(elements, type) for elements, type in choices if elements is not None]
    if len(given) + bool(value) != 1:
        raise Invalid("it needs exactly one value")
    return value or given[0]


@translates("ConstantOfShape")
def constant_of_shape(shape: Value, *, value: Value | None = None) -> Value:
    return broadcast(reshape(value or constant(0, "f32"), []), extents(shape, "shape"))


@translates("Shape")
def shape_of(x: Value, *, start: int = 0, end: int | None = None) -> Value:
    return constant(list(x.shape[start:end]), "i64")


@translates("Size")
def size_of(x: Value) -> Value:
    return constant(count(x.shape), "i64")


def float_steps(span: Value, stride: Value) -> Value:
    """Their quotient, rounded up. On the device it is exact, and -1 if the stride is 0."""
    if scalar(stride) == 1 or span.array is not None and stride.array is not None:
        return cast(step("ceil", div(span, stride)), "i64")
    rest = step("fmod", span, stride)
    wholes = step("round", div(sub(span, rest), stride))
    steps = add(wholes, cast(step("greater", div(rest, stride), 0), span.type))
    return cast(where(step("equal", stride, 0), -1, step("maximum", steps, 0)), "i64")


@translates("Range")
def arange(start: Value, limit: Value, delta: Value, *, stash_type: int = 1) -> Value:
    start, limit, delta = (reshape(each, []) for each in (start, limit, delta))
    if scalar(delta) == 0:
        raise Invalid("its delta is 0")
    wide = [
        widened(each) if each.type in FLOATS else cast(each, "i64")
        for each in (start, limit, delta)
    ]
    first, stride = wide[0], wide[2]
    span = wide[1] if scalar(first) == 0 else sub(wide[1], first)
    if start.type not in FLOATS:
        (size,) = extents(stride, "delta")
        require(magnitude(size) - 1, "its delta is 0")
        (distance,) = extents(span, "limit")
        if span.array is None:
            require(LARGEST_READ - 1 - magnitude(distance), "its limit is too far from its start")
        length = ceil_divide(distance, size)
    elif span.op == stride.op == "constant":
        length = math.ceil(scalar(span) / scalar(stride))
    else:
        (length,) = extents(float_steps(span, stride), "length")
        if stride.array is None:
            require(length, "its delta is 0")
    counted = cast(iota(larger(length, 0)), first.type)
    counted = counted if scalar(stride) == 1 else mul(counted, stride)
    return cast(counted if scalar(first) == 0 else add(counted, first), start.type)


@translates("EyeLike")
def eye_like(x: Value, *, dtype: int = 0, k: int = 0) -> Value:
    diagonal = step("equal", add(positions(x.shape, 0), k), positions(x.shape, 1))
    return cast(diagonal, type_of_code(dtype) if dtype else x.type)
