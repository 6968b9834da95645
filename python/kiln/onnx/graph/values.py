"""The nodes of a graph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import Invalid, Unsupported
from .sizes import Extent, Shape, count
from .types import DTYPES, Array

MOST_AXES = 8
# Folding may make a constant this large from smaller ones, or by joining others. A larger one is
# left to the device.
MOST_GROWN, MOST_JOINED = 1 << 16, 1 << 22


@dataclass(eq=False)
class Value:
    """An "input", a "constant", the "sizes" that a plan computes, or the result of a Kiln op."""

    op: str
    type: str
    shape: Shape
    inputs: tuple["Value", ...] = field(default=(), repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    array: Array | None = field(default=None, repr=False)
    label: str = ""

    def __post_init__(self) -> None:
        if self.rank > MOST_AXES:
            raise Unsupported(f"with more than {MOST_AXES} axes")
        if any(isinstance(extent, int) and not 0 <= extent < 1 << 59 for extent in self.shape):
            raise Invalid(f"its result would have the shape {spell(self.shape)}")

    @property
    def rank(self) -> int:
        return len(self.shape)

    def axis(self, given: int, added: int = 0) -> int:
        """Counted from 0, among its own axes and `added` more."""
        rank = self.rank + added
        if not -rank <= given < rank:
            raise Invalid(f"axis {given} is out of range for the shape {spell(self.shape)}")
        return given % rank


class NotKnown(Unsupported):
    """An operand that must be known before a run depends on the data."""

    def __init__(self, value: Value, what: str) -> None:
        super().__init__(f"whose {what} depends on the data")
        self.value = value


def spell(shape: Shape) -> str:
    return f"[{', '.join(str(extent) if isinstance(extent, int) else '?' for extent in shape)}]"


def constant(elements: Any, type: str) -> Value:
    """Its elements may be sizes."""
    array = np.asarray(elements)
    if array.dtype == object and not all(isinstance(each, int | float) for each in array.flat):
        return Value("sizes", type, array.shape, array=array)
    with np.errstate(all="ignore"):
        return Value("constant", type, array.shape, array=array.astype(DTYPES[type], copy=False))


def known_arrays(inputs: Sequence[Value], shape: Shape) -> list[Array] | None:
    """The inputs' elements, if a result of that shape is to be computed from them now."""
    arrays = [value.array for value in inputs if value.array is not None]
    if len(arrays) < len(inputs) or not all(isinstance(extent, int) for extent in shape):
        return None
    total = count(tuple(extent or 1 for extent in shape))
    counts = [array.size for array in arrays]
    most = max(MOST_GROWN, *counts, min(sum(counts), MOST_JOINED))
    return arrays if isinstance(total, int) and total <= most else None


def constant_arrays(inputs: Sequence[Value], shape: Shape) -> list[Array] | None:
    return known_arrays(inputs, shape) if all(each.op == "constant" for each in inputs) else None


def extents(value: Value, what: str) -> list[Extent]:
    if value.array is None:
        raise NotKnown(value, what)
    if value.array.size > MOST_GROWN:
        raise Invalid(f"its {what} has {value.array.size} elements")
    return list(value.array.reshape(-1).tolist())


def numbers(value: Value, what: str) -> list[Any]:
    if value.op == "sizes":
        raise Unsupported(f"whose {what} depends on the inputs' sizes")
    return extents(value, what)


def fixed(extent: Extent, what: str) -> int:
    if not isinstance(extent, int):
        raise Unsupported(f"whose {what} is a free dimension")
    return extent


def scalar(value: Value) -> Any:
    """The number that a constant of one element holds, or None."""
    is_one = value.op == "constant" and value.array is not None and value.array.size == 1
    return numbers(value, "value")[0] if is_one else None


def in_order(outputs: Sequence[Value]) -> list[Value]:
    """All that the outputs depend on, each after its inputs."""
    listed: dict[Value, None] = {}
    pending = [(value, False) for value in reversed(outputs)]
    while pending:
        value, has_inputs_listed = pending.pop()
        if has_inputs_listed:
            listed[value] = None
        elif value not in listed:
            pending += [(value, True), *((each, False) for each in reversed(value.inputs))]
    return list(listed)


def add_labels(value: Value, label: str) -> None:
    """Names a value, and those behind it that have no name yet."""
    pending = [value]
    while pending:
        value = pending.pop()
        if not value.label:
            value.label = label
            pending += value.inputs
