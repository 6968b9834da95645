"""The random ops, by their distributions."""

import math

import numpy as np
import pytest
from harness import full, in_full
from models import build, parse

COUNT = 100_001
ROW = {"x": np.full(COUNT, 0.3, np.float32)}


def twice(call):
    return build(parse(f"(float[n] x) => (float[n] a, float[n] b) {{ a = {call} b = {call} }}"))


def distance(numbers, cumulative):
    """Kolmogorov and Smirnov's. One sample in a million passes 2.7."""
    shares = np.vectorize(cumulative)(np.sort(numbers))
    return abs(shares - np.arange(COUNT) / COUNT).max() * COUNT**0.5


@pytest.mark.parametrize(
    "call, cumulative",
    [
        ("RandomNormalLike<mean = 2.0>(x)", lambda x: (1 + math.erf((x - 2) / 2**0.5)) / 2),
        *in_full(("RandomUniformLike<low = -1.0, high = 3.0>(x)", lambda x: (x + 1) / 4)),
    ],
)
def test_numbers_are_independent_and_have_their_distribution(call, cumulative):
    model = twice(call)
    (a, b), (c, _) = (model.run(ROW, seed=seed).values() for seed in (1, 2))
    assert distance(a, cumulative) < 2.7
    others = np.corrcoef([a, b, c, np.roll(a, 1), np.roll(a, 2048)]) - np.eye(5)
    assert abs(others).max() < 5 / COUNT**0.5


def test_runs_differ_and_a_seed_repeats_them():
    model = twice("RandomNormalLike<mean = 2.0>(x)")
    runs = [model.run(ROW, **seed)["a"] for seed in ({"seed": 7}, {}, {}, {"seed": 7})]
    runs.append(model.runner().run(ROW)["a"])
    assert len({each.tobytes() for each in runs}) == 4 and (runs[0] == runs[3]).all()


@full
def test_a_nodes_own_seed_repeats_a_series_of_runs():
    model = twice("RandomUniformLike<seed = 3.0>(x)")
    first, second = ([runner.run(ROW)["a"] for _ in "ab"] for runner in map(model.runner, [1, 1]))
    assert np.array_equal(first, second) and not np.array_equal(*first)


@full
def test_choices_have_their_odds():
    assert twice("Bernoulli(x)").run(ROW, seed=0)["a"].mean() == pytest.approx(0.3, abs=0.01)
    text = "(float[b, c] x) => (int32[b, 9000] y) { y = Multinomial<sample_size = 9000>(x) }"
    logits = np.float32([[0, -np.inf, np.log(3)], [-np.inf, 5, -np.inf]])
    rows = build(parse(text)).run({"x": logits}, seed=0)["y"]
    shares = [np.bincount(row, minlength=3) / 9000 for row in rows]
    assert shares[0] == pytest.approx([0.25, 0, 0.75], abs=0.02) and shares[1][1] == 1


@full
def test_each_trip_of_a_loop_draws_anew():
    text = """(int64 most) => (float[t, 4] y) {
      y = Loop(most, "") <body = trip (int64 i, bool on) => (bool more, float[4] row) {
        more = Identity(on)
        row = RandomUniform<shape = [4]>()
      }>
    }"""
    model = build(parse(text))
    first, second = (model.run({"most": np.array(9)}, seed=1)["y"] for _ in "ab")
    assert len(np.unique(first)) == 36 and (first == second).all()
