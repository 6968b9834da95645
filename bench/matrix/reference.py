"""A seeded sample of a case's outputs, each worked out alone in float64."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..session import BenchError
from ..workload import Shape
from .case import EPSILON, Case

SAMPLES = 64
# As shares of the outputs' root mean square. That of f32 is too tight for TF32.
TOLERANCES = {"f32": 1e-4, "f16": 6e-3}


def wide(values: Array) -> Array:
    """A small part of an input, which may lie on a GPU."""
    return np.array(values.tolist(), np.float64)


def matmul(case: Case, at: Shape, a: Array, b: Array) -> Any:
    if b.ndim == 1:
        return wide(a[at]) @ wide(b)
    return wide(a[at[:-1]]) @ wide(b[at[:-2]][:, at[-1]])


def window(case: Case, at: Shape, image: Array) -> tuple[Array, tuple[slice, ...]]:
    """The pixels under an output's window, and the part of the window that they fill."""
    pixels, taps = [], []
    for place, side in zip(at[1:3], image.shape[1:3], strict=True):
        start = place * case.stride - case.padding
        first, end = max(start, 0), min(start + case.window, side)
        pixels.append(slice(first, end))
        taps.append(slice(first - start, end - start))
    return image[at[0], pixels[0], pixels[1]], tuple(taps)


def conv(case: Case, at: Shape, image: Array, filters: Array) -> Any:
    pixels, taps = window(case, at, image)
    channels, outputs = filters.shape[2:]
    first = at[3] // (outputs // case.groups) * channels
    return np.vdot(wide(pixels[..., first : first + channels]), wide(filters[taps][..., at[3]]))


def conv_transpose(case: Case, at: Shape, image: Array, filters: Array) -> Any:
    """Only for windows that tile the output."""
    (y, down), (x, across) = divmod(at[1], case.stride), divmod(at[2], case.stride)
    return wide(image[at[0], y, x]) @ wide(filters[down, across, :, at[3]])


def max_pool(case: Case, at: Shape, image: Array) -> Any:
    return wide(window(case, at, image)[0][..., at[3]]).max()


def layer_norm(case: Case, at: Shape, x: Array, scale: Array, bias: Array) -> Any:
    row, column = wide(x[at[0]]), at[1]
    normalised = (row[column] - row.mean()) / np.sqrt(row.var() + EPSILON)
    return normalised * wide(scale[column]) + wide(bias[column])


def rms_norm(case: Case, at: Shape, x: Array, scale: Array) -> Any:
    row, column = wide(x[at[0]]), at[1]
    return row[column] / np.sqrt(np.mean(row**2) + EPSILON) * wide(scale[column])


def attention(case: Case, at: Shape, q: Array, k: Array, v: Array) -> Any:
    weights = np.exp(wide(k[at[:2]]) @ wide(q[at[:3]]) / np.sqrt(q.shape[-1]))
    return weights @ wide(v[at[:2]][:, at[3]]) / weights.sum()


ELEMENTS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (matmul, conv, conv_transpose, max_pool, layer_norm, rms_norm, attention)
}


class Sample:
    def __init__(self, case: Case, inputs: list[Array]) -> None:
        self._shape = shape = case.output.shape
        drawn = np.random.default_rng(0).integers(shape, size=(SAMPLES, len(shape)))
        drawn[0], drawn[1] = 0, np.subtract(shape, 1)
        self._places = [tuple(place) for place in drawn.tolist()]
        self._right = np.array([ELEMENTS[case.op](case, at, *inputs) for at in self._places])
        self._tolerance = TOLERANCES[case.type] * np.sqrt(np.mean(self._right**2))

    def check(self, result: Array, slack: float = 1) -> None:
        if tuple(result.shape) != self._shape:
            raise BenchError(f"the result's shape is {tuple(result.shape)}, not {self._shape}")
        error = abs(np.array([result[at].item() for at in self._places]) - self._right)
        # Counting those that pass makes a NaN fail.
        if wrong := SAMPLES - np.count_nonzero(error <= slack * self._tolerance):
            raise BenchError(
                f"{wrong} of {SAMPLES} sampled elements are wrong, by up to {error.max():.3g}"
            )
