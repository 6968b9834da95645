"""Times calls that wait for their own results."""

import statistics
import time
from collections.abc import Callable

LEAST_RUNS, MOST_RUNS, SECONDS, ROUNDS = 3, 200, 0.4, 3


def median_seconds(run: Callable[[], object], warm_ups: int = 1) -> float:
    for _ in range(warm_ups):
        run()
    samples: list[float] = []
    while len(samples) < LEAST_RUNS or len(samples) < MOST_RUNS and sum(samples) < SECONDS:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def medians_in_turn(runs: list[Callable[[], object]]) -> list[float]:
    """They take turns, so that a busy moment of the machine slows them alike."""
    rounds = [list(map(median_seconds, runs)) for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))
