"""Every built-in op against NumPy, in its documented output type."""

import math

import numpy as np
import pytest
from harness import OPS_BUNDLE, assert_same, inspect, run


def draw_image():
    rows, columns, channels = np.ogrid[:45, :67, :3]
    noise = np.random.default_rng(1).integers(0, 40, (45, 67, 3))
    return ((5 * rows + 3 * columns * channels + noise) % 256).astype(np.uint8)


IMAGE = draw_image()
SIGNED = (IMAGE.astype(np.float32) - 128) / 32
POSITIVE = (IMAGE.astype(np.float32) + 1) / 64
OTHER = SIGNED[::-1, :, ::-1].copy()
MASK = IMAGE[:, :, :1] > 100
WHOLE = IMAGE.astype(np.int32) - 128
COUNTS = WHOLE[::-1] % 7 + 1
UNIT = SIGNED / 4.5
BORDER = ((2, 2), (2, 2), (0, 0))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


# Each is the inputs, the options, and NumPy's answer.
EXACT = {
    "mul": ([IMAGE, IMAGE[:, :, :1]], "", np.multiply),
    "add": ([SIGNED, POSITIVE[0, 0]], "", np.add),
    "sub": ([IMAGE, IMAGE[0]], "", np.subtract),
    "minimum": ([SIGNED, OTHER], "", np.minimum),
    "maximum": ([SIGNED, OTHER], "", np.maximum),
    "squared_difference": ([SIGNED, OTHER], "", lambda a, b: (a - b) ** 2),
    "equal": ([SIGNED, OTHER], "", np.equal),
    "not_equal": ([SIGNED, OTHER], "", np.not_equal),
    "less": ([SIGNED, OTHER], "", np.less),
    "less_equal": ([SIGNED, OTHER], "", np.less_equal),
    "greater": ([SIGNED, OTHER], "", np.greater),
    "greater_equal": ([SIGNED, OTHER], "", np.greater_equal),
    "where": ([MASK, SIGNED, OTHER], "", np.where),
    "neg": ([SIGNED], "", np.negative),
    "abs": ([SIGNED.astype(np.float16)], "", np.abs),
    "floor": ([SIGNED], "", np.floor),
    "ceil": ([SIGNED], "", np.ceil),
    "round": ([SIGNED], "", np.rint),
    "clamp": ([IMAGE], "--param min=16 --param max=235", lambda x: x.clip(16, 235)),
    "relu": ([SIGNED], "", lambda x: np.maximum(x, 0)),
    "leaky_relu": ([SIGNED], "--param alpha=0.25", lambda x: np.where(x < 0, x / 4, x)),
    "cast": ([SIGNED * 100], "--out-type u8", lambda x: x.clip(0, 255).astype(np.uint8)),
    "quantize": ([SIGNED], "--out-quant 0.03125:128", lambda _: IMAGE),
    "dequantize": ([IMAGE], "--in-quant 0.03125:128", lambda _: SIGNED),
    "sign": ([SIGNED], "", np.sign),
    "is_nan": ([np.where(MASK, np.float32("nan"), SIGNED)], "", np.isnan),
    "quotient": ([WHOLE, COUNTS], "", lambda a, b: np.int32(a / b)),
    "fmod": ([WHOLE, COUNTS], "", np.fmod),
    "mod": ([WHOLE, -COUNTS], "", np.mod),
    "bitwise_not": ([WHOLE], "", np.invert),
    "bitwise_and": ([WHOLE, COUNTS], "", np.bitwise_and),
    "bitwise_or": ([WHOLE, COUNTS], "", np.bitwise_or),
    "bitwise_xor": ([WHOLE, COUNTS], "", np.bitwise_xor),
    "shift_left": ([WHOLE, COUNTS], "", np.left_shift),
    "shift_right": ([WHOLE, COUNTS], "", np.right_shift),
    "logical_not": ([MASK], "", np.logical_not),
    "logical_and": ([MASK, WHOLE > 50], "", np.logical_and),
    "logical_or": ([MASK, WHOLE < -50], "", np.logical_or),
    "sum": ([IMAGE], "--axes 0,1", lambda x: x.sum((0, 1), np.uint64)),
    "sum_square": ([IMAGE], "", lambda x: (x.astype(np.uint64) ** 2).sum()),
    "prod": ([IMAGE], "--axes -1", lambda x: x.prod(-1, np.uint64)),
    "min": ([IMAGE], "--axes 0", lambda x: x.min(0)),
    "max": ([IMAGE], "--axes 1", lambda x: x.max(1)),
    "argmin": ([IMAGE], "--axes 1", lambda x: x.argmin(1).astype(np.int64)),
    "argmax": ([IMAGE], "", lambda x: np.int64(x.argmax())),
    "any": ([IMAGE > 250], "--axes 0", lambda x: x.any(0)),
    "all": ([IMAGE > 50], "--axes 2", lambda x: x.all(2)),
    "reverse": ([IMAGE], "--axes 1", lambda x: x[:, ::-1]),
    "permute": ([IMAGE], "--axes 2,0,1", lambda x: x.transpose(2, 0, 1)),
    "copy": ([IMAGE], "", np.copy),
    "fill": ([IMAGE], "--value 7", lambda x: np.full_like(x, 7)),
    "pad": (
        [IMAGE],
        "--pads 2:2,2:2,0:0 --value 9",
        lambda x: np.pad(x, BORDER, constant_values=9),
    ),
    "fill_border": (
        [IMAGE],
        "--border 2 --axes 0,1 --mode replicate",
        lambda x: np.pad(x, BORDER, "edge"),
    ),
}

# These give f32, and NumPy computes them in f64.
CLOSE = {
    "div": ([SIGNED, POSITIVE], "", np.divide),
    "pow": ([POSITIVE, OTHER], "", np.power),
    "sqrt": ([POSITIVE], "", np.sqrt),
    "rsqrt": ([POSITIVE], "", lambda x: x**-0.5),
    "exp": ([SIGNED], "", np.exp),
    "log": ([POSITIVE], "", np.log),
    "expm1": ([SIGNED], "", np.expm1),
    "log1p": ([POSITIVE], "", np.log1p),
    "erf": ([SIGNED], "", np.vectorize(math.erf)),
    "sin": ([SIGNED], "", np.sin),
    "cos": ([SIGNED], "", np.cos),
    "tan": ([UNIT], "", np.tan),
    "asin": ([UNIT], "", np.arcsin),
    "acos": ([UNIT], "", np.arccos),
    "atan": ([SIGNED], "", np.arctan),
    "sinh": ([SIGNED], "", np.sinh),
    "cosh": ([SIGNED], "", np.cosh),
    "asinh": ([SIGNED], "", np.arcsinh),
    "acosh": ([POSITIVE + 1], "", np.arccosh),
    "atanh": ([UNIT], "", np.arctanh),
    "softplus": ([SIGNED], "", lambda x: np.logaddexp(0, x)),
    "sigmoid": ([SIGNED], "", sigmoid),
    "tanh": ([SIGNED], "", np.tanh),
    "gelu": ([SIGNED], "", lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2),
    "silu": ([SIGNED], "", lambda x: x * sigmoid(x)),
    "hard_swish": ([SIGNED], "", lambda x: x * (x / 6 + 0.5).clip(0, 1)),
    "mean": ([IMAGE], "--axes 0,1", lambda x: x.mean((0, 1))),
    "l1": ([SIGNED], "--axes 1", lambda x: np.abs(x).sum(1)),
    "l2": ([SIGNED], "--axes 0", lambda x: np.linalg.norm(x, axis=0)),
    "softmax": ([SIGNED], "", softmax),
    "log_softmax": ([SIGNED], "", lambda x: np.log(softmax(x))),
}


@pytest.mark.parametrize("op", EXACT)
def test_gives_numpys_values(op):
    inputs, options, numpy = EXACT[op]
    assert_same(run(op, inputs, options), numpy(*inputs))


@pytest.mark.parametrize("op", CLOSE)
def test_is_close_to_numpy(op):
    inputs, options, numpy = CLOSE[op]
    actual = run(op, inputs, options)
    expected = numpy(*(each.astype(np.float64) for each in inputs))
    assert (actual.dtype, actual.shape) == (np.float32, expected.shape)
    np.testing.assert_allclose(actual, expected, rtol=4e-6, atol=2e-6)


def test_the_tables_cover_every_op():
    assert {op["name"] for op in inspect(OPS_BUNDLE)["ops"]} == {*EXACT, *CLOSE}


def test_a_signed_sum_is_an_i64():
    assert_same(run("sum", [np.int16([-3, -4])]), np.int64(-7))


def test_gelu_keeps_its_precision_in_the_tail_beside_ordinary_values():
    x = np.random.default_rng(2).uniform(-3, 3, 4000).astype(np.float32)
    x[::37] = np.linspace(-12, -5, len(x[::37]))
    expected = [value / 2 * math.erfc(-value / math.sqrt(2)) for value in x.tolist()]
    np.testing.assert_allclose(run("gelu", [x]), expected, rtol=1e-3)
