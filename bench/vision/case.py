"""What a vision workload is, and how its results are checked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Array
from ..session import BenchError

Item = list[Array]  # Each output's part for one item of the batch, on the host.


@dataclass(frozen=True)
class Case:
    name: str
    op: str
    draw: Callable[[int], list[Array]]  # The inputs for a batch of that size.
    reference: Callable[..., Any]  # From one item's inputs, its output or a tuple of them.
    options: dict[str, Any] = field(default_factory=dict)
    shared: tuple[int, ...] = ()  # The inputs that have no batch axis.
    dtype: str = "uint8"  # Of the first output.
    tolerance: float = 0
    peer_tolerance: float = 0


class Expected:
    """The right results for the first and the last item of a batch."""

    def __init__(self, case: Case, inputs: list[Array], batch: int) -> None:
        self._dtype, self._items = case.dtype, dict[int, Item]()
        for index in {0, batch - 1}:
            own = (x if at in case.shared else x[index] for at, x in enumerate(inputs))
            result = case.reference(*own)
            self._items[index] = list(result) if isinstance(result, tuple) else [result]

    def check(self, fetch: Callable[[int], Item], tolerance: float) -> None:
        for index, expected in self._items.items():
            item = fetch(index)
            if item[0].dtype != self._dtype:
                raise BenchError(f"the result is {item[0].dtype}, not {self._dtype}")
            for got, right in zip(item, expected, strict=True):
                if got.shape != right.shape:
                    raise BenchError(f"an item's shape is {got.shape}, not {right.shape}")
                error = abs(np.subtract(got, right, dtype=np.result_type(right, np.float32)))
                # Counting those that pass makes a NaN fail.
                if wrong := got.size - np.count_nonzero(error <= tolerance):
                    raise BenchError(
                        f"{wrong} of {got.size} elements of item {index} are wrong,"
                        f" by up to {error.max():.3g}"
                    )
