"""Recognises attention, and computes its queries, keys and values in one product."""

import math
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ..graph.elementwise import add, where
from ..graph.layers import matmul
from ..graph.sizes import count
from ..graph.types import LAYER_TYPES
from ..graph.values import Value, add_labels, constant, scalar
from ..graph.views import broadcast, concat, filled, reshape, take_range, transpose
from .matching import either_order, unscaled
from .rewriting import Uses
from .weights import split_bias

# Adding so low a number to a score gives that number, just as putting it there does.
HIDING = -1e20
MOST_VIEWS = 8


def tests_for_no_key(test: Value, weights: Value) -> bool:
    """Whether it is true just where a query sees no key."""
    if test.op == "is_nan":
        return test.inputs[0] is weights
    if test.op != "equal" or scalar(test.inputs[1]) != -math.inf or weights.op != "softmax":
        return False
    peak, scores = test.inputs[0], weights.inputs[0]
    is_row_peak = peak.op == "max" and peak.options == {"axes": (peak.rank - 1,), "keep_dims": True}
    return is_row_peak and peak.inputs[0] in (scores, *(mask for _, mask in split_mask(scores)))


def without_guard(weights: Value) -> Value:
    """Exporters put zeros where a query sees no key, as Kiln's attention does."""
    if weights.op == "where" and scalar(weights.inputs[1]) == 0:
        test, _, inner = weights.inputs
        return inner if tests_for_no_key(test, inner) else weights
    return weights


def split_mask(scores: Value) -> list[tuple[Value, Value | None]]:
    """The ways to read it as plain scores and a mask that is added."""
    if scores.op == "where":
        test, a, b = scores.inputs
        zero = constant(0, scores.type)
        if (scalar(a) or 0) <= HIDING:
            return [(b, where(test, a, zero))]
        return [(a, where(test, zero, b))] if (scalar(b) or 0) <= HIDING else []
    return [(scores, None), *either_order(scores, "add")]


def scale_option(scale: float, q: Value) -> dict[str, float]:
    """Empty for 1 / sqrt(d), which a model holds only to its type's precision."""
    depth, precision = q.shape[-1], 1e-6 if q.type == "f32" else 1e-3
    is_usual = isinstance(depth, int) and math.isclose(scale * depth**0.5, 1, rel_tol=precision)
    return {} if is_usual else {"scale": scale}


def attention(value: Value, uses: Uses) -> Value | None:
    if value.op != "matmul" or value.type not in LAYER_TYPES:
        return None
    weights, v = without_guard(value.inputs[0]), value.inputs[1]
    if weights.op != "softmax" or weights.options["axes"] != (weights.rank - 1,):
        return None
    for scores, mask in split_mask(weights.inputs[0]):
        product, scale, _ = unscaled(scores)
        if product.op == "matmul" and product.shape == weights.shape:
            (q, q_scale, _), (k, k_scale, _) = map(unscaled, product.inputs)
            k, last_scale, _ = unscaled(transpose(k, (*range(k.rank - 2), -1, -2)))
            options = scale_option(scale * q_scale * k_scale * last_scale, q)
            if mask and not (
                mask.op == "constant" and mask.array is not None and not mask.array.any()
            ):
                return Value("masked_attention", value.type, value.shape, (q, k, v, mask), options)
            return Value("attention", value.type, value.shape, (q, k, v), options)
    return None


def views_behind(value: Value) -> list[Value]:
    """The value, and each that it is a view of."""
    chain = [value]
    while chain[-1].op in ("reshape", "transpose") and len(chain) < MOST_VIEWS:
        chain.append(chain[-1].inputs[0])
    return chain


def merged_projections(value: Value, uses: Uses) -> Value | None:
    if value.op not in ("attention", "masked_attention"):
        return None
    found: dict[Value, dict[int, tuple[list[Value], Value, Value]]] = {}
    for at, operand in enumerate(value.inputs[:3]):
        *views, projected = views_behind(operand)
        layer, bias = split_bias(projected, uses) or (projected, None)
        is_own = all(uses[each] <= 1 for each in (*views, projected))
        if (
            is_own
            and layer.op == "matmul"
            and (layer.inputs[1].op, layer.inputs[1].rank) == ("constant", 2)
        ):
            x, weights = layer.inputs
            bias = reshape(bias, [count(bias.shape)]) if bias else filled(0, x.type, [1])
            found.setdefault(x, {})[at] = (views, weights, broadcast(bias, weights.shape[1:]))
    inputs = list(value.inputs)
    for x, parts in found.items():
        if len(parts) > 1:
            chains, all_weights, biases = zip(*parts.values(), strict=True)
            whole = add(
                matmul(x, constant(np.hstack([each.array for each in all_weights]), x.type)),
                concat(biases, 0),
            )
            add_labels(whole, f"{value.label}/qkv")
            widths = [each.shape[1] for each in all_weights]
            for at, chain, start, width in zip(
                parts, chains, accumulate([0, *widths]), widths, strict=False
            ):
                inputs[at] = take_range(whole, whole.rank - 1, start, width)
                for view in reversed(chain):
                    inputs[at] = replace(view, inputs=(inputs[at],))
    return replace(value, inputs=tuple(inputs))
