"""Recognises attention."""

import math
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from ..graph.elementwise import add, cast, step, where
from ..graph.generator import describe
from ..graph.reductions import reduces_last_axis
from ..graph.sizes import Extent, Shape, count, least
from ..graph.values import MOST_AXES, MOST_JOINED, Value, call, constant, is_zeros, scalar
from ..graph.views import broadcast, move_axis, reshape, transpose
from .matching import Affine, either_order, unscaled
from .rewriting import Uses


class Masked(NamedTuple):
    """Scores, and a mask that is added or, with a `fill`, one that is true for the keys to keep."""

    scores: Value
    mask: Value | None = None
    fill: float | None = None


def ungrouped(value: Value) -> Value:
    """What is behind a reshape that only splits or merges the batch's axes."""
    is_of_batch = value.op == "reshape" and value.inputs[0].shape[-2:] == value.shape[-2:]
    return value.inputs[0] if is_of_batch and min(value.rank, value.inputs[0].rank) > 2 else value


def regrouped(operand: Value, before: Shape, after: Shape) -> Value:
    """An operand that broadcasts to the batch of one shape, for that of the other."""
    own = tuple(dropwhile(lambda extent: extent == 1, operand.shape[:-2]))
    if before[:-2] == after[:-2]:
        return operand
    if all(shape[:-2][len(shape) - 2 - len(own) :] == own for shape in (before, after)):
        return reshape(operand, (*own, *operand.shape[-2:]))
    matrix = (1, 1, *operand.shape)[-2:]
    return reshape(broadcast(operand, (*before[:-2], *matrix)), (*after[:-2], *matrix))


def summed(bias: Value, mask: Value) -> Value:
    """Constants are added now, though the sum may be larger than both."""
    total = add(bias, mask)
    are_known = bias.op == mask.op == "constant" and least(count(total.shape)) <= MOST_JOINED
    arrays = (np.asarray(each.array) for each in (bias, mask))
    return constant(np.add(*arrays), total.type) if are_known else total


def readings(scores: Value) -> Iterator[Masked]:
    """The ways to read it as plain scores and a mask."""
    if scores.op != "where":
        yield Masked(scores)
        for inner, term in either_order(scores, "add"):
            yield Masked(inner, term)
            biased = ungrouped(inner)
            for product, bias in either_order(biased, "add") if inner.shape == scores.shape else ():
                sums = unscaled(ungrouped(unscaled(product).base)).base
                if product.shape == biased.shape and sums.op == "matmul":
                    yield Masked(product, summed(regrouped(bias, biased.shape, inner.shape), term))
        return
    test, if_true, if_false = scores.inputs
    if (fill := scalar(if_false)) is not None:
        yield Masked(if_true, test, float(fill))
    elif (fill := scalar(if_true)) is not None:
        keeps = test.inputs[0] if test.op == "logical_not" else step("logical_not", test)
        yield Masked(if_false, keeps, float(fill))


def guard_of(test: Value, weights: Value) -> str | None:
    """Attention's guard, if that is where the test puts zeros in place of a softmax's weights."""
    if test.op == "is_nan" and test.inputs[0] is weights:
        return "nan"
    if test.op != "equal" or scalar(test.inputs[1]) != -math.inf or weights.op != "softmax":
        return None
    largest = test.inputs[0]
    if not reduces_last_axis(largest, "max"):
        return None
    return "empty" if largest.inputs[0] is weights.inputs[0] else "none"


def without_guard(weights: Value) -> tuple[Value, str, Value | None]:
    """The softmax and its guard. A test of anything but the scores, such as of the mask, gives
    the rows of the result that are to be zeros."""
    if weights.op == "where" and scalar(weights.inputs[1]) == 0:
        test, _, inner = weights.inputs
        if (guard := guard_of(test, inner)) and inner.shape == weights.shape:
            return inner, guard, test if guard == "none" else None
    return weights, "none", None


def scale_option(scale: float, q: Value) -> float | None:
    """None for 1 / sqrt(d), which a model holds only to its type's precision."""
    depth, precision = q.shape[-1], 1e-6 if q.type == "f32" else 1e-3
    is_usual = isinstance(depth, int) and math.isclose(scale * depth**0.5, 1, rel_tol=precision)
    return None if is_usual else scale


def has_fast_heads(*operands: Value) -> bool:
    """Otherwise two products and a softmax are hundreds of times faster."""
    most = describe("attention").fast_extent or 0
    return all(isinstance(each.shape[-1], int) and 0 < each.shape[-1] <= most for each in operands)


def without_repeats(operand: Value) -> tuple[Value, int]:
    """Keys or values with an axis of 1 after their heads, and how often each head was repeated."""
    repeated = operand.inputs[0] if operand.op == "reshape" and operand.rank >= 3 else operand
    if (
        repeated is operand
        or repeated.op != "broadcast"
        or repeated.inputs[0].rank != repeated.rank
    ):
        return operand, 1
    source, (*batch, heads, keys, depth) = repeated.inputs[0], operand.shape
    axes = [axis for axis, extent in enumerate(source.shape) if extent != repeated.shape[axis]]
    times = repeated.shape[axes[0]] if len(axes) == 1 else None
    if not isinstance(times, int) or not isinstance(heads, int) or not times or heads % times:
        return operand, 1
    if source.shape[axes[0]] != 1 or count(repeated.shape[axes[0] + 1 :]) != keys * depth:
        return operand, 1
    return reshape(source, (*batch, heads // times, 1, keys, depth)), times


def in_groups(operand: Value, heads: Extent, times: int) -> Value | None:
    """Queries, weights or a mask, with two axes for their heads."""
    if operand.rank < 3:
        return operand
    *batch, own, rows, columns = operand.shape
    groups = (heads // times, times) if own == heads else (1, 1)
    return reshape(operand, (*batch, *groups, rows, columns)) if own in (1, heads) else None


def grouped_heads(value: Value, uses: Uses) -> Value | None:
    """Gives each group of the queries' heads an axis, along which keys and values broadcast."""
    if value.op not in ("attention", "masked_attention") or not 3 <= value.rank < MOST_AXES:
        return None
    q, k, v, *masks = value.inputs
    heads, (k, times), (v, v_times) = value.shape[-3], without_repeats(k), without_repeats(v)
    if times == 1 or v_times != times or {k.shape[-4] * times, v.shape[-4] * times} != {heads}:
        return None
    others = [in_groups(each, heads, times) for each in (q, *masks)]
    if not all(others):
        return None
    q, *masks = filter(None, others)
    return reshape(value.redone(q, k, v, *masks), value.shape)


def grouped_product(value: Value, uses: Uses) -> Value | None:
    """The same for the products of an attention that is not fused."""
    if value.op != "matmul" or len(value.inputs) > 2 or not 3 <= value.rank < MOST_AXES:
        return None
    a, b = value.inputs
    is_turned = b.op == "transpose" and b.options["axes"] == (
        *range(b.rank - 2),
        b.rank - 1,
        b.rank - 2,
    )
    (b, times), heads = without_repeats(b.inputs[0] if is_turned else b), value.shape[-3]
    rows = in_groups(a, heads, times) if times > 1 and b.shape[-4] * times == heads else None
    return rows and reshape(
        value.redone(rows, move_axis(b, -1, -2) if is_turned else b), value.shape
    )


def without_factor(x: Value) -> Affine:
    """Sums of bytes keep theirs, since f16 could not hold them."""
    form = unscaled(x)
    base = form.base
    while base.kind == "view":
        base = base.inputs[0]
    return Affine(x) if base.op == "cast" and base.inputs[0].type == "i32" else form


def attention(value: Value, uses: Uses) -> Value | None:
    """Each step may group the batch's axes in its own way. The mask's grouping is kept."""
    if value.op != "matmul":
        return None
    weights, guard, is_zeroed = without_guard(ungrouped(value.inputs[0]))
    if weights.op != "softmax" or weights.options["axes"] != (weights.rank - 1,):
        return None
    masked = ungrouped(weights.inputs[0])
    if is_zeroed and masked.shape != weights.shape:
        return None
    if masked.shape != value.inputs[0].shape and (
        is_zeroed or value.shape[:-1] != value.inputs[0].shape[:-1]
    ):
        return None
    v = regrouped(value.inputs[1], value.inputs[0].shape, masked.shape)
    for scores, mask, fill in readings(masked):
        outer = unscaled(scores)
        product, scale, _ = unscaled(ungrouped(outer.base))
        # A mask may have its own name for the count of keys, but the values then settle it.
        has_keys = product.shape[-1:] in (weights.shape[-1:], v.shape[-2:-1])
        has_rows = product.shape[-2:-1] == masked.shape[-2:-1]
        has_batch = count(product.shape[:-2]) == count(masked.shape[:-2])
        if product.op != "matmul" or not (has_keys and has_rows and has_batch):
            continue
        (q, q_scale, _), (k, k_scale, _) = map(without_factor, product.inputs)
        k, last_scale, _ = without_factor(transpose(k, (*range(k.rank - 2), -1, -2)))
        scale *= outer.scale * q_scale * k_scale * last_scale
        # A scale of 0 would stand for the usual one.
        if q.type != v.type or not has_fast_heads(q, k, v) or not 1e-30 < abs(scale) < 1e30:
            continue
        q, k = (regrouped(each, product.shape, masked.shape) for each in (q, k))
        options = {"scale": scale_option(scale, q), "guard": guard}
        if mask and (fill is not None or not is_zeros(mask)):
            result = call("masked_attention", q, k, v, mask, fill=fill, **options)
        else:
            result = call("attention", q, k, v, **options)
        result = cast(where(is_zeroed, 0, result) if is_zeroed else result, value.type)
        return result if masked.shape == value.inputs[0].shape else reshape(result, value.shape)
    return None
