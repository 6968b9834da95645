"""Random convolutions and pools."""

import numpy as np
from places import ALIGNED, ANYWHERE, CONTIGUOUS
from problem import Problem, maybe_with_nan, size, small_integers
from references import Windows
from views import extent, pick

EVEN_CHANNELS = [8, 16, 24, 32, 64, 72, 128]
CHANNELS = [3, 5, 12, 19, 33, 67, *EVEN_CHANNELS]


def numbers(rng, choices, count):
    """One for all axes, or one for each."""
    each = tuple(pick(rng, choices) for _ in range(count))
    return pick(rng, [each[0], each])


def awkward_geometry(rng, may_be_same=True):
    """Extents, a window, and options under which it fits at least once."""
    while True:
        rank = pick(rng, [1, 2, 2])
        extents = [extent(rng) for _ in range(rank)]
        window = tuple(pick(rng, [1, 2, 3, 3, 4, 5]) for _ in range(rank))
        options = {name: numbers(rng, [1, 1, 2, 3], rank) for name in ("stride", "dilation")}
        if may_be_same and rng.integers(4) == 0:
            options["same"] = pick(rng, ["upper", "lower"])
        else:
            options["padding"] = numbers(rng, [0, 0, 1, 2, 4], pick(rng, [rank, 2 * rank]))
        if (Windows(extents, window, **options).counts() > 0).all():
            return extents, window, options


def usual_geometry(rng, windows):
    """As a model has it, but for an odd dilation or padding now and then."""
    rank, side = pick(rng, [1, 2, 2, 2]), pick(rng, windows)
    extents = [size(rng, [5, 7, 14, 17, 28] if rank == 2 else [9, 40, 301]) for _ in range(rank)]
    dilation = pick(rng, [1, 1, 1, 1, 2])
    half = side // 2 * dilation
    uneven = {"padding": (0,) * rank + (2 * half,) * rank}
    padding = pick(rng, [{"padding": half}] * 4 + [uneven, {"same": "upper"}])
    return extents, (side,) * rank, {"stride": pick(rng, [1, 1, 2]), "dilation": dilation} | padding


def on_image(rng, op, shape, filters, options, places):
    """Whatever the layout, the channels are contiguous unless the operands may lie anywhere."""
    spatial, layout = tuple(range(2, len(shape))), pick(rng, ["nchw", "nhwc"])
    image = maybe_with_nan(rng, small_integers(rng, shape))
    image_orders = [(0, *spatial, 1), (0, 1, *spatial)]
    if layout == "nhwc":
        image = np.moveaxis(image, 1, -1)
        image_orders = [None, (0, len(shape) - 1, *range(1, len(shape) - 1))]
    o, c = (1, 0) if op == "conv_transpose" else (0, 1)
    filter_orders = [(*spatial, c, o), (o, *spatial, c), None]
    if places is not ANYWHERE:
        image_orders, filter_orders = image_orders[:1], filter_orders[:2]
    orders = {key: pick(rng, image_orders) for key in (0, "out")} | {1: pick(rng, filter_orders)}
    inputs = [image, small_integers(rng, filters)] if filters else [image]
    error = 1e-6 if op == "avg_pool" else 0
    return Problem(op, inputs, places, options | {"layout": layout}, orders, error)


def convolution(rng, batch, groups, c, o, geometry, places):
    """`c` and `o` count the channels of one group."""
    extents, window, options = geometry
    shape, filters = (batch, groups * c, *extents), (groups * o, c, *window)
    return on_image(rng, "conv", shape, filters, options | {"groups": groups}, places)


def tiny_conv(rng):
    batch, groups = pick(rng, [0, 1, 1, 1, 2, 2, 3]), pick(rng, [1, 1, 2, 3, 5])
    c, o = (pick(rng, [1, 1, 2, 3, 4, 7]) for _ in range(2))
    return convolution(rng, batch, groups, c, o, awkward_geometry(rng), ANYWHERE)


def even_conv(rng):
    c, o, geometry = size(rng, EVEN_CHANNELS), size(rng, EVEN_CHANNELS), usual_geometry(rng, [1, 3])
    return convolution(rng, size(rng, [1, 1, 3]), pick(rng, [1, 1, 1, 2]), c, o, geometry, ALIGNED)


def odd_conv(rng):
    c, o = size(rng, CHANNELS), size(rng, CHANNELS)
    geometry = pick(rng, [usual_geometry(rng, [1, 2, 3, 7]), awkward_geometry(rng)])
    return convolution(rng, size(rng, [1, 1, 2]), pick(rng, [1, 1, 3]), c, o, geometry, CONTIGUOUS)


def wide_conv(rng):
    side, window = size(rng, [6, 9, 56, 61]), pick(rng, [1, 3])
    geometry = ([side, side], (window, window), {"padding": window // 2})
    c, o = size(rng, [8, 16, 64]), size(rng, [16, 24, 128, 264])
    return convolution(rng, size(rng, [1, 1, 6, 6]), 1, c, o, geometry, ALIGNED)


def long_conv(rng):
    geometry = ([size(rng, [1, 3, 7]), size(rng, [2, 3, 7])], (3, 3), {"padding": 1})
    c, o = size(rng, [64, 67, 512, 515, 1024]), size(rng, [5, 8, 64])
    return convolution(rng, 1, 1, c, o, geometry, CONTIGUOUS)


def patched_conv(rng):
    """Windows of 3 by 3 that a CPU takes in patches, in several tiles and blocks of channels."""
    dilation = numbers(rng, [1, 1, 1, 2, 3], 2)
    extents = [size(rng, [9, 10, 13, 27]) for _ in range(2)]
    geometry = (extents, (3, 3), {"dilation": dilation, "padding": numbers(rng, [0, 1, 1, 3], 4)})
    c, o = size(rng, [16, 19, 64, 131, 260]), size(rng, [16, 21, 48, 72, 140])
    groups = pick(rng, [1, 1, 2])
    problem = convolution(rng, pick(rng, [1, 2]), groups, c, o, geometry, CONTIGUOUS)
    problem.orders[1] = (2, 3, 1, 0)
    return problem


def dilated_conv(rng):
    """Most taps lie in the padding, which a CPU skips."""
    dilation = pick(rng, [5, 12])
    extents = [size(rng, [4, 7, 13]) for _ in range(2)]
    geometry = (extents, (3, 3), {"dilation": dilation, "padding": dilation})
    c, o = size(rng, [200, 256, 300]), size(rng, [5, 40, 72])
    return convolution(rng, pick(rng, [1, 2]), 1, c, o, geometry, CONTIGUOUS)


def depthwise_conv(rng):
    geometry = pick(rng, [usual_geometry(rng, [3, 5])] * 3 + [awkward_geometry(rng)])
    groups, multiplier = size(rng, CHANNELS), pick(rng, [1, 1, 1, 1, 2, 3])
    return convolution(rng, pick(rng, [1, 2]), groups, 1, multiplier, geometry, CONTIGUOUS)


def transposed(rng, groups, c, o, geometry, places):
    extents, window, options = geometry
    windows = Windows(extents, window, **options)
    extra = tuple(rng.integers(windows.stride).tolist())
    whole = (windows.extents - 1) * windows.stride + windows.span + extra
    if (whole <= windows.before + windows.after).any():
        options = options | {"padding": 0}
    options = options | {"groups": groups, "output_padding": extra}
    shape, filters = (pick(rng, [1, 2]), groups * c, *extents), (groups * c, o, *window)
    return on_image(rng, "conv_transpose", shape, filters, options, places)


def tiny_conv_transpose(rng):
    groups, c, o = (pick(rng, [1, 1, 2, 3, 5]) for _ in range(3))
    return transposed(rng, groups, c, o, awkward_geometry(rng, may_be_same=False), ANYWHERE)


def usual_conv_transpose(rng):
    extents = [size(rng, [3, 4, 7, 16]) for _ in range(pick(rng, [1, 2, 2]))]
    side, stride, padding = pick(rng, [(2, 2, 0), (2, 2, 0), (4, 2, 1), (3, 2, 1), (3, 1, 1)])
    geometry = (extents, (side,) * len(extents), {"stride": stride, "padding": padding})
    c, o = (size(rng, pick(rng, [CHANNELS, EVEN_CHANNELS])) for _ in range(2))
    groups, c, o = pick(rng, [(1, c, o), (1, c, o), (2, c, o), (c, 1, 1)])
    return transposed(rng, groups, c, o, geometry, CONTIGUOUS)


def pool(rng, channels, geometry, places):
    (extents, window, options), op = geometry, pick(rng, ["max_pool", "avg_pool"])
    windows = Windows(extents, window, **options)
    # With more padding than that, windows start past the input even when extents round down.
    if "same" not in options and (windows.after < windows.span).all():
        options = options | {"ceil": pick(rng, [False, True])}
    if op == "avg_pool":
        options = options | {"count_padding": pick(rng, [False, True])}
    shape = (pick(rng, [1, 2, 3]), channels, *extents)
    problem = on_image(rng, op, shape, None, options | {"window": window}, places)
    problem.inputs[0] -= pick(rng, [0, 4])  # So that padding with zeros would win a maximum.
    return problem


def tiny_pool(rng):
    return pool(rng, pick(rng, [0, 1, 1, 2, 3, 5, 8]), awkward_geometry(rng), ANYWHERE)


def usual_pool(rng):
    geometry = pick(rng, [usual_geometry(rng, [2, 3, 5]), awkward_geometry(rng)])
    return pool(rng, size(rng, CHANNELS), geometry, CONTIGUOUS)
