"""Recognises a softmax or a log softmax that is spelt out, with its maximum subtracted first."""

from ..graph.reductions import log_softmax, softmax
from ..graph.values import Value
from .rewriting import Uses


def input_of(value: Value | None, op: str) -> Value | None:
    return value.inputs[0] if value and value.op == op else None


def summed_from(total: Value | None, lowered: Value | None) -> tuple[Value, int] | None:
    """x and the axis, if `lowered` is x - max(x) and `total` is sum(exp(lowered))."""
    if not total or not lowered or lowered.op != "sub":
        return None
    x, largest = lowered.inputs
    if input_of(input_of(total, "sum"), "exp") is not lowered or input_of(largest, "max") is not x:
        return None
    axes = total.options["axes"]
    is_same_axis = axes == largest.options["axes"] and total.rank == largest.rank == x.rank
    return (x, axes[0]) if is_same_axis and len(axes) == 1 else None


def whole_softmax(value: Value, uses: Uses) -> Value | None:
    if value.op == "div":
        found = summed_from(value.inputs[1], input_of(value.inputs[0], "exp"))
        return softmax(*found) if found else None
    if value.op == "sub":
        found = summed_from(input_of(value.inputs[1], "log"), value.inputs[0])
        return log_softmax(*found) if found else None
    return None
