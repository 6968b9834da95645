"""Elementwise steps on sizes, which a plan computes in place of the device."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .sizes import Extent, Size, bounds, ceil_divide, larger, less, smaller
from .types import Array

# With a larger denominator, a product in f32 may round to another whole number than the exact one.
MOST_DENOMINATOR = 1 << 10


class Inexact(Exception):
    """Only the device can compute it."""


@dataclass(frozen=True)
class Ratio:
    """A size that has been cast to a float."""

    top: Extent
    bottom: int = 1


def ratio(element: Ratio | float) -> Ratio:
    if isinstance(element, Ratio):
        return element
    if not np.isfinite(element) or element.as_integer_ratio()[1] > MOST_DENOMINATOR:
        raise Inexact
    return Ratio(*element.as_integer_ratio())


def divide_ratios(a: Ratio, b: Ratio) -> Ratio:
    if isinstance(b.top, Size) or b.top <= 0:
        raise Inexact
    return Ratio(a.top * b.bottom, a.bottom * b.top)


def quotient(a: Extent, b: Extent) -> Extent:
    if bounds(b)[0] < 0:
        raise Inexact
    return a // b if bounds(a)[0] >= 0 else larger(a, 0) // b - larger(-a, 0) // b


ON_WHOLES: dict[str, Callable[..., Extent]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "modulo": operator.mod,
    "quotient": quotient,
    "remainder": lambda a, b: a - quotient(a, b) * b,
    "minimum": smaller,
    "maximum": larger,
    "abs": lambda a: larger(a, -a),
    "less": less,
    "greater": lambda a, b: less(b, a),
    "less_equal": lambda a, b: 1 - less(b, a),
    "greater_equal": lambda a, b: 1 - less(a, b),
    "equal": lambda a, b: 1 - less(a, b) - less(b, a),
    "not_equal": lambda a, b: less(a, b) + less(b, a),
    "not": lambda a: 1 - a,
    "and": smaller,
    "or": larger,
    "where": lambda flag, a, b: a if flag == 1 else b if flag == 0 else b + flag * (a - b),
}
ON_RATIOS: dict[str, Callable[..., Ratio]] = {
    "add": lambda a, b: Ratio(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom),
    "sub": lambda a, b: Ratio(a.top * b.bottom - b.top * a.bottom, a.bottom * b.bottom),
    "mul": lambda a, b: Ratio(a.top * b.top, a.bottom * b.bottom),
    "div": divide_ratios,
    "floor": lambda a: Ratio(a.top // a.bottom),
    "ceil": lambda a: Ratio(ceil_divide(a.top, a.bottom)),
}


def for_each(function: Callable[..., Any], arrays: list[Array]) -> Any:
    return np.frompyfunc(function, len(arrays), 1)(*(array.astype(object) for array in arrays))


def step_on_sizes(name: str, arrays: list[Array], is_float: bool) -> Any:
    def on_ratios(*elements: Any) -> Ratio | float:
        result = ON_RATIOS[name](*map(ratio, elements))
        if result.bottom > MOST_DENOMINATOR:
            raise Inexact
        return result.top / result.bottom if isinstance(result.top, int) else result

    if is_float and name in ON_RATIOS:
        return for_each(on_ratios, arrays)
    if not is_float and name in ON_WHOLES:
        return for_each(ON_WHOLES[name], arrays)
    raise Inexact


def cast_sizes(array: Array, type: str) -> Any:
    def to_float(element: Any) -> Any:
        return Ratio(element) if isinstance(element, Size) else element

    def to_whole(element: Any) -> Extent:
        if isinstance(element, Ratio):
            return quotient(element.top, element.bottom)
        return element if isinstance(element, Size) else int(element)

    if type not in ("f32", "f64", "i32", "i64"):
        raise Inexact
    return for_each(to_float if type[0] == "f" else to_whole, [array])
