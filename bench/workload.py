"""What a workload is: an op, its operands and its options."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

MIB = 1 << 20
BORDER_VALUE = 7
BRIGHTENING = 1.25  # As in bench.lua.
ONE_SIDED = (
    0.05  # Work only reads, or only writes, if the other side has under this of its traffic.
)

# PyTorch has little support for u64, and no sum here comes near the sign bit.
DTYPES = {
    "u8": "uint8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "u64": "int64",
    "f16": "float16",
    "f32": "float32",
    "c64": "complex64",
}
INTEGERS = {"u8", "i16", "i32", "i64", "u64"}
ACTIVATIONS = ("relu", "sigmoid", "gelu", "silu")
REDUCTIONS = {"sum", "sum_square", "mean", "prod", "max", "argmax", "squared_distance"}

Shape = tuple[int, ...]


def spell(numbers: Shape) -> str:
    return ",".join(map(str, numbers))


@dataclass(frozen=True)
class Operand:
    type: str
    shape: Shape
    margins: Shape = ()  # Of a cropped view: the elements left out on each side of each axis.
    order: Shape = ()  # Of a transposed view: its axes as they lie in memory, outermost first.

    @property
    def dtype(self) -> str:
        return DTYPES[self.type]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize

    @property
    def stored(self) -> "Operand":
        """The dense tensor that this is a view of."""
        margins = self.margins or (0,) * len(self.shape)
        order = self.order or range(len(self.shape))
        return Operand(self.type, tuple(self.shape[axis] + 2 * margins[axis] for axis in order))

    def view_of(self, elements: Any) -> Any:
        """This operand in a flat array or tensor of `stored`'s elements."""
        view = elements.reshape(self.stored.shape)
        if self.order:
            transpose = view.permute if hasattr(view, "permute") else view.transpose
            view = transpose([self.order.index(axis) for axis in range(len(self.shape))])
        return view[tuple(slice(m, -m or None) for m in self.margins)] if self.margins else view

    def __str__(self) -> str:
        cropped = f" (cropped by {spell(self.margins)})" if self.margins else ""
        transposed = f" (stored as {spell(self.order)})" if self.order else ""
        return spell(self.shape) + cropped + transposed


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    inputs: tuple[Operand, ...]
    axes: Shape = ()
    out_type: str = ""  # Empty for the op's default.
    divisor: int = 1  # Of a product, rounded half up.
    border: int = 0  # On each side of each of `axes`.
    mode: str = "replicate"

    @property
    def shape(self) -> Shape:
        """The inputs' shapes, broadcast together."""
        return tuple(np.broadcast_shapes(*(operand.shape for operand in self.inputs)))

    @property
    def widths(self) -> Shape:
        return tuple(self.border * (axis in self.axes) for axis in range(len(self.shape)))

    @property
    def options(self) -> dict[str, Any]:
        """As Kiln takes them."""
        if self.border:
            value = BORDER_VALUE if self.mode == "constant" else 0
            return {"before": self.widths, "after": self.widths, "mode": self.mode, "value": value}
        scaling = {"scale": (1, self.divisor), "round": "half-up"} if self.divisor != 1 else {}
        return scaling | ({"axes": self.axes} if self.axes else {})

    @property
    def reduced(self) -> int:
        """How many elements go into each output of a reduction."""
        return math.prod(self.shape[axis] for axis in self.axes)

    @property
    def output(self) -> Operand:
        """For fill_border, this is the whole padded tensor."""
        if self.op in REDUCTIONS:
            shape = [extent for axis, extent in enumerate(self.shape) if axis not in self.axes]
        elif self.op == "permute":
            shape = [self.shape[axis] for axis in self.axes]
        else:
            shape = [n + 2 * width for n, width in zip(self.shape, self.widths, strict=True)]
        source = self.inputs[0].type
        defaults = {"argmax": "i64"}
        if source in INTEGERS:
            defaults |= {"sum": "u64" if source == "u8" else "i64", "mean": "f32"}
        return Operand(self.out_type or defaults.get(self.op, source), tuple(shape))

    @property
    def input_bytes(self) -> int:
        return sum(operand.bytes for operand in self.inputs)

    @property
    def traffic(self) -> int:
        """The bytes that must be read and written."""
        if self.op == "fill_border":
            return self.output.bytes - self.input_bytes
        return self.input_bytes + self.output.bytes

    @property
    def bound_by(self) -> str:
        """The plain work that limits it on a CPU: "read", "fill" or "copy"."""
        written = self.output.bytes / self.traffic
        return "read" if written < ONE_SIDED else "fill" if written > 1 - ONE_SIDED else "copy"

    def shrunk(self, traffic: int) -> "Workload":
        """The same workload, with its outermost axis cut until it moves about `traffic` bytes."""
        outer = self.shape[0]
        extent = min(outer, max(2, round(outer * traffic / self.traffic)))
        inputs = tuple(
            replace(operand, shape=(extent, *operand.shape[1:]))
            if len(operand.shape) == len(self.shape) and operand.shape[0] == outer
            else operand
            for operand in self.inputs
        )
        return replace(self, inputs=inputs)

    def __str__(self) -> str:
        shapes = " by ".join(map(str, self.inputs))
        axes = f" axes {spell(self.axes)}" if self.axes else ""
        border = f" {self.mode} {self.border}" if self.border else ""
        return f"{self.op} {self.inputs[0].type} {shapes}{axes}{border}"


def operands(type_name: str, *shapes: Shape) -> tuple[Operand, ...]:
    return tuple(Operand(type_name, shape) for shape in shapes)
