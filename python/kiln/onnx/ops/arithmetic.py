"""Arithmetic, comparisons, logic and casts."""

import math
from functools import partial, reduce
from typing import Literal

from ..graph.broadcasting import joint_shape
from ..graph.elementwise import add, cast, div, mul, step, where
from ..graph.types import FLOATS, type_of_code
from ..graph.values import Value, scalar
from ..graph.views import broadcast, filled
from .table import TRANSLATIONS, translates

SAME_NAME = """
    Abs Acos Acosh Add And Asin Asinh Atan Atanh Ceil Cos Cosh Equal Erf Exp Expm1 Floor Greater
    Less Log Log1p Mul Neg Not Or Relu Round Sigmoid Sign Sin Sinh Softplus Sqrt Sub Tan Tanh
""".split()
ONE_STEP = {op: op.lower() for op in SAME_NAME} | {
    "BitwiseAnd": "bit_and",
    "BitwiseNot": "bit_not",
    "BitwiseOr": "bit_or",
    "BitwiseXor": "bit_xor",
    "GreaterOrEqual": "greater_equal",
    "HardSwish": "hard_swish",
    "IsNaN": "is_nan",
    "LessOrEqual": "less_equal",
    "Xor": "not_equal",
}

TRANSLATIONS.update({op: partial(step, name) for op, name in ONE_STEP.items()})
TRANSLATIONS.update(
    Max=lambda *inputs: reduce(partial(step, "maximum"), inputs),
    Min=lambda *inputs: reduce(partial(step, "minimum"), inputs),
    Sum=lambda *inputs: reduce(add, inputs),
    Mean=lambda *inputs: div(reduce(add, inputs), len(inputs)),
    Div=lambda a, b: step("div" if a.type in FLOATS else "quotient", a, b),
    Reciprocal=lambda x: div(1, x),
    Identity=lambda x: x,
)


@translates("Pow")
def power(x: Value, y: Value) -> Value:
    shape, exponent = joint_shape(x.shape, y.shape), scalar(y)
    if exponent in (1, 2, 3):
        return broadcast(reduce(mul, [x] * int(exponent)), shape)
    if x.type not in FLOATS:
        result = step("pow", cast(x, "f64"), cast(y, "f64"))
        # A driver's pow may fall just short of a whole number.
        return cast(mul(result, 1 + 2**-47), x.type)
    if exponent in (0.5, -0.5):
        return broadcast(step("sqrt", x) if exponent > 0 else div(1, step("sqrt", x)), shape)
    return step("pow", x, cast(y, x.type))


@translates("Mod")
def mod(a: Value, b: Value, *, fmod: int = 0) -> Value:
    return step("float_" * (a.type in FLOATS) + ("remainder" if fmod else "modulo"), a, b)


@translates("BitShift")
def bit_shift(a: Value, b: Value, *, direction: Literal["LEFT", "RIGHT"]) -> Value:
    return step(f"shift_{direction.lower()}", a, b)


@translates("IsInf")
def is_inf(x: Value, *, detect_negative: int = 1, detect_positive: int = 1) -> Value:
    if detect_negative and detect_positive:
        return step("equal", step("abs", x), math.inf)
    if detect_negative or detect_positive:
        return step("equal", x, math.inf if detect_positive else -math.inf)
    return filled(False, "bool", x.shape)


# `saturate` and `round_mode` concern only the 8-bit floats.
@translates("Cast")
def cast_to(x: Value, *, to: int, saturate: int = 1, round_mode: str = "up") -> Value:
    return cast(x, type_of_code(to))


@translates("CastLike")
def cast_like(x: Value, like: Value, *, saturate: int = 1, round_mode: str = "up") -> Value:
    return cast(x, like.type)


@translates("Where")
def choose(condition: Value, a: Value, b: Value) -> Value:
    flags = condition.array if condition.op == "constant" else None
    if flags is None or flags.any() != flags.all():
        return where(condition, a, b)
    return broadcast(a if flags.any() else b, joint_shape(condition.shape, a.shape, b.shape))
