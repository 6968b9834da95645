"""The true elements of a mask, and the ops that read and write by them."""

from dataclasses import dataclass

import numpy as np

from .data_sizes import read
from .elementwise import cast, step
from .generator import current
from .sizes import count
from .values import Value, call, constant, further
from .views import along, reshape, take_range


@dataclass
class Selection:
    mask: Value
    places: Value
    """The row-major index of each true element, in order."""
    coordinates: Value
    """[axes, count], as NonZero gives them."""


def true_places(flags: Value) -> Value:
    if flags.op == "constant":
        return constant(np.flatnonzero(np.asarray(flags.array)), "i32")
    compacted = call("compact", flags, flags)
    return take_range(further(compacted, 1), 0, 0, read(further(compacted, 2), is_count=True))


def selection_of(mask: Value) -> Selection:
    """One mask has one count, however often it is used."""
    known = current.get().frame.selections
    if mask not in known:
        shape = mask.shape or (1,)
        places = true_places(reshape(cast(mask, "bool"), [count(shape)]))
        strides = [count(shape[axis + 1 :]) for axis in range(len(shape))]
        wholes = step("quotient", cast(places, "i64"), along(constant(strides, "i64"), 0, 2))
        coordinates = step("mod", wholes, along(constant(list(shape), "i64"), 0, 2))
        known[mask] = Selection(mask, places, coordinates)
    selection: Selection = known[mask]
    return selection


def places_behind(indices: Value, x: Value) -> Value | None:
    """If the indices are a mask's coordinates, and that mask has x's first axes: its places."""
    coordinates = indices.inputs[0] if indices.op == "transpose" else None
    for each in current.get().frame.selections.values():
        if each.coordinates is coordinates and x.shape[: each.mask.rank or 1] == each.mask.shape:
            places: Value = each.places
            return places
    return None
