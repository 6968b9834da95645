"""Random matrix products."""

from places import ALIGNED, ANYWHERE, CONTIGUOUS
from problem import Problem, broadcastable, last_two_swapped, maybe_with_nan, size, small_integers
from views import batch, extent, pick

EVEN = [40, 64, 96, 128, 136, 200, 256, 264, 384]
ODD = [17, 49, 63, 65, 97, 127, 129, 197, 257, 301]


def product(rng, a, b, places, transposed=(0, 0, 0, 1)):
    """`transposed` has the odds that the first operand, or the output, is a transposed view."""
    ranks = {0: len(a), 1: len(b), "out": max(len(a), len(b)) - (min(len(a), len(b)) == 1)}
    odds = {0: transposed, 1: (0, 1), "out": transposed}
    orders = {key: last_two_swapped(ranks[key]) for key in ranks if pick(rng, odds[key])}
    inputs = [maybe_with_nan(rng, small_integers(rng, shape)) for shape in (a, b)]
    return Problem("matmul", inputs, places, orders=orders)


def tiny_matmul(rng):
    leading, (m, n, k) = batch(rng), (extent(rng, 0) for _ in range(3))
    a, b = (*broadcastable(rng, leading), m, k), (*broadcastable(rng, leading), k, n)
    return product(rng, pick(rng, [a, a, a, (k,)]), pick(rng, [b, b, b, (k,)]), ANYWHERE)


def even_matmul(rng):
    m, n, k = size(rng, EVEN + ODD), size(rng, EVEN), size(rng, [8, 32, *EVEN])
    return product(rng, (m, k), (k, n), ALIGNED, transposed=[0])


def odd_matmul(rng):
    m, n, k = (size(rng, pick(rng, [ODD, ODD, EVEN, [2, 3, 5, 12]])) for _ in range(3))
    return product(rng, (m, k), (k, n), CONTIGUOUS)


def batched_matmul(rng):
    leading = size(rng, [(2,), (2, 3), (3, 1, 2), (37,)])
    m, n, k = (size(rng, [8, 19, 32, 64, 72, 128]) for _ in range(3))
    a, b = (*broadcastable(rng, leading), m, k), (*broadcastable(rng, leading), k, n)
    return product(rng, a, b, CONTIGUOUS)


def wide_matmul(rng):
    """A planner keeps its largest tiles for outputs that fill the device with them."""
    m, n = size(rng, [40, 72, 1029, 2048, 2056]), size(rng, [40, 72, 1024, 2056])
    k = size(rng, [64, 72, 328])
    return product(rng, (m, k), (k, n), ALIGNED, transposed=[0])


def long_matmul(rng):
    m, n = (size(rng, [2, 3, 8, 16, 33, 49, 64]) for _ in range(2))
    leading, k = pick(rng, [(), (), (2,)]), size(rng, [520, 1031, 4096, 4099, 20000])
    return product(rng, (*leading, m, k), (k, n), CONTIGUOUS)


def vector_matmul(rng):
    n, k = size(rng, [1, 7, 64, 301, 1000]), size(rng, [8, 131, 512, 1027, 4096])
    shapes = [((n, k), (k,)), ((n, k), (k, 1)), ((k,), (k, n)), ((1, k), (k, n))]
    return product(rng, *pick(rng, [*shapes, ((3, 1, k), (3, k, n))]), CONTIGUOUS)
