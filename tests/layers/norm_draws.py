"""Random layer and RMS norms."""

from places import ANYWHERE, CONTIGUOUS
from problem import Problem, broadcastable, maybe_with_nan, size
from views import batch, extent, pick


def norm(rng, shape, factor_shapes, places):
    """Each row has a mean and a spread of its own."""
    op, rows = pick(rng, ["layer_norm", "rms_norm"]), (*shape[:-1], 1)
    x = rng.normal(rng.uniform(-2, 2, rows), rng.uniform(0.5, 3, rows), shape)
    factors = [rng.uniform(-1.5, 1.5, each) for each in factor_shapes[: 1 + (op == "layer_norm")]]
    options = pick(rng, [{}, {"epsilon": 0.25}])
    return Problem(op, [maybe_with_nan(rng, x), *factors], places, options, error=1e-4)


def tiny_norm(rng):
    shape = (*batch(rng), *[extent(rng, 0) for _ in range(pick(rng, [1, 2]))])
    return norm(rng, shape, [broadcastable(rng, shape) for _ in range(2)], ANYWHERE)


def usual_norm(rng):
    widths = [[8, 64, 384, 768, 1024, 4096, 8192, 9000], [9, 197, 31, 100, 1001, 2050, 4099, 8999]]
    width = size(rng, pick(rng, widths))
    shape = (*size(rng, [(1,), (2, 3), (37,), (130,)]), width)
    factor_shapes = [pick(rng, [(width,)] * 4 + [broadcastable(rng, shape)]) for _ in range(2)]
    return norm(rng, shape, factor_shapes, CONTIGUOUS)


def strided_norm(rng):
    """The contiguous axis is the one before the normalised one."""
    shape = (pick(rng, [1, 2]), size(rng, [8, 19, 64, 200, 512]), size(rng, [5, 96, 1100, 9000]))
    problem = norm(rng, shape, [broadcastable(rng, shape) for _ in range(2)], CONTIGUOUS)
    problem.orders = {0: (0, 2, 1), "out": pick(rng, [(0, 2, 1), (0, 2, 1), None])}
    return problem


def group_norm(rng, groups, width, pixels, places):
    shape = (pick(rng, [1, 2]), groups * width, *pixels)
    by_channel = (shape[1], *[1] * len(pixels))
    x = rng.normal(rng.uniform(-20, 20, (shape[0], *by_channel)), 2, shape)
    factor_shapes = [pick(rng, [by_channel, broadcastable(rng, shape)]) for _ in range(2)]
    inputs = [maybe_with_nan(rng, x), *(rng.uniform(-1.5, 1.5, each) for each in factor_shapes)]
    order = pick(rng, [(0, *range(2, len(shape)), 1)] * 3 + [None])
    orders = {0: order, "out": order}
    return Problem("group_norm", inputs, places, {"groups": groups}, orders, error=1e-4)


def tiny_group_norm(rng):
    pixels = [extent(rng, 0) for _ in range(rng.integers(4))]
    return group_norm(rng, pick(rng, [1, 2, 3]), extent(rng, 0), pixels, ANYWHERE)


def usual_group_norm(rng):
    groups, width = size(rng, [(1, 64), (1, 520), (2, 263), (8, 10), (32, 2), (32, 8), (7, 33)])
    pixels = size(rng, [(7, 7), (9, 70), (56, 56), (3000,)])
    return group_norm(rng, groups, width, pixels, CONTIGUOUS)
