"""resize and letterbox, in float64 and exact fractions. An image is [..., h, w, c]."""

import math
from fractions import Fraction

import numpy as np

HALF = Fraction(1, 2)
COORDINATES = [
    "half_pixel",
    "pytorch_half_pixel",
    "half_pixel_symmetric",
    "align_corners",
    "asymmetric",
]
ROUNDINGS = {
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def triangle(distance):
    return np.maximum(1 - np.abs(distance), 0)


def cubic(distance, a=-0.75):
    d = np.abs(distance)
    near = (a + 2) * d**3 - (a + 3) * d**2 + 1
    far = a * (d**3 - 5 * d**2 + 8 * d - 4)
    return np.where(d <= 1, near, np.where(d < 2, far, 0))


def position(i, old, new, factor, coordinates):
    centred = (i + HALF) / factor - HALF
    return {
        "half_pixel": centred,
        "pytorch_half_pixel": centred if new > 1 else 0,
        "half_pixel_symmetric": centred + (old - new / factor) / 2,
        "align_corners": Fraction(i * (old - 1), max(new - 1, 1)),
        "asymmetric": i / factor,
    }[coordinates]


def taps(
    i,
    old,
    new,
    factor,
    filter="linear",
    antialias=False,
    exclude_outside=True,
    coordinates="half_pixel",
    rounding="round_prefer_ceil",
    cubic_a=-0.75,
):
    """The pixels of one axis that make output `i`, and their weights before normalising."""
    if filter == "area":
        start, end = i / factor, (i + 1) / factor
        at = np.arange(math.floor(start), math.ceil(end))
        return at, np.minimum(at + 1, float(end)) - np.maximum(at, float(start))
    x = position(i, old, new, factor, coordinates)
    if filter == "nearest":
        return np.array([ROUNDINGS[rounding](x)]), np.ones(1)
    width = max(1 / factor, 1) if antialias else 1
    at = np.arange(math.floor(x - 2 * width), math.ceil(x + 2 * width) + 1)
    distance = (at - float(x)) / float(width)
    weights = triangle(distance) if filter == "linear" else cubic(distance, cubic_a)
    if antialias and exclude_outside:
        weights = weights * ((at >= 0) & (at < old))
    return at, weights


def pair(value):
    return (value, value) if np.isscalar(value) else value


def resize(image, size=None, scale=None, **options):
    result = image.astype(np.float64)
    for axis, given in zip((-3, -2), pair(size if scale is None else scale), strict=True):
        lines = np.moveaxis(result, axis, -1)
        old = lines.shape[-1]
        factor = Fraction(given, old or 1) if scale is None else Fraction(given)
        new = math.floor(old * factor)
        resized = np.empty((*lines.shape[:-1], new))
        for i in range(new):
            at, weights = taps(i, old, new, factor, **options)
            resized[..., i] = lines[..., np.clip(at, 0, old - 1)] @ weights / weights.sum()
        result = np.moveaxis(resized, -1, axis)
    return result


def fitted(old, size):
    """The exact height and width of an image of size `old` in a letterbox."""
    factor = min(Fraction(new, n) for new, n in zip(pair(size), old, strict=True))
    return [n * factor for n in old]


def letterbox(image, size, value=114, **options):
    *batch, h, w, channels = image.shape
    height, width = (math.floor(n + HALF) for n in fitted((h, w), size))
    top, left = (pair(size)[0] - height) // 2, (pair(size)[1] - width) // 2
    result = np.full((*batch, *pair(size), channels), float(value))
    inner = resize(image, (height, width), **options)
    result[..., top : top + height, left : left + width, :] = inner
    return result, np.array([width / w, height / h, left, top])
