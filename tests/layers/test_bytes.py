"""Products and pools of 8-bit operands, which are exact."""

import itertools

import numpy as np
import pytest
import references
from harness import assert_same, full, in_full
from kinds import KINDS
from layers import DRAWS, IS_SIMULATED, PROFILE
from planned import mistake, open_lazily, pipeline
from precision import rounded
from problem import Placed
from views import draws, pick

# A fast kernel that does not compile is left out with a warning.
pytestmark = pytest.mark.filterwarnings("error")

DTYPES = {"u8": np.uint8, "i8": np.int8}
PAIRS = list(itertools.product(DTYPES, DTYPES))
QUICK = ("odd_conv", "depthwise_conv")
PRODUCTS = [
    kind if kind in QUICK else pytest.param(kind, marks=full)
    for kind in KINDS
    if "matmul" in kind or "conv" in kind
]


def codes(rng, shape, type):
    """Often the extremes alone, which a 16-bit partial sum could not hold."""
    limits = np.iinfo(DTYPES[type])
    if rng.integers(4) == 0:
        return rng.choice([limits.min, limits.max], shape).astype(DTYPES[type])
    return rng.integers(limits.min, limits.max, shape, DTYPES[type], endpoint=True)


def lua_table(options):
    def formatted(value):
        return f"{{ {', '.join(map(str, value))} }}" if isinstance(value, tuple) else repr(value)

    return ", ".join(f"{name} = {formatted(options[name])}" for name in options).lower()


def run(rng, problem, operands, types):
    """Only the ranks are fixed, and the first two operands lie where the problem puts them."""
    names = "abcd"[: len(operands)]
    inputs = ", ".join(
        f'"{type} {name}[{", ".join(f"{name}{axis}" for axis in range(x.ndim))}]"'
        if name in "ab"
        else f'"{type} {name}{list(x.shape)}"'
        for name, type, x in zip(names, types, operands, strict=False)
    )
    call = f"op.{problem.op}({', '.join(names)}, {{ {lua_table(problem.options)} }})"
    body = f"function(op, {', '.join(names)}) return {call} end"
    k = open_lazily(
        f'pipeline "job" {{ inputs = {{ {inputs} }}, warns = false, body = {body} }}', PROFILE
    )
    places = pick(rng, problem.places)
    placed = [
        Placed(k, rng, x, type, problem.orders.get(at), pick(rng, places), 77).tensor
        for at, (x, type) in enumerate(zip(operands[:2], types, strict=False))
    ]
    print(call, types, [(x.shape, x.strides) for x in placed], [x.shape for x in operands[2:]])
    bound = k.job.bind(*placed, *operands[2:])
    print([launch.kernel for launch in bound.trace()])
    return bound().numpy()


def column_zero_points(rng, problem, type):
    """As the op takes them, and as they broadcast to the weights."""
    w, groups = problem.inputs[1], problem.options.get("groups", 1)
    if w.ndim == 1 or rng.integers(3) == 0:
        return (codes(rng, (), type),) * 2
    if problem.op == "matmul":
        return (codes(rng, w.shape[-1], type),) * 2
    ones = (1,) * (w.ndim - 2)
    zeros = codes(rng, len(w) if problem.op == "conv" else groups * w.shape[1], type)
    given = zeros if problem.options["layout"] == "nhwc" else zeros.reshape(-1, *ones)
    if problem.op == "conv":
        return given, zeros.reshape(-1, 1, *ones)
    return given, zeros.reshape(groups, -1, *ones).repeat(len(w) // groups, 0)


@pytest.mark.parametrize(
    ("input", "weight", "zero_count"),
    [("u8", "i8", 2), *in_full(("u8", "i8", 1), ("u8", "u8", 2), ("i8", "i8", 0), ("i8", "u8", 1))],
)
@pytest.mark.parametrize("kind", PRODUCTS)
def test_a_product_equals_the_reference(kind, input, weight, zero_count):
    for rng in draws(-(-DRAWS // (16 if "wide" in kind else 4)), kind, input, weight):
        problem = KINDS[kind](rng)
        x, w = (
            codes(rng, problem.inputs[0].shape, input),
            codes(rng, problem.inputs[1].shape, weight),
        )
        x_zero, (given, w_zero) = codes(rng, (), input), column_zero_points(rng, problem, weight)
        exact = getattr(references, problem.op)(
            np.float64(x) - x_zero * (zero_count > 0),
            np.float64(w) - w_zero * (zero_count > 1),
            **problem.options,
        )
        operands = [x, w, x_zero, given][: 2 + zero_count]
        result = run(rng, problem, operands, [input, weight] * 2)
        assert_same(result, np.asarray(exact).astype(np.int32))


@full
@pytest.mark.parametrize("type", DTYPES)
@pytest.mark.parametrize("kind", ["usual_pool", "tiny_pool"])
def test_a_pool_equals_the_reference(kind, type):
    for rng in draws(-(-DRAWS // 4), kind, type):
        problem = KINDS[kind](rng)
        x = codes(rng, problem.inputs[0].shape, type)
        exact = getattr(references, problem.op)(np.float64(x), **problem.options)
        result = run(rng, problem, [x], [type])
        if problem.op == "max_pool":
            assert_same(result, np.maximum(exact, np.iinfo(x.dtype).min).astype(x.dtype))
        else:
            assert (result.dtype, result.shape) == (np.float32, exact.shape)
            np.testing.assert_allclose(result, exact, 1e-6)


@pytest.mark.parametrize(("input", "weight"), [PAIRS[0], *in_full(*PAIRS[1:])])
def test_a_direct_call_sums_past_what_a_float_holds(input, weight):
    k = open_lazily(f'matmul {{ types = "{input},{weight}->i32" }}', PROFILE)
    x, w = np.full((9, 2049), 255 if input == "u8" else -128), np.full((2049, 17), 127)
    result = k.matmul(x.astype(DTYPES[input]), w.astype(DTYPES[weight]))
    assert_same(result.numpy(), np.int32(x @ w))


def test_requantising_shares_the_launch():
    body = """local sums = op.matmul(x, y, 7) + op.constant("i32", { 1000 })
        local real = op.relu(op.cast(sums, { output = "f32" }) * op.argument("f32", 2 ^ -10))
        return op.cast(op.round(real + op.cast(z, { output = "f32" })), { output = "u8" })"""
    k = open_lazily(pipeline(body, '"u8 x[m, k]", "i8 y[k, n]", "u8 z[m, n]"'), PROFILE)
    rng = np.random.default_rng(0)
    x, w, z = codes(rng, (21, 40), "u8"), codes(rng, (40, 48), "i8"), codes(rng, (21, 48), "u8")
    call = k.job.bind(x, w, z)
    real = np.maximum(((np.float64(x) - 7) @ w + 1000) / 1024, 0)
    assert_same(call().numpy(), np.uint8(np.clip(np.rint(real + z), 0, 255)))
    assert len(call.trace()) == 1


@pytest.mark.parametrize("type", ["f32", *in_full("f16")])
def test_dynamic_quantisation_covers_the_range_and_zero(type):
    k = open_lazily(pipeline("return op.quantize_dynamic(x)", f'"{type} x[m, n]"'), PROFILE)
    shapes = [(0, 3), (1, 1), (3, 7), (5, 1031), (67, 1001), *[(4099, 1031)] * (not IS_SIMULATED)]
    for shape, shift in zip(shapes * 3, itertools.cycle([0, 9, -9, None]), strict=False):
        x = np.random.default_rng(shape).standard_normal(shape)
        x = np.float32(rounded(x * 0 if shift is None else x + shift, type))
        low, high = x.min(initial=0), x.max(initial=0)
        scale = (high - low) / np.float32(255) or np.float32(1)
        zero = np.rint(-low / scale)
        exact = np.uint8(np.clip(np.rint(x / scale) + zero, 0, 255)), scale, np.uint8(zero)
        for result, expected in zip(k.job(k.tensor(x, type)), exact, strict=True):
            assert_same(result.numpy(), np.asarray(expected))


@pytest.mark.parametrize(
    ("call", "zeros", "words"),
    [
        ("op.matmul(x, y, z)", "u8 z[8]", "the input takes one zero point"),
        ("op.matmul(x, y, 0, z)", "i8 z[8, 1]", "one for each output channel"),
        ("op.matmul(x, y, z)", "i8 z[]", "it does not take u8,i8,i8"),
        ("op.matmul(x, y, 256)", "i8 z[]", "256"),
    ],
)
def test_wrong_zero_points_are_refused(call, zeros, words):
    assert words in mistake(pipeline(f"return {call}", f'"u8 x[8, 8]", "i8 y[8, 8]", "{zeros}"'))
