"""Reads an attention's mask as conditions on the places of a query and a key."""

import math
from typing import NamedTuple

from ..graph.elementwise import step
from ..graph.sizes import Extent, count
from ..graph.values import Value, scalar
from ..graph.views import reshape

QUERY, KEY = -2, -1
MOST_DEPTH = 32
# Added to a score, it leaves no weight beside any score that is not hidden.
HIDING = {"f16": -65000, "bf16": -1e30, "f32": -1e30}
# By a comparison: the sign of its first input, and what makes it strict.
COMPARISONS = {"less": (-1, -1), "less_equal": (-1, 0), "greater": (1, -1), "greater_equal": (1, 0)}

# By each axis, counted back from -1, the factor of its index. 0 has the constant term.
Linear = dict[int, Extent]


def combined(a: Linear, b: Linear, factor: Extent) -> Linear:
    terms = {axis: a.get(axis, 0) + factor * b.get(axis, 0) for axis in a.keys() | b.keys()}
    return {axis: term for axis, term in terms.items() if term != 0}


def moved(terms: Linear, view: Value) -> Linear | None:
    """The same through a broadcast, or a reshape that only adds or drops axes of extent 1."""
    if view.op == "broadcast":
        return terms
    before, after = (
        {axis - len(shape): extent for axis, extent in enumerate(shape) if extent != 1}
        for shape in (view.inputs[0].shape, view.shape)
    )
    places = {0: 0} | dict(zip(before, after, strict=False))
    is_plain = list(before.values()) == list(after.values())
    return {places[axis]: terms[axis] for axis in terms.keys() & places} if is_plain else None


def linear(value: Value, depth: int = 0) -> Linear | None:
    """Whole numbers, as a function of their indices."""
    if value.type not in ("i32", "i64") or depth > MOST_DEPTH:
        return None
    if value.array is not None:
        return combined({}, {0: value.array.item()}, 1) if value.array.size == 1 else None
    parts = [linear(each, depth + 1) for each in value.inputs]
    if not parts or parts[0] is None or parts[-1] is None:
        return None
    a, b = parts[0], parts[-1]
    if value.op in ("reshape", "broadcast"):
        return moved(a, value)
    if value.op == "iota" and a.keys() <= {0}:
        return a | {-1: 1}
    if value.op in ("add", "sub"):
        return combined(a, b, 1 if value.op == "add" else -1)
    if value.op == "mul" and (a.keys() <= {0} or b.keys() <= {0}):
        factor, terms = (a, b) if a.keys() <= {0} else (b, a)
        return combined({}, terms, factor.get(0, 0))
    return a if value.op == "cast" and value.type == "i64" else None


def conditions(keeps: Value, depth: int = 0) -> tuple[list[Linear], list[Value]]:
    """Sums that must not be negative, and tensors that must be true."""
    if scalar(keeps) is True:
        return [], []
    if keeps.op == "logical_and" and depth < MOST_DEPTH:
        (a, a_rest), (b, b_rest) = (conditions(each, depth + 1) for each in keeps.inputs)
        return a + b, a_rest + b_rest
    if keeps.op in ("reshape", "broadcast") and depth < MOST_DEPTH:
        sums, rest = conditions(keeps.inputs[0], depth + 1)
        seen = [each for terms in sums if (each := moved(terms, keeps)) is not None]
        if len(seen) == len(sums) and (not rest or keeps.op == "broadcast"):
            return seen, rest
    if keeps.op in COMPARISONS:
        (left, right), (sign, strictness) = map(linear, keeps.inputs), COMPARISONS[keeps.op]
        if left is not None and right is not None:
            return [combined({0: strictness}, combined(left, right, -1), sign)], []
    return [], [keeps]


def by_row_and_key(flags: Value) -> Value:
    """The mask [b, n] as [b, 1, 1, n], if that is what the flags are. Exporters gather them."""
    source = flags.inputs[0] if flags.op == "reshape" else flags
    if source.op == "gather" and source.options["axis"] == 0 and flags.rank == 4:
        flat, places = source.inputs
        source = flat.inputs[0] if flat.op == "reshape" and count(flat.shape[1:]) == 1 else flat
        batch, keys = source.shape if source.rank == 2 else (0, 0)
        wanted: Linear = {KEY: 1} if batch == 1 else {KEY: 1, -4: keys}
        shape = (batch, 1, 1, flags.shape[3])
        if linear(places) != wanted or not places.shape == flags.shape == shape:
            return flags
    elif source.rank != 2 or flags.shape != (source.shape[0], 1, 1, source.shape[1]):
        return flags
    if source.op == "cast" and source.inputs[0].type in ("i32", "i64"):
        source = source.inputs[0]
    return reshape(source, (source.shape[0], 1, 1, source.shape[1]))


class Visibility(NamedTuple):
    causal: bool = False
    window: int | None = None
    mask: Value | None = None


def visibility(mask: Value, past: Extent, queries: Extent) -> Visibility:
    """A mask that is added, or one of bools. What is not causal or a window stays a tensor."""
    keeps, hidden = mask, -math.inf
    if mask.op == "where" and scalar(mask.inputs[1]) == 0 and scalar(mask.inputs[2]) is not None:
        keeps, hidden = mask.inputs[0], scalar(mask.inputs[2])
    sums, rest = conditions(keeps) if keeps.type == "bool" else ([], [])
    ahead = combined({KEY: 1, 0: -past}, {} if queries == 1 else {QUERY: 1}, -1)
    sums = [{axis: n for axis, n in each.items() if axis != QUERY or queries != 1} for each in sums]
    causal = combined({}, ahead, -1)
    reaches = [combined(each, ahead, -1) for each in sums if each != causal]
    windows = [each.get(0, 0) + 1 for each in reaches if each.keys() <= {0}]
    fixed = [each for each in windows if isinstance(each, int) and 0 < each <= 1 << 30]
    # Only minus infinity gives a query that sees no key the result that the guard says.
    is_hiding = hidden == -math.inf or not rest and hidden <= HIDING.get(mask.type, -math.inf)
    if causal not in sums or len(fixed) < len(reaches) or not is_hiding:
        return Visibility(mask=mask)
    flags = rest[0] if rest else None
    for each in rest[1:]:
        flags = step("logical_and", flags or each, each)
    return Visibility(True, min(fixed, default=None), flags and by_row_and_key(flags))
