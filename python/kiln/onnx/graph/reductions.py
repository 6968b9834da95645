"""Reductions and softmax."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .elementwise import add, cast, div, step, sub, where, widened
from .folding import computed_as
from .sizes import count, least
from .types import DTYPES, FLOATS
from .values import Value, call, constant, constant_arrays
from .views import filled, reshape, take_range, transpose

# In NumPy, and as the step that joins two sizes.
FOLDS: dict[str, tuple[Callable[..., Any], str]] = {
    "sum": (np.sum, "add"),
    "prod": (np.prod, "mul"),
    "mean": (np.mean, "add"),
    "min": (np.min, "minimum"),
    "max": (np.max, "maximum"),
}


def lowest(type: str) -> float:
    return -np.inf if type in FLOATS else 0 if type == "bool" else np.iinfo(DTYPES[type]).min


def highest(type: str) -> float:
    return np.inf if type in FLOATS else 1 if type == "bool" else np.iinfo(DTYPES[type]).max


def reduce_sizes(op: str, x: Value, axes: tuple[int, ...], length: int) -> Value:
    """Gives a column of the results."""
    if x.type == "bool":
        return cast(reduce_sizes(op, cast(x, "i64"), axes, length), "bool")
    kept = [axis for axis in range(x.rank) if axis not in axes]
    rows = reshape(transpose(x, [*kept, *axes]), (count(x.shape) // length, length))
    columns = (take_range(rows, 1, at, 1) for at in range(length))
    total = functools.reduce(functools.partial(step, FOLDS[op][1]), columns)
    if op != "mean":
        return total
    return div(total, length) if x.type in FLOATS else step("quotient", total, length)


def reduce(op: str, x: Value, axes: Iterable[int], keeps: bool = True) -> Value:
    chosen = tuple(sorted({x.axis(axis) for axis in axes}))
    length = count(tuple(x.shape[axis] for axis in chosen))
    is_extreme = op in ("min", "max")
    # By default the sum of integers is wider than they are.
    keeps_type = x.type not in FLOATS and not is_extreme and not op.startswith("arg")
    result = call(
        op,
        x,
        axes=chosen or "none",
        keep_dims=keeps or None,
        allow_empty=is_extreme and least(length) < 1 or None,
        output=x.type if keeps_type else None,
    )
    if op == "l2" and x.type in FLOATS and (arrays := constant_arrays(result)):
        squares = np.square(arrays[0], dtype=np.float64)
        return constant(np.sqrt(squares.sum(chosen, keepdims=keeps)), x.type)
    if op not in FOLDS:
        return result
    if is_extreme and length == 0:
        return filled(highest(x.type) if op == "min" else lowest(x.type), x.type, result.shape)
    if length == 1:
        return reshape(x, result.shape)
    if (arrays := constant_arrays(result)) and length != 0:
        return constant(FOLDS[op][0](computed_as(arrays[0]), axis=chosen, keepdims=keeps), x.type)
    if x.op == "sizes" and isinstance(length, int):
        return reshape(reduce_sizes(op, x, chosen, length), result.shape)
    return result


def reduces_last_axis(value: Value, op: str) -> bool:
    """Whether it is such a reduction, and keeps that axis."""
    options = value.options
    return value.op == op and options["axes"] == (value.rank - 1,) and "keep_dims" in options


def softmax(x: Value, axis: int) -> Value:
    return call("softmax", x, axes=(x.axis(axis),))


def log_softmax(x: Value, axis: int) -> Value:
    """Kiln's own rounds the result to 0 when a probability is near 1, and log1p does not."""
    wide = widened(x)
    lowered = sub(wide, reduce("max", wide, [axis]))
    is_largest = step("equal", lowered, 0)
    rest = reduce("sum", where(is_largest, 0, step("exp", lowered)), [axis])
    ties = sub(reduce("sum", cast(is_largest, wide.type), [axis]), 1)
    return cast(sub(lowered, step("log1p", add(rest, ties))), x.type)
