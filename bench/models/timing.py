"""Times calls that wait for their own results."""

import statistics
import time
from collections.abc import Callable

LEAST_RUNS, MOST_RUNS, SECONDS = 3, 200, 0.4


def median_seconds(run: Callable[[], object], warm_ups: int = 1) -> float:
    for _ in range(warm_ups):
        run()
    samples: list[float] = []
    while len(samples) < LEAST_RUNS or len(samples) < MOST_RUNS and sum(samples) < SECONDS:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)
