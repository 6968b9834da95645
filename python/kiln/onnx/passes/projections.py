"""Computes an attention's queries, keys and values in one product."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..graph.elementwise import add, cast
from ..graph.sizes import count
from ..graph.types import NARROW_FLOATS
from ..graph.values import Value, add_labels, constant
from ..graph.views import take_range
from .matching import either_order
from .rewriting import Uses

MOST_VIEWS, MOST_STEPS = 8, 4
# The axis of each product's weights that has the columns.
COLUMN_AXES = {"matmul": 1, "matmul_nbits": 0}


class Projection(NamedTuple):
    """`views` lead from sums + bias to an operand of attention, the last one first."""

    views: list[Value]
    sums: Value
    bias: Value
    x: Value


def is_by_column(value: Value) -> bool:
    return value.op == "constant" and count(value.shape[:-1]) == 1


def product_behind(value: Value, uses: Uses) -> Value | None:
    """The product that a few factors and conversions lead from, if nothing else reads a step."""
    for _ in range(MOST_STEPS):
        if uses[value] > 1 or value.op not in ("cast", "mul", *COLUMN_AXES):
            break
        if value.op in COLUMN_AXES:
            return value if (value.inputs[1].op, value.inputs[1].rank) == ("constant", 2) else None
        value = value.inputs[value.inputs[0].shape != value.shape]
    return None


def projection(operand: Value, uses: Uses) -> Projection | None:
    views: list[Value] = []
    while operand.op in ("reshape", "transpose") and len(views) < MOST_VIEWS:
        views.append(operand)
        operand = operand.inputs[0]
    sums, bias = operand.inputs[0] if operand.op == "cast" else operand, constant(0, "f32")
    is_own = all(uses[each] <= 1 for each in (*views, operand, sums))
    for inner, term in either_order(sums, "add"):
        if is_by_column(term) and inner.shape == operand.shape:
            sums, bias = inner, cast(term, "f32")
    product = product_behind(sums, uses) if is_own else None
    return Projection(views, sums, bias, product.inputs[0]) if product else None


def side_by_side(parts: list[Value], widths: list[int], depth: int = 0) -> Value | None:
    """One value with the columns of them all, if they differ only in constants."""
    first = parts[0]
    if all(part is first for part in parts) and first.shape[-1:] in ((), (1,)):
        return first
    if any((part.op, part.type) != (first.op, first.type) for part in parts) or depth > MOST_STEPS:
        return None
    if all(map(is_by_column, parts)):
        rows = (np.asarray(part.array).reshape(-1) for part in parts)
        return constant(np.hstack(list(map(np.broadcast_to, rows, widths))), first.type)
    if any(
        (len(part.inputs), part.options) != (len(first.inputs), first.options) for part in parts
    ):
        return None
    if first.op in COLUMN_AXES and [part.shape[-1] for part in parts] != widths:
        return None
    inputs: list[Value | None] = []
    for at, operands in enumerate(map(list, zip(*(part.inputs for part in parts), strict=True))):
        is_matrix = at == 1 and first.op == "matmul" or at > 0 and first.op == "matmul_nbits"
        if is_matrix and all(
            (each.op, each.type) == ("constant", operands[0].type) for each in operands
        ):
            arrays = [np.asarray(each.array) for each in operands]
            inputs.append(constant(np.concatenate(arrays, COLUMN_AXES[first.op]), operands[0].type))
        elif first.op in COLUMN_AXES and at < 3:
            inputs.append(operands[0] if len(set(operands)) == 1 else None)
        else:
            inputs.append(side_by_side(operands, widths, depth + 1))
    is_whole = first.op in ("cast", "mul", *COLUMN_AXES) and all(inputs)
    return first.redone(*filter(None, inputs)) if is_whole else None


def merged(parts: list[Projection], type: str, label: str) -> Iterator[Value]:
    """The operands, as views of one product. There are none if they do not merge."""
    widths = [width for part in parts if isinstance(width := part.sums.shape[-1], int)]
    sums = side_by_side([part.sums for part in parts], widths)
    bias = side_by_side([part.bias for part in parts], widths)
    if not sums or not bias:
        return
    if sums.op in COLUMN_AXES and sums.type in NARROW_FLOATS:
        sums = sums.redone(*sums.inputs, output="f32")
    whole = add_labels(cast(add(cast(sums, "f32"), bias), type), label)
    for part, start, width in zip(parts, accumulate([0, *widths]), widths, strict=False):
        operand = take_range(whole, whole.rank - 1, start, width)
        for view in reversed(part.views):
            operand = view.redone(operand)
        yield operand


def merged_projections(value: Value, uses: Uses) -> Value | None:
    if value.op not in ("attention", "masked_attention"):
        return None
    by_input: dict[Value, dict[int, Projection]] = {}
    for at, operand in enumerate(value.inputs[:3]):
        if found := projection(operand, uses):
            by_input.setdefault(found.x, {})[at] = found
    inputs = dict(enumerate(value.inputs))
    for parts in by_input.values():
        if len(parts) > 1:
            operands = merged(list(parts.values()), value.inputs[0].type, f"{value.label}/qkv")
            inputs |= zip(parts, operands, strict=False)
    return value.redone(*inputs.values())
