"""The geometry that convolutions and pools share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import Invalid
from ..graph.sizes import Extent, Shape, ceil_divide, larger, smaller
from ..graph.values import Value

AutoPad = Literal["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]


@dataclass
class Window:
    """Each list has a number for each spatial axis, and `pads` two."""

    size: Sequence[int]
    strides: Sequence[int]
    dilations: Sequence[int]
    pads: Sequence[int]
    auto_pad: AutoPad
    rounds_up: bool = False

    def __post_init__(self) -> None:
        ones = [1] * len(self.size)
        self.strides, self.dilations = self.strides or ones, self.dilations or ones
        self.pads = self.auto_pad == "NOTSET" and self.pads or [0] * 2 * len(ones)
        if not ones or {len(self.strides), len(self.dilations), len(self.pads) / 2} != {len(ones)}:
            raise Invalid("its strides, dilations and pads do not fit its window")
        if min(*self.size, *self.strides, *self.dilations) < 1 or min(self.pads) < 0:
            raise Invalid("a size, a stride or a dilation is under 1, or a pad is negative")

    @property
    def is_same(self) -> bool:
        return self.auto_pad.startswith("SAME")

    def reach(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilations[axis] + 1

    def halves(self, total: Extent) -> tuple[Extent, Extent]:
        before = total // 2 if self.auto_pad == "SAME_UPPER" else total - total // 2
        return before, total - before

    def padding(self, axis: int, extent: Extent) -> tuple[Extent, Extent]:
        if not self.is_same:
            return self.pads[axis], self.pads[axis + len(self.size)]
        last = (self.steps(axis, extent) - 1) * self.strides[axis]
        return self.halves(larger(last + self.reach(axis) - extent, 0))

    def steps(self, axis: int, extent: Extent) -> Extent:
        stride = self.strides[axis]
        if self.is_same:
            return ceil_divide(extent, stride)
        before, after = self.padding(axis, extent)
        room = extent + before + after - self.reach(axis)
        if not self.rounds_up:
            return room // stride + 1
        return smaller(ceil_divide(room, stride) + 1, ceil_divide(extent + before, stride))

    def extents(self, x: Value) -> Shape:
        if x.rank != len(self.size) + 2:
            raise Invalid(f"a window of {len(self.size)} axes does not fit an input of {x.rank}")
        return tuple(self.steps(axis, extent) for axis, extent in enumerate(x.shape[2:]))

    def options(self) -> dict[str, Any]:
        """Kiln's, without those at their defaults."""
        rows = (
            ("stride", self.strides, 1),
            ("dilation", self.dilations, 1),
            ("padding", self.pads, 0),
        )
        given = {name: tuple(values) for name, values, usual in rows if set(values) != {usual}}
        return given | ({"same": self.auto_pad[5:].lower()} if self.is_same else {})
