"""A loop is a value. Its inputs are what it carries, and then the outer tensors that it reads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..errors import Invalid
from .data_sizes import LARGEST_READ, Source, Sources, in_use, mentioned, new_size, with_values
from .elementwise import add, as_value, cast, mul
from .generator import Frame, Size, current, inside
from .indexing import gather
from .sizes import Extent, Shape, format_shape, larger, smaller
from .values import Value, call, further, in_order, scalar

ENDLESS = LARGEST_READ


class Trip(NamedTuple):
    """What a body gives."""

    carried: Sequence[Value]
    stacked: Sequence[Value] = ()
    goes_on: Extent = 1


# Takes the trip's number, the carried values, and the function that brings an outer value in.
Make = Callable[[Size, list[Value], Callable[[Value], Value]], Trip]


@dataclass(eq=False, repr=False)
class Body:
    trip: Size
    frame: Frame
    growing: list[set[int]]
    """For each carried value, the axes whose extents change."""
    inputs: list[Value] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    goes_on: Extent = 1
    sources: Sources = field(default_factory=dict)
    results: list[tuple[str, Shape]] = field(default_factory=list)

    def roots(self) -> list[Value]:
        return [*self.outputs, *(each.value for each in self.sources.values())]

    def parts(self) -> list[Any]:
        """All that may hold a size."""
        return [in_order(self.roots()), list(self.frame.checks), self.goes_on]

    def rewritten(self, rewrite: Callable[[list[Value]], list[Value]]) -> "Body":
        with inside(self.frame):
            values, count = rewrite(self.roots()), len(self.outputs)
        sources = with_values(self.sources, values[count:])
        return replace(self, outputs=values[:count], sources=sources)

    def pruned(self) -> "Body":
        others = [list(self.frame.checks), self.goes_on]
        return replace(self, sources=in_use(self.sources, self.outputs, others))

    def add_input(self, like: Value, growing: Iterable[int] = (), **options: Any) -> Value:
        sizes = {axis: new_size() for axis in growing}
        shape = tuple(sizes.get(axis, extent) for axis, extent in enumerate(like.shape))
        value = Value("input", like.type, shape, options={"number": len(self.inputs), **options})
        self.frame.sources |= {
            size: Source(value, axis, is_extent=True) for axis, size in sizes.items()
        }
        self.inputs.append(value)
        return value


def trip_number(trip: Size) -> Value:
    """On the device, so that arithmetic on it wraps and needs no plan for each trip. Where a size
    depends on it, as_sizes sees through the copy."""
    return call("copy", as_value(trip, "i64"))


def traced(
    firsts: Sequence[Value], growing: list[set[int]], counters: dict[int, int], make: Make
) -> Body:
    body, brought = Body(new_size(), Frame(outer=current.get().frame), growing), {}

    def bring(outer: Value) -> Value:
        if outer.array is None and outer not in brought:
            brought[outer] = body.add_input(outer, outer=outer)
        return brought.get(outer, outer)

    carried = [body.add_input(*pair) for pair in zip(firsts, growing, strict=True)]
    with inside(body.frame):
        for at, stride in counters.items():
            steps = cast(trip_number(body.trip), firsts[at].type)
            carried[at] = add(firsts[at], mul(steps, stride)) if stride else firsts[at]
        trip = make(body.trip, carried, bring)
    if len(trip.carried) != len(firsts):
        raise Invalid(f"it carries {len(firsts)} values, but its body gives {len(trip.carried)}")
    body.outputs, body.goes_on = [*trip.carried, *trip.stacked], trip.goes_on
    body.sources = body.frame.sources
    return body


def changed_axes(old: Value, new: Value) -> set[int]:
    if (old.type, old.rank) != (new.type, new.rank):
        both = (f"{each.type} {format_shape(each.shape)}" for each in (old, new))
        raise Invalid(f"its body changes a carried value's type or rank: {' to '.join(both)}")
    return {axis for axis in range(old.rank) if old.shape[axis] != new.shape[axis]}


def stride_of(first: Value, old: Value, new: Value) -> int | None:
    """What each trip adds to a carried value that is known at the start, and so at every trip."""
    if first.array is None or first.type not in ("i32", "i64") or new.shape != old.shape:
        return None
    others = [each for each in new.inputs if each is not old]
    return 0 if new is old else scalar(others[0]) if new.op == "add" and len(others) == 1 else None


def settled(firsts: Sequence[Value], make: Make) -> Body:
    """Traces the body until it knows which extents grow, and which values only count."""
    growing: list[set[int]] = [set() for _ in firsts]
    counters: dict[int, int] = {}
    while True:
        body = traced(firsts, growing, counters, make)
        rows = list(zip(firsts, body.inputs, body.outputs, growing, strict=False))
        grown = [axes | changed_axes(old, new) for _, old, new, axes in rows]
        strides = {at: stride_of(*row[:3]) for at, row in enumerate(rows) if at not in counters}
        found = {at: stride for at, stride in strides.items() if stride is not None}
        if grown == growing and not found:
            return body
        # A stride may have been an extent that now turns out to grow.
        growing, counters = grown, counters | found if grown == growing else {}


def loop(trips: Extent, firsts: Sequence[Value], make: Make) -> list[Value]:
    """Gives the carried values, and then the stacked ones."""
    body, trips = settled(firsts, make), larger(smaller(trips, ENDLESS), 0)
    own = [body.trip, *body.sources]
    shapes = [each.shape for each in body.inputs[: len(firsts)]]
    height = trips if body.goes_on == 1 else body.trip
    shapes += [(height, *each.shape) for each in body.outputs[len(firsts) :]]
    unknown: dict[Size, tuple[int, int]] = {}
    for at, (output, shape) in enumerate(zip(body.outputs, shapes, strict=True)):
        sizes = {axis: new_size() for axis, extent in enumerate(shape) if mentioned(extent, own)}
        body.results.append((output.type, tuple(sizes.get(*each) for each in enumerate(shape))))
        unknown |= {size: (at, axis) for axis, size in sizes.items()}
    outer = [each.options["outer"] for each in body.inputs[len(firsts) :]]
    first = call("loop", *firsts, *outer, body=body, trips=trips)
    results = [first, *(further(first, at) for at in range(1, len(shapes)))]
    current.get().frame.sources |= {
        size: Source(results[at], axis, is_extent=True) for size, (at, axis) in unknown.items()
    }
    return results


def at_trip(x: Value, trip: Size) -> Value:
    """A gather takes the trip as an argument, where a view would need a plan for each."""
    return gather(x, as_value(trip, "i64"), 0)
