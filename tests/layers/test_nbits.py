"""Products and gathers of weights that are quantised in blocks."""

import numpy as np
import pytest
from harness import assert_same, in_full
from layers import DRAWS, PROFILE
from planned import mistake, open_lazily, pipeline
from precision import ROUNDOFF, rounded
from problem import size, small_integers
from views import draws, pick

# A fast kernel that does not compile is left out with a warning. No bake folder can hold wgmma.
pytestmark = pytest.mark.filterwarnings("error", r"ignore:left out the fast program \w+_wgmma")

FORMS = [
    ("f32", 4, 32, "u8"),
    *in_full(
        ("f16", 4, 16, None),
        ("f16", 8, 64, "u8"),
        ("f16", 4, 256, "f16"),
        ("f32", 8, 16, None),
        ("bf16", 4, 128, "u8"),
    ),
]


def quantised(rng, n, k, type, bits, block, zero_type):
    """The operands, and the matrix [n, k] that they stand for. Each weight is exact in bf16."""
    blocks = -(-k // block)
    codes = rng.integers(0, 1 << bits, (n, blocks * block), np.uint8)
    scales = 2.0 ** rng.integers(-6, -2, (n, blocks))
    zeros = (
        rng.integers(0, 1 << bits, (n, blocks))
        if zero_type
        else np.full(scales.shape, 1 << bits - 1)
    )
    matrix = (codes - zeros.repeat(block, 1)) * scales.repeat(block, 1)
    packed = codes if bits == 8 else codes[:, ::2] | codes[:, 1::2] << 4
    operands = [(packed, "u8"), (scales, type), (zeros, zero_type)]
    return operands[: 3 if zero_type else 2], matrix[:, :k]


def open_op(call, first, type, zero_type):
    weights = [
        '"u8 codes[n, bytes]"',
        f'"{type} scales[n, blocks]"',
        f'"{zero_type} zeros[n, blocks]"',
    ]
    inputs = ", ".join([first, *weights[: 3 if zero_type else 2]])
    names = "scales, zeros" if zero_type else "scales"
    body = f"function(op, x, codes, {names}) return {call.format(names)} end"
    return open_lazily(f'pipeline "job" {{ inputs = {{ {inputs} }}, body = {body} }}', PROFILE)


@pytest.mark.parametrize(("type", "bits", "block", "zero_type"), FORMS)
def test_a_product_equals_the_reference(type, bits, block, zero_type):
    call = f"op.matmul_nbits(x, codes, {{}}, {{{{ bits = {bits}, block = {block} }}}})"
    k = open_op(call, f'"{type} x[b, m, k]"', type, zero_type)
    for rng in draws(DRAWS, type, bits, block):
        rows, n = pick(rng, [0, 1, 1, 2, size(rng, [9, 40, 131])]), size(rng, [3, 40, 64, 257])
        length = pick(rng, [size(rng, [64, 96, 512, 4096]), size(rng, [5, 77, 1031])])
        x = small_integers(rng, (pick(rng, [1, 1, 2]), rows, length))
        operands, matrix = quantised(rng, n, length, type, bits, block, zero_type)
        bound = k.job.bind(
            *(k.tensor(np.float32(array), its) for array, its in [(x, type), *operands])
        )
        print(x.shape, n, [launch.kernel for launch in bound.trace()])
        np.testing.assert_allclose(bound().numpy(), x @ matrix.T, ROUNDOFF[type])


@pytest.mark.parametrize(("type", "bits", "block", "zero_type"), FORMS)
def test_a_gather_reads_the_same_weights(type, bits, block, zero_type):
    call = f"op.gather_nbits(codes, x, {{}}, {{{{ bits = {bits}, block = {block} }}}})"
    k = open_op(call, '"i64 x[b, m]"', type, zero_type)
    for rng in draws(3, type, bits, block):
        n, length = pick(rng, [1, 7, 40]), block * pick(rng, [1, 3])
        operands, matrix = quantised(rng, n, length, type, bits, block, zero_type)
        indices = rng.integers(-n, n, (2, pick(rng, [1, 9])))
        result = k.job(indices, *(k.tensor(np.float32(array), its) for array, its in operands))
        assert_same(np.float64(result.numpy()), rounded(matrix[indices], type))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("bits = 3", "bits must be 4 or 8"),
        ("block = 24", "a power of two from 16 up"),
        ("block = 16", "the scales have shape [8, 2], but should have [8, 4]"),
        ("bits = 8", "the codes have shape [8, 32], but should have [8, 64]"),
    ],
)
def test_weights_that_do_not_fit_are_refused(options, words):
    inputs = '"f32 x[m, 64]", "u8 y[8, 32]", "f32 z[8, 2]"'
    assert words in mistake(pipeline(f"return op.matmul_nbits(x, y, z, {{ {options} }})", inputs))
