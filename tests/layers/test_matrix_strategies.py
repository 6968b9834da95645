"""The matrix strategies of phones and of tensor cores, which a CPU's profile never launches."""

import copy
import os

import pytest
from harness import build, in_full
from kinds import problems

import kiln


@pytest.mark.parametrize(
    ("profile", "strategy", "op", "type"),
    [
        ("mali", "product.registers", "matmul", "f32"),
        ("mali", "product.registers", "conv", "f16"),
        ("nvidia", "product.mma", "matmul", "f16"),
        ("nvidia", "product.mma", "conv", "f16"),
        ("nvidia", "product.wgmma", "matmul", "f16"),
        *in_full(("nvidia", "product.wgmma", "conv", "f16")),
    ],
)
def test_it_is_launched_and_equals_the_reference(profile, strategy, op, type):
    # With no rival in the bundle, the planner's estimates cannot pass it over.
    manifest = f'{op} {{ types = "{type}", strategies = "{strategy}" }}'
    build(manifest, "--source-only", "--profile", profile)
    k = kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"])
    launched = set()
    for problem, rng in problems(f"even_{op}", type):
        # The copy places the operands as the check will.
        call, _ = problem.bind(k, copy.deepcopy(rng), type, problem.exact(type).shape)
        launched.add(call.info.strategy)
        problem.check(k, rng, type)
    assert strategy in launched
