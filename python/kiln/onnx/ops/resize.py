"""Resize and Upsample."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, Literal

from ..errors import Invalid, Unsupported
from ..graph.data_sizes import extents
from ..graph.elementwise import cast
from ..graph.size_steps import Real, real_step, whole
from ..graph.sizes import Extent, larger, require, smaller
from ..graph.types import FLOATS
from ..graph.values import Value, call, numbers
from ..graph.views import reshape, unsqueeze
from .resampling import Line, Sampling, resample
from .table import translates

Mode = Literal["nearest", "linear", "cubic"]
Rounding = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
Coordinates = Literal[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
]

# The shapes that Kiln's image ops take, by the axes that they resize.
LAYOUTS = {"chw": (2, 3), "hwc": (1, 2)}


def is_whole(scale: float | Real) -> bool:
    return isinstance(scale, float) and scale.is_integer()


def scaled(extent: Extent, scale: float | Real) -> Line:
    if isinstance(scale, float) and not 0 < scale < math.inf:
        raise Invalid(f"a scale is {scale}")
    if isinstance(scale, float) and scale.is_integer():
        return Line(extent, extent * int(scale), scale)
    length = whole(real_step("mul", "f32", extent, scale))
    require(length, "a scale is negative")
    return Line(extent, larger(length, 0), scale)


def stretched(extent: Extent, length: Extent) -> Line:
    require(length, "a size is negative")
    require(extent - smaller(length, 1), "an empty axis has nothing to enlarge")
    scale = real_step("div", "f32", larger(length, 1), larger(extent, 1))
    return Line(extent, length, scale, is_stretched=True)


def has_exact_positions(line: Line, sampling: Sampling) -> bool:
    """Whether the extents alone say where each pixel is, and f32 would not pick another."""
    if sampling.mode == "nearest":
        return not line.changes or is_whole(line.scale) or sampling.coordinates == "align_corners"
    if isinstance(line.scale, float) and isinstance(line.extent, int):
        return line.is_stretched or line.extent * line.scale == line.length
    return line.is_stretched or is_whole(line.scale)


def image_op(x: Value, layout: str, lines: Sequence[Line], sampling: Sampling) -> Value | None:
    """Kiln's resize or resample, where one gives ONNX's result."""
    options: dict[str, Any] = {
        "size": tuple(line.length for line in lines),
        "filter": sampling.mode,
        "coordinates": sampling.coordinates,
        "rounding": sampling.rounding if sampling.mode == "nearest" else None,
        "cubic_a": sampling.cubic_a if sampling.mode == "cubic" else None,
        "layout": layout,
    }
    is_exact = all(has_exact_positions(line, sampling) for line in lines)
    if sampling.antialias and not is_exact:
        return None
    if sampling.antialias:
        return call(
            "resize", x, antialias=True, exclude_outside=sampling.excludes_outside, **options
        )
    if sampling.mode == "cubic" and sampling.excludes_outside:
        return None
    if is_exact:
        return call("resize", x, **options)
    scale_y, scale_x = (getattr(line.scale, "handle", line.scale) for line in lines)
    return call("resample", x, scale_y=scale_y, scale_x=scale_x, **options)


def resize_image(x: Value, lines: list[Line], sampling: Sampling) -> Value | None:
    takes_type = x.type in ("f16", "f32") or (x.type, sampling.mode) == ("u8", "nearest")
    if not takes_type or sampling.coordinates.startswith("tf_"):
        return None
    if x.rank == 3:
        y = resize_image(unsqueeze(x, 2), [*lines[:2], scaled(1, 1.0), lines[2]], sampling)
        return y and reshape(y, [line.length for line in lines])
    changed = {axis for axis, line in enumerate(lines) if line.changes}
    for layout, axes in LAYOUTS.items():
        if x.rank == 4 and changed.issubset(axes):
            return image_op(x, layout, [lines[axis] for axis in axes], sampling)
    return None


def resized(x: Value, lines: list[Line], sampling: Sampling) -> Value:
    if sampling.mode == "nearest":
        sampling = replace(sampling, antialias=False)
    if not any(line.changes for line in lines):
        return x
    if image := resize_image(x, lines, sampling):
        return image
    if x.type not in FLOATS and sampling.mode != "nearest":
        raise Unsupported(f"of type {x.type}, with mode = {sampling.mode}")
    y = x
    for axis, line in enumerate(lines):
        if line.changes:
            y = resample(y, axis, line, sampling)
    return cast(y, x.type)


@translates("Upsample")
def upsample(x: Value, factors: Value, *, mode: Literal["nearest", "linear"] = "nearest") -> Value:
    lines = [scaled(*pair) for pair in zip(x.shape, extents(factors, "scale"), strict=True)]
    if mode == "linear":
        return resized(x, lines, Sampling(mode, "asymmetric", "floor"))
    scales = numbers(factors, "scale")
    if min(scales) < 1 < max(scales):
        raise Unsupported("of opset 10 that both shrinks and enlarges")
    return resized(x, lines, Sampling(mode, "asymmetric", "ceil" if min(scales) < 1 else "floor"))


def with_same_aspect(lines: list[Line], policy: str) -> list[Line]:
    extreme = "minimum" if policy == "not_larger" else "maximum"
    scale = reduce(lambda a, b: real_step(extreme, "f32", a, b), (line.scale for line in lines))

    def length(extent: Extent) -> Extent:
        exact = real_step("mul", "f32", extent, scale)
        return larger(whole(real_step("add", "f64", exact, 0.5)), 0)

    return [Line(line.extent, length(line.extent), scale) for line in lines]


@translates("Resize")
def resize(
    x: Value,
    roi: Value | None = None,
    factors: Value | None = None,
    sizes: Value | None = None,
    *,
    opset: int,
    antialias: int = 0,
    axes: Sequence[int] = (),
    coordinate_transformation_mode: Coordinates = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0,
    keep_aspect_ratio_policy: Literal["stretch", "not_larger", "not_smaller"] = "stretch",
    mode: Mode = "nearest",
    nearest_mode: Rounding = "round_prefer_floor",
) -> Value:
    if opset < 11 and roi and mode != "cubic":
        return upsample(x, roi, mode=mode)
    axes = [x.axis(axis) for axis in axes or range(x.rank)]
    old = [x.shape[axis] for axis in axes]
    if factors and factors.shape != (0,):
        chosen = [scaled(*pair) for pair in zip(old, extents(factors, "scale"), strict=True)]
    elif sizes:
        chosen = [stretched(*pair) for pair in zip(old, extents(sizes, "size"), strict=True)]
        if keep_aspect_ratio_policy != "stretch":
            chosen = with_same_aspect(chosen, keep_aspect_ratio_policy)
    else:
        raise Invalid("it needs scales or sizes")
    if roi and coordinate_transformation_mode == "tf_crop_and_resize":
        ends = extents(cast(roi, "f32"), "roi")
        crops = zip(chosen, ends[: len(axes)], ends[len(axes) :], strict=True)
        chosen = [replace(line, crop=(start, end)) for line, start, end in crops]
    by_axis = dict(zip(axes, chosen, strict=True))
    lines = [by_axis.get(axis) or scaled(extent, 1.0) for axis, extent in enumerate(x.shape)]
    sampling = Sampling(
        mode,
        coordinate_transformation_mode,
        nearest_mode,
        bool(antialias),
        bool(exclude_outside),
        cubic_coeff_a,
        extrapolation_value,
    )
    return resized(x, lines, sampling)
