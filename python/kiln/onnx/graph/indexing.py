"""Ops that count, pick and pad elements."""

from collections.abc import Sequence

import numpy as np

from ..errors import Invalid
from .elementwise import cast
from .sizes import Extent, larger
from .values import MOST_GROWN, Value, constant, constant_arrays, known_arrays
from .views import along, filled, reshape, take_range, with_extent


def cumsum(x: Value, axis: int, exclusive: bool = False, reverse: bool = False) -> Value:
    options = {"axis": x.axis(axis), "exclusive": exclusive, "reverse": reverse}
    return Value("cumsum", x.type, x.shape, (x,), options)


def iota(length: Extent) -> Value:
    if isinstance(length, int) and length <= MOST_GROWN:
        return constant(np.arange(length), "i64")
    return cumsum(filled(1, "i64", [length]), 0, exclusive=True)


def positions(shape: Sequence[Extent], axis: int) -> Value:
    """Each element's index along an axis, ready to broadcast."""
    return along(iota(shape[axis]), axis, len(shape))


def gather(x: Value, indices: Value, axis: int) -> Value:
    axis = x.axis(axis)
    extent, shape = x.shape[axis], with_extent(x.shape, axis, *indices.shape)
    if indices.op == "constant" and indices.array is not None and indices.array.size:
        least, most = int(indices.array.min()), int(indices.array.max())
        if isinstance(extent, int) and not -extent <= least <= most < extent:
            raise Invalid(f"its indices go from {least} to {most}, in an axis of extent {extent}")
        if arrays := known_arrays([x, indices], shape):
            return constant(np.take(arrays[0], arrays[1], axis), x.type)
        if indices.array.size == 1:
            return reshape(take_range(x, axis, least, 1), shape)
    indices = indices if indices.type == "i32" else cast(indices, "i64")
    return Value("gather", x.type, shape, (x, indices), {"axis": axis})


def pad(
    x: Value,
    before: Sequence[Extent],
    after: Sequence[Extent],
    mode: str = "constant",
    value: float = 0,
) -> Value:
    if not any([*before, *after]):
        return x
    shape = tuple(a + extent + b for a, extent, b in zip(before, x.shape, after, strict=True))
    if mode == "constant" and (arrays := constant_arrays([x], shape)):
        widths = np.array([before, after], int).T
        return constant(np.pad(arrays[0], widths, constant_values=value), x.type)
    options = {"before": tuple(before), "after": tuple(after), "mode": mode, "value": value}
    return Value("pad", x.type, shape, (x,), options)


def crop(x: Value, before: Sequence[Extent], after: Sequence[Extent]) -> Value:
    """Takes off what negative widths of padding ask for."""
    for axis, widths in enumerate(zip(before, after, strict=True)):
        first, last = (larger(-width, 0) for width in widths)
        x = take_range(x, axis, first, x.shape[axis] - first - last)
    return x


def pad_or_crop(
    x: Value, before: Sequence[Extent], after: Sequence[Extent], value: float = 0
) -> Value:
    """It pads first, since a negative width may reach into the other side's padding."""
    first, last = ([larger(width, 0) for width in side] for side in (before, after))
    return crop(pad(x, first, last, value=value), before, after)
