"""Ops that write elements at indices, and those that list the true elements of a mask."""

from functools import reduce
from typing import Literal

import numpy as np

from ..errors import Invalid
from ..graph.elementwise import add, cast, div, step, sub, where
from ..graph.indexing import are_inside, checked, element_places, flat_places, gather, positions
from ..graph.selections import places_behind, selection_of
from ..graph.sizes import count, require, require_shape
from ..graph.types import FLOATS, Array
from ..graph.values import Value, call, constant, fixed
from ..graph.views import broadcast, filled, reshape, unsqueeze
from .table import translates

Reduction = Literal["none", "add", "mul", "min", "max", "mean"]


def scatter(x: Value, places: Value, updates: Value, reduction: str = "none") -> Value:
    """Of rows [..., n, width]. Where places repeat, the updates come in order."""
    if reduction == "mean":
        wide = "f64" if x.type == "f64" else "f32" if x.type in FLOATS else x.type[0] + "64"
        sums = scatter(cast(x, wide), places, cast(updates, wide), "add")
        ones = (filled(1, wide, (*each.shape[:-1], 1)) for each in (x, updates))
        counts = scatter(next(ones), places, next(ones), "add")
        if x.type in FLOATS:
            return cast(div(sums, counts), x.type)
        return cast(step("quotient", sub(sums, step("mod", sums, counts)), counts), x.type)
    return call("scatter", x, places, updates, combine=reduction.replace("none", "last"))


def counted_axis(value: Value) -> int | None:
    """The axis along which a value counts from 0, if it is the same along the others."""
    long = [axis for axis, extent in enumerate(value.shape) if extent != 1]
    if value.op == "constant":
        numbers = np.asarray(value.array).ravel()
        is_count = np.array_equal(numbers, np.arange(numbers.size))
        return long[0] if len(long) == 1 and is_count else None
    if value.op == "iota":
        return 0
    inner = value.inputs[0] if value.op in ("reshape", "broadcast") else None
    if not inner or (axis := counted_axis(inner)) is None:
        return None
    if value.op == "broadcast":
        moved = axis + value.rank - inner.rank
        return moved if value.shape[moved] == inner.shape[axis] else None
    inner_long = [at for at, extent in enumerate(inner.shape) if extent != 1]
    is_same = [value.shape[at] for at in long] == [inner.shape[at] for at in inner_long]
    return long[inner_long.index(axis)] if is_same else None


def repeated_element(value: Value) -> Value | None:
    while count(value.shape) != 1 and value.op in ("reshape", "broadcast"):
        value = value.inputs[0]
    return reshape(value, []) if count(value.shape) == 1 else None


def assigned_slice(x: Value, indices: Value, updates: Value) -> Value | None:
    """PyTorch writes `x[:, k] = v` with a grid of every index. A choice needs none, and fuses."""
    columns, flags = indices.inputs, []
    if indices.op != "concat" or not len(columns) == indices.options["axis"] == indices.shape[-1]:
        return None
    for axis, column in enumerate(columns):
        if counted_axis(column) == axis and indices.shape[axis] == x.shape[axis]:
            continue
        if indices.shape[axis] != 1 or not (index := repeated_element(column)):
            return None
        flags.append(step("equal", positions(x.shape, axis), checked(index, x.shape[axis])))
    if not flags:
        return updates
    return where(reduce(lambda a, b: step("logical_and", a, b), flags), updates, x)


def assigned_now(x: Value, indices: Array, updates: Value) -> Value:
    """A model may paint a constant mask, region by region."""
    columns = np.moveaxis(indices, -1, 0)
    for column, extent in zip(columns, x.shape, strict=False):
        are_inside(constant(column, "i64"), extent)
    result = np.array(x.array)
    result[tuple(columns)] = updates.array
    return constant(result, x.type)


@translates("ScatterND")
def scatter_nd(x: Value, indices: Value, updates: Value, *, reduction: Reduction = "none") -> Value:
    depth = fixed(indices.shape[-1], "indices' last axis")
    if depth > x.rank:
        raise Invalid("its indices name more axes than the data has")
    require_shape(updates.shape, indices.shape[:-1] + x.shape[depth:], "updates")
    if reduction == "none" and x.op == indices.op == updates.op == "constant" and depth:
        return assigned_now(x, np.asarray(indices.array), updates)
    if reduction == "none" and (assigned := assigned_slice(x, indices, updates)):
        return assigned
    total, width = count(indices.shape[:-1]), count(x.shape[depth:])
    if not (places := places_behind(indices, x)):
        columns = (gather(indices, constant(at, "i64"), -1) for at in range(depth))
        inside = [checked(*pair) for pair in zip(columns, x.shape, strict=False)]
        places = (
            reshape(flat_places(x.shape, inside), [total]) if depth else filled(0, "i64", [total])
        )
    rows = reshape(x, [count(x.shape[:depth]), width])
    return reshape(scatter(rows, places, reshape(updates, [total, width]), reduction), x.shape)


@translates("ScatterElements", "Scatter")
def scatter_elements(
    x: Value, indices: Value, updates: Value, *, axis: int = 0, reduction: Reduction = "none"
) -> Value:
    axis = x.axis(axis)
    require_shape(updates.shape, indices.shape, "updates")
    require(-abs(indices.rank - x.rank), "its indices and its data differ in rank")
    places = element_places(x, indices, axis)
    # The axes before it are a batch of separate lists, as far as the indices cover them.
    batch = next((at for at in range(axis) if x.shape[at] != indices.shape[at]), axis)
    flat = flat_places(x.shape[batch:], places[batch:])
    lists = count(x.shape[:batch]), count(indices.shape[batch:])
    rows = reshape(x, [lists[0], count(x.shape[batch:]), 1])
    flat = reshape(broadcast(flat, indices.shape), lists)
    return reshape(scatter(rows, flat, reshape(updates, [*lists, 1]), reduction), x.shape)


@translates("TensorScatter")
def tensor_scatter(
    cache: Value,
    update: Value,
    starts: Value | None = None,
    *,
    axis: int = -2,
    mode: Literal["linear", "circular"] = "linear",
) -> Value:
    axis = cache.axis(axis)
    if axis == 0:
        raise Invalid("its axis cannot be the batch")
    room, added = cache.shape[axis], update.shape[axis]
    require_shape(update.shape, (*cache.shape[:axis], added, *cache.shape[axis + 1 :]), "update")
    require(room - added, "its update is longer than its cache")
    first = unsqueeze(starts, 1) if starts else filled(0, "i64", [cache.shape[0], 1])
    places = add(first, positions([added], 0))
    places = step("mod", places, room) if mode == "circular" else checked(places, room)
    outer, width = (cache.shape[0], count(cache.shape[1:axis])), count(cache.shape[axis + 1 :])
    rows, updates = reshape(cache, [*outer, room, width]), reshape(update, [*outer, added, width])
    return reshape(scatter(rows, unsqueeze(places, 1), updates), cache.shape)


@translates("NonZero")
def non_zero(x: Value) -> Value:
    return selection_of(x).coordinates


@translates("Compress")
def compress(x: Value, condition: Value, *, axis: int | None = None) -> Value:
    if axis is None:
        x, axis = reshape(x, [count(x.shape)]), 0
    if condition.rank != 1:
        raise Invalid("its condition is no list")
    is_long = condition.shape[0] != x.shape[x.axis(axis)]
    return gather(x, selection_of(condition).places, axis, checks=is_long)
