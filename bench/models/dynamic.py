"""Builds the models that branch, recur or compute their sizes, and times them beside ONNX Runtime.

Both run from host to host. Each call has another length than the last, and Kiln plans it anew.
"""

import argparse
import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import kiln

from ..report import Row
from .catalog import Feeds
from .dynamic_set import DYNAMIC, dynamic_file
from .measure import build, error_of
from .peers import on_host
from .stand_ins import stand_in, write_outline
from .timing import medians_in_turn

LENGTHS = 3
MOST_ERROR, MOST_NARROW_ERROR, MOST_CHAOTIC_ERROR = 1e-3, 0.05, 0.3
SPEAKERS = ("piper", "kokoro")


def in_turn(run: Callable[[Feeds], object], inputs: list[Feeds]) -> Callable[[], object]:
    cycle = itertools.cycle(inputs)
    return lambda: run(next(cycle))


def difference(actual: Any, expected: Any, by_spread: bool) -> float:
    if by_spread:
        shares = np.linspace(0.05, 0.95, 19)
        actual, expected = (np.quantile(each, shares) for each in (actual, expected))
    return error_of(actual, expected) if expected.size > 1 else float(abs(actual - expected).max())


def measure(name: str, options: argparse.Namespace, failures: list[str]) -> Iterator[Row]:
    case, bundle = DYNAMIC[name], options.folder / f"{name}.kiln"
    if options.random:
        model, feeds = stand_in(options.folder / f"{name}.outline", case)
    else:
        model, feeds = dynamic_file(name, options.folder), case.feeds
    start = time.perf_counter()
    build(model, bundle, ["--f16"] * options.f16, options.device)
    build_seconds = time.perf_counter() - start
    runner = kiln.Runner(kiln.open(bundle, device=options.device or None), max_plans=1)
    peer = on_host(model, case.output)
    limit = MOST_NARROW_ERROR if options.f16 or case.is_chaotic else MOST_ERROR
    for length in case.lengths:
        inputs = [feeds(length + extra) for extra in range(LENGTHS if case.varies else 1)]
        actual, trace = list(runner.run(inputs[0]).values())[case.output], runner.trace(inputs[0])
        expected, is_chaotic = peer(inputs[0]), case.is_chaotic and not options.random
        # In f16 a duration may round the other way, which shifts every later sample.
        is_shifted = options.f16 and 0 < abs(actual.size - expected.size) < expected.size / 100
        error = difference(actual, expected, is_chaotic or is_shifted)
        failures += [] if error <= (MOST_CHAOTIC_ERROR if is_chaotic else limit) else [name]
        own, other = medians_in_turn([in_turn(runner.run, inputs), in_turn(peer, inputs)])
        waits = sum(entry.strategy == "wait" for entry in trace)
        yield {
            "Workload": f"{name}{' f16' * options.f16} {length} {case.unit}",
            "Elements": str(actual.size),
            "Launches": str(len(trace) - waits),
            "Waits": str(waits),
            "Build s": f"{build_seconds:.0f}",
            "Error": f"{error:.0e}",
            "ms": f"{own * 1e3:.3g}",
            "vs onnxruntime": f"{other / own:.2f}x",
        }
        if options.trace:
            print(f"\n{trace}\n")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.models.dynamic", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="MODEL", help=", ".join(DYNAMIC))
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--folder", type=Path, default=Path("build/models"), help="keeps models and bundles")
    add("--f16", action="store_true", help="build with --f16")
    add("--outlines", action="store_true", help="only write the outlines that --random reads")
    add("--random", action="store_true", help="time piper and Kokoro with stand-in weights")
    add("--trace", action="store_true", help="print each launch's time")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    options = parser.parse_args()
    known = SPEAKERS if options.random or options.outlines else tuple(DYNAMIC)
    if unknown := set(options.names) - set(known):
        parser.error(f'"{min(unknown)}" is none of {", ".join(known)}')
    options.names = options.names or known
    return options


def main() -> None:
    options = read_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.outlines:
        for name in options.names:
            write_outline(dynamic_file(name, options.folder), DYNAMIC[name])
        return
    print(device := kiln.Context(device=options.device or None).device.name)
    rows: list[Row] = []
    failures: list[str] = []
    for row in (row for name in options.names for row in measure(name, options, failures)):
        print(", ".join(f"{key} {text}" for key, text in row.items()), flush=True)
        rows.append(row)
    ratios = [float(row["vs onnxruntime"][:-1]) for row in rows]
    print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x.")
    if options.save:
        figures = {"device": device, "dynamic": rows, "failures": failures}
        options.save.write_text(json.dumps(figures, indent=1))
    if failures:
        sys.exit(f"bench: {failures[0]} differs from ONNX Runtime")


if __name__ == "__main__":
    main()
