"""Convolutions. Those of three spatial axes are sums of those of two."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add, cast
from ..graph.indexing import crop, gather, pad, pad_or_crop
from ..graph.layers import unrounded
from ..graph.sizes import Extent, ceil_divide, count, format_shape, require, require_equal
from ..graph.types import BYTES
from ..graph.values import Value, constant, fixed
from ..graph.views import (
    along,
    concat,
    differ,
    flip,
    move_axis,
    reshape,
    take_range,
    transpose,
    unsqueeze,
    with_extent,
)
from .table import translates
from .window import AutoPad, Window

MOST_DEPTH = 64
PLANE = slice(1, None)


def filter_size(x: Value, w: Value, channels: Extent, has_bytes: bool = False) -> list[int]:
    if (x.type in BYTES) != has_bytes:
        raise Unsupported(f"of type {x.type}")
    is_pair = w.type in BYTES if has_bytes else w.type == x.type
    if x.rank > 5:
        raise Unsupported("of more than three spatial axes")
    if not is_pair or x.rank != w.rank or differ(x.shape[1], channels):
        raise Invalid(
            f"weights {w.type} {format_shape(w.shape)} do not fit {x.type} {format_shape(x.shape)}"
        )
    size = [fixed(extent, "filter's size") for extent in w.shape[2:]]
    if len(size) == 3 and size[0] > MOST_DEPTH:
        raise Unsupported(f"with a filter more than {MOST_DEPTH} deep")
    return size


def finished(y: Value, bias: Value | None, type: str) -> Value:
    if bias:
        require_equal(count(bias.shape), y.shape[1], "it needs a bias for each filter")
        y = add(y, along(cast(bias, y.type), 1, y.rank))
    return cast(y, type)


def depth_to_batch(x: Value) -> Value:
    n, c, depth, h, w = x.shape
    return reshape(move_axis(x, 2, 1), (n * depth, c, h, w))


def batch_to_depth(x: Value, n: Extent, depth: Extent) -> Value:
    return move_axis(reshape(x, (n, depth, *x.shape[1:])), 1, 2)


def pad_depth(x: Value, before: Extent, after: Extent, value: Value | int = 0) -> Value:
    return pad_or_crop(x, [0, 0, before, 0, 0], [0, 0, after, 0, 0], value)


def convolved(x: Value, w: Value, window: Window, groups: int, *zeros: Value) -> Value:
    window.check_rank(x)
    if x.rank < 5:
        return unrounded(
            "conv", x, w, *zeros, groups=None if groups == 1 else groups, **window.options()
        )
    depth = window.steps(0, x.shape[2])
    padded, parts = pad_depth(x, *window.padding(0, x.shape[2]), *zeros[:1]), []
    for tap in range(window.size[0]):
        planes = take_range(padded, 2, tap * window.dilations[0], depth, window.strides[0])
        weights = gather(w, constant(tap, "i64"), 2)
        parts.append(
            convolved(depth_to_batch(planes), weights, window.on_axes(PLANE), groups, *zeros)
        )
    return batch_to_depth(reduce(add, parts), x.shape[0], depth)


def filter_window(
    x: Value,
    w: Value,
    has_bytes: bool = False,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> tuple[Window, int]:
    """What a convolution's attributes give: its window and its groups."""
    size = filter_size(x, w, w.shape[1] * group, has_bytes)
    return Window(size, strides, dilations, pads, auto_pad), group


@translates("Conv", like=filter_window)
def conv(x: Value, w: Value, bias: Value | None = None, **attributes: Any) -> Value:
    return finished(convolved(x, w, *filter_window(x, w, **attributes)), bias, x.type)


def transposed(x: Value, w: Value, window: Window, groups: int) -> Value:
    """The transposed convolution, less the window's pads."""
    if x.rank < 5:
        return unrounded("conv_transpose", x, w, groups=groups, **window.options())
    parts, stride, (before, after) = [], window.strides[0], window.padding(0, x.shape[2])
    for tap in range(window.size[0]):
        weights, start = gather(w, constant(tap, "i64"), 2), tap * window.dilations[0]
        planes = transposed(depth_to_batch(x), weights, window.on_axes(PLANE), groups)
        planes = batch_to_depth(planes, x.shape[0], x.shape[2])
        apart = pad(unsqueeze(planes, 3), [0] * 6, [0, 0, 0, stride - 1, 0, 0])
        apart = reshape(apart, with_extent(planes.shape, 2, x.shape[2] * stride))
        parts.append(pad_depth(apart, start, window.reach(0) - start - 1))
    return pad_depth(reduce(add, parts), -before, 1 - stride - after)


def interleaved(x: Value, w: Value, bias: Value | None, stride: int) -> Value:
    """A transposed convolution of one axis, in one launch. A plain one gives each of a stride's
    phases as further filters, and with channels last those already lie in the result's order."""
    (channels, filters, size), n = w.shape, x.shape[0]
    taps = ceil_divide(size, stride)
    phases = pad(w, [0, 0, 0], [0, 0, taps * stride - size])
    phases = transpose(flip(reshape(phases, [channels, filters, taps, stride]), 2), (3, 1, 0, 2))
    phases = reshape(phases, [stride * filters, channels, taps])
    y = unrounded("conv", x, phases, padding=(taps - 1, taps - 1))
    y = finished(y, bias and concat([bias] * stride, 0), x.type)
    y = move_axis(reshape(move_axis(y, 1, 2), [n, y.shape[2] * stride, filters]), 2, 1)
    return take_range(y, 2, 0, y.shape[2] - taps * stride + size)


@translates("ConvTranspose")
def conv_transpose(
    x: Value,
    w: Value,
    bias: Value | None = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    window = Window(filter_size(x, w, w.shape[0]), strides, dilations, pads, auto_pad)
    rank = len(window.size)
    extras = output_padding or [0] * rank
    before: list[Extent] = []
    after: list[Extent] = []
    for axis, extent in enumerate(x.shape[2:]):
        ends: tuple[Extent, Extent] = window.pads[axis], window.pads[axis + rank]
        if output_shape or window.is_same:
            stride = window.strides[axis]
            wanted = output_shape[axis - rank] if output_shape else extent * stride
            total = (extent - 1) * stride + window.reach(axis) + extras[axis] - wanted
            ends = (0, total) if isinstance(total, int) and total < 0 else window.halves(total)
        before.append(ends[0])
        after.append(ends[1] - extras[axis])
    is_plain = w.op == "constant" and (rank, group, window.dilations[0]) == (1, 1, 1)
    only_crops = all(isinstance(each, int) and each >= 0 for each in before + after)
    if is_plain and only_crops and 1 < window.strides[0] <= window.size[0]:
        y = interleaved(x, w, bias, window.strides[0])
        require(y.shape[2] - before[0] - after[0], "its pads are longer than its result")
        return crop(y, [0, 0, -before[0]], [0, 0, -after[0]])
    # The op takes off what it can. Anything else is a view, or zeros.
    inner = [each if isinstance(each, int) and each > 0 else 0 for each in before + after]
    outer = [0, 0, *(a - b for a, b in zip(inner, before + after, strict=True))]
    y = transposed(
        x, w, Window(window.size, window.strides, window.dilations, inner, "NOTSET"), group
    )
    y = pad_or_crop(y, outer[: 2 + rank], [0, 0, *outer[2 + rank :]])
    return finished(y, bias, x.type)
