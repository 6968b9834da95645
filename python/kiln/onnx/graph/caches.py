"""Attention that extends its caches."""

from itertools import accumulate
from typing import Any

from .elementwise import cast
from .values import Value, call, further
from .views import concat, reshape


def packed(parts: list[Value], head: int) -> Value:
    """Queries, keys and values of [b, s, width], as the one tensor that cached_attention takes."""
    starts, whole = accumulate((part.shape[2] for part in parts), initial=0), concat(parts, 2)
    source = parts[0].inputs[0] if parts[0].op == "slice" else whole
    if source.shape == whole.shape and all(
        (part.op, part.inputs) == ("slice", (source,))
        and part.options == {"axis": 2, "start": start, "count": part.shape[2]}
        for part, start in zip(parts, starts, strict=False)
    ):
        whole = source
    return reshape(whole, (*whole.shape[:2], whole.shape[2] // head, head))


def cached_attention(*inputs: Value | None, **options: Any) -> list[Value]:
    """Its result, and the two caches. A further input that is None is left out."""
    result = call("cached_attention", *filter(None, inputs), **options)
    return [result, further(result, 1), further(result, 2)]


def cache_behind(value: Value) -> Value | None:
    """The old cache that cached_attention extends to this one."""
    is_extended = value.op == "further" and value.inputs[0].op == "cached_attention"
    return value.inputs[0].inputs[value.options["at"]] if is_extended else None


def rotation_of(cosines: Value, sines: Value) -> Value:
    return concat([cast(cosines, "f32"), cast(sines, "f32")], -1)
