"""Resizes one axis by a table of taps, in any of ONNX's modes.

Positions are computed in f32, in ONNX Runtime's order of steps, since a nearest pixel depends on
how they round. For a fixed extent the table folds to a constant.
"""

from dataclasses import dataclass

from ..graph.elementwise import add, as_value, cast, div, mul, step, sub, where, widened
from ..graph.indexing import gather, iota
from ..graph.reductions import reduce
from ..graph.size_steps import Real, real_step, whole
from ..graph.sizes import Extent, larger, smaller
from ..graph.values import Value
from ..graph.views import along, reshape, unsqueeze

# How near a fraction must be to a half to count as a tie.
TIE = 1e-6


@dataclass(frozen=True)
class Sampling:
    mode: str
    coordinates: str
    rounding: str
    antialias: bool = False
    excludes_outside: bool = False
    cubic_a: float = 0
    outside_value: float = 0


@dataclass(frozen=True)
class Line:
    """An axis that goes from `extent` to `length`. `crop` has its ends, as shares of the extent."""

    extent: Extent
    length: Extent
    scale: float | Real
    is_stretched: bool = False
    """The scale is just the ratio of the two."""
    crop: tuple[float | Real, float | Real] = (0.0, 1.0)

    @property
    def changes(self) -> bool:
        is_scaled = not self.is_stretched and self.scale != 1
        return self.length != self.extent or is_scaled or self.crop != (0, 1)


def source_positions(line: Line, coordinates: str) -> Value:
    index, scale = cast(iota(line.length), "f32"), line.scale
    last, spaces = as_value(line.extent - 1, "f32"), larger(line.length - 1, 1)
    has_several = smaller(larger(line.length - 1, 0), 1)
    if coordinates == "asymmetric":
        return div(index, scale)
    if coordinates == "align_corners":
        return div(mul(index, last), spaces)
    if coordinates == "tf_crop_and_resize":
        start, end = (as_value(each, "f32") for each in line.crop)
        spread = add(mul(start, last), div(mul(mul(index, sub(end, start)), last), spaces))
        middle = mul(mul(add(start, end), 0.5), last)
        return where(as_value(has_several, "bool"), spread, middle)
    centre = div(add(index, 0.5), scale)
    if coordinates == "tf_half_pixel_for_nn":
        return centre
    if coordinates == "half_pixel_symmetric":
        extent = as_value(line.extent, "f32")
        offset = mul(div(extent, 2), sub(1, div(line.length, mul(extent, scale))))
        return sub(add(offset, centre), 0.5)
    return mul(sub(centre, 0.5), has_several if coordinates == "pytorch_half_pixel" else 1)


def nearest(positions: Value, rounding: str) -> Value:
    if rounding in ("floor", "ceil"):
        return step(rounding, positions)
    below = step("floor", positions)
    past_half = sub(sub(positions, below), 0.5)
    if rounding == "round_prefer_floor":
        return add(below, cast(step("greater", past_half, TIE), "f32"))
    return add(below, cast(step("greater_equal", past_half, -TIE), "f32"))


def weights_at(distance: Value, sampling: Sampling) -> Value:
    if sampling.mode == "linear":
        return step("relu", sub(1, distance))
    a, rest = sampling.cubic_a, step("relu", sub(2, distance))
    near = add(mul(sub(mul(distance, a + 2), a + 3), mul(distance, distance)), 1)
    far = mul(mul(sub(distance, 1), a), mul(rest, rest))
    return where(step("less", distance, 1), near, far)


def pick(x: Value, axis: int, places: Value) -> Value:
    inside = step("minimum", step("relu", cast(places, "i32")), x.shape[axis] - 1)
    return gather(x, inside, axis)


def interpolated(x: Value, axis: int, positions: Value, line: Line, sampling: Sampling) -> Value:
    shrink = real_step("minimum", "f32", line.scale, 1.0) if sampling.antialias else 1.0
    reach = real_step("div", "f32", 2.0 if sampling.mode == "cubic" else 1.0, shrink)
    radius = larger(whole(real_step("ceil", "f32", reach)), 1)
    centres = unsqueeze(positions, 1)
    places = add(step("floor", centres), cast(sub(iota(2 * radius), radius - 1), "f32"))
    weights = weights_at(mul(step("abs", sub(places, centres)), shrink), sampling)
    if sampling.excludes_outside:
        is_outside = step(
            "logical_or", step("less", places, 0), step("greater", places, line.extent - 1)
        )
        weights = where(is_outside, 0, weights)
    totals = reduce("sum", weights, [1])
    weights = div(weights, where(step("equal", totals, 0), 1, totals))
    taps = widened(pick(x, axis, places))
    table = reshape(cast(weights, taps.type), (*weights.shape, *[1] * (x.rank - axis - 1)))
    return reduce("sum", mul(taps, table), [axis + 1], keeps=False)


def resample(x: Value, axis: int, line: Line, sampling: Sampling) -> Value:
    """Interpolated narrow floats are left in f32."""
    positions = source_positions(line, sampling.coordinates)
    if sampling.mode == "nearest":
        y = pick(x, axis, nearest(positions, sampling.rounding))
    else:
        y = interpolated(x, axis, positions, line, sampling)
    if sampling.coordinates != "tf_crop_and_resize":
        return y
    is_before, is_after = step("less", positions, 0), step("greater", positions, line.extent - 1)
    is_outside = along(step("logical_or", is_before, is_after), axis, x.rank)
    return where(is_outside, cast(as_value(sampling.outside_value, "f32"), y.type), y)
