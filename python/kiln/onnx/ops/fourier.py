"""Fourier transforms, as matrix products. The last axis has the real and any imaginary part."""

import math

import numpy as np

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add, cast, mul, widened
from ..graph.indexing import pad_or_crop
from ..graph.layers import matmul
from ..graph.sizes import Extent, count, require, require_equal
from ..graph.types import DTYPES, Array, type_of_code
from ..graph.values import Value, constant, elements, fixed, numbers
from ..graph.views import move_axis, reshape, take_range, transpose, windows
from .table import translates

LONGEST_PRODUCT, LONGEST_TRANSFORM = 512, 1 << 24


def roots(turns: Array, n: int) -> Array:
    """A part that should be 0 is."""
    return np.asarray(np.exp(-2j * np.pi * (turns % n) / n).round(15))


def as_matrices(factors: Array) -> Array:
    """[..., 2, 2]: the parts of each factor, and then those of i times it."""
    both = np.stack([factors, 1j * factors], -1)
    return np.stack([both.real, both.imag], -1)


def times(x: Value, factors: Array) -> Value:
    matrices = as_matrices(factors)
    real, *imaginary = (
        mul(take_range(x, x.rank - 1, part, 1), constant(matrices[..., part, :], x.type))
        for part in range(fixed(x.shape[-1], "last axis"))
    )
    return add(real, *imaginary) if imaginary else real


def conjugate(x: Value) -> Value:
    return mul(x, constant([1, -1], x.type)) if x.shape[-1] == 2 else x


def with_length(x: Value, length: int) -> Value:
    """Cuts or pads [rows, n, parts]."""
    return pad_or_crop(x, [0, 0, 0], [0, length - x.shape[1], 0])


def by_product(x: Value, n: int, bins: int) -> Value:
    rows, parts = x.shape[0], fixed(x.shape[2], "last axis")
    matrices = as_matrices(roots(np.outer(np.arange(n), np.arange(bins)), n))
    basis = matrices[:, :, :parts].swapaxes(1, 2).reshape(n * parts, 2 * bins)
    return reshape(matmul(reshape(x, [rows, n * parts]), constant(basis, x.type)), [rows, bins, 2])


def by_factors(x: Value, a: int, b: int) -> Value:
    """Cooley and Tukey's: down the columns of an a by b table, and then along its rows."""

    def down(table: Value, height: int, width: int) -> Value:
        columns = reshape(transpose(table, (0, 2, 1, 3)), [rows * width, height, table.shape[3]])
        return reshape(transform(columns, height, height), [rows, width, height, 2])

    rows, twiddles = x.shape[0], roots(np.outer(np.arange(b), np.arange(a)), a * b)
    first = times(down(reshape(x, [rows, a, b, x.shape[2]]), a, b), twiddles)
    return reshape(transpose(down(first, b, a), (0, 2, 1, 3)), [rows, a * b, 2])


def by_convolution(x: Value, n: int) -> Value:
    """Bluestein's, which takes a prime length to a power of two."""
    length, chirp = 1 << (2 * n - 1).bit_length(), roots(np.arange(n) ** 2, 2 * n)
    kernel = np.concatenate([chirp, np.zeros(length - 2 * n + 1), chirp[:0:-1]]).conj()
    spectrum = transform(with_length(times(x, chirp), length), length, length)
    filtered = conjugate(times(spectrum, np.fft.fft(kernel) / length))
    return times(conjugate(transform(filtered, length, n)), chirp)


def transform(x: Value, n: int, bins: int) -> Value:
    """[rows, n, parts] gives the first bins, as [rows, bins, 2]."""
    if n <= LONGEST_PRODUCT:
        return by_product(x, n, bins)
    a = next(each for each in range(math.isqrt(n), 0, -1) if n % each == 0)
    return take_range(by_factors(x, a, n // a) if a > 1 else by_convolution(x, n), 1, 0, bins)


def checked_length(x: Value, length: Extent) -> int:
    n = fixed(length, "transform's length")
    if x.rank < 2 or fixed(x.shape[-1], "last axis") not in (1, 2) or n < 1:
        raise Invalid("its last axis must have 1 or 2 parts, and its length must be above 0")
    if n > LONGEST_TRANSFORM:
        raise Unsupported(f"of more than {LONGEST_TRANSFORM} points")
    return n


def real_signal(half: Value, n: int) -> Value:
    """Each bin stands for its mirror image too, unless it is its own."""
    bins = np.arange(n)
    weights = np.where(2 * bins % n == 0, 1, 2) * (2 * bins <= n) / n
    weighted = mul(conjugate(with_length(half, n)), constant(weights[:, None], half.type))
    return take_range(transform(weighted, n, n), 2, 0, 1)


@translates("DFT")
def dft(
    x: Value,
    length: Value | None = None,
    given_axis: Value | None = None,
    *,
    opset: int,
    axis: int = 1,
    inverse: int = 0,
    onesided: int = 0,
) -> Value:
    axis = x.axis(numbers(given_axis, "axis")[0] if given_axis else -2 if opset >= 20 else axis)
    usual = 2 * (x.shape[axis] - 1) if inverse and onesided else x.shape[axis]
    n = checked_length(x, elements(length, "length")[0] if length else usual)
    if axis == x.rank - 1 or onesided and x.shape[-1] != 1 + bool(inverse):
        raise Invalid("its axis is the last, or one side is asked of a signal that is not real")
    moved = move_axis(widened(x), axis, -2)
    rows = reshape(moved, [count(moved.shape[:-2]), *moved.shape[-2:]])
    if inverse and onesided:
        y = real_signal(rows, n)
    elif inverse:
        y = mul(conjugate(transform(conjugate(with_length(rows, n)), n, n)), 1 / n)
    else:
        y = transform(with_length(rows, n), n, n // 2 + 1 if onesided else n)
    return cast(move_axis(reshape(y, [*moved.shape[:-2], *y.shape[1:]]), x.rank - 2, axis), x.type)


@translates("STFT")
def stft(
    x: Value,
    step: Value,
    window: Value | None = None,
    length: Value | None = None,
    *,
    onesided: int = 1,
) -> Value:
    if x.rank not in (2, 3) or window and window.rank != 1:
        raise Invalid("its signal needs three axes, and its window one")
    # ONNX Runtime lets a real signal leave out the axis of parts.
    x = x if x.rank == 3 else reshape(x, [*x.shape, 1])
    usual = window.shape[0] if window else x.shape[1]
    n = checked_length(x, elements(length, "frame length")[0] if length else usual)
    (hop,) = numbers(step, "frame step")
    if hop < 1:
        raise Invalid("its frame step must be above 0")
    frames = transpose(windows(widened(x), 1, n, hop), (0, 1, 3, 2))
    if window:
        require_equal(window.shape[0], n, "its window is not as long as its frames")
        frames = mul(frames, reshape(widened(window), [n, 1]))
    bins = n // 2 + 1 if onesided else n
    y = transform(reshape(frames, [count(frames.shape[:2]), *frames.shape[2:]]), n, bins)
    # PyTorch exports atan2 in a form that gives -pi for a negative real number, and NaN for 0.
    y = add(y, constant(np.tile([0, np.finfo(DTYPES[y.type]).tiny], (bins, 1)), y.type))
    return cast(reshape(y, [*frames.shape[:2], bins, 2]), x.type)


@translates("MelWeightMatrix")
def mel_weight_matrix(*inputs: Value, output_datatype: int = 1) -> Value:
    bands, n, rate, *edges = (numbers(each, "input")[0] for each in inputs)
    low, high = np.log1p(np.array(edges) / 700)
    hertz = 700 * np.expm1(np.linspace(low, high, bands + 2, endpoint=False))
    corners, bins = (n + 1) * hertz // rate, np.arange(n // 2 + 1)[:, None]
    require(int(n // 2 - corners.max()), "its edges are above half of its rate")
    left, peak, right = corners[:-2], corners[1:-1], corners[2:]
    sides = np.maximum(np.where(bins < peak, peak - left, right - peak), 1)
    return constant(np.maximum(1 - abs(bins - peak) / sides, 0), type_of_code(output_datatype))
