"""The matrix strategies of phones and of tensor cores, which a CPU's profile never launches."""

import copy
import os

import numpy as np
import pytest
from harness import assert_same, build, full, in_full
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


@full
@pytest.mark.parametrize("columns", [72, 69])
def test_tensor_cores_can_give_sums_that_f16_cannot_hold(columns):
    manifest = """pipeline "wide" {
      inputs = { "f16 x[m, k]", "f16 w[k, n]" },
      body = function(op, x, w) return op.matmul(x, w, { output = "f32" }) end,
    }"""
    build(manifest, "--source-only", "--profile", "nvidia")
    k = kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"])
    rng = np.random.default_rng(0)
    x, w = rng.integers(0, 200, (70, 64)), rng.integers(0, 200, (64, columns))
    call = k.wide.bind(np.float16(x), np.float16(w))
    assert_same(call().numpy(), np.float32(x @ w))
    assert columns % 8 or "mma" in str(call.trace())
