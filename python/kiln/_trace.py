"""Traces: what each launch of one run did."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import _native


class Launch(NamedTuple):
    node: str
    origin: str
    """The node's manifest line."""
    kernel: str
    strategy: str
    reason: str
    """Why it fell to the general strategy. Empty if it did not."""
    start: float
    seconds: float
    bytes: int
    flops: float
    """0 unless the node is a product."""

    @property
    def gbps(self) -> float:
        return self.bytes / self.seconds / 1e9 if self.seconds else 0.0

    @property
    def gflops(self) -> float:
        return self.flops / self.seconds / 1e9 if self.seconds else 0.0


class Trace:
    """Print it for a table, or iterate over its launches."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self.launches = [Launch(*fields) for fields in _native.trace_launches(handle)]

    def __iter__(self) -> Iterator[Launch]:
        return iter(self.launches)

    def __len__(self) -> int:
        return len(self.launches)

    def __repr__(self) -> str:
        return _native.trace_text(self._handle, False).rstrip()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes Chrome's trace format, which Perfetto opens."""
        Path(path).write_text(_native.trace_text(self._handle, True), encoding="utf-8")
