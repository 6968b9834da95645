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
