"""Ops that pick elements by their indices or their order."""

from collections.abc import Callable

from ..errors import Invalid
from ..graph import indexing
from ..graph.data_sizes import extents
from ..graph.elementwise import cast, mul, step, sub, where, widened
from ..graph.indexing import (
    checked,
    checked_lengths,
    element_places,
    flat_places,
    from_start,
    gather,
    positions,
)
from ..graph.loops import Trip, at_trip, loop
from ..graph.reductions import reduce
from ..graph.selections import places_behind
from ..graph.sizes import Extent, Size, count, require, require_equal, smaller
from ..graph.values import Value, call, constant, fixed, further, numbers
from ..graph.views import broadcast, filled, flip, move_axis, reshape, unsqueeze, with_extent
from .table import translates


def gather_rows(x: Value, flat: Value, depth: int) -> Value:
    return gather(reshape(x, (count(x.shape[:depth]), *x.shape[depth:])), flat, 0)


def gather_places(x: Value, places: list[Value]) -> Value:
    return gather_rows(x, flat_places(x.shape, places), len(places))


@translates("Gather")
def gather_slices(x: Value, indices: Value, *, axis: int = 0) -> Value:
    return gather(x, indices, axis, checks=True)


@translates("GatherElements")
def gather_elements(x: Value, indices: Value, *, axis: int = 0) -> Value:
    if indices.rank != x.rank:
        raise Invalid(f"its indices have {indices.rank} axes, and its data {x.rank}")
    is_along = x.axis(axis) == x.rank - 1 and x.shape[:-1] == indices.shape[:-1]
    if is_along and indices.array is None:
        return call("gather_along", x, indices, checked=True)
    return gather_places(x, element_places(x, indices, axis))


@translates("GatherND")
def gather_nd(x: Value, indices: Value, *, batch_dims: int = 0) -> Value:
    depth = fixed(indices.shape[-1], "indices' last axis")
    if not 0 <= batch_dims < indices.rank or batch_dims + depth > x.rank:
        raise Invalid("its indices name more axes than the data has")
    if batch_dims == 0 and (selected := places_behind(indices, x)):
        return gather_rows(x, selected, depth)
    places = [positions(indices.shape[:-1], axis) for axis in range(batch_dims)]
    for axis in range(batch_dims):
        require_equal(x.shape[axis], indices.shape[axis], "its inputs' batches differ")
    for at in range(depth):
        column = gather(indices, constant(at, "i64"), -1)
        places.append(checked(column, x.shape[batch_dims + at]))
    return gather_places(x, places) if places else broadcast(x, indices.shape[:-1] + x.shape)


@translates("OneHot")
def one_hot(indices: Value, depth: Value, values: Value, *, axis: int = -1) -> Value:
    (classes,) = extents(cast(depth, "i64"), "depth")
    chosen = unsqueeze(from_start(indices, classes), axis)
    axis = chosen.axis(axis)
    is_hot = step("equal", chosen, positions(with_extent(chosen.shape, axis, classes), axis))
    return where(is_hot, *(gather(values, constant(at, "i64"), 0) for at in (1, 0)))


@translates("Trilu")
def triangle(x: Value, k: Value | None = None, *, upper: int = 1) -> Value:
    diagonal = sub(positions(x.shape[-2:], 1), positions(x.shape[-2:], 0))
    keeps = step("greater_equal" if upper else "less_equal", diagonal, reshape(k, []) if k else 0)
    return where(keeps, x, 0)


@translates("Hardmax")
def hardmax(x: Value, *, opset: int, axis: int | None = None) -> Value:
    axis = x.axis((-1 if opset >= 13 else 1) if axis is None else axis)
    rows = x if opset >= 13 else reshape(x, (*x.shape[:axis], count(x.shape[axis:])))
    is_best = step("equal", reduce("argmax", rows, [axis]), positions(rows.shape, axis))
    return reshape(cast(is_best, x.type), x.shape)


@translates("CumSum")
def cumsum(x: Value, axis: Value, *, exclusive: int = 0, reverse: int = 0) -> Value:
    return indexing.cumsum(x, numbers(axis, "axis")[0], bool(exclusive), bool(reverse))


@translates("CumProd")
def cumulative_product(x: Value, axis: Value, *, exclusive: int = 0, reverse: int = 0) -> Value:
    (place,) = numbers(axis, "axis")
    rows = move_axis(widened(x), place, 0)
    rows = flip(rows, 0) if reverse else rows

    def make(trip: Size, carried: list[Value], bring: Callable[[Value], Value]) -> Trip:
        products = [mul(carried[0], at_trip(bring(rows), trip))]
        return Trip(products, carried if exclusive else products)

    _, stack = loop(rows.shape[0], [filled(1, rows.type, rows.shape[1:])], make)
    return cast(move_axis(flip(stack, 0) if reverse else stack, 0, place), x.type)


@translates("TopK")
def top_k(
    x: Value,
    wanted: Value | None = None,
    *,
    axis: int = -1,
    k: Extent = 0,
    largest: int = 1,
    sorted: int = 1,
) -> tuple[Value, Value]:
    axis, k = x.axis(axis), extents(wanted, "k")[0] if wanted else k
    require(smaller(k, x.shape[axis] - k), "k must be from 0 to the extent of the axis")
    values = call("top_k", x, k=k, axis=axis, largest=bool(largest))
    return values, cast(further(values, 1), "i64")


@translates("ReverseSequence")
def reverse_sequence(x: Value, lengths: Value, *, batch_axis: int = 1, time_axis: int = 0) -> Value:
    places = [positions(x.shape[:2], axis) for axis in (0, 1)]
    lengths = checked_lengths(lengths, x.shape[time_axis])
    time, ends = places[time_axis], reshape(lengths, places[batch_axis].shape)
    places[time_axis] = where(step("less", time, ends), sub(sub(ends, 1), time), time)
    return gather_places(x, places)
