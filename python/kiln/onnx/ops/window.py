"""The geometry that convolutions and pools share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..errors import Invalid
from ..graph.sizes import Extent, larger
from ..graph.values import Value, call
from ..graph.views import filled

AutoPad = Literal["", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]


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
        if not self.pads or self.auto_pad not in ("", "NOTSET"):
            self.pads = [0] * 2 * len(ones)
        if not ones or {len(self.strides), len(self.dilations), len(self.pads) / 2} != {len(ones)}:
            raise Invalid("its strides, dilations and pads do not fit its window")
        if min(*self.size, *self.strides, *self.dilations) < 1 or min(self.pads) < 0:
            raise Invalid("a size, a stride or a dilation is under 1, or a pad is negative")

    @property
    def is_same(self) -> bool:
        return self.auto_pad.startswith("SAME")

    def check_rank(self, x: Value) -> None:
        if x.rank != len(self.size) + 2:
            raise Invalid(f"a window of {len(self.size)} axes does not fit an input of {x.rank}")

    def on_axes(self, axes: slice) -> "Window":
        before, after = self.pads[: len(self.size)], self.pads[len(self.size) :]
        return replace(
            self,
            size=self.size[axes],
            strides=self.strides[axes],
            dilations=self.dilations[axes],
            pads=[*before[axes], *after[axes]],
        )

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
        """How many windows an axis has, which is what a pool along it gives."""
        options = self.on_axes(slice(axis, axis + 1)).pool_options()
        return call("max_pool", filled(0, "f32", (0, 1, extent)), **options).shape[2]

    def options(self) -> dict[str, Any]:
        """Kiln's, without those at their defaults."""
        rows = (
            ("stride", self.strides, 1),
            ("dilation", self.dilations, 1),
            ("padding", self.pads, 0),
        )
        given = {name: tuple(values) for name, values, usual in rows if set(values) != {usual}}
        return given | ({"same": self.auto_pad[5:].lower()} if self.is_same else {})

    def pool_options(self) -> dict[str, Any]:
        rounds_up = self.rounds_up and not self.is_same
        return {"window": tuple(self.size), **self.options(), "ceil": rounds_up or None}
