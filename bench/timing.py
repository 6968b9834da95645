"""Times batches of queued runs, for Kiln, the copies and the peers alike."""

import math
import statistics
from collections.abc import Callable

from .session import Device

BATCHES = 5
SLOW_SECONDS = 0.1


def seconds_per_run(device: Device, batch: Callable[[int], float]) -> float:
    """The median over several batches. `batch(n)` times n runs, queued between two waits."""
    batch(1)
    once = batch(1)
    if once > SLOW_SECONDS:
        return statistics.median((once, batch(1), batch(1)))
    # Long enough that the wait at the end is well under 1% of a batch.
    runs = math.ceil((0.02 if device.is_cpu else 0.008) / once)
    return statistics.median(batch(runs) for _ in range(BATCHES)) / runs


def gbps(size: int, seconds: float) -> float:
    return size / seconds / 1e9
