"""What one item of each workload must give, in plain NumPy. Final results are not rounded."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from . import settings as s


def as_bytes(x: Array) -> Array:
    return np.rint(x).clip(0, 255)


def nv12_rgb(frame: Array) -> Array:
    rows = frame.reshape(s.HEIGHT * 3 // 2, -1)[:, : s.WIDTH].astype(np.float32)
    chroma = rows[s.HEIGHT :].reshape(s.HEIGHT // 2, -1, 2) - 128
    colour = (chroma @ np.array([s.FROM_U, s.FROM_V], np.float32)).repeat(2, 0).repeat(2, 1)
    return (s.FROM_Y * (rows[: s.HEIGHT, :, None] - 16) + colour).clip(0, 255)


def triangle(distance: Array) -> Array:
    return np.maximum(1 - distance, 0)


def cubic(d: Array, a: float = -0.75) -> Array:
    near, far = ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4)
    return np.where(d <= 1, near, np.where(d < 2, far, 0))


def resize(
    image: Array,
    size: tuple[int, int],
    kernel: Callable[[Array], Array] = triangle,
    antialias: bool = False,
) -> Array:
    for extent in size:  # Each pass resizes the first axis, then swaps the first two.
        step = len(image) / extent
        spread = step if antialias else 1
        reach = int(np.ceil(spread * (2 if kernel is cubic else 1)))
        centres = (np.arange(extent) + 0.5) * step - 0.5
        taps = np.floor(centres).astype(int) + np.arange(1 - reach, reach + 1)[:, None]
        weights = kernel(abs(taps - centres) / spread)
        inside = taps.clip(0, len(image) - 1)
        if antialias:
            weights *= taps == inside
        weights = (weights / weights.sum(0)).astype(np.float32)[..., None, None]
        total: Array = sum(image[at] * weight for at, weight in zip(inside, weights, strict=True))
        image = total.swapaxes(0, 1)
    return image.clip(0, 255)


def letterbox(frame: Array) -> Array:
    fitted = resize(as_bytes(nv12_rgb(frame)), (s.FIT_HEIGHT, s.SIDE))
    boxed = np.pad(fitted, ((s.MARGIN, s.MARGIN), (0, 0), (0, 0)), constant_values=s.FILL)
    return boxed.transpose(2, 0, 1) / 255


def classify_in(image: Array) -> Array:
    small = resize(image, (s.CLASSIFIER_SIDE, s.CLASSIFIER_SIDE), antialias=True)
    return ((small - s.MEAN) / s.DEVIATION).transpose(2, 0, 1)


def warp(image: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Linear, with zeros around the image. The matrices go from the output to the image."""
    rows, columns = np.ogrid[: size[0], : size[1]]
    m = np.moveaxis(matrix.astype(np.float64), (-2, -1), (0, 1))[..., None, None]
    x, y = m[:, 0] * columns + m[:, 1] * rows + m[:, 2]
    framed = np.pad(image, ((1, 1), (1, 1), (0, 0)))

    def taps(position: Array, extent: int) -> list[tuple[Array, Array]]:
        low = np.floor(position).astype(np.int32)
        part = (position - low).astype(np.float32)[..., None]
        return [((low + 1).clip(0, extent + 1), 1 - part), ((low + 2).clip(0, extent + 1), part)]

    down, across = taps(y, image.shape[0]), taps(x, image.shape[1])
    return sum(framed[i, j] * (a * b) for i, a in down for j, b in across)


def correlate(image: Array, vertical: Array, horizontal: Array) -> Array:
    image = image.astype(np.float32)
    for weights in (vertical, horizontal):
        widths = [(len(weights) // 2,) * 2] + [(0, 0)] * (image.ndim - 1)
        wide = np.pad(image, np.array(widths), mode="reflect")
        total: Array = sum(weight * wide[k : k + len(image)] for k, weight in enumerate(weights))
        image = total.swapaxes(0, 1)
    return image


def sobel(grey: Array) -> Array:
    smooth, slope = (1, 2, 1), (-1, 0, 1)
    return np.hypot(correlate(grey, smooth, slope), correlate(grey, slope, smooth)).clip(0, 255)


def histogram(image: Array) -> Array:
    return np.stack([np.bincount(plane, minlength=256) for plane in image.reshape(-1, 3).T])


def top_k(x: Array) -> tuple[Array, Array]:
    indices = np.argsort(-x, kind="stable")[: s.TOP]
    return x[indices], indices
