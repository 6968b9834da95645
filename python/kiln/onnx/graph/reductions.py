"""Reductions and softmax."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .elementwise import add, cast, step, sub, where, widened
from .types import DTYPES, FLOATS
from .values import Value, constant, constant_arrays
from .views import filled, reshape

FOLDS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "prod": np.prod,
    "mean": np.mean,
    "min": np.min,
    "max": np.max,
}


def lowest(type: str) -> float:
    return -np.inf if type in FLOATS else 0 if type == "bool" else np.iinfo(DTYPES[type]).min


def highest(type: str) -> float:
    return np.inf if type in FLOATS else 1 if type == "bool" else np.iinfo(DTYPES[type]).max


def reduce(name: str, x: Value, axes: Iterable[int], keeps: bool = True) -> Value:
    chosen = tuple(sorted({x.axis(axis) for axis in axes}))
    kept = [1 if axis in chosen else extent for axis, extent in enumerate(x.shape)]
    shape = tuple(extent for axis, extent in enumerate(kept) if keeps or axis not in chosen)
    if name in ("min", "max") and any(x.shape[axis] == 0 for axis in chosen):
        return filled(highest(x.type) if name == "min" else lowest(x.type), x.type, shape)
    if name in FOLDS and all(x.shape[axis] == 1 for axis in chosen):
        return reshape(x, shape)
    is_whole_sum = name in ("sum", "prod") and x.type not in FLOATS
    if x.array is not None and (is_whole_sum or name in FOLDS and constant_arrays([x], shape)):
        return constant(FOLDS[name](x.array, axis=chosen, keepdims=keeps), x.type)
    options = {"axes": chosen or "none"} | ({"keep_dims": True} if keeps else {})
    return Value(name, "i64" if name.startswith("arg") else x.type, shape, (x,), options)


def softmax(x: Value, axis: int) -> Value:
    return Value("softmax", x.type, x.shape, (x,), {"axes": (x.axis(axis),)})


def log_softmax(x: Value, axis: int) -> Value:
    """Kiln's own rounds the result to 0 when a probability is near 1, and log1p does not."""
    wide = widened(x)
    lowered = sub(wide, reduce("max", wide, [axis]))
    is_peak = step("equal", lowered, 0)
    rest = reduce("sum", where(is_peak, 0, step("exp", lowered)), [axis])
    ties = sub(reduce("sum", cast(is_peak, wide.type), [axis]), 1)
    return cast(sub(lowered, step("log1p", add(rest, ties))), x.type)
