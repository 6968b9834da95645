"""Folds constant factors and terms, such as a batch norm's, into the weights before them."""

from dataclasses import replace

import numpy as np

from ..graph.elementwise import add, div, mul, step
from ..graph.sizes import count
from ..graph.values import Value
from ..graph.views import along, reshape
from .matching import either_order
from .rewriting import Uses

PRODUCTS = ("conv", "conv_transpose", "matmul")
NORMS = ("layer_norm", "rms_norm")


def is_per_channel(layer: Value, operand: Value) -> bool:
    from_end = layer.rank - 1 if layer.op.startswith("conv") else 1
    is_vector = count(operand.shape) == (1, *operand.shape)[-min(from_end, operand.rank + 1)]
    return operand.op == "constant" and operand.rank <= layer.rank and is_vector


def named_like(value: Value, old: Value) -> Value:
    value.label = value.label or old.label
    return value


def scaled_layer(layer: Value, factor: Value) -> Value | None:
    if not is_per_channel(layer, factor) or any(w.op != "constant" for w in layer.inputs[1:]):
        return None
    x, *weights = layer.inputs
    axis = {"conv": 0, "conv_transpose": 1}.get(layer.op)
    if layer.op == "conv_transpose" and layer.options["groups"] != 1:
        return None
    factor = along(factor, 0, 1) if axis is None else along(factor, axis, layer.rank)
    scaled = [named_like(mul(w, factor), factor if w.rank == 0 else w) for w in weights]
    return replace(layer, inputs=(x, *scaled))


def split_bias(value: Value, uses: Uses) -> tuple[Value, Value | None] | None:
    """The layer and its bias, if nothing else reads them."""
    if uses[value] > 1:
        return None
    if value.op in PRODUCTS + NORMS:
        return value, None
    for layer, bias in either_order(value, "add"):
        is_own = layer.op in PRODUCTS + NORMS and uses[layer] <= 1 and layer.shape == value.shape
        if is_own and is_per_channel(layer, bias):
            return layer, bias
    return None


def with_bias(layer: Value, bias: Value | None) -> Value:
    if bias and layer.op == "layer_norm" and layer.inputs[2].op == "constant":
        total = add(layer.inputs[2], reshape(bias, [count(bias.shape)]))
        return replace(layer, inputs=(*layer.inputs[:2], named_like(total, bias)))
    return add(layer, bias) if bias else layer


def folded_into_weights(value: Value, uses: Uses) -> Value | None:
    if value.op not in ("add", "sub", "mul", "div"):
        return None
    for x, operand in either_order(value, value.op)[: 1 if value.op in ("sub", "div") else 2]:
        found = x.shape == value.shape and split_bias(x, uses)
        if not found or not is_per_channel(found[0], operand):
            continue
        layer, bias = found
        if value.op in ("add", "sub"):
            term = operand if value.op == "add" else step("neg", operand)
            return with_bias(layer, named_like(add(bias, term), bias) if bias else term)
        factor = operand if value.op == "mul" else div(1, operand)
        is_finite = factor.array is not None and (abs(factor.array) < float("inf")).all()
        if is_finite and (scaled := scaled_layer(layer, factor)):
            return with_bias(scaled, bias and named_like(mul(bias, factor), bias))
    return None


def without_subnormals(value: Value, _: Uses) -> Value | None:
    """Weight decay leaves many in some models, and each costs a CPU a hundred cycles."""
    if value.op not in PRODUCTS:
        return None
    x, weights = value.inputs
    if weights.op != "constant" or weights.type != "f32" or weights.array is None:
        return None
    is_subnormal = (abs(weights.array) < np.finfo(np.float32).tiny) & (weights.array != 0)
    if not is_subnormal.any():
        return None
    flushed = replace(weights, array=np.where(is_subnormal, np.float32(0), weights.array))
    return replace(value, inputs=(x, flushed))
