"""Arithmetic, comparisons, logic and casts."""

import math
from functools import partial, reduce
from typing import Literal

from ..graph.elementwise import add, cast, div, mul, rounded_once, step, sub, where
from ..graph.types import FLOATS, type_of_code
from ..graph.values import Value, scalar
from ..graph.views import broadcast_with, filled
from .table import TRANSLATIONS, translates

SAME_NAME = """
    Abs Acos Acosh Add Asin Asinh Atan Atanh Ceil Cos Cosh Equal Erf Exp Expm1 Floor Greater Less
    Log Log1p Mul Neg Relu Round Sigmoid Sign Sin Sinh Softplus Sqrt Sub Tan Tanh
""".split()
ONE_STEP = {op: op.lower() for op in SAME_NAME} | {
    "And": "logical_and",
    "BitwiseAnd": "bitwise_and",
    "BitwiseNot": "bitwise_not",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "GreaterOrEqual": "greater_equal",
    "IsNaN": "is_nan",
    "LessOrEqual": "less_equal",
    "Not": "logical_not",
    "Or": "logical_or",
    "Xor": "not_equal",
}

TRANSLATIONS.update({op: partial(step, name) for op, name in ONE_STEP.items()})
TRANSLATIONS.update(
    Max=lambda *inputs: reduce(partial(step, "maximum"), inputs),
    Min=lambda *inputs: reduce(partial(step, "minimum"), inputs),
    Sum=rounded_once(lambda *inputs: reduce(add, inputs)),
    Mean=rounded_once(lambda *inputs: div(reduce(add, inputs), len(inputs))),
    Div=lambda a, b: step("div" if a.type in FLOATS else "quotient", a, b),
    Reciprocal=lambda x: div(1, x),
    Identity=lambda x: x,
)


@rounded_once
def float_power(x: Value, y: Value) -> Value:
    if scalar(y) in (0.5, -0.5):
        root = step("sqrt", x)
        return broadcast_with(root if scalar(y) > 0 else div(1, root), y.shape)
    if scalar(y) == 3:
        return broadcast_with(mul(mul(x, x), x), y.shape)
    return step("pow", x, cast(y, x.type))


@translates("Pow")
def power(x: Value, y: Value) -> Value:
    exponent = scalar(y)
    if exponent in (1, 2) or exponent == 3 and x.type not in FLOATS:
        return broadcast_with(reduce(mul, [x] * int(exponent)), y.shape)
    if x.type in FLOATS:
        return float_power(x, y)
    if y.type not in FLOATS or exponent is not None and float(exponent).is_integer():
        return cast(step("pow", cast(x, "i64"), cast(y, "i64")), x.type)
    # A whole exponent must give the exact result, which a driver's pow may fall short of.
    exact = step("pow", cast(x, "i64"), cast(y, "i64"))
    inexact = step("pow", cast(x, "f64"), cast(y, "f64"))
    nearest = step("round", inexact)
    is_near = step("less_equal", step("abs", sub(inexact, nearest)), mul(nearest, 2**-48))
    rounded = cast(where(is_near, nearest, inexact), "i64")
    return cast(where(step("equal", step("floor", y), y), exact, rounded), x.type)


@translates("Mod")
def mod(a: Value, b: Value, *, fmod: int = 0) -> Value:
    return step("fmod" if fmod else "mod", a, b)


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
    chosen, other = (a, b) if flags.any() else (b, a)
    return broadcast_with(chosen, condition.shape, other.shape)
