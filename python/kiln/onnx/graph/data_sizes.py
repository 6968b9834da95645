"""Sizes that a runner takes from a run's tensors."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import views
from .elementwise import cast, step
from .generator import Size, ask, current, inside
from .size_steps import Real
from .sizes import count
from .types import DTYPES, FLOATS
from .values import NotKnown, Value, constant, elements, in_order

MOST_READ = 1 << 12
# A runner reads a size past the first as that, which a step with a small number cannot tell.
LARGEST_READ, SMALL = 1 << 52, 1 << 31
ARITHMETIC = ("add", "sub", "mul", "minimum", "maximum")

VIEWS: dict[str, Callable[..., Value]] = {
    "reshape": views.reshape,
    "broadcast": views.broadcast,
    "transpose": views.transpose,
    "concat": lambda *parts, axis: views.concat(parts, axis),
    "slice": lambda x, axis, start, count, step=1: views.take_range(x, axis, start, count, step),
}


@dataclass(frozen=True)
class Source:
    """Where a size comes from: an element of a value, or one of its extents."""

    value: Value
    index: int
    label: str = ""
    is_extent: bool = False
    is_count: bool = False
    """It is not negative, though its type could be."""


Sources = Mapping[Size, Source]


def new_size(low: float = 0, high: float = math.inf) -> Size:
    """Its source must follow."""
    size: Size = ask("bounded", f"_size{next(current.get().serials)}", float(low), float(high))
    return size


def read(value: Value, index: int = 0, is_count: bool = False) -> Size:
    session = current.get()
    if (value, index) not in session.frame.reads:
        is_signed = DTYPES[value.type].kind == "i" and not is_count
        size = new_size(-math.inf if is_signed else 0, 1 if value.type == "bool" else math.inf)
        session.frame.sources[size] = Source(value, index, session.node, is_count=is_count)
        session.frame.reads[value, index] = size
    return session.frame.reads[value, index]


def is_readable(value: Value) -> bool:
    total = count(value.shape)
    return value.type not in FLOATS and isinstance(total, int) and total <= MOST_READ


def is_small(value: Value) -> bool:
    numbers = elements(value, "operand") if value.array is not None else [SMALL]
    return all(isinstance(each, Size) or abs(each) < SMALL for each in numbers)


def is_from_inputs(value: Value) -> bool:
    """A runner has an input that comes from the host, so to read that is no wait."""
    behind = (each for each in in_order([value]) if each.array is None)
    return all("name" in each.options or is_followed(each) or each.op == "equal" for each in behind)


def is_from_trip(value: Value) -> bool:
    """Whether whole numbers lead to it from only a loop's trip, constants and sizes."""
    behind = (each for each in in_order([value]) if each.array is None)
    return all(
        is_readable(each) and (each.op in (*VIEWS, "copy") or each.kind == "elementwise")
        for each in behind
    )


def is_followed(value: Value) -> bool:
    """Whether to read what it is computed from, so that sizes of one source stay related."""
    if not value.inputs or not all(map(is_readable, value.inputs)):
        return False
    if value.op == "cast":
        source = DTYPES[value.inputs[0].type]
        return value.type in ("i32", "i64") and np.can_cast(source, DTYPES[value.type])
    is_simple = value.type in ("i32", "i64") and any(map(is_small, value.inputs))
    return value.op in (*VIEWS, "logical_not") or value.op in ARITHMETIC and is_simple


def as_sizes(value: Value) -> Value:
    """The same elements, as sizes."""
    if value.array is not None:
        return value
    if outer := value.options.get("outer"):
        with inside(current.get().frame.outer):
            return as_sizes(outer)
    if value.op == "copy":
        return as_sizes(value.inputs[0])
    # A plan for each number that is compared would be too many, unless it is a setting.
    is_switch = value.op == "equal" and is_readable(value.inputs[0]) and is_from_inputs(value)
    if is_followed(value) or is_switch and any(map(is_small, value.inputs)) or is_from_trip(value):
        inputs = [as_sizes(each) for each in value.inputs]
        if value.op in VIEWS:
            known = VIEWS[value.op](*inputs, **value.options)
        elif value.op == "cast":
            known = cast(inputs[0], value.type)
        else:
            known = step(value.op, *inputs, **value.options)
        if known.array is not None:
            return known
    shape = np.array(value.shape, int)
    sizes = [read(value, index) for index in range(math.prod(shape))]
    return constant(np.array(sizes, object).reshape(shape), value.type)


def extents(value: Value, what: str) -> list[Any]:
    """Its elements, as numbers or sizes."""
    if value.array is None and not is_readable(value):
        raise NotKnown(value, what)
    return elements(as_sizes(value), what)


def handles_in(item: Any) -> Iterator[Any]:
    """The sizes and the real sizes that a value, an option or a list of them holds."""
    if isinstance(item, Size | Real):
        yield getattr(item, "handle", item)
    elif isinstance(item, Value):
        own = list(item.array.flat) if item.op == "sizes" and item.array is not None else []
        yield from handles_in(
            [item.shape, own, [v for k, v in item.options.items() if k != "outer"]]
        )
    elif isinstance(item, tuple | list):
        yield from (handle for each in item for handle in handles_in(each))
    elif hasattr(item, "parts"):
        yield from handles_in(item.parts())


def mentioned(item: Any, sizes: Sequence[Size]) -> list[Size]:
    """Those of the sizes that it depends on."""
    handles = list(dict.fromkeys(handles_in(item))) if sizes else []
    return list(ask("mentioned", handles, list(sizes))) if handles else []


def in_use(sources: Sources, outputs: Sequence[Value], others: Any) -> dict[Size, Source]:
    """The sources that the outputs and some other sizes depend on."""
    used: set[Size] = set()
    seen: set[Value] = set()
    pending = list(outputs)
    while sources and (pending or others):
        values = in_order(pending, seen)
        found = set(mentioned([values, others], list(sources))) - used
        seen.update(values)
        used |= found
        pending, others = [sources[size].value for size in found], None
    return {size: source for size, source in sources.items() if size in used}


def with_values(sources: Sources, values: Sequence[Value]) -> dict[Size, Source]:
    pairs = zip(sources.items(), values, strict=True)
    return {size: replace(source, value=value) for (size, source), value in pairs}
