"""Slices, splits and padding."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from ..errors import Invalid
from ..graph import indexing
from ..graph.data_sizes import extents
from ..graph.elementwise import add, mul
from ..graph.sizes import (
    Extent,
    Size,
    ceil_divide,
    larger,
    less,
    magnitude,
    require,
    require_equal,
    smaller,
)
from ..graph.values import Value, numbers, scalar
from ..graph.views import take_range
from .table import translates

# Exporters write the largest i32 or i64 for "to the end".
ENDLESS = (1 << 31) - 1


def place(index: Extent, extent: Extent, low: Extent, high: Extent) -> Extent:
    if isinstance(index, int) and isinstance(extent, Size) and abs(index) >= ENDLESS:
        return high if index > 0 else low
    return smaller(larger(index + less(index, 0) * extent, low), high)


def by_any_step(x: Value, axis: int, start: Extent, end: Extent, stride: Size) -> Value:
    """A view's step is fixed, so this gathers."""
    require(magnitude(stride) - 1, "a step is 0")
    extent, is_backward = x.shape[axis], less(stride, 0)
    high = extent - is_backward
    start, end = place(start, extent, 0, high), place(end, extent, -is_backward, high)
    places = mul(indexing.iota(larger(ceil_divide(end - start, stride), 0)), stride)
    return indexing.gather(x, add(places, start), axis)


@translates("Slice")
def take_slice(
    x: Value,
    first: Value | None = None,
    last: Value | None = None,
    which: Value | None = None,
    steps: Value | None = None,
    *,
    starts: Sequence[Extent] = (),
    ends: Sequence[Extent] = (),
    axes: Sequence[int] = (),
) -> Value:
    if first and last:
        starts, ends = extents(first, "start"), extents(last, "end")
    axes = numbers(which, "list of axes") if which else axes or range(len(starts))
    strides = extents(steps, "step") if steps else [1] * len(starts)
    for axis, start, end, stride in zip(map(x.axis, axes), starts, ends, strides, strict=True):
        if isinstance(stride, Size):
            x = by_any_step(x, axis, start, end, stride)
            continue
        if stride == 0:
            raise Invalid("a step is 0")
        extent, stride = x.shape[axis], max(min(stride, ENDLESS), -ENDLESS)
        high = extent if stride > 0 else extent - 1
        start, end = place(start, extent, 0, high), place(end, extent, -(stride < 0), high)
        length = larger(ceil_divide(end if start == 0 else end - start, stride), 0)
        if (start, end, stride) != (0, extent, 1):
            x = take_range(x, axis, larger(start, 0), length, stride)
    return x


@translates("Split")
def split_up(
    x: Value,
    lengths: Value | None = None,
    *,
    outputs: int,
    axis: int = 0,
    split: Sequence[Extent] = (),
    num_outputs: int = 0,
) -> list[Value]:
    axis = x.axis(axis)
    extent, each = x.shape[axis], ceil_divide(x.shape[axis], outputs)
    split = extents(lengths, "split") if lengths else split
    if not split and num_outputs:
        split = [each] * (outputs - 1) + [extent - each * (outputs - 1)]
        require(split[-1], f"its axis is too short for {outputs} parts")
    split = split or [each] * outputs
    if len(split) != outputs:
        raise Invalid(f"it has {len(split)} parts for {outputs} outputs")
    require_equal(sum(split), extent, "its parts do not add up to the axis")
    starts = accumulate([0, *split[:-1]])
    return [take_range(x, axis, *part) for part in zip(starts, split, strict=True)]


@translates("Pad")
def pad(
    x: Value,
    widths: Value | None = None,
    filler: Value | None = None,
    axes: Value | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
    pads: Sequence[Extent] = (),
    value: float = 0,
) -> Value:
    pads = extents(widths, "list of pads") if widths else pads
    chosen = [x.axis(axis) for axis in (numbers(axes, "list of axes") if axes else range(x.rank))]
    sides = [dict(zip(chosen, side, strict=True)) for side in halves(pads)]
    before, after = ([side.get(axis, 0) for axis in range(x.rank)] for side in sides)
    if mode == "constant":
        if filler and filler.shape != (0,):
            number = scalar(filler)
            return indexing.pad_or_crop(x, before, after, filler if number is None else number)
        return indexing.pad_or_crop(x, before, after, value)
    x = indexing.crop(x, before, after)
    before, after = ([larger(width, 0) for width in side] for side in (before, after))
    if mode == "wrap":
        return indexing.wrap(x, before, after)
    return indexing.pad(x, before, after, "replicate" if mode == "edge" else mode)


def halves(pads: Sequence[Extent]) -> tuple[Sequence[Extent], Sequence[Extent]]:
    return pads[: len(pads) // 2], pads[len(pads) // 2 :]
