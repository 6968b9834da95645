"""Makes one op of an attention, the concatenations that extend its caches, and its rotation."""

import math

import numpy as np

from ..graph.caches import cached_attention, packed, rotation_of
from ..graph.sizes import count
from ..graph.values import Value, constant, scalar
from ..graph.views import broadcast, reshape, transpose
from .attention import without_repeats
from .masks import Visibility, visibility
from .matching import either_order, part_of, with_halves_turned
from .rewriting import Uses, rewritten

MOST_STEPS = 8


def half_of(value: Value, depth: int = 0) -> Value | None:
    """The first half of its last axis, if the second is sure to be the same."""
    half = value.shape[-1] // 2 if value.rank and depth < MOST_STEPS else 0
    if value.op == "constant" and half and isinstance(half, int):
        low, high = np.split(np.asarray(value.array), [half], -1)
        return constant(low, value.type) if np.array_equal(low, high) else None
    if value.op == "concat" and value.options["axis"] == value.rank - 1:
        return value.inputs[0] if value.inputs == (value.inputs[0],) * 2 else None
    if not half or not value.inputs or value.inputs[0].shape[-1:] != value.shape[-1:]:
        return None
    first, *others = value.inputs
    is_step = value.kind == "elementwise" and all(scalar(each) is not None for each in others)
    is_lookup = value.op == "gather" and value.options["axis"] < first.rank - 1
    inner = half_of(first, depth + 1) if is_step or is_lookup or value.op == "reshape" else None
    if inner and value.op == "reshape":
        return reshape(inner, (*value.shape[:-1], half))
    return inner and value.redone(inner, *others)


def unrotated(value: Value) -> tuple[Value, tuple[Value, Value] | None]:
    """What was rotated, in whole or in its first part, and the cosines and sines."""
    if value.op == "concat" and len(value.inputs) == 2:
        (turned, angles), rest = unrotated(value.inputs[0]), value.inputs[1]
        widths = turned.shape[-1], rest.shape[-1]
        if angles and isinstance(widths[0], int) and isinstance(widths[1], int):
            x = part_of(turned, 0, widths[0])
            if x and x.shape == value.shape and part_of(rest, widths[0], widths[1]) is x:
                return x, angles
    for plain, crossed in either_order(value, "add"):
        for turned, sines in either_order(crossed, "mul"):
            for x, cosines in either_order(plain, "mul"):
                if with_halves_turned(turned) is x and x.shape == value.shape:
                    return x, (cosines, sines)
    return value, None


def joined_heads(x: Value) -> Value:
    batch, heads, length, head = x.shape
    return reshape(transpose(x, (0, 2, 1, 3)), (batch, length, heads * head))


class CacheFuser:
    """A rule. `caches` has what takes each concatenation's place among the outputs."""

    def __init__(self) -> None:
        self.caches: dict[Value, Value] = {}
        self._rotations: dict[tuple[Value, Value], Value | None] = {}

    def _rotation(self, angles: tuple[Value, Value], q: Value) -> Value | None:
        """As [b, s, r], if the heads share it."""
        if angles not in self._rotations:
            cosines, sines = map(half_of, angles)
            self._rotations[angles] = None
            if cosines and sines and cosines.shape == sines.shape and cosines.rank >= 2:
                *outer, length, pairs = cosines.shape
                if length == q.shape[2] and outer[-1:] in ([], [1]):
                    rows = (
                        reshape(each, (count(tuple(outer)), length, pairs))
                        for each in (cosines, sines)
                    )
                    self._rotations[angles] = rotation_of(*rows)
        return self._rotations[angles]

    @staticmethod
    def _extended(operand: Value, q: Value, uses: Uses) -> Value | None:
        """The concatenation of a cache and its new positions, which only an output reads too."""
        cache, times = without_repeats(operand)
        cache = cache.inputs[0] if times > 1 and cache.op == "reshape" else cache
        if cache.op != "concat" or cache.options["axis"] != 2 or len(cache.inputs) != 2:
            return None
        (past, new), (batch, heads, length, head) = cache.inputs, q.shape
        view = operand
        while view is not cache and view.inputs and uses[view] <= 1:
            view = view.inputs[0]
        is_own = view is cache and past.op == "input" and uses[past] == 1 and uses[cache] <= 2
        fits = new.shape == (batch, heads // times, length, head) and operand.rank == 4
        return cache if is_own and fits and operand.shape[2:] == cache.shape[2:] else None

    def __call__(self, value: Value, uses: Uses) -> Value | None:
        if (
            value.op not in ("attention", "masked_attention")
            or value.inputs[0].shape != value.shape
        ):
            return None
        q, k, v, *masks = value.inputs
        is_plain = q.rank == 4 and value.options.get("fill", -math.inf) == -math.inf
        if (
            not is_plain
            or not isinstance(q.shape[1], int)
            or not isinstance(head := q.shape[3], int)
        ):
            return None
        keys, values = self._extended(k, q, uses), self._extended(v, q, uses)
        if not keys or not values or keys is values or keys.shape[1:] != values.shape[1:]:
            return None
        (past_k, new_k), (past_v, new_v), total = keys.inputs, values.inputs, keys.shape[2]
        (plain_q, angles), (plain_k, key_angles) = unrotated(q), unrotated(new_k)
        if rotation := self._rotation(angles, q) if angles and angles == key_angles else None:
            q, new_k = plain_q, plain_k
        causal, window, mask = (
            visibility(masks[0], past_k.shape[2], q.shape[2]) if masks else Visibility()
        )
        if mask:
            mask = reshape(mask, (1,) * (4 - mask.rank) + mask.shape)
            mask = broadcast(mask, (*mask.shape[:3], total)) if mask.shape[3] == 1 else mask
        result, self.caches[keys], self.caches[values] = cached_attention(
            packed([joined_heads(each) for each in (q, new_k, new_v)], head),
            past_k,
            past_v,
            broadcast(constant(total, "i32"), q.shape[:1]),
            rotation,
            mask,
            causal=causal,
            window=window,
            guard=value.options["guard"],
            scale=value.options.get("scale"),
        )
        return transpose(result, (0, 2, 1, 3))


def with_cached_attention(outputs: list[Value]) -> list[Value]:
    fuser = CacheFuser()
    return [fuser.caches.get(each, each) for each in rewritten(outputs, [fuser])]
