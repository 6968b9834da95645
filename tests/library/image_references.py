"""Sampling, filters, colour and histograms, in float64. An image is [..., h, w, c]."""

import math
from fractions import Fraction

import numpy as np
from resize_references import cubic, triangle

RED_AND_BLUE = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}


def folded(at, n, border):
    if border == "wrap":
        return at % n
    if border == "symmetric":
        return np.minimum(at % (2 * n), (-1 - at) % (2 * n))
    if border == "reflect" and n > 1:
        return np.minimum(at % (2 * n - 2), -at % (2 * n - 2))
    return np.clip(at, 0, n - 1)


def read(image, y, x, border, value):
    """The pixels of one image at whole positions, which may lie outside it."""
    h, w, _ = image.shape
    pixels = image[folded(y, h, border), folded(x, w, border)].astype(np.float64)
    if border == "constant":
        pixels[(y < 0) | (y >= h) | (x < 0) | (x >= w)] = value
    return pixels


def sample(image, x, y, filter, border, value):
    if filter == "nearest":
        return read(image, *np.floor([y + 0.5, x + 0.5]).astype(int), border, value)
    weight = triangle if filter == "linear" else cubic
    top, left = np.floor([y, x]).astype(int)
    return sum(
        read(image, top + i, left + j, border, value)
        * (weight(top + i - y) * weight(left + j - x))[..., None]
        for i in range(-1, 3)
        for j in range(-1, 3)
    )


def remap(image, map, filter="linear", border="constant", value=0):
    batch = np.broadcast_shapes(image.shape[:-3], map.shape[:-3])
    image = np.broadcast_to(image, batch + image.shape[-3:])
    map = np.broadcast_to(map, batch + map.shape[-3:]).astype(np.float64)
    result = np.empty((*map.shape[:-1], image.shape[-1]))
    for at in np.ndindex(batch):
        result[at] = sample(image[at], map[at][..., 0], map[at][..., 1], filter, border, value)
    return result


def warp_map(matrix, size, inverse=False):
    """The map with which remap equals warp."""
    square = np.zeros((*matrix.shape[:-2], 3, 3)) + np.eye(3)
    square[..., : matrix.shape[-2], :] = matrix
    y, x = np.indices(size)
    points = np.stack([x, y, np.ones(size)], -1)
    moved = np.einsum("...ij,hwj->...hwi", square if inverse else np.linalg.inv(square), points)
    return moved[..., :2] / moved[..., 2:]


def crop_map(box, size):
    """The map with which remap equals crop_resize."""
    box = box.astype(np.float64)[..., None, None, :]
    start, end = box[..., :2], box[..., 2:]
    y, x = np.indices(size)
    parts = (np.stack([x, y], -1) + 0.5) / size[::-1]
    return np.clip(start + parts * (end - start) - 0.5, start, end - 1)


def correlate(image, weights, border="reflect", value=0):
    y, x = np.indices(image.shape[-3:-1])
    kh, kw = weights.shape
    result = np.zeros(image.shape)
    for at in np.ndindex(image.shape[:-3]):
        for (i, j), weight in np.ndenumerate(weights.astype(np.float64)):
            result[at] += weight * read(image[at], y + i - kh // 2, x + j - kw // 2, border, value)
    return result


def yuv_to_rgb(y, u, v, standard="bt601", range="limited", order="rgb"):
    """Each chroma sample serves two columns, and two rows unless there is one for every row."""
    rows, columns = np.indices(y.shape[-2:])
    rows = rows if u.shape[-2] == y.shape[-2] else rows // 2
    y, u, v = y + 0.0, u[..., rows, columns // 2] - 128.0, v[..., rows, columns // 2] - 128.0
    if range == "limited":
        y, u, v = (y - 16) * 255 / 219, u * 255 / 224, v * 255 / 224
    kr, kb = RED_AND_BLUE[standard]
    r, b = y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u
    g = (y - kr * r - kb * b) / (1 - kr - kb)
    return np.stack(np.broadcast_arrays(*([r, g, b] if order == "rgb" else [b, g, r])), -1)


def histogram(image, bins=256, low=0, high=None):
    high = (256 if image.dtype == np.uint8 else 1) if high is None else high
    planes = np.moveaxis(image, -1, -3).astype(np.float64)
    counts = np.zeros((*planes.shape[:-2], bins), np.int32)
    for at in np.ndindex(planes.shape[:-2]):
        inside = planes[at][(planes[at] >= low) & (planes[at] <= high)]
        for value, count in zip(*np.unique(inside, return_counts=True), strict=True):
            part = (Fraction(value) - Fraction(low)) / (Fraction(high) - Fraction(low))
            counts[at][min(math.floor(part * bins), bins - 1)] += count
    return counts
