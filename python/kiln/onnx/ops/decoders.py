"""The ops of ONNX Runtime's decoders."""

from typing import Literal

import numpy as np

from ..errors import Invalid, Unsupported
from ..graph.caches import cached_attention, packed, rotation_of
from ..graph.elementwise import add, cast, mul, rounded_once, step, where
from ..graph.generator import current
from ..graph.indexing import checked, gather, iota
from ..graph.sizes import Extent, count, larger, pin, require
from ..graph.values import Value, call, constant, fixed, scalar
from ..graph.views import concat, filled, flip, reshape, take_range, unsqueeze
from .norms import rms_norm
from .table import translates

Maybe = Value | None


def summed_mask(value: Value) -> Maybe:
    """The mask, if the value is its sum along each row, less one."""

    def inner(each: Value) -> Value:
        while each.op == "reshape" or each.op == "cast" and each.type in ("i32", "i64"):
            each = each.inputs[0]
        return each

    less_one = inner(value)
    total = less_one.op == "sub" and scalar(less_one.inputs[1]) == 1 and inner(less_one.inputs[0])
    if not total or total.op != "sum" or total.options["axes"] != (1,):
        return None
    mask = total.inputs[0]
    return mask if mask.rank == 2 and mask.type in ("i32", "i64") else None


def lengths_of(less_one: Value, extent: Extent) -> Value:
    if mask := summed_mask(less_one):
        require(extent - mask.shape[1], "its mask is longer than its caches")
        return call("mask_lengths", mask)
    lengths = add(reshape(less_one, [count(less_one.shape)]), 1)
    return cast(checked(lengths, extent + 1), "i32")


def table_of(cosines: Value, sines: Value) -> Value:
    """Every layer reads the same table, which may be too large to fold."""
    answers, key = current.get().answers, ("rotation", cosines, sines)
    if key not in answers and cosines.array is not None and sines.array is not None:
        answers[key] = constant(np.concatenate([cosines.array, sines.array], -1), "f32")
    table: Value = answers.get(key) or rotation_of(cosines, sines)
    return table


def given_positions(ids: Value, total: Value, length: Extent) -> Value:
    """A first prompt counts on from the first of them."""
    first = take_range(reshape(ids, [count(ids.shape)]), 0, 0, 1)
    is_first_prompt = step("equal", cast(reshape(total, []), "i64"), length)
    return where(is_first_prompt, add(first, iota(length)), ids)


def normed_heads(x: Value, weights: Maybe, head: int, epsilon: float) -> Value:
    if not weights:
        return x
    in_heads = reshape(x, (*x.shape[:2], x.shape[2] // head, head))
    return reshape(rms_norm(in_heads, weights, epsilon=epsilon), x.shape)


@translates("com.microsoft.GroupQueryAttention")
def group_query_attention(
    q: Value,
    k: Maybe,
    v: Maybe,
    past_k: Maybe,
    past_v: Maybe,
    lengths_less_one: Value,
    total: Value,
    cosines: Maybe = None,
    sines: Maybe = None,
    position_ids: Maybe = None,
    bias: Maybe = None,
    sinks: Maybe = None,
    k_scale: Maybe = None,
    v_scale: Maybe = None,
    q_norm: Maybe = None,
    k_norm: Maybe = None,
    query_lengths: Maybe = None,
    *,
    num_heads: int,
    kv_num_heads: int,
    scale: float = 0,
    softcap: float = 0,
    local_window_size: int = -1,
    causal: int = 1,
    do_rotary: int = 0,
    rotary_interleaved: int = 0,
    smooth_softmax: int = 0,
    qk_norm_epsilon: float = 1e-6,
    q_norm_epsilon: float = 0,
    k_norm_epsilon: float = 0,
    qk_output: Literal[0] = 0,
    sliding_window_cache: Literal[0] = 0,
    k_quant_type: Literal["NONE"] = "NONE",
    v_quant_type: Literal["NONE"] = "NONE",
) -> list[Value]:
    if k_scale or v_scale or query_lengths:
        raise Unsupported("with a quantised cache, or with query_seqlens")
    head, rest = divmod(fixed(q.shape[2], "width"), num_heads + (0 if k else 2 * kv_num_heads))
    if rest or q.rank != 3 or not head or local_window_size == 0:
        raise Invalid("its heads do not divide its queries, or its window is empty")
    (batch, length), width, shared = q.shape[:2], num_heads * head, kv_num_heads * head
    parts = [q, k, v] if k and v else [q]
    if q_norm or k_norm:
        cuts = (0, width), (width, shared), (width + shared, shared)
        q, k, v = parts if k else (take_range(q, 2, *cut) for cut in cuts)
        q = normed_heads(q, q_norm, head, q_norm_epsilon or qk_norm_epsilon)
        parts = [q, normed_heads(k, k_norm, head, k_norm_epsilon or qk_norm_epsilon), v]
    keys, values = (
        each or filled(0, q.type, [batch, kv_num_heads, 0, head]) for each in (past_k, past_v)
    )
    for cache in (keys, values):
        pin(cache.shape[1], kv_num_heads)
        pin(cache.shape[3], head)
    past = keys.shape[2]
    room = length if total.array is None else larger(total.array.item() - past, 0)
    lengths, rotation = lengths_of(lengths_less_one, past + room), None
    if do_rotary and cosines and sines and position_ids:
        positions = given_positions(position_ids, total, length)
        rotation = gather(table_of(cosines, sines), positions, 0, checks=True)
    elif do_rotary and cosines and sines:
        longest = past + length if total.array is None else total.array.item()
        require(cosines.shape[0] - longest, "the sequence is longer than its table of rotations")
        rotation = call("new_rows", table_of(cosines, sines), lengths, count=length)
    elif do_rotary:
        raise Invalid("it rotates, but lacks its cosines or sines")
    if smooth_softmax == 1 and not sinks:
        sinks = filled(0, "f32", [num_heads])
    result, *caches = cached_attention(
        packed(parts, head),
        keys,
        values,
        lengths,
        rotation,
        bias,
        sinks and cast(sinks, "f32"),
        room=room,
        scale=scale or None,
        causal=bool(causal),
        window=local_window_size if local_window_size > 0 else None,
        soft_cap=softcap if softcap > 0 else None,
        interleaved=bool(rotary_interleaved) or None,
    )
    return [reshape(result, [batch, length, width]), *caches]


@rounded_once
def rotated(x: Value, cosines: Value, sines: Value, is_interleaved: bool) -> Value:
    """The first elements of x's last axis, two for each cosine."""
    pairs = fixed(cosines.shape[-1], "count of angles")
    first = take_range(x, x.rank - 1, 0, 2 * pairs)
    axis = x.rank - (not is_interleaved)
    shape = (pairs, 2) if is_interleaved else (2, pairs)
    twos = reshape(first, (*x.shape[:-1], *shape))
    signs = reshape(constant([-1, 1], x.type), [2] if is_interleaved else [2, 1])
    cosines, sines = (unsqueeze(cast(each, x.type), axis) for each in (cosines, sines))
    turned = add(mul(twos, cosines), mul(flip(twos, axis), mul(sines, signs)))
    rest = take_range(x, x.rank - 1, 2 * pairs, x.shape[-1] - 2 * pairs)
    return concat([reshape(turned, first.shape), rest], -1)


@translates("com.microsoft.RotaryEmbedding")
def rotary_embedding(
    x: Value,
    position_ids: Value,
    cosines: Value,
    sines: Value,
    *,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
    interleaved: int = 0,
    scale: float = 1,
    is_packed_batching: Literal[0] = 0,
) -> Value:
    """One position stands for the first of each row. ONNX Runtime ignores the scale."""
    pairs = fixed(cosines.shape[1], "count of angles")
    if rotary_embedding_dim not in (0, 2 * pairs):
        raise Unsupported("with tables that are not half as wide as rotary_embedding_dim")
    head = fixed(x.shape[2], "width") // num_heads if x.rank == 3 and num_heads else 2 * pairs
    in_heads = x if x.rank == 4 else reshape(x, (*x.shape[:2], x.shape[2] // head, head))
    if position_ids.rank < 2:
        position_ids = add(reshape(position_ids, [1, 1]), iota(x.shape[x.rank - 2]))
    angles = (
        unsqueeze(gather(each, position_ids, 0, checks=True), 5 - x.rank)
        for each in (cosines, sines)
    )
    return reshape(rotated(in_heads, *angles, bool(interleaved)), x.shape)
