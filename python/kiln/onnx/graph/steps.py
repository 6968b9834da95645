"""The elementwise steps: Kiln's own, and those that a manifest declares with an expression."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .types import Array


class Step(NamedTuple):
    fold: Callable[..., Any]
    expr: str = ""
    """OpenCL C of the inputs a and b. Empty for a built-in op."""
    is_test: bool = False


def truncated_quotient(a: Array, b: Array) -> Any:
    return (a - np.fmod(a, b)) // b


def sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


erf = np.vectorize(math.erf, otypes=[float])

# Division by 0, and of the least integer by -1, would stop a CPU.
BY_MINUS_ONE = "b < 1 && b + 1 == 0"
REMAINDER = f"(b == 0 || ({BY_MINUS_ONE}) ? 0 : a % b)"
IS_WIDE_SHIFT = "(ulong)b >= 8 * sizeof(a)"

STEPS = {
    "add": Step(np.add),
    "sub": Step(np.subtract),
    "mul": Step(np.multiply),
    "div": Step(np.divide),
    "pow": Step(np.power),
    "minimum": Step(np.minimum),
    "maximum": Step(np.maximum),
    "equal": Step(np.equal, is_test=True),
    "not_equal": Step(np.not_equal, is_test=True),
    "less": Step(np.less, is_test=True),
    "less_equal": Step(np.less_equal, is_test=True),
    "greater": Step(np.greater, is_test=True),
    "greater_equal": Step(np.greater_equal, is_test=True),
    "where": Step(np.where),
    "neg": Step(np.negative),
    "abs": Step(np.abs),
    "sqrt": Step(np.sqrt),
    "exp": Step(np.exp),
    "log": Step(np.log),
    "floor": Step(np.floor),
    "ceil": Step(np.ceil),
    "round": Step(np.rint),
    "tanh": Step(np.tanh),
    "clamp": Step(lambda x, min=-np.inf, max=np.inf: np.minimum(np.maximum(x, min), max)),
    "relu": Step(lambda x: np.maximum(x, 0)),
    "leaky_relu": Step(lambda x, alpha: np.where(x < 0, alpha * x, x)),
    "sigmoid": Step(sigmoid),
    "silu": Step(lambda x: x * sigmoid(x)),
    "gelu": Step(lambda x: x * (1 + erf(x / math.sqrt(2))) / 2),
    "hard_swish": Step(lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    "erf": Step(erf, "erf(a)"),
    **{
        name: Step(getattr(np, name), f"{name}(a)")
        for name in "sin cos tan sinh cosh expm1 log1p".split()
    },
    **{
        f"a{name}": Step(getattr(np, f"arc{name}"), f"a{name}(a)")
        for name in "sin cos tan sinh cosh tanh".split()
    },
    "softplus": Step(lambda x: np.logaddexp(x, 0), "(a > 0 ? a : 0) + log1p(exp(-fabs(a)))"),
    "sign": Step(np.sign, "a > 0 ? 1 : a < 0 ? -1 : a"),
    "is_nan": Step(np.isnan, "a != a", is_test=True),
    "not": Step(np.logical_not, "!a"),
    "and": Step(np.logical_and, "a && b"),
    "or": Step(np.logical_or, "a || b"),
    "bit_not": Step(np.invert, "~a"),
    "bit_and": Step(np.bitwise_and, "a & b"),
    "bit_or": Step(np.bitwise_or, "a | b"),
    "bit_xor": Step(np.bitwise_xor, "a ^ b"),
    "shift_left": Step(np.left_shift, f"{IS_WIDE_SHIFT} ? 0 : (ulong)a << b"),
    "shift_right": Step(np.right_shift, f"{IS_WIDE_SHIFT} ? (a < 0 ? -1 : 0) : a >> b"),
    "quotient": Step(truncated_quotient, f"b == 0 ? 0 : {BY_MINUS_ONE} ? -a : a / b"),
    "remainder": Step(np.fmod, REMAINDER),
    "modulo": Step(np.mod, f"{REMAINDER} + ({REMAINDER} != 0 && (a < 0) != (b < 0) ? b : 0)"),
    "float_remainder": Step(np.fmod, "fmod(a, b)"),
    "float_modulo": Step(
        np.mod,
        "fmod(a, b) == 0 ? copysign(fmod(a, b), b) : fmod(a, b) + ((a < 0) != (b < 0) ? b : 0)",
    ),
}
