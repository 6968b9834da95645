"""Random calls against their references."""

import itertools

import layers
import numpy as np
import pytest
from kinds import KINDS, problems
from layers import each_type

k = layers.k


@each_type
@pytest.mark.parametrize("kind", KINDS)
def test_a_call_equals_the_reference(k, kind, type):
    for problem, rng in problems(kind, type):
        problem.check(k, rng, type)


@each_type
@pytest.mark.parametrize(
    "kind", ["long_matmul", "vector_matmul", "long_conv", "usual_norm", "even_attention"]
)
def test_a_call_gives_the_same_bits_on_each_run(k, kind, type):
    for problem, rng in itertools.islice(problems(kind, type), 6):
        # Sums of these depend on their order.
        problem.inputs[0] = rng.standard_normal(problem.inputs[0].shape)
        call, _ = problem.bind(k, rng, type, problem.exact(type).shape)
        assert len({np.asarray(call()).tobytes() for _ in range(4)}) == 1
