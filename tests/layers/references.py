"""Each op in float64, as docs/layers.md describes it. Options have the ops' own names."""

import functools
import math

import numpy as np

matmul = np.matmul


def in_any_layout(op):
    @functools.wraps(op)
    def laid_out(x, *others, layout="nchw", **options):
        if layout == "nchw":
            return op(x, *others, **options)
        return np.moveaxis(op(np.moveaxis(x, -1, 1), *others, **options), 1, -1)

    return laid_out


class Windows:
    """How windows slide over the spatial axes. Each attribute has a number for each axis."""

    def __init__(self, extents, window, stride=1, dilation=1, padding=0, same=None):
        self.extents = extents = np.array(extents)
        self.window, self.stride, self.dilation = (
            np.resize(each, len(extents)) for each in (window, stride, dilation)
        )
        self.span = (self.window - 1) * self.dilation + 1
        self.before, self.after = np.resize(padding, (2, len(extents)))
        if same:
            total = np.maximum(
                (-(-extents // self.stride) - 1) * self.stride + self.span - extents, 0
            )
            self.before = (total + (same == "lower")) // 2
            self.after = total - self.before

    def counts(self, ceil=False):
        room = self.before + self.extents + self.after - self.span
        if not ceil:
            return room // self.stride + 1
        starting_in_time = -(-(self.before + self.extents) // self.stride)
        return np.minimum(-(-room // self.stride) + 1, starting_in_time)

    def padded(self, x, value, beyond=0):
        """Past the padding lies one more stride, for `ceil`."""
        x = np.pad(
            x, [(0, 0), (0, 0), *zip(self.before, self.after, strict=True)], constant_values=value
        )
        return np.pad(x, [(0, 0), (0, 0), *((0, n) for n in self.stride)], constant_values=beyond)

    def taps(self, counts):
        """Each place in the window, and the index of what it meets in a padded image."""
        for tap in np.ndindex(*self.window):
            starts = tap * self.dilation
            yield (
                (..., *tap),
                (..., *map(slice, starts, starts + counts * self.stride, self.stride)),
            )


def mix_channels(x, weights):
    """[n, groups * c, ...] by [groups, o, c] gives [n, groups * o, ...]."""
    (n, _, *extents), (groups, o, c) = x.shape, weights.shape
    return (weights @ x.reshape(n, groups, c, math.prod(extents))).reshape(n, groups * o, *extents)


@in_any_layout
def conv(x, w, groups=1, **options):
    windows = Windows(x.shape[2:], w.shape[2:], **options)
    x, w = windows.padded(x, 0), w.reshape(groups, len(w) // groups, *w.shape[1:])
    return sum(mix_channels(x[met], w[tap]) for tap, met in windows.taps(windows.counts()))


@in_any_layout
def conv_transpose(x, w, groups=1, output_padding=0, **options):
    windows = Windows(x.shape[2:], w.shape[2:], **options)
    whole = (windows.extents - 1) * windows.stride + windows.span + output_padding
    result = np.zeros((len(x), groups * w.shape[1], *whole))
    w = w.reshape(groups, len(w) // groups, *w.shape[1:]).swapaxes(1, 2)
    for tap, met in windows.taps(windows.extents):
        result[met] += mix_channels(x, w[tap])
    return result[(..., *map(slice, windows.before, whole - windows.after))]


@in_any_layout
def max_pool(x, window, ceil=False, **options):
    windows = Windows(x.shape[2:], window, **options)
    x = windows.padded(x, -np.inf, -np.inf)
    return np.max([x[met] for _, met in windows.taps(windows.counts(ceil))], axis=0)


@in_any_layout
def avg_pool(x, window, ceil=False, count_padding=False, **options):
    windows = Windows(x.shape[2:], window, **options)
    total, divisor = (
        sum(padded[met] for _, met in windows.taps(windows.counts(ceil)))
        for padded in (windows.padded(x, 0), windows.padded(np.ones_like(x), count_padding))
    )
    return total / np.maximum(divisor, 1)


def row_means(x):
    return x.sum(-1, keepdims=True) / max(x.shape[-1], 1)


def rms_norm(x, scale, epsilon=1e-5):
    return x / np.sqrt(row_means(x * x) + epsilon) * scale


def layer_norm(x, scale, bias, epsilon=1e-5):
    return rms_norm(x - row_means(x), scale, epsilon) + bias


def group_norm(x, scale, bias, groups=1, epsilon=1e-5):
    rows = x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)
    return layer_norm(rows, 1, 0, epsilon).reshape(x.shape) * scale + bias


@np.errstate(invalid="ignore")
def masked_attention(q, k, v, mask, causal=False, scale=0, guard="empty", fill=-np.inf):
    scores = q @ k.swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)
    scores = np.where(mask, scores, fill) if mask.dtype == bool else scores + mask
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    highest = scores.max(-1, keepdims=True, initial=-np.inf)
    weights = np.exp(scores - highest)
    weights /= weights.sum(-1, keepdims=True)
    is_zeroed = {"empty": highest == -np.inf, "none": False, "nan": np.isnan(weights)}[guard]
    return np.where(is_zeroed, 0, weights) @ v


def attention(q, k, v, **options):
    return masked_attention(q, k, v, np.array(True), **options)
