"""Recognises layer, RMS and group norms that are spelt out."""

from ..graph.elementwise import add, mul
from ..graph.layers import norm
from ..graph.reductions import reduces_last_axis
from ..graph.values import Value, call, scalar, takes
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


def group_norm(value: Value, uses: Uses) -> Value | None:
    """As rows, an image whose channels are contiguous would be copied there and back."""
    rows = value.inputs[0] if value.op == "reshape" and 3 <= value.rank <= 5 else None
    if not rows or rows.op != "layer_norm" or rows.rank != 3 or uses[rows] > 1:
        return None
    x, scale, bias = rows.inputs
    groups, channels = rows.shape[1], value.shape[1]
    if not isinstance(groups, int) or not isinstance(channels, int) or not 0 < groups < channels:
        return None
    is_image = x.op == "reshape" and x.inputs[0].shape == value.shape
    if (
        not is_image
        or rows.shape[0] != value.shape[0]
        or channels % groups
        or scale.rank
        or bias.rank
    ):
        return None
    return call("group_norm", x.inputs[0], scale, bias, groups=groups, **rows.options)
