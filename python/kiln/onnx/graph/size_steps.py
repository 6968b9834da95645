"""Elementwise ops on sizes, which a plan computes in place of the device."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .folding import fold, fold_cast
from .generator import Handle, ask
from .sizes import Extent, Size, ceil_divide, larger, least, less, magnitude, require, smaller
from .types import DTYPES, Array

# Up to these, a float holds every whole number.
EXACT_UP_TO = {"f32": 1 << 24, "f64": 1 << 53}
MOST_DENOMINATOR = 1 << 10


class OnlyOnDevice(Exception):
    """A plan cannot compute it."""


@dataclass(frozen=True)
class Ratio:
    """What a float equals, as long as its type holds each of the whole numbers in `passed`."""

    top: Extent
    bottom: int = 1
    passed: frozenset[Extent] = frozenset()

    @property
    def is_binary(self) -> bool:
        """Otherwise the float is rounded, and the plan must round as it does."""
        return self.bottom.bit_count() == 1 and self.bottom <= MOST_DENOMINATOR


@dataclass(frozen=True)
class Real:
    """A float that a plan computes. Its ratio lets `int(h * 2.0)` compare equal to `2 * h`."""

    handle: Handle
    type: str
    ratio: Ratio | None

    @property
    def number(self) -> int:
        """The generator takes it as it takes a handle."""
        return self.handle.number


def ratio_of(element: Real | Size | float) -> Ratio | None:
    if isinstance(element, Real):
        return element.ratio
    if isinstance(element, Size):
        return Ratio(element)
    return Ratio(*float(element).as_integer_ratio()) if abs(element) < 1 << 24 else None


def divided(a: Ratio, b: Ratio) -> Ratio | None:
    if isinstance(b.top, Size) or b.top <= 0:
        return None
    return Ratio(a.top * b.bottom, a.bottom * b.top)


ON_RATIOS: dict[str, Callable[..., Ratio | None]] = {
    "cast": lambda a: a,
    "neg": lambda a: Ratio(-a.top, a.bottom),
    "add": lambda a, b: Ratio(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom),
    "sub": lambda a, b: Ratio(a.top * b.bottom - b.top * a.bottom, a.bottom * b.bottom),
    "mul": lambda a, b: Ratio(a.top * b.top, a.bottom * b.bottom),
    "div": divided,
    "floor": lambda a: Ratio(a.top // a.bottom),
    "ceil": lambda a: Ratio(ceil_divide(a.top, a.bottom)),
}


def exact_result(op: str, elements: tuple[Any, ...]) -> Ratio | None:
    ratios = [ratio for ratio in map(ratio_of, elements) if ratio]
    if op not in ON_RATIOS or len(ratios) < len(elements):
        return None
    if not all(ratio.is_binary for ratio in ratios):
        return None
    if not (result := ON_RATIOS[op](*ratios)):
        return None
    passed = frozenset([result.top]).union(*(ratio.passed for ratio in ratios))
    return Ratio(result.top, result.bottom, passed)


def real_step(op: str, type: str, *elements: Real | Size | float) -> Real | float:
    if not any(isinstance(each, Real | Size) for each in elements):
        arrays = [np.asarray(each, DTYPES[type]) for each in elements]
        return float(arrays[0] if op == "cast" else fold(op, arrays, {}))
    if op == "div" and elements[0] == elements[1] and (ratio := ratio_of(elements[0])):
        # As for the batch in a Resize's scales of size / Shape(x).
        require(magnitude(ratio.top) - 1, "a size of 0 is divided by itself")
        return 1.0
    operands = [each.handle if isinstance(each, Real) else each for each in elements]
    if not (handle := ask("real", type, op, operands)):
        raise OnlyOnDevice
    narrows = op == "cast" and isinstance(elements[0], Real) and elements[0].type != type
    return Real(handle, type, None if narrows else exact_result(op, elements))


def quotient(a: Extent, b: Extent) -> Extent:
    """Rounds toward zero."""
    if b == 0:
        return 0
    if least(a) >= 0 and least(b) >= 0:
        return a // b
    return magnitude(a) // magnitude(b) * (1 - 2 * less(a, 0)) * (1 - 2 * less(b, 0))


def whole(element: Real | Extent | float) -> Extent:
    if not isinstance(element, Real):
        return element if isinstance(element, Size) else int(element)
    if not (ratio := element.ratio) or not ratio.is_binary:
        size: Extent = ask("truncate", element.handle)
        return size
    limit = EXACT_UP_TO[element.type]
    for passed in sorted(ratio.passed, key=repr):
        require(limit - magnitude(passed), f"a size passes {limit}, and {element.type} rounds it")
    return quotient(ratio.top, ratio.bottom)


def real_less(type: str, a: Any, b: Any) -> Extent:
    if any(isinstance(each, float) and not math.isfinite(each) for each in (a, b)):
        raise OnlyOnDevice  # Their difference could be NaN.
    excess = real_step("maximum", type, real_step("sub", type, b, a), 0.0)
    return whole(real_step("ceil", type, real_step("minimum", type, excess, 1.0)))


def choose(flag: Extent, a: Any, b: Any) -> Any:
    if isinstance(flag, int):
        return a if flag else b
    if not isinstance(a, Extent) or not isinstance(b, Extent):
        raise OnlyOnDevice
    return b + flag * (a - b)


Less = Callable[[Any, Any], Extent]
COMPARISONS: dict[str, Callable[[Less, Any, Any], Extent]] = {
    "less": lambda less, a, b: less(a, b),
    "greater": lambda less, a, b: less(b, a),
    "less_equal": lambda less, a, b: 1 - less(b, a),
    "greater_equal": lambda less, a, b: 1 - less(a, b),
    "equal": lambda less, a, b: 1 - less(a, b) - less(b, a),
    "not_equal": lambda less, a, b: less(a, b) + less(b, a),
}
ON_WHOLES: dict[str, Callable[..., Extent]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "mod": lambda a, b: 0 if b == 0 else a % b,
    "quotient": quotient,
    "fmod": lambda a, b: 0 if b == 0 else a - quotient(a, b) * b,
    "minimum": smaller,
    "maximum": larger,
    "abs": magnitude,
    "relu": lambda a: larger(a, 0),
    "sign": lambda a: less(0, a) - less(a, 0),
    "logical_not": lambda a: 1 - a,
    "logical_and": smaller,
    "logical_or": larger,
}


def for_each(function: Callable[..., Any], arrays: list[Array]) -> Any:
    def on_plain(*elements: Any) -> Any:
        return function(*(int(each) if isinstance(each, bool) else each for each in elements))

    with np.errstate(all="ignore"):
        return np.frompyfunc(on_plain, len(arrays), 1)(*(array.astype(object) for array in arrays))


def within(type: str, size: Extent) -> Extent:
    """A plan computes in 64 bits, so it cannot wrap as an i32 would."""
    if type == "i32" and isinstance(size, Size):
        require((1 << 31) - 1 - magnitude(size), "a size is too large for i32")
    return size


def step_on_sizes(op: str, arrays: list[Array], type: str, options: dict[str, Any]) -> Any:
    """`type` is that of the operands."""

    def on_reals(*elements: Any) -> Any:
        if op in COMPARISONS:
            return COMPARISONS[op](lambda a, b: real_less(type, a, b), *elements)
        if op in ("clamp", "relu"):
            low = options.get("min", -np.inf) if op == "clamp" else 0.0
            raised = real_step("maximum", type, elements[0], low)
            return real_step("minimum", type, raised, options.get("max", np.inf))
        return real_step(op, type, *elements)

    if op == "where":
        return for_each(choose, arrays)
    if type in EXACT_UP_TO:
        return for_each(on_reals, arrays)
    if op in COMPARISONS:
        return for_each(lambda a, b: COMPARISONS[op](less, a, b), arrays)
    if op not in ON_WHOLES:
        raise OnlyOnDevice
    return for_each(lambda *elements: within(type, ON_WHOLES[op](*elements)), arrays)


def cast_sizes(array: Array, source: str, type: str) -> Any:
    def to_whole(element: Any) -> Extent:
        if isinstance(element, float):
            return int(fold_cast(np.array([element]), source, type)[0])
        return within(type, whole(element))

    if type == "bool":
        return step_on_sizes("not_equal", [array, np.zeros((), int)], source, {})
    if type in EXACT_UP_TO:
        return for_each(lambda element: real_step("cast", type, element), [array])
    # A size would wrap in a narrower type, and a negative one in an unsigned type.
    if type not in ("i32", "i64"):
        raise OnlyOnDevice
    return for_each(to_whole, [array])
