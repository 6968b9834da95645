"""The ways in which exporters spell each pattern that the importer fuses, and what each becomes."""

import numpy as np
from models import normal, parse

CONSTANTS = {
    "half": 0.5,
    "one": 1.0,
    "two": 2.0,
    "three": 3.0,
    "six": 6.0,
    "zero": 0.0,
    "root2": 2**0.5,
    "root_half": 0.5**0.5,
    "minus_half": -0.5,
    "epsilon": 1e-3,
    "lowest": np.finfo(np.float32).min,
    "endless": -np.inf,
    "pads": [0, 0, 1, 0, 0, 1],
    "filters": normal(8, 8, 3) / 5,
    "variance": 1 + normal(8) ** 2,
    "rows": [-1, 2, 4],
    "swapped": [0, -1, 4, 2],
    "scale": normal(8),
    "bias": normal(8, seed=1),
    "second": [1],
    "split": [0, 0, 2, 4],
    "joined": [0, 0, 8],
    **{f"w{name}": normal(8, 8, seed=seed) / 3 for seed, name in enumerate("qkv")},
}
MEAN = "ReduceMean <axes = [-1]>"
CENTRED = f"m = {MEAN} (x) d = Sub(x, m)"
DEVIATION = "e = Add(v, epsilon) s = Sqrt(e)"
AFFINE = "g = Mul(n, scale) y = Add(g, bias)"
HEADS = " ".join(
    f"{n}0 = MatMul(x, w{n}) {n}1 = Add({n}0, bias) {n}2 = Reshape({n}1, split) "
    f"{n} = Transpose <perm = [0, 2, {order}]> ({n}2)"
    for n, order in (("q", "1, 3"), ("k", "3, 1"), ("v", "1, 3"))
)
JOIN = "o = MatMul(p, v) t = Transpose <perm = [0, 2, 1, 3]> (o) y = Reshape(t, joined)"
PROJECTIONS = {"matmul": 1, "add": 1}
# They give the NaN that x times its gate has at minus infinity.
GATE = {"minimum": 1, "mul": 1, "add": 1}

SPELLINGS = {
    "gelu": (
        "a = Div(x, root2) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(d, half)",
        {"gelu": 1, **GATE},
    ),
    "gelu, halved first": (
        "h = Mul(half, x) a = Mul(x, root_half) b = Erf(a) c = Add(one, b) y = Mul(c, h)",
        {"gelu": 1, **GATE},
    ),
    "gelu, with a halved gate": (
        "a = Div(x, root2) b = Erf(a) c = Add(b, one) d = Mul(half, c) y = Mul(x, d)",
        {"gelu": 1, **GATE},
    ),
    "gelu, approximated": (
        "a = Pow(x, three) b = Add(a, x) c = Tanh(b) d = Add(c, one) y = Mul(x, d)",
        {"mul": 5, "add": 1, "sigmoid": 1},
    ),
    "not gelu": (
        "a = Div(x, two) b = Erf(a) c = Add(b, one) y = Mul(x, c)",
        {"div": 1, "erf": 1, "add": 1, "mul": 1},
    ),
    "silu": ("a = Sigmoid(x) y = Mul(a, x)", {"silu": 1, **GATE}),
    "not silu": ("a = Mul(x, two) b = Sigmoid(a) y = Mul(x, b)", {"mul": 2, "sigmoid": 1}),
    "hard swish": (
        "a = Add(x, three) b = Clip(a, zero, six) c = Mul(x, b) y = Div(c, six)",
        {"hard_swish": 1, **GATE},
    ),
    "hard swish, by hard sigmoid": (
        "a = HardSigmoid <alpha = 0.16666667> (x) y = Mul(x, a)",
        {"hard_swish": 1, **GATE},
    ),
    "layer norm": (
        f"{CENTRED} p = Pow(d, two) v = {MEAN} (p) {DEVIATION} n = Div(d, s) {AFFINE}",
        {"layer_norm": 1},
    ),
    "layer norm, centred twice": (
        f"{CENTRED} p = Mul(d, d) v = {MEAN} (p) e = Add(epsilon, v) r = Pow(e, minus_half) "
        f"again = Sub(x, m) n = Mul(r, again) {AFFINE}",
        {"layer_norm": 1},
    ),
    "layer norm, from moments": (
        f"{CENTRED} p = Mul(x, x) a = {MEAN} (p) b = Mul(m, m) v = Sub(a, b) {DEVIATION} "
        "y = Div(d, s)",
        {"layer_norm": 1},
    ),
    "layer norm, from Keras": (
        f"{CENTRED} p = Mul(d, d) v = {MEAN} (p) {DEVIATION} r = Reciprocal(s) f = Mul(r, scale) "
        "a = Mul(x, f) b = Mul(m, f) c = Sub(bias, b) y = Add(a, c)",
        {"layer_norm": 1},
    ),
    "rms norm": (
        f"p = Pow(x, two) v = {MEAN} (p) {DEVIATION} r = Div(one, s) n = Mul(x, r) "
        "y = Mul(scale, n)",
        {"rms_norm": 1},
    ),
    "not a norm of the last axis": (
        f"p = Mul(x, x) v = ReduceMean <axes = [1]> (p) {DEVIATION} y = Div(x, s)",
        {"mul": 1, "mean": 1, "add": 1, "sqrt": 1, "div": 1},
    ),
    "softmax": (
        "m = ReduceMax <axes = [1]> (x) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, second) "
        "y = Div(e, s)",
        {"softmax": 1},
    ),
    "log softmax": (
        "m = ReduceMax <axes = [1]> (x) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, second) "
        "l = Log(s) y = Sub(d, l)",
        {
            "max": 1,
            "sub": 3,
            "equal": 1,
            "exp": 1,
            "where": 1,
            "cast": 1,
            "sum": 2,
            "add": 1,
            "log1p": 1,
        },
    ),
    "not softmax": (
        "m = ReduceMax <axes = [2]> (x) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, second) "
        "y = Div(e, s)",
        {"max": 1, "sub": 1, "exp": 1, "sum": 1, "div": 1},
    ),
    "attention": (
        f"{HEADS} s = MatMul(q, k) d = Div(s, two) p = Softmax(d) {JOIN}",
        {"attention": 1, **PROJECTIONS},
    ),
    "attention, scaled before and guarded": (
        f"{HEADS} a = Mul(q, root_half) b = Mul(k, root_half) s = MatMul(a, b) r = Softmax(s) "
        f"nan = IsNaN(r) p = Where(nan, zero, r) {JOIN}",
        {"attention": 1, **PROJECTIONS},
    ),
    "attention, with a mask that is added": (
        f"{HEADS} s = MatMul(q, k) m = Where(keeps, zero, lowest) a = Add(m, s) "
        f"p = Softmax(a) {JOIN}",
        {"masked_attention": 1, "where": 1, **PROJECTIONS},
    ),
    "attention, with a mask that chooses": (
        f"{HEADS} s = MatMul(q, k) a = Where(keeps, s, lowest) p = Softmax(a) {JOIN}",
        {"masked_attention": 1, **PROJECTIONS},
    ),
    "attention, with a mask that hides": (
        f"{HEADS} s = MatMul(q, k) a = Where(keeps, endless, s) p = Softmax(a) {JOIN}",
        {"masked_attention": 1, "logical_not": 1, **PROJECTIONS},
    ),
    "attention, guarded where no key is seen": (
        f"{HEADS} s = MatMul(q, k) m = Where(keeps, zero, endless) a = Add(s, m) r = Softmax(a) "
        "g = ReduceMax <axes = [-1]> (a) none = Equal(g, endless) p = Where(none, zero, r) "
        f"{JOIN}",
        {"masked_attention": 1, "where": 1, **PROJECTIONS},
    ),
    "not attention": (
        f"{HEADS} s = MatMul(q, k) p = Softmax <axis = 2> (s) {JOIN}",
        {"matmul": 3, "add": 1, "softmax": 1},
    ),
    "factors after a product": (
        "a = MatMul(x, wq) b = Sub(a, bias) c = Div(b, scale) d = Mul(c, two) y = Add(d, one)",
        PROJECTIONS,
    ),
    "a padded convolution and its batch norm": (
        "t = Transpose <perm = [0, 2, 1]> (x) p = Pad(t, pads) c = Conv(p, filters, bias) "
        "y = BatchNormalization(c, scale, bias, scale, variance)",
        {"conv": 1, "add": 1},
    ),
    "factors that undo each other": (
        "a = Mul(x, two) b = Mul(a, half) c = Mul(b, one) y = Relu(c)",
        {"relu": 1},
    ),
    "axes swapped between reshapes": (
        """a = Reshape(x, rows) t = Transpose <perm = [0, 2, 1]> (a) b = Reshape(t, swapped)
        y = Neg(b)""",
        {"neg": 1},
    ),
    "a product that is read twice": (
        "a = MatMul(x, wq) b = Mul(a, scale) y = Add(a, b)",
        {"matmul": 1, "mul": 1, "add": 1},
    ),
}


def model_of(spelling):
    ports = "(float[N, L, 8] x, bool[N, 1, 1, L] keeps) => (float[] y)"
    return parse(f"{ports} {{ {SPELLINGS[spelling][0]} }}", **CONSTANTS)
