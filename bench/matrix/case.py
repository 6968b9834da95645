"""What a workload of the matrix set is, and how much work it holds."""

import math
from dataclasses import dataclass

from ..workload import Operand, Shape, Workload

EPSILON = 1e-5  # The norms' default.


@dataclass(frozen=True)
class Case:
    """Shapes are as they lie in memory: images [n, h, w, c], and filters [kh, kw, c, o]."""

    name: str
    group: str
    op: str
    shapes: tuple[Shape, ...]
    type: str = "f32"
    window: int = 0
    stride: int = 1
    padding: int = 0
    groups: int = 1

    @property
    def batch(self) -> int:
        return self.shapes[0][0] if len(self.shapes[0]) > 2 else 1

    @property
    def title(self) -> str:
        return f"{self.name} in {self.type} at batch {self.batch}"

    @property
    def workload(self) -> Workload:
        """Enough of one for the pools to hold its inputs."""
        return Workload(self.name, self.op, tuple(Operand(self.type, s) for s in self.shapes))

    @property
    def filter_axes(self) -> Shape:
        """The filters' axes in the order that Kiln and PyTorch count them."""
        return (2, 3, 0, 1) if self.op == "conv_transpose" else (3, 2, 0, 1)

    @property
    def output(self) -> Operand:
        shape, last = self.shapes[0], self.shapes[-1]
        if self.op == "matmul":
            shape = shape[:-1] + (last[-1:] if len(last) > 1 else ())
        elif self.window:
            side = (shape[1] + 2 * self.padding - self.window) // self.stride + 1
            if self.op == "conv_transpose":
                side = (shape[1] - 1) * self.stride + self.window - 2 * self.padding
            shape = (self.batch, side, side, last[-1])
        return Operand(self.type, shape)

    @property
    def traffic(self) -> int:
        return self.workload.input_bytes + self.output.bytes

    @property
    def flops(self) -> int:
        """Those of its products. Pools and norms have none."""
        first, last = self.shapes[0], self.shapes[-1]
        multiplications = {
            "matmul": self.output.size * first[-1],
            "conv": self.output.size * math.prod(last[:-1]),
            "conv_transpose": math.prod(first[:-1]) * math.prod(last),
            "attention": 2 * self.output.size * first[-2],
        }
        return 2 * multiplications.get(self.op, 0)
