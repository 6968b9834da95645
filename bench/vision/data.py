"""Seeded inputs. The items of a batch all differ."""

from functools import cache

import numpy as np

from ..arrays import Array
from .settings import CROP, CROPS, HEIGHT, WIDTH

GRAIN = 24


@cache
def picture(height: int, width: int, channels: int) -> Array:
    """Slow waves, which peers' roundings barely move, and a grain that shows a wrong filter."""
    rng = np.random.default_rng(channels)
    down, across = (
        np.sin(np.arange(extent)[:, None] / rng.uniform(40, 90, channels) + rng.random(channels))
        for extent in (height, width)
    )
    waves = (128 + 80 * down[:, None] * across).astype(np.int16)
    return (waves + rng.integers(-GRAIN, GRAIN + 1, waves.shape, np.int16)).astype(np.uint8)


def images(batch: int, size: tuple[int, int] = (HEIGHT, WIDTH), channels: int = 3) -> Array:
    """Windows of one larger picture, since drawing each would be slow."""
    height, width = size
    whole = picture(height + 128, width + 128, channels)
    return np.stack([whole[3 * k :, 2 * k :][:height, :width] for k in range(batch)])


def grey(batch: int) -> Array:
    return images(batch, channels=1).reshape(batch, HEIGHT, WIDTH)


def nv12(batch: int, pitch: int) -> Array:
    frames = np.zeros((batch, HEIGHT * 3 // 2, pitch), np.uint8)
    frames[:, :HEIGHT, :WIDTH] = grey(batch)
    chroma = images(batch, (HEIGHT // 2, WIDTH // 2), 2) // 2 + 64
    frames[:, HEIGHT:, :WIDTH] = chroma.reshape(batch, -1, WIDTH)
    return frames.reshape(batch, -1)


def turned(size: tuple[int, int], centre: Array, angle: Array, scale: Array) -> Array:
    """Matrices from an output of `size` to a turned box around `centre` in the image."""
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    linear = np.stack([np.stack([cos, -sin], -1), np.stack([sin, cos], -1)], -2)
    shift = centre - linear @ ((np.array(size[::-1]) - 1) / 2)
    return np.concatenate([linear, shift[..., None]], -1).astype(np.float32)


def rotation() -> Array:
    return turned((HEIGHT, WIDTH), (np.array([WIDTH, HEIGHT]) - 1) / 2, np.radians(30), 1)


def crop_matrices(batch: int) -> Array:
    """Boxes of 56 to 280 pixels. A few cross the frame's edge."""
    x, y, angle, scale = np.random.default_rng(0).random((4, batch, CROPS))
    centre = np.stack([100 + x * (WIDTH - 200), 100 + y * (HEIGHT - 200)], -1)
    return turned(CROP, centre, (angle - 0.5) * np.pi / 2, 0.5 + 2 * scale)


def normal(*shape: int) -> Array:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def integers(limit: int, *shape: int) -> Array:
    return np.random.default_rng(0).integers(limit, size=shape, dtype=np.int32)


def byte_table() -> Array:
    return np.random.default_rng(0).permutation(256).astype(np.uint8)
