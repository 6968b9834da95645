"""Choosing a token from logits."""

import numpy as np
import pytest
from harness import assert_same, in_full
from layers import DRAWS, IS_SIMULATED, PROFILE
from planned import open_lazily, pipeline
from views import draws, pick

PARAMS = 'params = { "f32 temperature = 0", "i32 top_k = 0", "f32 top_p = 1", "u64 seed = 0" },'
BODY = """return op.sample(x, { temperature = named.temperature, top_k = named.top_k,
  top_p = named.top_p, seed = named.seed, position = named.n })"""


def sampler(type="f32"):
    return open_lazily(pipeline(BODY, f'"{type} x[b, n]"', PARAMS), PROFILE).job


def chances(logits, temperature, top_k, top_p):
    """As the transformers package has them: top k first, and ties stay together."""
    weights = np.exp((np.float64(logits) - logits.max()) / temperature)
    weights *= logits >= np.sort(logits)[-min(top_k or len(logits), len(logits))]
    above = np.array([weights[logits > each].sum() for each in logits])
    weights *= (above < top_p * weights.sum()) | (logits == logits.max())
    return weights / weights.sum()


@pytest.mark.parametrize("type", ["f32", *in_full("f16")])
def test_a_greedy_choice_is_the_first_largest(type):
    sample = sampler(type)
    for rng in draws(DRAWS, type):
        shape = pick(rng, [1, 3]), pick(rng, [1, 31, 32, 1000, 4097 if IS_SIMULATED else 128256])
        logits = rng.integers(-99, pick(rng, [-90, 999]), shape).astype(
            type[0] + str(int(type[1:]) // 8)
        )
        logits[rng.random(shape) < 0.1] = np.nan
        assert_same(sample(logits).numpy(), np.nan_to_num(logits, nan=-999).argmax(-1))


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p"),
    [(0.7, 9, 0.8), (1, 0, 1), (2, 0, 0.5), (3, 4, 1), (1, 1, 1), (1, 999, 0), (40, 999, 0.9)],
)
def test_draws_follow_the_distribution(temperature, top_k, top_p):
    rows, rng = 8 if IS_SIMULATED else 4000, np.random.default_rng(0)
    logits = np.float32(rng.normal(0, 2, 300)).round(1)
    logits[[5, 200]] = -np.inf
    options = {"temperature": temperature, "top_k": top_k, "top_p": top_p}
    tokens = sampler()(np.tile(logits, (rows, 1)), **options).numpy()
    counts, expected = np.bincount(tokens, minlength=300), rows * chances(logits, **options)
    assert not counts[expected == 0].any()
    assert (abs(counts - expected) <= 5 * expected**0.5 + 2).all()
    assert abs(counts.cumsum() - expected.cumsum()).max() <= 2 * rows**0.5


def test_a_seed_repeats_its_draws_and_another_does_not():
    sample, logits = sampler(), np.zeros((6, 1000), np.float32)
    first, again, other = (sample(logits, temperature=1, seed=n).numpy() for n in (7, 7, 8))
    assert_same(first, again)
    assert len(set(first)) > 3 and (first != other).sum() > 3
