"""NumPy's basic indexing, on shapes and strides."""

import operator
from typing import Any

from ._error import BadIndex
from ._types import Extents


def spelled_out(key: Any, rank: int) -> list[Any]:
    """The key with an item for each axis, and None for each new one."""
    items = list(key) if isinstance(key, tuple) else [key]
    dots = [at for at, item in enumerate(items) if item is Ellipsis]
    used = sum(item is not None for item in items) - len(dots)
    if len(dots) > 1 or used > rank:
        raise BadIndex(f"{key!r} has too many indices for {rank} axes")
    at = dots[0] if dots else len(items)
    return items[:at] + [slice(None)] * (rank - used) + items[at + 1 :]


def position(item: Any, axis: int, extent: int) -> int:
    if isinstance(item, bool) or getattr(item, "shape", ()) != () or not hasattr(item, "__index__"):
        raise BadIndex(
            f"a view takes integers, slices, ... and None; {type(item).__name__} would need a copy"
        )
    index = operator.index(item)
    if not -extent <= index < extent:
        raise BadIndex(f"index {index} is out of range for axis {axis}, whose extent is {extent}")
    return index % extent


def select(shape: Extents, strides: Extents, key: Any) -> tuple[Extents, Extents, int]:
    """The view's shape and strides, and the offset of its first element."""
    axes: list[tuple[int, int]] = []
    offset = axis = 0
    for item in spelled_out(key, len(shape)):
        if item is None:
            axes.append((1, 0))
            continue
        if isinstance(item, slice):
            chosen = range(shape[axis])[item]
            axes.append((len(chosen), strides[axis] * (chosen.step if len(chosen) > 1 else 1)))
            offset += strides[axis] * chosen.start if chosen else 0
        else:
            offset += strides[axis] * position(item, axis, shape[axis])
        axis += 1
    return tuple(extent for extent, _ in axes), tuple(stride for _, stride in axes), offset
