"""Ops that count, pick and pad elements."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ..errors import Invalid
from .elementwise import add, cast, mul, step, sub, where
from .sizes import Extent, larger, require
from .values import MOST_GROWN, Value, call, constant, known_arrays, scalar
from .views import along, concat, filled, flip, reshape, take_range


def cumsum(x: Value, axis: int, exclusive: bool = False, reverse: bool = False) -> Value:
    axis = x.axis(axis)
    result = call("cumsum", x, axis=axis, exclusive=exclusive, reverse=reverse)
    if not known_arrays(result) or x.array is None or not 0 < x.array.size <= 64:
        return result
    # A short list may be one of sizes, whose sums must be known before a run.
    if reverse:
        return flip(cumsum(flip(x, axis), axis, exclusive), axis)
    parts = [take_range(x, axis, at, 1) for at in range(x.array.shape[axis])]
    sums = list(accumulate(parts, add, initial=filled(0, x.type, parts[0].shape)))
    return concat(sums[:-1] if exclusive else sums[1:], axis)


def iota(length: Extent) -> Value:
    if isinstance(length, int) and length <= MOST_GROWN:
        return constant(np.arange(length), "i64")
    return call("iota", constant(0, "i64"), count=length)


def positions(shape: Sequence[Extent], axis: int) -> Value:
    """Each element's index along an axis, ready to broadcast."""
    return along(iota(shape[axis]), axis, len(shape))


def are_inside(indices: Value, extent: Extent) -> bool:
    """Whether the indices are sure to lie in the axis. Constants that do not are refused."""
    if indices.op != "constant" or indices.array is None or not isinstance(extent, int):
        return False
    least, most = int(indices.array.min(initial=0)), int(indices.array.max(initial=-1))
    if least < -extent or most >= extent:
        raise Invalid(f"index {most if most >= extent else least} is outside an axis of {extent}")
    return True


def from_start(indices: Value, extent: Extent) -> Value:
    indices = cast(indices, "i64")
    return where(step("less", indices, 0), add(indices, extent), indices)


def checked(indices: Value, extent: Extent) -> Value:
    """As from_start, but an index that is outside the axis fails the run."""
    if are_inside(indices, extent):
        return from_start(indices, extent)
    return call("check_index", indices, extent=extent)


def gather(x: Value, indices: Value, axis: int, checks: bool = False) -> Value:
    """With `checks`, an index that is outside the axis fails the run."""
    axis = x.axis(axis)
    checks = checks and not are_inside(indices, x.shape[axis])
    indices = indices if indices.type == "i32" else cast(indices, "i64")
    result = call("gather", x, indices, axis=axis, checked=checks or None)
    if indices.op == "constant" and (arrays := known_arrays(result)):
        return constant(np.take(arrays[0], arrays[1], axis), x.type)
    if (index := scalar(indices)) is not None:
        return reshape(take_range(x, axis, index, 1), result.shape)
    return result


def pad(
    x: Value,
    before: Sequence[Extent],
    after: Sequence[Extent],
    mode: str = "constant",
    value: Any = 0,
) -> Value:
    """The border's value is a number, or a tensor of one element."""
    if not any([*before, *after]):
        return x
    if isinstance(value, Value) or not abs(value) < 1 << 63 and x.type == "u64":
        filler = reshape(value, []) if isinstance(value, Value) else constant(value, x.type)
        is_inside = pad(filled(True, "bool", x.shape), before, after)
        return where(is_inside, pad(x, before, after), filler)
    result = call("pad", x, before=tuple(before), after=tuple(after), mode=mode, value=value)
    is_fixed = all(isinstance(width, int) for width in (*before, *after))
    if mode == "constant" and is_fixed and (arrays := known_arrays(result)):
        widths = np.array([before, after], int).T
        return constant(np.pad(arrays[0], widths, constant_values=value), x.type)
    return result


def crop(x: Value, before: Sequence[Extent], after: Sequence[Extent]) -> Value:
    """Takes off what negative widths of padding ask for."""
    for axis, widths in enumerate(zip(before, after, strict=True)):
        first, last = (larger(-width, 0) for width in widths)
        x = take_range(x, axis, first, x.shape[axis] - first - last)
    return x


def pad_or_crop(
    x: Value, before: Sequence[Extent], after: Sequence[Extent], value: Any = 0
) -> Value:
    """It pads first, since a negative width may reach into the other side's padding."""
    first, last = ([larger(width, 0) for width in side] for side in (before, after))
    return crop(pad(x, first, last, value=value), before, after)


def wrap(x: Value, before: Sequence[Extent], after: Sequence[Extent]) -> Value:
    for axis, extent in enumerate(x.shape):
        if before[axis] or after[axis]:
            places = sub(iota(before[axis] + extent + after[axis]), before[axis])
            x = gather(x, step("mod", places, extent), axis, checks=True)
    return x


def checked_lengths(lengths: Value, most: Extent) -> Value:
    """Each may be from 0 to `most`. A negative one does not count from the end."""
    wide = cast(lengths, "i64")
    return checked(where(step("less", wide, 0), sub(wide, most + 1), wide), most + 1)


def element_places(x: Value, indices: Value, axis: int) -> list[Value]:
    """Each index stands for its own place, but for along the axis."""
    for other in set(range(x.rank)) - {x.axis(axis)}:
        room = x.shape[other] - indices.shape[other]
        require(room, f"its indices are longer than its data on axis {other}")
    places = [positions(indices.shape, each) for each in range(x.rank)]
    places[x.axis(axis)] = checked(indices, x.shape[axis])
    return places


def flat_places(shape: Sequence[Extent], places: list[Value]) -> Value:
    """`places` has the indices along each of the first axes."""
    flat = places[0]
    for extent, place in zip(shape[1:], places[1:], strict=False):
        flat = add(mul(flat, extent), place)
    return flat
