"""Folds constant factors and terms, such as a batch norm's, into the weights before them."""

from dataclasses import replace

import numpy as np

from ..graph.elementwise import add, cast, div, step
from ..graph.sizes import count
from ..graph.types import NARROW_FLOATS
from ..graph.values import Value
from ..graph.views import along, reshape
from .matching import LARGEST_TERM, either_order
from .rewriting import Uses

PRODUCTS = ("conv", "conv_transpose", "matmul")
NORMS = ("layer_norm", "rms_norm")


def is_per_channel(layer: Value, operand: Value) -> bool:
    from_end = layer.rank - 1 if layer.op.startswith("conv") else 1
    is_vector = count(operand.shape) == (1, *operand.shape)[-min(from_end, operand.rank + 1)]
    return operand.op == "constant" and operand.rank <= layer.rank and is_vector


def is_faint(weights: Value) -> bool:
    """Whether even the largest is so near the subnormals that others which count may be flushed."""
    return bool(abs(np.asarray(weights.array)).max(initial=0) < 2.0**-100)


def is_modest(bias: Value) -> bool:
    return bool((abs(np.asarray(bias.array)) <= LARGEST_TERM).all())


def combined(op: str, weights: Value, operand: Value) -> Value | None:
    """The sum or the product, unless it would leave the range, or a narrow float would round it."""
    if weights.type in NARROW_FLOATS:
        exact = step(op, cast(weights, "f32"), cast(operand, "f32"))
        result = cast(exact, weights.type)
        is_kept = np.array_equal(np.asarray(cast(result, "f32").array), np.asarray(exact.array))
    else:
        result = step(op, weights, operand)
        is_kept = op != "mul" or result.array is None or not is_faint(result) or is_faint(weights)
    if not is_kept or result.array is None or not np.isfinite(result.array).all():
        return None
    result.label = weights.label if weights.rank else operand.label
    return result


def scaled_layer(layer: Value, factor: Value, uses: Uses) -> Value | None:
    x, *weights = layer.inputs
    if not is_per_channel(layer, factor) or any(each.op != "constant" for each in weights):
        return None
    # Weights that several layers share would be stored again for each.
    if layer.op in PRODUCTS and uses[weights[0]] > 1:
        return None
    if layer.op == "conv_transpose" and layer.options["groups"] != 1:
        return None
    axis = {"conv": 0, "conv_transpose": 1}.get(layer.op)
    factor = along(factor, 0, 1) if axis is None else along(factor, axis, layer.rank)
    scaled = list(filter(None, (combined("mul", each, factor) for each in weights)))
    return layer.redone(x, *scaled) if len(scaled) == len(weights) else None


def split_bias(value: Value, uses: Uses) -> tuple[Value, Value | None] | None:
    """The layer and its bias, if nothing else reads them."""
    if uses[value] > 1:
        return None
    if value.op in PRODUCTS + NORMS:
        return value, None
    for layer, bias in either_order(value, "add"):
        is_own = layer.op in PRODUCTS + NORMS and uses[layer] <= 1 and layer.shape == value.shape
        if is_own and is_per_channel(layer, bias) and is_modest(bias):
            return layer, bias
    return None


def with_bias(layer: Value, bias: Value | None) -> Value:
    if not bias:
        return layer
    has_own = layer.op == "layer_norm" and layer.inputs[2].op == "constant"
    if has_own and (total := combined("add", layer.inputs[2], reshape(bias, [count(bias.shape)]))):
        return layer.redone(*layer.inputs[:2], total)
    return add(layer, bias)


def with_term(layer: Value, bias: Value | None, term: Value) -> Value | None:
    total = combined("add", bias, term) if bias else term
    return total and with_bias(layer, total)


def with_factor(layer: Value, bias: Value | None, factor: Value, uses: Uses) -> Value | None:
    scaled_bias = bias and combined("mul", bias, factor)
    scaled = scaled_layer(layer, factor, uses) if scaled_bias or not bias else None
    return scaled and with_bias(scaled, scaled_bias)


def folded_into_weights(value: Value, uses: Uses) -> Value | None:
    if value.op not in ("add", "sub", "mul", "div"):
        return None
    for x, operand in either_order(value, value.op)[: 1 if value.op in ("sub", "div") else 2]:
        found = x.shape == value.shape and split_bias(x, uses)
        if not found or not is_per_channel(found[0], operand):
            continue
        if value.op in ("add", "sub"):
            return with_term(*found, operand if value.op == "add" else step("neg", operand))
        if value.op == "mul":
            return with_factor(*found, operand, uses)
        if value.type not in NARROW_FLOATS:
            return with_factor(*found, div(1, operand), uses)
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
    return value.redone(x, flushed)
