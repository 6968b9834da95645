"""What every part of the benchmark shares: its error, the device, and things that can be timed."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import kiln


class BenchError(Exception):
    """A result was wrong, or something other than Kiln failed."""


FAILURES = (BenchError, kiln.Error)


@contextmanager
def empty_caches() -> Iterator[dict[str, str]]:
    """The environment of a process that finds nothing in Kiln's cache or in the driver's."""
    with tempfile.TemporaryDirectory() as empty:
        folders = dict.fromkeys(["POCL_CACHE_DIR", "XDG_CACHE_HOME"], empty)
        yield os.environ | folders | {"CUDA_CACHE_DISABLE": "1"}


class Task(Protocol):
    def time(self, runs: int, waits_for_each: bool = False) -> tuple[float, float]:
        """The seconds until the last call returned, and until the work was done."""


@dataclass(frozen=True)
class Device:
    name: str
    platform: str
    driver: str
    is_cpu: bool
    compute_units: int

    @staticmethod
    def of(context: kiln.Context) -> "Device":
        it = context.device
        return Device(it.name, it.platform, it.driver, it.kind == "cpu", it.compute_units)
