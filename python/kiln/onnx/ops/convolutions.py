"""Convolutions. Those of three spatial axes are sums of those of two."""

from collections.abc import Sequence
from functools import reduce

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add
from ..graph.indexing import gather, pad, pad_or_crop
from ..graph.layers import require_layer_type
from ..graph.sizes import Extent
from ..graph.values import Value, constant, fixed, spell
from ..graph.views import along, differ, move_axis, reshape, take_range, unsqueeze, with_extent
from .table import translates
from .window import AutoPad, Window

MOST_DEPTH = 64


def filter_size(x: Value, w: Value, channels: Extent) -> list[int]:
    require_layer_type(x)
    if x.rank > 5:
        raise Unsupported("of more than three spatial axes")
    if (x.type, x.rank) != (w.type, w.rank) or differ(x.shape[1], channels):
        raise Invalid(f"weights {w.type} {spell(w.shape)} do not fit {x.type} {spell(x.shape)}")
    size = [fixed(extent, "filter's size") for extent in w.shape[2:]]
    if len(size) == 3 and size[0] > MOST_DEPTH:
        raise Unsupported(f"with a filter more than {MOST_DEPTH} deep")
    return size


def without_depth(window: Window) -> Window:
    pads = [*window.pads[1:3], *window.pads[4:]]
    return Window(window.size[1:], window.strides[1:], window.dilations[1:], pads, window.auto_pad)


def depth_to_batch(x: Value) -> Value:
    n, c, depth, h, w = x.shape
    return reshape(move_axis(x, 2, 1), (n * depth, c, h, w))


def batch_to_depth(x: Value, n: Extent, depth: Extent) -> Value:
    return move_axis(reshape(x, (n, depth, *x.shape[1:])), 1, 2)


def pad_depth(x: Value, before: Extent, after: Extent) -> Value:
    return pad_or_crop(x, [0, 0, before, 0, 0], [0, 0, after, 0, 0])


def convolved(x: Value, w: Value, window: Window, groups: int) -> Value:
    shape = (x.shape[0], w.shape[0], *window.extents(x))
    if x.rank < 5:
        options = window.options() | ({"groups": groups} if groups != 1 else {})
        return Value("conv", x.type, shape, (x, w), options)
    padded, parts = pad_depth(x, *window.padding(0, x.shape[2])), []
    for tap in range(window.size[0]):
        planes = take_range(padded, 2, tap * window.dilations[0], shape[2], window.strides[0])
        weights = gather(w, constant(tap, "i64"), 2)
        parts.append(convolved(depth_to_batch(planes), weights, without_depth(window), groups))
    return batch_to_depth(reduce(add, parts), shape[0], shape[2])


@translates("Conv")
def conv(
    x: Value,
    w: Value,
    bias: Value | None = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    window = Window(filter_size(x, w, w.shape[1] * group), strides, dilations, pads, auto_pad)
    y = convolved(x, w, window, group)
    return add(y, along(bias, 1, y.rank)) if bias else y


def spread(x: Value, w: Value, window: Window, groups: int) -> Value:
    """The transposed convolution, less the window's pads."""
    extents = [
        (extent - 1) * window.strides[axis] + window.reach(axis) - sum(window.padding(axis, extent))
        for axis, extent in enumerate(x.shape[2:])
    ]
    if x.rank < 5:
        shape = (x.shape[0], w.shape[1] * groups, *extents)
        return Value("conv_transpose", x.type, shape, (x, w), window.options() | {"groups": groups})
    parts, stride, (before, after) = [], window.strides[0], window.padding(0, x.shape[2])
    for tap in range(window.size[0]):
        weights, start = gather(w, constant(tap, "i64"), 2), tap * window.dilations[0]
        planes = spread(depth_to_batch(x), weights, without_depth(window), groups)
        planes = batch_to_depth(planes, x.shape[0], x.shape[2])
        apart = pad(unsqueeze(planes, 3), [0] * 6, [0, 0, 0, stride - 1, 0, 0])
        apart = reshape(apart, with_extent(planes.shape, 2, x.shape[2] * stride))
        parts.append(pad_depth(apart, start, window.reach(0) - start - 1))
    return pad_depth(reduce(add, parts), -before, 1 - stride - after)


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
    # The op takes off what it can. Anything else is a view, or zeros.
    inner = [each if isinstance(each, int) and each > 0 else 0 for each in before + after]
    outer = [0, 0, *(a - b for a, b in zip(inner, before + after, strict=True))]
    y = spread(x, w, Window(window.size, window.strides, window.dilations, inner, "NOTSET"), group)
    y = pad_or_crop(y, outer[: 2 + rank], [0, 0, *outer[2 + rank :]])
    return add(y, along(bias, 1, y.rank)) if bias else y
