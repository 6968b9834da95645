"""The nodes of a graph."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import Invalid, Unsupported
from .generator import ask_once, describe
from .large_arrays import MAPPED_FILES
from .sizes import Extent, Shape, count, format_shape
from .types import DTYPES, Array

MOST_AXES = 8
# Folding may make a constant this large from smaller ones, or by joining others. A larger one is
# left to the device.
MOST_GROWN, MOST_JOINED = 1 << 16, 1 << 22
# No op of Kiln's has these names. quantised.py describes them.
MARKS = ("quantise", "dequantise")


@dataclass(eq=False)
class Value:
    """An "input", a "constant", the "sizes" that a plan computes, or the result of a `call`."""

    op: str
    type: str
    shape: Shape
    inputs: tuple["Value", ...] = field(default=(), repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    array: Array | None = field(default=None, repr=False)
    label: str = ""
    bits: int | None = None
    """The width of its type in ONNX, if that is under a byte."""

    def __post_init__(self) -> None:
        check_shape(self.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def kind(self) -> str:
        """That of its op, as the generator describes it."""
        return (
            describe(self.op).kind
            if self.inputs and self.op not in ("further", "loop", *MARKS)
            else self.op
        )

    def axis(self, given: int, added: int = 0) -> int:
        """Counted from 0, among its own axes and `added` more."""
        rank = self.rank + added
        if not -rank <= given < rank:
            raise Invalid(f"axis {given} is out of range for the shape {format_shape(self.shape)}")
        return given % rank

    def redone(self, *inputs: "Value", **options: Any) -> "Value":
        """The same call, with these inputs and with some options changed."""
        if inputs == self.inputs and not options:
            return self
        if self.op == "further":
            value = further(inputs[0], **self.options)
        else:
            value = call(self.op, *inputs, **self.options | options)
        value.label = self.label
        return value


def check_shape(shape: Shape) -> None:
    if len(shape) > MOST_AXES:
        raise Unsupported(f"with more than {MOST_AXES} axes")
    if any(isinstance(extent, int) and not 0 <= extent < 1 << 59 for extent in shape):
        raise Invalid(f"its result would have the shape {format_shape(shape)}")


def takes(op: str, type: str) -> bool:
    return type in describe(op).types


def inferred(op: str, inputs: Sequence[Value], options: dict[str, Any]) -> Any:
    """The type and the shape of each result."""
    if op == "loop":
        return options["body"].results
    if op in MARKS:
        return [(options["output"], inputs[0].shape)]
    if not takes(op, type := inputs[op == "where"].type):
        raise Unsupported(f"of type {type}")
    return ask_once("infer", op, [(each.type, each.shape) for each in inputs], options)


def call(op: str, /, *inputs: Value, **options: Any) -> Value:
    """A call of a Kiln op or view, as a manifest would make it. Options of None are left out."""
    options = {name: option for name, option in options.items() if option is not None}
    type, shape = inferred(op, inputs, options)[0]
    return Value(op, type, shape, inputs, options)


def further(first: Value, at: int) -> Value:
    """A later result of a call."""
    type, shape = inferred(first.op, first.inputs, first.options)[at]
    return Value("further", type, shape, (first,), {"at": at})


class NotKnown(Unsupported):
    """An operand that must be known before a run is computed on the device."""

    def __init__(self, value: Value, what: str) -> None:
        behind = in_order([value])
        for each in behind:
            behind += in_order([each.options["outer"]]) if "outer" in each.options else []
        self.inputs = {each.options["name"] for each in behind if "name" in each.options}
        if any(each.op == "input" for each in behind):
            super().__init__(f"whose {what} depends on the data")
        else:
            first = next(each for each in behind if each.inputs)
            super().__init__(f"whose {what} needs {first.op} of sizes, which a plan cannot compute")


def constant(given: Any, type: str) -> Value:
    """Its elements may be sizes."""
    array = np.asarray(given)
    if array.dtype == object and not all(isinstance(each, int | float) for each in array.flat):
        return Value("sizes", type, array.shape, array=array)
    MAPPED_FILES.note_read(array.nbytes)
    with np.errstate(all="ignore"):
        return Value("constant", type, array.shape, array=array.astype(DTYPES[type], copy=False))


def known_arrays(value: Value) -> list[Array] | None:
    """The elements of a call's inputs, if its result is to be computed from them now."""
    arrays = [each.array for each in value.inputs if each.array is not None]
    if len(arrays) < len(value.inputs):
        return None
    total = count(tuple(extent or 1 for extent in value.shape))
    counts = [array.size for array in arrays]
    most = max(MOST_GROWN, *counts, min(sum(counts), MOST_JOINED))
    return arrays if isinstance(total, int) and total <= most else None


def constant_arrays(value: Value) -> list[Array] | None:
    return known_arrays(value) if all(each.op == "constant" for each in value.inputs) else None


def elements(value: Value, what: str) -> list[Any]:
    """As numbers or sizes."""
    if value.array is None:
        raise NotKnown(value, what)
    if value.array.size > MOST_GROWN:
        raise Invalid(f"its {what} has {value.array.size} elements")
    return list(value.array.reshape(-1).tolist())


def numbers(value: Value, what: str) -> list[Any]:
    if value.op == "sizes":
        raise Unsupported(f"whose {what} depends on a free dimension, which --dim can fix")
    return elements(value, what)


def fixed(extent: Extent, what: str) -> int:
    if not isinstance(extent, int):
        raise Unsupported(f"whose {what} is a free dimension, which --dim can fix")
    return extent


def scalar(value: Value) -> Any:
    """The number that a constant of one element holds, or None."""
    is_one = value.op == "constant" and value.array is not None and value.array.size == 1
    return numbers(value, "value")[0] if is_one else None


def is_zeros(value: Value) -> bool:
    return value.op == "constant" and not np.asarray(value.array).any()


def in_order(outputs: Sequence[Value], done: Container[Value] = ()) -> list[Value]:
    """All that the outputs depend on, each after its inputs. It stops at those that are done."""
    listed: dict[Value, None] = {}
    pending = [(value, False) for value in reversed(outputs)]
    while pending:
        value, has_inputs_listed = pending.pop()
        if has_inputs_listed:
            listed[value] = None
        elif value not in listed and value not in done:
            pending += [(value, True), *((each, False) for each in reversed(value.inputs))]
    return list(listed)


def add_labels(value: Value, label: str) -> Value:
    """Names a value, and those behind it that have no name yet."""
    pending = [value] if label else []
    while pending:
        unnamed = pending.pop()
        if not unnamed.label:
            unnamed.label = label
            pending += unnamed.inputs
    return value


def readers_of(order: Sequence[Value]) -> defaultdict[Value, list[Value]]:
    readers: defaultdict[Value, list[Value]] = defaultdict(list)
    for value in order:
        for each in value.inputs:
            readers[each].append(value)
    return readers
