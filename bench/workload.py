"""What a workload is: an op, its operands and its options."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

MIB = 1 << 20
BORDER_VALUE = 7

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
REDUCTIONS = {"sum", "sum_square", "mean", "prod", "max", "argmax", "squared_distance"}

Shape = tuple[int, ...]


def spell(numbers: Shape) -> str:
    return ",".join(map(str, numbers))


@dataclass(frozen=True)
class Operand:
    type: str
    shape: Shape

    @property
    def dtype(self) -> str:
        return DTYPES[self.type]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize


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
        shapes = " by ".join(spell(operand.shape) for operand in self.inputs)
        axes = f" axes {spell(self.axes)}" if self.axes else ""
        return f"{self.op} {self.inputs[0].type} {shapes}{axes}"


def operands(type_name: str, *shapes: Shape) -> tuple[Operand, ...]:
    return tuple(Operand(type_name, shape) for shape in shapes)
