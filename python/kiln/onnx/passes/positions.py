"""Simplifies what a model computes from positions: masks, and look-ups in its tables."""

import numpy as np

from ..graph.indexing import gather
from ..graph.sizes import Extent, count
from ..graph.values import Value, constant, scalar
from ..graph.views import broadcast, filled, reshape, take_range
from .matching import MOST_STEPS, either_order
from .rewriting import Uses


def long_axes(value: Value) -> list[Extent]:
    return [extent for extent in value.shape if extent != 1]


def is_count(value: Value) -> bool:
    """Whether it is 0, 1, 2 and so on, along one axis."""
    iota = value.inputs[0] if value.op == "reshape" and len(long_axes(value)) == 1 else value
    return iota.op == "iota" and scalar(iota.inputs[0]) == 0


def is_number(value: Value) -> bool:
    return value.array is not None and value.array.size == 1


def of_one_count(value: Value, steps: int = MOST_STEPS) -> bool:
    if value.kind != "elementwise" or not steps:
        return is_count(value)
    others = (each for each in value.inputs if not is_number(each))
    return all(
        long_axes(each) == long_axes(value) and of_one_count(each, steps - 1) for each in others
    )


def along_own_axis(value: Value, uses: Uses) -> Value | None:
    """Steps on a count are taken again for each axis that it is put along, so that the kernel which
    reads them can compute them."""

    def moved(step: Value) -> Value:
        if step.kind != "elementwise":
            return reshape(step, () if is_number(step) else value.shape)
        return step.redone(*map(moved, step.inputs))

    steps = value.inputs[0] if value.op == "reshape" and len(long_axes(value)) == 1 else None
    is_cheap = steps and steps.kind == "elementwise" and len(long_axes(steps)) == 1
    return moved(steps) if steps and is_cheap and of_one_count(steps) else None


def uniform(value: Value) -> object:
    """The number that all its elements are, or None."""
    while value.op in ("broadcast", "reshape", "slice"):
        value = value.inputs[0]
    array = np.asarray(value.array) if value.op == "constant" else np.zeros(0)
    is_whole = array.size > 0 and array.dtype.kind in "biu"
    return array.flat[0].item() if is_whole and array.min() == array.max() else None


def simpler_mask(value: Value, uses: Uses) -> Value | None:
    """Drops tests that always hold, and repeats a mask only after its steps."""
    if value.op == "greater_equal" and is_count(value.inputs[0]) and scalar(value.inputs[1]) == 0:
        return filled(True, "bool", value.shape)
    for always, other in either_order(value, "logical_and"):
        if uniform(always) is True:
            return other
    if value.kind != "elementwise":
        return None
    tensors = [each for each in value.inputs if not is_number(each)]
    if [(each.op, each.type) for each in tensors] != [("broadcast", "bool")]:
        return None
    return value.redone(*(each.inputs[0] if each in tensors else each for each in value.inputs))


def strides_of(indices: Value, rank: int, steps: int = MOST_STEPS) -> dict[int, Extent] | None:
    """For a sum of multiples of counts, the factor along each of their axes."""
    if is_count(indices):
        axes = [axis for axis, extent in enumerate(indices.shape) if extent != 1]
        return {axis + rank - indices.rank: 1 for axis in axes}
    for term, factor in either_order(indices, "mul") if steps else ():
        if is_number(factor) and (inner := strides_of(term, rank, steps - 1)):
            return {axis: each * np.asarray(factor.array).item() for axis, each in inner.items()}
    if indices.op != "add" or not steps:
        return None
    a, b = (strides_of(each, rank, steps - 1) for each in indices.inputs)
    return a | b if a and b and a.keys().isdisjoint(b) else None


def takes_all_in_order(indices: Value, extent: Extent) -> bool:
    shape = indices.shape
    dense = {axis: count(shape[axis + 1 :]) for axis in range(len(shape)) if shape[axis] != 1}
    return count(shape) == extent and strides_of(indices, indices.rank) == dense


def of_known_rows(value: Value) -> Value | None:
    """A table at a slice of constant indices is a slice of what they all give."""
    table, indices = value.inputs
    if table.op != "constant" or indices.op != "slice" or indices.inputs[0].op != "constant":
        return None
    array, known = np.asarray(table.array), np.asarray(indices.inputs[0].array)
    is_along = value.op == "gather_along"
    length = array.shape[-1 if is_along else 0]
    is_one_row = array.size == length and array.ndim <= known.ndim
    has_form = is_one_row if is_along else value.options["axis"] == 0
    if not has_form or not 0 < known.size <= length or known.min() < 0 or known.max() >= length:
        return None
    rows = constant((array.reshape(-1) if is_along else array)[known], table.type)
    rows.label, own = table.label, indices.options
    return take_range(rows, own["axis"], own["start"], own["count"], own.get("step", 1))


def simpler_gather(value: Value, uses: Uses) -> Value | None:
    if value.op not in ("gather", "gather_along"):
        return None
    table, indices = value.inputs
    if value.op == "gather_along":
        return of_known_rows(value)
    axis, index = value.options["axis"], uniform(indices)
    extent = table.shape[axis]
    if takes_all_in_order(indices, extent):
        return reshape(table, value.shape)
    if is_count(indices) and "checked" in value.options:
        return reshape(take_range(table, axis, 0, count(indices.shape)), value.shape)
    if isinstance(index, int) and isinstance(extent, int) and 0 <= index < extent:
        row = gather(table, constant(np.full([1] * indices.rank, index), "i64"), axis)
        return broadcast(row, value.shape)
    return of_known_rows(value)
