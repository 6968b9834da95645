"""The first answer. Each figure comes from a new process, with the drivers' caches empty."""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import kiln

from ..session import empty_caches
from .catalog import CASES, feeds_for

ROUNDS = 3


def status_bytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


def child(mode: str, device: str, name: str, bundle: str) -> dict[str, float]:
    """An "upload" only reads the bundle's bytes and puts them on the device."""
    feeds = feeds_for(CASES[name], CASES[name].shapes[0])
    context = kiln.Context(device=device or None)
    context.tensor(np.zeros(1), copy=True).numpy()
    idle, start = status_bytes("VmRSS"), time.perf_counter()
    if mode == "upload":
        weights = context.tensor(np.fromfile(bundle, np.uint8), copy=True)
        weights[:1].numpy()
        return {"upload": time.perf_counter() - start}
    context.load(bundle)
    call = context[Path(bundle).stem].bind(*feeds.values())
    loaded = status_bytes("VmHWM")
    call().numpy()
    return {"first_answer": time.perf_counter() - start, "load_bytes": loaded - idle}


def measure(device: str, name: str, bundle: Path) -> dict[str, float]:
    figures: dict[str, list[float]] = {}
    for mode in ("answer", "upload") * ROUNDS:
        with empty_caches() as environment:
            report = subprocess.check_output(
                [sys.executable, "-m", __name__, mode, device, name, bundle.resolve()],
                env=environment,
            )
        for key, value in json.loads(report).items():
            figures.setdefault(key, []).append(value)
    return {key: statistics.median(values) for key, values in figures.items()}


if __name__ == "__main__":
    print(json.dumps(child(*sys.argv[1:])))
