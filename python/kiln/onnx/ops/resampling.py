"""Resizes one axis of a fixed extent by a table of taps, in any of ONNX's modes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import Unsupported
from ..graph.elementwise import mul, where, widened
from ..graph.indexing import gather
from ..graph.reductions import reduce
from ..graph.types import Array
from ..graph.values import Value, constant
from ..graph.views import along, reshape

MOST_TAPS = 1 << 24


@dataclass(frozen=True)
class Sampling:
    mode: str
    coordinates: str
    rounding: str
    antialias: bool
    excludes_outside: bool
    cubic_a: float
    outside_value: float


@dataclass(frozen=True)
class Line:
    """`start` and `end` are the part to crop, as shares of the extent."""

    extent: int
    length: int
    scale: float
    start: float
    end: float


def source_positions(line: Line, coordinates: str) -> Array:
    index, last, exact = (
        np.arange(line.length, dtype=float),
        line.extent - 1,
        line.scale * line.extent,
    )
    centred = (index + 0.5) / line.scale - 0.5
    share = index / max(line.length - 1, 1)
    cropped = share if line.length > 1 else share + 0.5
    choices: dict[str, Array] = {
        "half_pixel": centred,
        "pytorch_half_pixel": centred if line.length > 1 else index * 0,
        "half_pixel_symmetric": centred + line.extent / 2 * (1 - line.length / exact),
        "tf_half_pixel_for_nn": centred + 0.5,
        "asymmetric": index / line.scale,
        "align_corners": share * last,
        "tf_crop_and_resize": (line.start + cropped * (line.end - line.start)) * last,
    }
    return choices[coordinates]


def nearest(positions: Array, rounding: str) -> Any:
    shift = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(rounding, 0)
    rounds_up = rounding in ("ceil", "round_prefer_floor")
    return np.ceil(positions + shift) if rounds_up else np.floor(positions + shift)


def weights_at(distance: Array, sampling: Sampling) -> Array:
    if sampling.mode == "linear":
        return np.asarray(np.maximum(1 - distance, 0))
    a = sampling.cubic_a
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return np.where(distance < 1, near, a * (distance - 1) * np.maximum(2 - distance, 0) ** 2)


def resample(x: Value, axis: int, line: Line, sampling: Sampling) -> Value:
    shrink = min(line.scale, 1) if sampling.antialias else 1
    radius = math.ceil((2 if sampling.mode == "cubic" else 1) / shrink)
    if line.length * 2 * radius > MOST_TAPS:
        raise Unsupported(f"that takes more than {MOST_TAPS} taps along an axis, in this mode")
    positions = source_positions(line, sampling.coordinates)
    if sampling.mode == "nearest":
        places = nearest(positions, sampling.rounding)
        y = gather(x, constant(places.clip(0, line.extent - 1), "i32"), axis)
    else:
        places = np.floor(positions)[:, None] + np.arange(1 - radius, radius + 1)
        weights = weights_at(abs(places - positions[:, None]) * shrink, sampling)
        if sampling.excludes_outside:
            weights = weights * ((places >= 0) & (places < line.extent))
        totals = weights.sum(1, keepdims=True)
        taps = widened(gather(x, constant(places.clip(0, line.extent - 1), "i32"), axis))
        table = constant(weights / np.where(totals, totals, 1), taps.type)
        table = reshape(table, (*table.shape, *[1] * (x.rank - axis - 1)))
        y = reduce("sum", mul(taps, table), [axis + 1], keeps=False)
    is_inside = (positions >= 0) & (positions <= line.extent - 1)
    if sampling.coordinates == "tf_crop_and_resize" and not is_inside.all():
        y = where(along(constant(is_inside, "bool"), axis, x.rank), y, sampling.outside_value)
    return y
