"""Times whole tokens, each of which the host reads back."""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import kiln

PROMPT, TOKENS = 512, 64


class Rates(NamedTuple):
    """In tokens a second."""

    prompt: float
    decoding: float


def prompt_of(length: int, batch: int = 1) -> Any:
    return np.random.default_rng(0).integers(10, 40000, (batch, length))


def timed(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def own_rates(talk: kiln.Runner, length: int = PROMPT, batch: int = 1, **sampling: float) -> Rates:
    ids = prompt_of(length, batch)

    def step() -> None:
        nonlocal ids
        ids = talk.run({"input_ids": ids}, **sampling)["next_token"]

    talk.reset()
    prompt, tokens = timed(step), sum(timed(step) for _ in range(TOKENS))
    return Rates(batch * length / prompt, batch * TOKENS / tokens)


def in_turn(rounds: int, *runs: Callable[[], Rates]) -> list[Rates]:
    """The medians, after a round to warm up. A busy moment of the machine slows them alike."""
    results = [[run() for run in runs] for _ in range(rounds + 1)][1:]
    by_run = zip(*results, strict=True)
    return [Rates(*map(statistics.median, zip(*each, strict=True))) for each in by_run]
