"""Recognises layer norms and RMS norms that are spelt out."""

from ..graph.elementwise import add, mul
from ..graph.layers import norm
from ..graph.reductions import reduces_last_axis
from ..graph.values import Value, scalar, takes
from .matching import Affine, either_order, one_step
from .rewriting import Uses


def averaged(value: Value) -> Value | None:
    """What this is the mean of, along the last axis."""
    return value.inputs[0] if reduces_last_axis(value, "mean") else None


def root(square: Value | None) -> Value | None:
    is_square = square and square.op == "mul" and square.inputs[0] is square.inputs[1]
    return square.inputs[0] if square and is_square else None


def uncentred(value: Value | None) -> Value | None:
    """x, if this is x - mean(x)."""
    if value and value.op == "sub" and averaged(value.inputs[1]) is value.inputs[0]:
        return value.inputs[0]
    return None


def varied(value: Value) -> Value | None:
    """What this is the variance of."""
    if value.op != "sub":
        return uncentred(root(averaged(value)))
    x, mean = root(averaged(value.inputs[0])), root(value.inputs[1])
    return x if mean and averaged(mean) is x else None


def under_root(deviation: Value | None) -> Affine | None:
    """The variance and the epsilon of sqrt(variance + epsilon)."""
    if not deviation or deviation.op != "sqrt":
        return None
    form = one_step(deviation.inputs[0])
    return form if form and form.scale == 1 else Affine(deviation.inputs[0])


def inverted(value: Value) -> Value | None:
    return value.inputs[1] if value.op == "div" and scalar(value.inputs[0]) == 1 else None


def quotient(top: Value, deviation: Value | None) -> Value | None:
    if not (form := under_root(deviation)):
        return None
    if (x := uncentred(top)) and varied(form.base) is x:
        return norm("layer_norm", x, form.offset)
    return norm("rms_norm", top, form.offset) if root(averaged(form.base)) is top else None


def keras_layer_norm(value: Value) -> Value | None:
    """x * factor + (bias - mean * factor), where factor is scale / deviation."""
    for scaled, shift in either_order(value, "add"):
        for x, factor in either_order(scaled, "mul") if shift.op == "sub" else ():
            bias, moved = shift.inputs
            if not any(averaged(a) is x and b is factor for a, b in either_order(moved, "mul")):
                continue
            for inverse, scale in either_order(factor, "mul"):
                if (form := under_root(inverted(inverse))) and varied(form.base) is x:
                    return add(mul(norm("layer_norm", x, form.offset), scale), bias)
    return None


def whole_norm(value: Value, uses: Uses) -> Value | None:
    if not takes("layer_norm", value.type):
        return None
    if value.op == "div":
        return quotient(*value.inputs)
    found = (quotient(top, inverted(other)) for top, other in either_order(value, "mul"))
    return next(filter(None, found), None) or keras_layer_norm(value)
