"""Makes one product of the projections of one input, or of a gate's two sides."""

from collections import defaultdict
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from ..graph.elementwise import add, cast
from ..graph.sizes import count
from ..graph.types import NARROW_FLOATS
from ..graph.values import Value, add_labels, constant, in_order, is_zeros, scalar
from ..graph.views import reshape, take_range
from .matching import either_order, is_matrix
from .rewriting import Uses, read_counts, substituted

MOST_STEPS, MOST_GATE_STEPS, ALIGNMENT, MOST_LABEL = 4, 32, 8, 200
FIT_F32 = ("f32", *NARROW_FLOATS)
# The axis of each product's weights that has the columns.
COLUMN_AXES = {"matmul": 1, "matmul_nbits": 0}


class Projection(NamedTuple):
    """sums + bias, where the sums are a product of x."""

    sums: Value
    bias: Value
    x: Value


def is_by_column(value: Value) -> bool:
    return value.op == "constant" and count(value.shape[:-1]) == 1


def product_behind(value: Value, uses: Uses, shared: Value) -> Value | None:
    """The product that a few factors and conversions lead from, if nothing else reads a step
    but the one that may be `shared`."""
    for _ in range(MOST_STEPS):
        if uses[value] > 1 and value is not shared or value.op not in ("cast", "mul", *COLUMN_AXES):
            break
        if value.op in COLUMN_AXES:
            return value if is_matrix(value.inputs[1]) else None
        value = value.inputs[value.inputs[0].shape != value.shape]
    return None


def projection(operand: Value, uses: Uses) -> Projection | None:
    sums, bias = operand.inputs[0] if operand.op == "cast" else operand, constant(0, "f32")
    is_own = sums is operand or uses[sums] <= 1
    for inner, term in either_order(sums, "add"):
        if is_by_column(term) and inner.shape == operand.shape and term.type in FIT_F32:
            sums, bias = inner, cast(term, "f32")
    has_width = operand.rank > 0 and isinstance(operand.shape[-1], int)
    product = product_behind(sums, uses, operand) if is_own and has_width else None
    return Projection(sums, bias, product.inputs[0]) if product else None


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


def widths_of(parts: list[Projection]) -> list[int]:
    return [width for part in parts if isinstance(width := part.sums.shape[-1], int)]


def whole_of(parts: list[Projection], type: str, label: str) -> Value | None:
    sums = side_by_side([part.sums for part in parts], widths_of(parts))
    bias = side_by_side([part.bias for part in parts], widths_of(parts))
    if not sums or not bias:
        return None
    if is_zeros(bias):
        return add_labels(cast(sums, type), label)
    if sums.op in COLUMN_AXES and sums.type in NARROW_FLOATS:
        sums = sums.redone(*sums.inputs, output="f32")
    return add_labels(cast(add(cast(sums, "f32"), bias), type), label)


def packed_projections(value: Value, uses: Uses) -> Value | None:
    """cached_attention takes all three as one tensor."""
    if value.op != "cached_attention":
        return None
    qkv, *others = value.inputs
    joined = qkv.inputs[0] if qkv.op == "reshape" else qkv
    if joined.op != "concat" or joined.options["axis"] != joined.rank - 1:
        return None
    own = (each for each in joined.inputs if uses[each] <= 1)
    parts = [found for each in own if (found := projection(each, uses))]
    if [part.sums.shape for part in parts] != [each.shape for each in joined.inputs]:
        return None
    whole = whole_of(parts, qkv.type, f"{value.label}/qkv")
    return whole and value.redone(reshape(whole, qkv.shape), *others)


def product_under(value: Value) -> Value | None:
    """The one tensor that some elementwise steps read, if that is a product."""
    found, pending = set(), [value]
    for each in islice(pending, MOST_GATE_STEPS):
        if each.kind == "elementwise":
            pending += (operand for operand in each.inputs if scalar(operand) is None)
        else:
            found.add(each)
    product = found.pop() if len(found) == 1 and len(pending) <= MOST_GATE_STEPS else None
    if not product or product.op not in COLUMN_AXES:
        return None
    weights = product.inputs[1]
    is_matrix = product.op != "matmul" or weights.rank == 2
    return product if weights.op == "constant" and is_matrix else None


def with_replaced(value: Value, old: Value, new: Value) -> Value:
    if value is old or value.kind != "elementwise":
        return new if value is old else value
    return value.redone(*(with_replaced(each, old, new) for each in value.inputs))


def merged_gate(value: Value, uses: Uses) -> Value | None:
    """The generator gives a few rows of such a pair one launch, with the steps that join them."""
    products = list(filter(None, map(product_under, value.inputs if value.op == "mul" else ())))
    if len(set(products)) != 2 or not products[0].shape == products[1].shape == value.shape:
        return None
    width = products[0].shape[-1]
    is_own = (
        all(uses[each.inputs[1]] <= 1 for each in products)
        and min(map(uses.__getitem__, products)) == 1
    )
    whole = side_by_side(products, [width] * 2) if isinstance(width, int) and is_own else None
    if not whole:
        return None
    halves = (take_range(whole, whole.rank - 1, start, width) for start in (0, width))
    sides = zip(value.inputs, products, halves, strict=True)
    return value.redone(*(with_replaced(*side) for side in sides))


def branches_of(order: list[Value], outputs: list[Value]) -> dict[Value, frozenset[object]]:
    """The choices that a run must have made if it computes each value."""
    branches: dict[Value, frozenset[object]] = dict.fromkeys(outputs, frozenset())
    for value in reversed(order):
        for at, each in enumerate(value.inputs):
            own = branches[value]
            own = own | {(value.options["index"], at)} if value.op == "pick" else own
            branches[each] = branches.get(each, own) & own
    return branches


def with_merged_projections(outputs: list[Value]) -> list[Value]:
    """Each becomes a slice. One that a step reads is left alone, since the step shares its launch,
    and so is one that is written straight into a larger tensor."""
    order = in_order(outputs)
    uses = Uses(read_counts(order, outputs))
    branches, apart = branches_of(order, outputs), set(outputs)
    for value in order:
        if value.kind == "elementwise" or value.op in ("concat", "pick"):
            apart.update(value.inputs)
    by_input: defaultdict[object, dict[Value, Projection]] = defaultdict(dict)
    for value in order:
        if value not in apart and (found := projection(value, uses)):
            by_input[found.x, branches[value], value.type, found.sums.op][value] = found
    slices: dict[Value, Value] = {}
    for group in (each for each in by_input.values() if len(each) > 1):
        members = sorted(group, key=lambda each: each.shape[-1] % ALIGNMENT != 0)
        parts = [group[each] for each in members]
        label = "+".join(each.label for each in members)[:MOST_LABEL]
        whole, widths = whole_of(parts, members[0].type, label), widths_of(parts)
        for member, start, width in zip(members, accumulate([0, *widths]), widths, strict=False):
            if whole:
                columns = take_range(whole, whole.rank - 1, start, width)
                slices[member] = reshape(columns, member.shape)
    return substituted(outputs, slices)
