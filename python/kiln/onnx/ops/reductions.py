"""Reductions and softmax."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ..graph.elementwise import add, cast, step, sub, where, widened
from ..graph.reductions import log_softmax, reduce, softmax
from ..graph.sizes import count
from ..graph.types import FLOATS
from ..graph.values import Value
from ..graph.views import flip, reshape
from .shapes import given_axes
from .table import TRANSLATIONS

Reduction = Callable[[Value, Sequence[int], bool], Value]


def l2(x: Value, axes: Sequence[int], keeps: bool) -> Value:
    return cast(reduce("l2", x if x.type in FLOATS else widened(x), axes, keeps), x.type)


def log_sum(x: Value, axes: Sequence[int], keeps: bool) -> Value:
    return cast(step("log", reduce("sum", widened(x), axes, keeps)), x.type)


def log_sum_exp(x: Value, axes: Sequence[int], keeps: bool) -> Value:
    wide = widened(x)
    largest = reduce("max", wide, axes)
    largest = where(step("less", step("abs", largest), math.inf), largest, 0)
    rest = log_sum(step("exp", sub(wide, largest)), axes, keeps)
    return cast(add(rest, reshape(largest, rest.shape)), x.type)


def reduction(
    function: Reduction,
    x: Value,
    which: Value | None = None,
    *,
    axes: Sequence[int] | None = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Value:
    usual = () if noop_with_empty_axes else range(x.rank)
    return function(x, given_axes(which, axes) or usual, bool(keepdims))


def arg_reduction(
    name: str, x: Value, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
) -> Value:
    axis = x.axis(axis)
    if select_last_index:
        return sub(x.shape[axis] - 1, reduce(name, flip(x, axis), [axis], bool(keepdims)))
    return reduce(name, x, [axis], bool(keepdims))


def softmax_along(
    function: Callable[[Value, int], Value], x: Value, *, opset: int, axis: int | None = None
) -> Value:
    if opset >= 13:
        return function(x, -1 if axis is None else axis)
    # Older opsets take all the axes from that one on as a row.
    axis = x.axis(1 if axis is None else axis)
    rows = reshape(x, (*x.shape[:axis], count(x.shape[axis:])))
    return reshape(function(rows, -1), x.shape)


REDUCTIONS: dict[str, Reduction] = {
    "ReduceL1": partial(reduce, "l1"),
    "ReduceL2": l2,
    "ReduceLogSum": log_sum,
    "ReduceLogSumExp": log_sum_exp,
    "ReduceMax": partial(reduce, "max"),
    "ReduceMean": partial(reduce, "mean"),
    "ReduceMin": partial(reduce, "min"),
    "ReduceProd": partial(reduce, "prod"),
    "ReduceSum": partial(reduce, "sum"),
    "ReduceSumSquare": partial(reduce, "sum_square"),
}
TRANSLATIONS.update({op: partial(reduction, function) for op, function in REDUCTIONS.items()})
TRANSLATIONS.update(
    ArgMax=partial(arg_reduction, "argmax"),
    ArgMin=partial(arg_reduction, "argmin"),
    LogSoftmax=partial(softmax_along, log_softmax),
    Softmax=partial(softmax_along, softmax),
)
