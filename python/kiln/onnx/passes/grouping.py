"""Rewrites a convolution's narrow groups, which would each fill a small part of a tile."""

from itertools import islice

import numpy as np

from ..graph.types import FLOATS
from ..graph.values import Value, add_labels, constant
from ..graph.views import broadcast, move_axis, reshape, unsqueeze
from .rewriting import Uses
from .weights import is_finite

WIDTH, MOST_STEPS, MOST_REPEATS = 32, 32, 4
# None of them makes a NaN of finite numbers.
TAME = ("add", "mul", "cast", "minimum", "clamp", "relu", "leaky_relu", "sigmoid", "tanh")
TAME_GATES = ("gelu", "silu", "hard_swish")


def mixes_channels(x: Value) -> bool:
    """Whether it comes from ordinary convolutions, whose NaNs fill all of a pixel's channels."""
    pending = [x]
    for each in islice(pending, MOST_STEPS):
        is_mixed = each.op == "conv" and each.options.get("groups", 1) == 1
        if each.op in TAME + TAME_GATES:
            pending += (operand for operand in each.inputs if operand not in pending)
        elif not is_mixed and not (each.op == "constant" and is_finite(each)):
            return False
    return len(pending) <= MOST_STEPS


def wider_groups(value: Value, uses: Uses) -> Value | None:
    """The weights between two of the old groups are 0, and would pass on only a NaN."""
    if value.op != "conv" or len(value.inputs) > 2 or value.type not in FLOATS:
        return None
    (x, weights), groups = value.inputs, value.options.get("groups", 1)
    if weights.op != "constant" or groups == 1 or not mixes_channels(x):
        return None
    array = np.asarray(weights.array)
    outputs, inputs, *taps = len(array) // groups, *array.shape[1:]
    fitting = range(2, WIDTH // max(inputs, outputs, 1) + 1)
    joined = max((count for count in fitting if groups % count == 0), default=1)
    if joined == 1 or inputs < 2:
        return None
    blocks = array.reshape(groups // joined, joined, outputs, inputs, *taps)
    wide = np.zeros((groups // joined, joined, outputs, joined, inputs, *taps), array.dtype)
    for at in range(joined):
        wide[:, at, :, at] = blocks[:, at]
    wider = constant(wide.reshape(len(array), joined * inputs, *taps), weights.type)
    return value.redone(x, add_labels(wider, weights.label), groups=groups // joined)


def as_depthwise(value: Value, uses: Uses) -> Value | None:
    """Where each channel has a few filters, repeating the channels gives each filter its own."""
    if value.op != "conv" or len(value.inputs) > 2 or value.type not in FLOATS:
        return None
    (x, weights), groups = value.inputs, value.options.get("groups", 1)
    filters, inputs = weights.shape[:2]
    # Only constant weights get the order that a depthwise kernel needs.
    if weights.op != "constant" or inputs != 1 or groups == 1 or x.shape[1] != groups:
        return None
    if not isinstance(filters, int) or not 1 < filters // groups <= MOST_REPEATS:
        return None
    batch, _, *pixels = x.shape
    by_pixel = unsqueeze(move_axis(x, 1, x.rank - 1), x.rank)
    repeated = broadcast(by_pixel, (batch, *pixels, groups, filters // groups))
    merged = reshape(repeated, (batch, *pixels, filters))
    return value.redone(move_axis(merged, x.rank - 1, 1), weights, groups=filters)
