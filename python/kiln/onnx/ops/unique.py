"""Unique, by sorting."""

from ..errors import Unsupported
from ..graph.elementwise import cast, step, sub, where
from ..graph.indexing import cumsum, gather, iota
from ..graph.reductions import reduce
from ..graph.selections import selection_of
from ..graph.sizes import Extent, count
from ..graph.values import Value, call, fixed, further
from ..graph.views import filled, move_axis, reshape, take_range, unsqueeze
from .scatters import scatter
from .table import translates

MOST_SORTED_COLUMNS = 64


def sorting_order(keys: Value) -> Value:
    """Equal keys keep their order."""
    return cast(further(call("top_k", keys, k=keys.shape[0], largest=False), 1), "i64")


def placed(values: Value, places: Value, length: Extent, reduction: str = "none") -> Value:
    zeros = filled(0, values.type, [length, 1])
    return reshape(scatter(zeros, places, unsqueeze(values, 1), reduction), [length])


@translates("Unique")
def unique(x: Value, *, axis: int | None = None, sorted: int = 1) -> list[Value]:
    if axis is None:
        x, axis = reshape(x, [count(x.shape)]), 0
    moved = move_axis(cast(x, "u8") if x.type == "bool" else x, axis, 0)
    n, width = moved.shape[0], fixed(count(moved.shape[1:]), "slices' size")
    if width > MOST_SORTED_COLUMNS:
        raise Unsupported(f"of slices of more than {MOST_SORTED_COLUMNS} elements")
    rows, order = reshape(moved, [n, width]), iota(n)
    for at in reversed(range(width)):
        column = reshape(take_range(rows, 1, at, 1), [n])
        order = gather(order, sorting_order(gather(column, order, 0)), 0)
    rows = gather(rows, order, 0)
    previous = gather(rows, step("maximum", sub(iota(n), 1), 0), 0)
    repeats = reduce("all", step("equal", rows, previous), [1], keeps=False)
    is_first = where(repeats, step("equal", iota(n), 0), True)
    firsts = gather(order, selection_of(is_first).places, 0)
    groups, total = sub(cumsum(cast(is_first, "i64"), 0), 1), firsts.shape[0]
    if not sorted:
        by_place = sorting_order(firsts)
        firsts = gather(firsts, by_place, 0)
        groups = gather(placed(iota(total), by_place, total), groups, 0)
    counts = placed(filled(1, "i64", [n]), groups, total, "add")
    return [gather(x, firsts, axis), firsts, placed(groups, order, n), counts]
