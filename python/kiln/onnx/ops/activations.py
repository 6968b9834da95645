"""Activations that take more than one step, or have attributes."""

import math
from typing import Literal

from ..errors import Unsupported
from ..graph.elementwise import add, cast, div, gated, mul, rounded_once, step, sub, where, widened
from ..graph.types import FLOATS
from ..graph.values import Value, numbers, scalar
from ..graph.views import filled
from .table import TRANSLATIONS, translates

TRANSLATIONS.update(
    HardSwish=lambda x: gated("hard_swish", x),
    Mish=rounded_once(lambda x: mul(x, step("tanh", step("softplus", x)))),
    Softsign=rounded_once(lambda x: div(x, add(step("abs", x), 1))),
)


@translates("PRelu")
def parametric_relu(x: Value, slope: Value) -> Value:
    return where(step("less", x, 0), mul(x, slope), x)


@translates("Clip")
def clip(
    x: Value,
    low: Value | None = None,
    high: Value | None = None,
    *,
    min: float | None = None,
    max: float | None = None,
) -> Value:
    tensors = {name: each for name, each in {"min": low, "max": high}.items() if each}
    limits = {name: each for name, each in {"min": min, "max": max}.items() if each is not None}
    limits |= {name: scalar(each) for name, each in tensors.items()}
    if x.type in FLOATS and None not in limits.values():
        return step("clamp", x, **limits) if limits else x
    x = step("maximum", x, low) if low else x
    return step("minimum", x, high) if high else x


@translates("LeakyRelu")
def leaky_relu(x: Value, *, alpha: float = 0.01) -> Value:
    return step("leaky_relu", x, alpha=alpha)


@translates("HardSigmoid")
@rounded_once
def hard_sigmoid(x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    return step("clamp", add(mul(x, alpha), beta), min=0.0, max=1.0)


@translates("Elu")
@rounded_once
def elu(x: Value, *, alpha: float = 1) -> Value:
    return where(step("less", x, 0), mul(step("expm1", x), alpha), x)


@translates("Selu")
@rounded_once
def selu(
    x: Value, *, alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805
) -> Value:
    return mul(elu(x, alpha=alpha), gamma)


@translates("Celu")
@rounded_once
def celu(x: Value, *, alpha: float = 1) -> Value:
    return where(step("less", x, 0), mul(step("expm1", div(x, alpha)), alpha), x)


@translates("ThresholdedRelu")
def thresholded_relu(x: Value, *, alpha: float = 1) -> Value:
    return where(step("greater", x, alpha), x, 0)


@translates("Shrink")
def shrink(x: Value, *, bias: float = 0, lambd: float = 0.5) -> Value:
    wide = widened(x)
    above = where(step("greater", wide, lambd), sub(wide, bias), 0)
    return cast(where(step("less", wide, -lambd), add(wide, bias), above), x.type)


@translates("Swish")
@rounded_once
def swish(x: Value, *, alpha: float = 1) -> Value:
    return mul(x, step("sigmoid", mul(x, alpha)))


@translates("Gelu")
def gelu(x: Value, *, approximate: Literal["none", "tanh"] = "none") -> Value:
    if approximate == "none":
        return gated("gelu", x)
    # (1 + tanh(y)) / 2 is sigmoid(2y), which does not cancel.
    wide, factor = widened(x), math.sqrt(8 / math.pi)
    inner = mul(wide, add(mul(mul(wide, wide), 0.044715 * factor), factor))
    return cast(mul(wide, step("sigmoid", inner)), x.type)


@translates("Dropout")
def dropout(
    x: Value,
    share: Value | None = None,
    training: Value | None = None,
    *,
    opset: int,
    ratio: float = 0.5,
    seed: int = 0,
) -> tuple[Value, Value]:
    is_training = training and numbers(training, "training_mode")[0]
    if is_training and (not share or numbers(share, "ratio")[0]):
        raise Unsupported("that drops at random")
    return x, filled(1, "bool" if opset >= 10 else x.type, x.shape)
