"""Recognises GELU, SiLU and hard swish: a value times a gate that is a function of it."""

import math

from ..graph.elementwise import gated, mul, step
from ..graph.values import Value
from .matching import Affine, affine_forms, either_order, is_close, one_step
from .rewriting import Uses


def gate_of(gate: Affine, x: Value) -> tuple[str, float] | None:
    """The activation that x * gate is a multiple of, and the factor."""
    function, scale, offset = gate
    if function.op not in ("erf", "sigmoid", "clamp"):
        return None
    inner = next((form for form in affine_forms(function.inputs[0]) if form.base is x), None)
    if not inner:
        return None
    if function.op == "erf":
        is_normal = inner.offset == 0 and is_close(inner.scale, math.sqrt(0.5), x.type)
        fits = offset == scale and is_normal
        return ("gelu", 2 * scale) if fits else None
    if function.op == "sigmoid":
        return ("silu", scale) if offset == 0 and inner == Affine(x) else None
    top = function.options.get("max", 0)
    is_ramp = top > 0 and is_close(inner.scale, top / 6, x.type) and is_close(inner.offset, top / 2)
    fits = is_ramp and offset == 0 and function.options.get("min") == 0
    return ("hard_swish", top * scale) if fits else None


def activation(value: Value, uses: Uses) -> Value | None:
    for a, b in either_order(value, "mul"):
        for x, scale, offset in affine_forms(a):
            for gate in affine_forms(b) if offset == 0 else ():
                if found := gate_of(gate, x):
                    y, factor = gated(found[0], x), found[1] * scale
                    return y if is_close(factor, 1, x.type) else mul(y, factor)
    return None


def as_sigmoid(value: Value, uses: Uses) -> Value | None:
    """1 + tanh(y), as in GELU's approximation, is 2 sigmoid(2y). That is cheaper, and does not
    cancel."""
    form = one_step(value) if value.type == "f32" else None
    if not form or form != Affine(form.base, 1, 1) or form.base.op != "tanh" or uses[form.base] > 1:
        return None
    return mul(step("sigmoid", mul(form.base.inputs[0], 2)), 2)
