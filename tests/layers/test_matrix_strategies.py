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


@pytest.mark.parametrize(
    ("profile", "strategy", "op", "type"),
    [
        ("cpu", "blocks", "conv", "f32"),
        ("nvidia", "wgmma", "conv", "f16"),
        ("mali", "registers", "conv", "f16"),
        *in_full(
            ("cpu", "general", "conv", "f32"),
            ("cpu", "blocks", "matmul", "f16"),
            ("gpu", "tiles", "conv", "f32"),
            ("gpu", "tiles", "matmul", "f16"),
            ("nvidia", "mma", "conv", "f16"),
            ("nvidia", "wgmma", "matmul", "f16"),
            ("mali", "registers", "matmul", "f32"),
        ),
    ],
)
def test_it_applies_the_steps_before_it_as_it_loads(profile, strategy, op, type):
    is_conv, rng = op == "conv", np.random.default_rng(0)
    axes = ["n, 5, 9, 72", "n, 72, 1, 1", "72, 1, 1", "40, 72, 1, 1"]
    if not is_conv:
        axes = ["n, 5, 9, 72", "72", "1", "72, 40"]
    inputs = ", ".join(f'"{type} {name}[{own}]"' for name, own in zip("xgsw", axes, strict=True))
    image = "op.transpose(x, { 0, 3, 1, 2 })" if is_conv else "x"
    manifest = f"""pipeline "job" {{ inputs = {{ {inputs} }}, strategies = "{strategy}",
      body = function(op, x, g, s, w) return op.{op}(op.relu({image} * g + s), w) - 1 end }}"""
    build(manifest, "--source-only", "--profile", profile)
    k = kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"])
    x, gate, shift, w = (
        rng.integers(-2, 3, shape)
        for shape in [
            (3, 5, 9, 72),
            (3, 1, 1, 72) if is_conv else 72,
            72 if is_conv else 1,
            (72, 40),
        ]
    )
    expected = np.maximum(x * gate + shift, 0) @ w - 1
    if is_conv:
        gate, shift, w = gate.reshape(3, 72, 1, 1), shift[:, None, None], w.T[..., None, None]
        expected = expected.transpose(0, 3, 1, 2)
    call = k.job.bind(*(k.tensor(each, type, copy=True) for each in (x, gate, shift, w)))
    assert (np.asarray(call()) == expected).all()
    assert call.trace().launches[0].node == f"mul+add+relu+{op}+sub"
    assert call.trace().launches[0].strategy == f"product.{strategy}"
