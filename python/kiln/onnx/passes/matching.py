"""What the rules use to look at a value's inputs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..graph.types import FLOATS
from ..graph.values import Value, scalar

MOST_STEPS = 4
# A larger term may be there to round what it is added to, so it must not be merged with another.
LARGEST_TERM = 4096


class Affine(NamedTuple):
    """base * scale + offset"""

    base: Value
    scale: float = 1
    offset: float = 0


def either_order(value: Value, op: str) -> list[tuple[Value, Value]]:
    if value.op != op:
        return []
    a, b = value.inputs
    return [(a, b), (b, a)]


def operand_orders(value: Value) -> list[tuple[Value, Value]]:
    """Those that give the same result."""
    return either_order(value, value.op)[: 1 if value.op in ("sub", "div") else 2]


def is_matrix(value: Value) -> bool:
    return value.op == "constant" and value.rank == 2


def is_close(a: float, b: float, type: str = "f32") -> bool:
    """Exporters write constants such as sqrt(2) with as few as five digits, and f16 holds three."""
    return math.isclose(a, b, rel_tol=2**-11 if type == "f16" else 2e-5)


def one_step(value: Value) -> Affine | None:
    if value.op not in ("add", "sub", "mul", "div") or value.type not in FLOATS:
        return None
    for x, other in operand_orders(value):
        number = scalar(other)
        if number is not None and math.isfinite(number) and x.shape == value.shape:
            if value.op in ("add", "sub"):
                offset = number if value.op == "add" else -number
                return Affine(x, 1, offset) if abs(offset) <= LARGEST_TERM else None
            return Affine(x, number if value.op == "mul" else 1 / number) if number else None
    return None


def affine_forms(value: Value) -> Iterator[Affine]:
    """The value in terms of itself, and of what lies behind each step with a number."""
    form = Affine(value)
    yield form
    for _ in range(MOST_STEPS):
        if not (inner := one_step(form.base)):
            return
        form = Affine(inner.base, form.scale * inner.scale, form.offset + form.scale * inner.offset)
        yield form


def unscaled(value: Value) -> Affine:
    return [form for form in affine_forms(value) if form.offset == 0][-1]


def part_of(value: Value, start: int, length: int) -> Value | None:
    """The tensor whose last axis the value is that range of."""
    wanted = {"axis": value.rank - 1, "start": start, "count": length}
    return value.inputs[0] if value.op == "slice" and value.options == wanted else None


def with_halves_turned(value: Value) -> Value | None:
    """x, if the value is its second half negated, and then its first."""
    width = value.shape[-1]
    if value.op != "concat" or len(value.inputs) != 2 or not isinstance(width, int):
        return None
    negated, first = value.inputs
    x = part_of(first, 0, width // 2)
    second = negated.op == "neg" and part_of(negated.inputs[0], width // 2, width // 2)
    return x if x and second is x and x.shape == value.shape else None
