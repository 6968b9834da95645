"""Kiln's elementwise ops in NumPy, for constants. Each must give what its kernel gives."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .types import DTYPES, FLOATS, NARROW_FLOATS, Array


def truncated_quotient(a: Array, b: Array) -> Any:
    return (a - np.fmod(a, b)) // b


def power(a: Array, b: Array) -> Any:
    if a.dtype.kind != "i":
        return np.power(a, b)
    magnitude = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (a != 1) & (a != -1), 0, magnitude)


def sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


erf = np.vectorize(math.erf, otypes=[float])

AS_IN_NUMPY = """
    abs add bitwise_and bitwise_not bitwise_or bitwise_xor ceil cos cosh equal exp expm1 floor fmod
    greater greater_equal less less_equal log log1p logical_and logical_not logical_or maximum
    minimum mod not_equal sign sin sinh sqrt tan tanh where
""".split()

FOLDS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in AS_IN_NUMPY},
    **{f"a{name}": getattr(np, f"arc{name}") for name in "sin cos tan sinh cosh tanh".split()},
    "clamp": lambda x, min=-np.inf, max=np.inf: np.minimum(np.maximum(x, min), max),
    "div": np.divide,
    "erf": erf,
    "gelu": lambda x: x * (1 + erf(x / math.sqrt(2))) / 2,
    "hard_swish": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "is_nan": np.isnan,
    "leaky_relu": lambda x, alpha: np.where(x < 0, alpha * x, x),
    "mul": np.multiply,
    "neg": np.negative,
    "pow": power,
    "quotient": truncated_quotient,
    "relu": lambda x: np.maximum(x, 0),
    "round": np.rint,
    "shift_left": np.left_shift,
    "shift_right": np.right_shift,
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "softplus": lambda x: np.logaddexp(x, 0),
    "sub": np.subtract,
}


def computed_as(array: Array) -> Array:
    """A kernel computes narrow floats in f32."""
    is_narrow = any(array.dtype == DTYPES[type] for type in NARROW_FLOATS)
    return array.astype(np.float32) if is_narrow else array


def fold(op: str, arrays: list[Array], options: dict[str, Any]) -> Any:
    with np.errstate(all="ignore"):
        return FOLDS[op](*map(computed_as, arrays), **options)


def fold_cast(array: Array, source: str, type: str) -> Array:
    """A float saturates on its way to an integer, and a NaN gives 0."""
    if source not in FLOATS or DTYPES[type].kind not in "iu":
        return array
    limits, whole = np.iinfo(DTYPES[type]), np.trunc(array.astype(np.float64))
    is_low, is_high = whole <= limits.min, whole >= limits.max
    result = np.where(is_low | is_high | np.isnan(whole), 0, whole).astype(DTYPES[type])
    result[is_low], result[is_high] = limits.min, limits.max
    return result
