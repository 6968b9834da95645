"""Random attention, with and without masks."""

import numpy as np
from places import ALIGNED, ANYWHERE, CONTIGUOUS
from problem import Problem, broadcastable, size
from views import batch, extent, pick


def mask(rng, shape):
    """Some queries see no key, and some only the first or the last, so whole blocks are hidden."""
    seen = np.asarray(rng.random(shape) < 0.8)
    if shape:
        keys, cuts = np.arange(shape[-1]), rng.integers(shape[-1] + 1, size=(*shape[:-1], 1))
        seen &= pick(rng, [keys < cuts, keys >= cuts]) & (rng.random(cuts.shape) < 0.9)
    return pick(rng, [seen, np.where(seen, rng.normal(0, 2, shape), -np.inf)])


def attention(rng, leading, queries, keys, d, e, places):
    """Scores spread widely, so that a few keys decide each result and a lost one shows."""
    shared = pick(rng, [leading, broadcastable(rng, leading)])
    inputs = [
        rng.normal(0, 2, (*leading, queries, d)),
        rng.normal(0, 1, (*shared, keys, d)),
        rng.uniform(-1, 1, (*shared, keys, e)),
    ]
    # A model's heads lie side by side in each token's row.
    orders = {
        key: (*range(rank - 3), rank - 2, rank - 3, rank - 1)
        for key, rank in [*enumerate(x.ndim for x in inputs), ("out", inputs[0].ndim)]
        if rank > 2 and rng.integers(2)
    }
    options = pick(rng, [{}, {}, {"causal": True}]) | pick(rng, [{}, {"scale": -0.125}])
    if is_masked := rng.integers(3):
        inputs.append(mask(rng, broadcastable(rng, (*leading, queries, keys))))
    op = "masked_attention" if is_masked else "attention"
    return Problem(op, inputs, places, options, orders, error=3e-5, rounds_weights=True)


def tiny_attention(rng):
    queries, keys, d, e = extent(rng, 0), extent(rng, 0), extent(rng), extent(rng, 0)
    return attention(rng, batch(rng), queries, keys, d, e, ANYWHERE)


def with_heads(rng, d, e, places):
    queries, keys = (size(rng, [1, 3, 17, 64, 65, 128, 197, 300]) for _ in range(2))
    leading = size(rng, [(), (2,), (2, 3), (2, 2, 2)])
    return attention(rng, leading, queries, pick(rng, [keys, queries]), d, e, places)


def even_attention(rng):
    head = size(rng, [32, 64, 128, 256])
    return with_heads(rng, head, head, ALIGNED)


def odd_attention(rng):
    d, e = (size(rng, [8, 15, 32, 40, 63, 64, 80, 127, 128, 136, 264]) for _ in range(2))
    return with_heads(rng, d, pick(rng, [d, e]), CONTIGUOUS)
