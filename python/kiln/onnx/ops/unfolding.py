"""Ops that put windows back in their places, or read them at offsets."""

from collections.abc import Sequence

import numpy as np

from ..graph.data_sizes import extents
from ..graph.elementwise import add, cast, mul, step, where, widened
from ..graph.indexing import checked, positions
from ..graph.layers import matmul
from ..graph.sizes import Extent, count, require_equal, require_shape
from ..graph.values import Value, call, constant, fixed, numbers
from ..graph.views import along, broadcast, concat, filled, reshape, take_range, unsqueeze
from .scatters import scatter
from .table import translates
from .window import Window


def tap_places(window: Window, sides: Sequence[Extent]) -> list[Value]:
    """For each spatial axis, where each tap of each window lies, as [taps, *windows]."""
    steps = [window.steps(axis, side) for axis, side in enumerate(sides)]
    taps = np.indices(window.size).reshape(len(sides), -1)
    places = []
    for axis, tap in enumerate(taps):
        offsets = constant(tap * window.dilations[axis] - window.pads[axis], "i64")
        starts = mul(positions(steps, axis), window.strides[axis])
        places.append(broadcast(add(along(offsets, 0, 1 + len(sides)), starts), [len(tap), *steps]))
    return places


@translates("Col2Im")
def fold(
    columns: Value,
    image: Value,
    block: Value,
    *,
    dilations: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    sides = extents(image, "image's shape")
    window = Window(numbers(block, "block's shape"), strides, dilations, pads, "NOTSET")
    flat = constant(0, "i64")
    for place, side in zip(tap_places(window, sides), sides, strict=True):
        is_inside = step("logical_and", step("less", place, side), step("greater", place, -1))
        flat = where(is_inside, add(mul(flat, side), place), -1)  # A scatter skips a negative one.
    batch, channels, taps = columns.shape[0], columns.shape[1] // flat.shape[0], flat.shape[0]
    require_shape(columns.shape, (batch, channels * taps, count(flat.shape[1:])), "columns")
    zeros = filled(0, widened(columns).type, [batch, channels, count(tuple(sides)), 1])
    updates = reshape(widened(columns), [batch, channels, count(flat.shape), 1])
    sums = scatter(zeros, reshape(flat, [count(flat.shape)]), updates, "add")
    return cast(reshape(sums, [batch, channels, *sides]), columns.type)


@translates("MaxUnpool")
def max_unpool(
    x: Value,
    indices: Value,
    wanted: Value | None = None,
    *,
    kernel_shape: Sequence[int],
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    window = Window(kernel_shape, strides, (), pads, "NOTSET")
    window.check_rank(x)
    require_shape(x.shape, indices.shape, "input")
    sides = (
        (side - 1) * window.strides[axis] + window.size[axis] - sum(window.padding(axis, side))
        for axis, side in enumerate(x.shape[2:])
    )
    shape = tuple(extents(wanted, "output's shape")) if wanted else (*x.shape[:2], *sides)
    places = reshape(checked(indices, count(shape)), [count(x.shape)])
    zeros = filled(0, x.type, [count(shape), 1])
    return reshape(scatter(zeros, places, reshape(x, [count(x.shape), 1])), shape)


@translates("DeformConv")
def deform_conv(
    x: Value,
    weights: Value,
    offsets: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    *,
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    offset_group: int = 1,
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    size = [fixed(each, "window") for each in weights.shape[2:]]
    window = Window(size, strides, dilations, pads, "NOTSET")
    window.check_rank(x)
    (batch, channels, *sides), wide = x.shape, widened(x)
    require_equal(channels, weights.shape[1] * group, "its weights do not fit its channels")
    places = tap_places(window, sides)
    taps, *steps = places[0].shape
    spots, owners = count(tuple(steps)), (batch, offset_group)
    moves = reshape(widened(offsets), [*owners, taps, len(sides), spots])
    coordinates = []
    for axis, place in enumerate(places):
        moved = add(
            cast(reshape(place, [taps, 1, spots]), wide.type), take_range(moves, 3, axis, 1)
        )
        coordinates.append(reshape(moved, [*owners, taps * spots, 1]))
    maps = reshape(wide, [*owners, channels // offset_group, *sides])
    samples = call("grid_sample", maps, concat(coordinates[::-1], 3), in_pixels=True)
    if mask:
        samples = mul(samples, unsqueeze(reshape(widened(mask), [*owners, taps * spots]), 2))
    depth, filters = count(weights.shape[1:]), weights.shape[0]
    rows = reshape(widened(weights), [group, filters // group, depth])
    y = matmul(rows, reshape(samples, [batch, group, depth, spots]))
    y = reshape(y, [batch, filters, *steps])
    return cast(add(y, along(widened(bias), 1, y.rank)) if bias else y, x.type)
