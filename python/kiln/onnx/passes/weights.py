"""Folds constant factors and terms, such as a batch norm's, into the weights beside them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..graph.elementwise import add, div, step
from ..graph.folding import computed_as, fold
from ..graph.large_arrays import MAPPED_FILES, blocks, by_blocks
from ..graph.layers import matmul
from ..graph.sizes import count
from ..graph.types import FLOATS, NARROW_FLOATS, Array
from ..graph.values import Value, constant
from ..graph.views import along, reshape
from .matching import LARGEST_TERM, either_order, is_matrix, operand_orders
from .rewriting import Uses

PRODUCTS = ("conv", "conv_transpose", "matmul")
NORMS = ("layer_norm", "rms_norm")


def is_per_channel(layer: Value, operand: Value) -> bool:
    from_end = layer.rank - 1 if layer.op.startswith("conv") else 1
    is_vector = count(operand.shape) == (1, *operand.shape)[-min(from_end, operand.rank + 1)]
    return operand.op == "constant" and operand.rank <= layer.rank and is_vector


def is_faint(weights: Value) -> bool:
    """Whether even the largest is so near the subnormals that others which count may be flushed."""
    return all(abs(block).max() < 2.0**-100 for block in blocks(np.asarray(weights.array)))


def is_modest(bias: Value) -> bool:
    return bool((abs(np.asarray(bias.array)) <= LARGEST_TERM).all())


def is_finite(weights: Value) -> bool:
    return all(np.isfinite(block).all() for block in blocks(np.asarray(weights.array)))


def narrow_result(op: str, weights: Value, operand: Value) -> Value | None:
    """None if the weights' type would round it."""

    def exact(*pair: Array) -> Any:
        return fold(op, list(pair), {})

    arrays = [np.asarray(weights.array), np.asarray(operand.array)]
    result = constant(by_blocks(exact, arrays, arrays[0].dtype), weights.type)
    triples = blocks(np.asarray(result.array), *arrays)
    is_exact = all((computed_as(rounded) == exact(*pair)).all() for rounded, *pair in triples)
    return result if is_exact else None


def combined(op: str, weights: Value, operand: Value) -> Value | None:
    """The sum or the product, unless it would leave the range, or a narrow float would round it."""
    is_narrow = weights.type in NARROW_FLOATS
    result = narrow_result(op, weights, operand) if is_narrow else step(op, weights, operand)
    if not result or result.array is None or not is_finite(result):
        return None
    if op == "mul" and not is_narrow and is_faint(result) and not is_faint(weights):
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


def biased(value: Value, uses: Uses) -> tuple[Value, Value] | None:
    for x, bias in either_order(value, "add") if uses[value] <= 1 else ():
        if bias.op == "constant" and x.shape == value.shape and is_modest(bias):
            return x, bias
    return None


def split_bias(value: Value, uses: Uses) -> tuple[Value, Value | None] | None:
    """The layer and its bias, if nothing else reads them."""
    layer, bias = biased(value, uses) or (value, None)
    is_own = layer.op in PRODUCTS + NORMS and uses[layer] <= 1 and value.type in FLOATS
    return (layer, bias) if is_own and (not bias or is_per_channel(layer, bias)) else None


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
    for x, operand in operand_orders(value):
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


def with_scaled_input(value: Value, uses: Uses) -> Value | None:
    """A norm that several branches share cannot apply the scale and the bias of each, so their
    products do. Its result is in range without them."""
    is_plain = value.op == "matmul" and [each.type for each in value.inputs] == ["f32"] * 2
    shifted = biased(value.inputs[0], uses) if is_plain else None
    if not shifted or uses[shifted[0]] > 1:
        return None
    (scaled, bias), weights = shifted, value.inputs[1]
    if not is_matrix(weights) or uses[weights] > 1:
        return None
    for norm, factor in either_order(scaled, "mul"):
        are_vectors = all(
            is_per_channel(norm, each) and count(each.shape) == weights.shape[0]
            for each in (factor, bias)
        )
        fits = norm.op in NORMS and uses[norm] > 1 and are_vectors
        if fits and (folded := combined("mul", weights, along(factor, 0, 2))):
            return add(value.redone(norm, folded), matmul(along(bias, 0, 1), weights))
    return None


def one_bias(value: Value, uses: Uses) -> Value | None:
    """A launch reads only so many tensors, so the biases of parallel branches are added now."""
    if value.op != "add" or value.type != "f32":
        return None
    left, right = (biased(each, uses) for each in value.inputs)
    if not left or not right or left[1].shape != right[1].shape:
        return None
    total = combined("add", left[1], right[1])
    return total and add(add(left[0], right[0]), total)


def is_subnormal(elements: Array) -> Any:
    return (abs(elements) < np.finfo(np.float32).tiny) & (elements != 0)


def subnormals_as_zero(elements: Array) -> Any:
    return np.where(is_subnormal(elements), np.float32(0), elements)


def flushed(weights: Value) -> Value:
    """Weight decay leaves many subnormals in some models, and each costs a CPU a hundred cycles."""
    array = weights.array
    if weights.op != "constant" or weights.type != "f32" or array is None:
        return weights
    if any(is_subnormal(block).any() for block in blocks(array)):
        weights = replace(weights, array=by_blocks(subnormals_as_zero, [array], array.dtype))
    MAPPED_FILES.note_read(array.nbytes)
    return weights


def without_subnormals(value: Value, _: Uses) -> Value | None:
    if value.op not in PRODUCTS or value.type not in FLOATS:
        return None
    x, weights = value.inputs
    normal = flushed(weights)
    return None if normal is weights else value.redone(x, normal)
