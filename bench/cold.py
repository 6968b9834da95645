"""Cold start. Each figure comes from a new process, which runs this module, with empty caches."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import kiln

from .arrays import Arrays
from .catalog import COLD
from .plain import Plain
from .rig import Rig, plan_info
from .session import FAILURES, BenchError, Device, empty_caches

HERE = Path(__file__).resolve().parent
ROUNDS = 3


def output_of(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command, cwd=HERE.parent, env=environment, capture_output=True, text=True, check=False
        )
    except OSError as error:
        raise BenchError(str(error)) from error
    if done.returncode:
        raise BenchError(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def starts(rounds: int, *arguments: str | Path) -> dict[str, Any]:
    """The median times of several child processes, and the kernels that they used."""
    reports = []
    for _ in range(rounds):
        with empty_caches() as environment:
            start = time.perf_counter()
            text = output_of([sys.executable, "-m", __name__, *arguments], environment)
            reports.append(json.loads(text) | {"process": time.perf_counter() - start})
    times = ("process", "open", "beyond")
    medians = {key: statistics.median(report[key] for report in reports) for key in times}
    return medians | {"kernels": reports[0]["kernels"]}


def measure(build: Path, bundle: Path, device: Device) -> Iterator[dict[str, Any]]:
    build = build.resolve()
    yield {"name": "device only"} | starts(ROUNDS, build, device.name, "open")
    loaded = starts(ROUNDS, build, device.name, "bundle", bundle.resolve())
    yield {"name": "bundle"} | loaded
    with tempfile.TemporaryDirectory() as folder:
        profile = "cpu" if device.is_cpu else "gpu"
        options = ["-o", folder, "--profile", profile]
        output_of([sys.executable, "-m", "kiln", "emit", HERE / "bench.lua", *options])
        sources = [Path(folder, f"{kernel}.cl") for kernel in loaded["kernels"]]
        # One round: it takes seconds, so noise matters little.
        yield {"name": "source"} | starts(1, build, device.name, "source", *sources)


def child(build: str, device: str, mode: str, *files: str) -> dict[str, Any]:
    """Times opening the device, then what `mode` adds. Making and checking data is not timed."""
    times = {"open": 0.0, "beyond": 0.0}
    kernels: set[str] = set()

    @contextmanager
    def timed(key: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[key] += time.perf_counter() - start

    with ExitStack() as scope:
        with timed("open"):
            context = kiln.Context(device=device)
            # A driver may put off part of its start until the first transfer.
            context.empty(1, "u8").write(0)
        plain = Plain(Path(build), context)
        if mode == "source":
            for source in map(Path, files):
                with timed("beyond"):
                    plain.compile(scope, source, source.stem)
                kernels.add(source.stem)
        elif mode == "bundle":
            with timed("beyond"):
                context.load(Path(files[0]))
            rig = Rig(plain, Arrays(), COLD)
            for work in COLD:
                inputs, output = rig.operands(work)
                with timed("beyond"):
                    call = rig.bind(work, inputs, output)
                    call.time(1)
                rig.check(work, output)
                kernels.update(plan_info(call)["kernels"])
    return times | {"kernels": sorted(kernels)}


if __name__ == "__main__":
    try:
        print(json.dumps(child(*sys.argv[1:])))
    except FAILURES as failure:
        sys.exit(str(failure))
