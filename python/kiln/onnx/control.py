"""If, Loop and Scan."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import onnx

from .errors import Invalid, Unsupported
from .graph.branches import either, is_forked
from .graph.data_sizes import extents
from .graph.loops import ENDLESS, Trip, at_trip, loop, trip_number
from .graph.sizes import Extent, Size, count, gate, require_equal
from .graph.values import Value, constant
from .graph.views import differ, flip, move_axis, reshape

Inputs = Sequence[Value | None]
Bring = Callable[[Value], Value]
# Translates a subgraph on some inputs. Each outer value that it reads goes through the function.
Translate = Callable[[onnx.GraphProto, Sequence[Value], Bring], list[Value | None]]


class Lacking(Exception):
    """A body needs something that Kiln lacks, and that has been noted."""


def single(value: Value | None, what: str, type: str) -> Extent:
    if not value or value.type != type or differ(count(value.shape), 1):
        raise Invalid(f"its {what} is not one {type}")
    require_equal(count(value.shape), 1, f"its {what} is not one {type}")
    number: Extent = extents(reshape(value, []), what)[0] + 0
    return number


def branch(
    translate: Translate, inputs: Inputs, then_branch: onnx.GraphProto, else_branch: onnx.GraphProto
) -> Inputs:
    """A branch that is sure not to be taken is never read."""

    def side(graph: onnx.GraphProto) -> Callable[[], Inputs]:
        return lambda: translate(graph, [], lambda outer: outer)

    if len(inputs) != 1 or len(then_branch.output) != len(else_branch.output):
        raise Invalid("it takes one condition, and branches with equally many outputs")
    flag = single(inputs[0], "condition", "bool")
    if isinstance(flag, int):
        return side(then_branch if flag else else_branch)()
    return either(flag, side(then_branch), side(else_branch))


def whole(values: Inputs) -> list[Value]:
    """What a loop is given, or what its body gives."""
    if not all(values):
        raise Lacking
    if any(map(is_forked, values)):
        raise Unsupported("whose body gives a value of a rank that depends on the run")
    return [each for each in values if each]


def repeat(translate: Translate, inputs: Inputs, body: onnx.GraphProto) -> Inputs:
    most, condition, *firsts = (*inputs, None, None)[: max(len(inputs), 2)]
    trips = single(most, "count of trips", "i64") if most else ENDLESS
    if condition:
        trips = gate(single(condition, "condition", "bool"), trips)
    if not all(firsts):
        raise Invalid("it lacks a carried value")

    def make(trip: Size, carried: list[Value], bring: Bring) -> Trip:
        # A body may declare these two as lists of one.
        own = zip((trip_number(trip), constant(True, "bool")), body.input, strict=False)
        given = [reshape(x, [1] * len(info.type.tensor_type.shape.dim)) for x, info in own]
        flag, *results = whole(translate(body, [*given, *carried], bring))
        # ONNX ignores the body's condition in a loop that was given only a count.
        goes_on = 1 if most and not condition else single(flag, "body's condition", "bool")
        return Trip(results[: len(carried)], results[len(carried) :], goes_on)

    return loop(trips, whole(firsts), make)


def scan(
    translate: Translate,
    inputs: Inputs,
    body: onnx.GraphProto,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
) -> Inputs:
    def arranged(
        values: Sequence[Value], axes: Sequence[int], directions: Sequence[int]
    ) -> list[tuple[Value, int, int]]:
        zeros = [0] * len(values)
        return list(zip(values, axes or zeros, directions or zeros, strict=True))

    if not all(inputs) or not 1 <= num_scan_inputs <= len(inputs):
        raise Invalid(f"it lacks some of its {num_scan_inputs} inputs to scan")
    firsts, scanned = whole(inputs[:-num_scan_inputs]), whole(inputs[-num_scan_inputs:])
    rows = arranged(scanned, scan_input_axes, scan_input_directions)
    scanned = [move_axis(x, axis, 0) for x, axis, _ in rows]
    scanned = [flip(x, 0) if row[2] else x for x, row in zip(scanned, rows, strict=True)]
    for other in scanned[1:]:
        require_equal(other.shape[0], scanned[0].shape[0], "its inputs differ in length")

    def make(trip: Size, carried: list[Value], bring: Bring) -> Trip:
        items = [at_trip(bring(each), trip) for each in scanned]
        results = whole(translate(body, [*carried, *items], bring))
        return Trip(results[: len(carried)], results[len(carried) :])

    results = loop(scanned[0].shape[0], firsts, make)
    rows = arranged(results[len(firsts) :], scan_output_axes, scan_output_directions)
    stacks = [move_axis(flip(x, 0) if backward else x, 0, axis) for x, axis, backward in rows]
    return [*results[: len(firsts)], *stacks]


CONTROL: Mapping[str, Any] = {"If": branch, "Loop": repeat, "Scan": scan}
