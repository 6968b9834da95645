"""Layers of f16 that give f32 or take an f32 mask, which only a pipeline can ask for."""

import numpy as np
import pytest
import references
from harness import assert_same, full, in_full
from layers import PROFILE
from planned import mistake, open_lazily, pipeline

MATRICES = '"f16 x[m, k]", "f16 y[k, n]"'
PLANES = '"f16 x[1, 8, h, w]", "f16 y[8, 8, 3, 3]"'


def integers(*shape):
    """Their sums of products are exact in f32, and overflow f16."""
    return np.random.default_rng(shape).integers(100, 200, shape).astype(np.float16)


@pytest.mark.parametrize(
    "op, inputs, shapes",
    [
        ("matmul", MATRICES, [(37, 72), (72, 44)]),
        *in_full(
            ("matmul", MATRICES, [(2, 300), (300, 3)]),
            ("conv", PLANES, [(1, 8, 6, 7), (8, 8, 3, 3)]),
            ("conv_transpose", PLANES, [(1, 8, 6, 7), (8, 8, 3, 3)]),
        ),
    ],
)
def test_a_product_keeps_its_sums(op, inputs, shapes):
    k = open_lazily(pipeline(f'return op.{op}(x, y, {{ output = "f32" }})', inputs), PROFILE)
    x, y = (integers(*shape) for shape in shapes)
    reference = getattr(references, op)
    assert_same(k.job(x, y).numpy(), np.float32(reference(np.float64(x), np.float64(y))))


@full
@pytest.mark.parametrize(
    "call, reference",
    [
        ('op.rms_norm(x, x, { output = "f32" })', lambda x: references.rms_norm(x, x)),
        ('op.layer_norm(x, x, x, { output = "f32" })', lambda x: references.layer_norm(x, x, x)),
        ('op.avg_pool(x, { window = 3, output = "f32" })', lambda x: references.avg_pool(x, 3)),
        (
            'op.attention(x, x, x, { scale = 1e-5, output = "f32" })',
            lambda x: references.attention(x, x, x, scale=1e-5),
        ),
    ],
)
def test_another_layer_is_not_rounded_to_f16(call, reference):
    k, x = open_lazily(pipeline(f"return {call}", '"f16 x[n, 9, 16]"')), integers(2, 9, 16)
    np.testing.assert_allclose(k.job(x), reference(np.float64(x)), rtol=2e-5, atol=1e-4)


def test_an_f32_mask_is_not_rounded_to_f16():
    inputs = '"f16 x[n, 16]", "f32 y[n, n]"'
    k = open_lazily(pipeline("return op.masked_attention(x, x, x, y)", inputs), PROFILE)
    rng = np.random.default_rng(0)
    x = rng.standard_normal((9, 16)).astype(np.float16)
    # In f16 these would all be -2048, and the last row's would be infinite.
    mask = np.float32(rng.uniform(-2049, -2048, (9, 9)))
    mask[-1] = -70000
    result = k.job(x, mask).numpy()
    assert result.dtype == np.float16
    exact = references.masked_attention(*[np.float64(x)] * 3, mask)
    np.testing.assert_allclose(result, exact, atol=1e-2)


@pytest.mark.parametrize(
    "manifest, words",
    [
        (pipeline('return op.matmul(x, y, { output = "bf16" })', MATRICES), "f16,f16->bf16"),
        ('matmul { types = { "f16,f16->f32" } }', "only in a pipeline"),
        ('masked_attention { types = { "f16,f16,f16,f32" } }', "only in a pipeline"),
    ],
)
def test_other_uses_are_refused(manifest, words):
    assert words in mistake(manifest)
