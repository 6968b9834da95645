"""What every part of the benchmark shares: its error, the device, and things that can be timed."""

from dataclasses import dataclass
from typing import Protocol

import kiln


class BenchError(Exception):
    """A result was wrong, or something other than Kiln failed."""


FAILURES = (BenchError, kiln.Error)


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
