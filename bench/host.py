"""Time on the host: what a call from Python adds, and planning a long pipeline for a new shape."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import kiln

from .report import Record
from .session import BenchError

ROUNDS, CALLS = 61, 100


def python_call(context: kiln.Context, name: str, *inputs: Any, **keywords: Any) -> Record:
    """From Python each call gets a new output. From C the plan's own tensors serve every run."""
    op = context[name]
    call, samples = op.bind(*inputs, **keywords), []
    for _ in range(ROUNDS):
        from_c = call.time(CALLS)[0]
        start = time.perf_counter()
        for _ in range(CALLS):
            result = op(*inputs, **keywords)
        samples.append(time.perf_counter() - start - from_c)
    if not np.array_equal(result, call.output):
        raise BenchError(f"{name} from Python differs from {name} from C")
    return {
        "name": f"python_{name}",
        "seconds": statistics.median(samples) / CALLS,
        "note": "over C",
    }


def planning(context: kiln.Context) -> Record:
    """Every plan stays alive, so none can take an earlier one's kernel objects."""
    rng, calls, samples = np.random.default_rng(0), [], []
    for size in range(ROUNDS):
        values = rng.standard_normal((40 + size, 100 + 3 * size), np.float32)
        x, y = context.tensor(values, copy=True), context.empty(values.shape)
        start = time.perf_counter()
        calls.append(context.long.bind(x, out=y))
        samples.append(time.perf_counter() - start)
    expected = values
    for _ in range(100):
        expected = values * (expected - expected.max(1, keepdims=True)) / np.float32(8)
    if not np.allclose(calls[-1](), expected, rtol=1e-4, atol=1e-30):
        raise BenchError("the long pipeline's result is wrong")
    note = f"{calls[-1].info.launches} launches"
    return {"name": "plan_300_nodes", "seconds": statistics.median(samples), "note": note}


def measure(context: kiln.Context) -> Iterator[Record]:
    x = context.tensor(np.arange(4096, dtype=np.float32).reshape(64, 64), copy=True)
    yield python_call(context, "mul", x, x)
    yield python_call(context, "sum", x, axes=(1,), keep_dims=True)
    yield planning(context)
