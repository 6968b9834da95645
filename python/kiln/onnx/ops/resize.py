"""Resize and Upsample."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ..errors import Invalid, Unsupported
from ..graph.elementwise import cast
from ..graph.sizes import Extent
from ..graph.types import FLOATS
from ..graph.values import Value, extents, fixed, numbers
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
MOST_DENOMINATOR = 1 << 12


def simplest(scale: float) -> Fraction | None:
    """The small fraction that rounds to this f32."""
    fraction = Fraction(scale).limit_denominator(MOST_DENOMINATOR)
    return fraction if np.float32(float(fraction)) == np.float32(scale) else None


def scaled_extent(extent: Extent, scale: float) -> Extent:
    if not 0 < scale < math.inf:
        raise Invalid(f"a scale is {scale}")
    if isinstance(extent, int):
        return int(np.float32(extent) * np.float32(scale))
    if not (fraction := simplest(scale)):
        raise Unsupported(f"of a free dimension by {scale}, which is no small fraction")
    return extent * fraction.numerator // fraction.denominator


def is_exact(extent: Extent, scale: float) -> bool:
    """Whether the scaled extent is whole, so that the sizes say all that the scale does."""
    return float(scale * extent if isinstance(extent, int) else scale).is_integer()


def image_options(sampling: Sampling) -> dict[str, Any] | None:
    """For Kiln's resize, if it has that mode."""
    is_plain_cubic = sampling.mode == "cubic" and not sampling.antialias
    if sampling.coordinates.startswith("tf_") or is_plain_cubic and sampling.excludes_outside:
        return None
    options: dict[str, Any] = {"filter": sampling.mode, "coordinates": sampling.coordinates}
    if sampling.mode == "nearest":
        return options | {"rounding": sampling.rounding}
    if sampling.antialias:
        options |= {"antialias": True, "exclude_outside": sampling.excludes_outside}
    return options | ({"cubic_a": sampling.cubic_a} if sampling.mode == "cubic" else {})


def resize_image(
    x: Value, shape: list[Extent], scales: list[float] | None, sampling: Sampling
) -> Value | None:
    """Kiln's resize, where it gives ONNX's result."""
    options = image_options(sampling)
    if x.rank == 3 and options:
        y = resize_image(
            unsqueeze(x, 2),
            [*shape[:2], 1, shape[2]],
            scales and [*scales[:2], 1, scales[2]],
            sampling,
        )
        return y and reshape(y, shape)
    takes_type = x.type in ("f16", "f32") or (x.type, sampling.mode) == ("u8", "nearest")
    if not options or x.rank != 4 or not takes_type or (*shape[:2],) != x.shape[:2]:
        return None
    size: dict[str, Any] = {"size": tuple(shape[2:])}
    if scales and not all(map(is_exact, x.shape, scales)):
        # Positions follow the scale. With fixed extents, a table does that in every mode.
        if all(isinstance(extent, int) for extent in x.shape[2:]) or scales[:2] != [1, 1]:
            return None
        size = {"scale": tuple(float(simplest(scale) or scale) for scale in scales[2:])}
    return Value("resize", x.type, tuple(shape), (x,), size | options | {"layout": "chw"})


def resized(
    x: Value,
    shape: list[Extent],
    scales: list[float] | None,
    sampling: Sampling,
    crops: dict[int, tuple[float, float]],
) -> Value:
    if image := resize_image(x, shape, scales, sampling):
        return image
    if x.type not in FLOATS and sampling.mode != "nearest":
        raise Unsupported(f"of type {x.type}, with mode = {sampling.mode}")
    y = x
    for axis, extent in enumerate(x.shape):
        crop = crops.get(axis, (0, 1))
        if shape[axis] != extent or scales and scales[axis] != 1 or crop != (0, 1):
            old, new = (fixed(each, "axis, in this mode,") for each in (extent, shape[axis]))
            line = Line(old, new, scales[axis] if scales else max(new, 1) / old, *crop)
            y = resample(y, axis, line, sampling)
    return cast(y, x.type)


@translates("Upsample")
def upsample(x: Value, factors: Value, *, mode: Literal["nearest", "linear"] = "nearest") -> Value:
    scales = numbers(factors, "scale")
    shape = [scaled_extent(*pair) for pair in zip(x.shape, scales, strict=True)]
    if mode == "nearest" and min(scales) < 1 < max(scales):
        raise Unsupported("of opset 10 that both shrinks and enlarges")
    rounding = "ceil" if min(scales) < 1 else "floor"
    return resized(x, shape, scales, Sampling(mode, "asymmetric", rounding, False, False, 0, 0), {})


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
    chosen = [x.axis(axis) for axis in axes or range(x.rank)]
    shape, scales = list(x.shape), [1.0] * x.rank
    is_stretched = False
    if factors and factors.shape != (0,):
        for axis, scale in zip(chosen, numbers(factors, "scale"), strict=True):
            shape[axis], scales[axis] = scaled_extent(shape[axis], scale), scale
    elif not sizes:
        raise Invalid("it needs scales or sizes")
    elif is_stretched := keep_aspect_ratio_policy == "stretch":
        for axis, extent in zip(chosen, extents(sizes, "size"), strict=True):
            shape[axis] = extent
    else:
        old = [fixed(shape[axis], "axis, when it keeps the aspect,") for axis in chosen]
        ratios = [a / b for a, b in zip(numbers(sizes, "size"), old, strict=True)]
        scale = min(ratios) if keep_aspect_ratio_policy == "not_larger" else max(ratios)
        for axis, extent in zip(chosen, old, strict=True):
            shape[axis], scales[axis] = int(scale * extent + 0.5), scale
    crops = {}
    if roi and coordinate_transformation_mode == "tf_crop_and_resize":
        ends = numbers(roi, "roi")
        crops = {axis: (ends[at], ends[at + len(chosen)]) for at, axis in enumerate(chosen)}
    sampling = Sampling(
        mode,
        coordinate_transformation_mode,
        nearest_mode,
        bool(antialias),
        bool(exclude_outside),
        cubic_coeff_a,
        extrapolation_value,
    )
    return resized(x, shape, None if is_stretched else scales, sampling, crops)
