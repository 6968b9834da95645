"""Builds the models that branch, recur or compute their sizes, and times them beside ONNX Runtime.

Both run from host to host. Each call has another length than the last, and Kiln plans it anew.
"""

import argparse
import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import kiln

from ..report import Record
from .catalog import Feeds
from .dynamic_set import DYNAMIC, Dynamic, dynamic_file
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


def difference(case: Dynamic, actual: Any, expected: Any) -> float:
    if case.is_chaotic:
        shares = np.linspace(0.05, 0.95, 19)
        actual, expected = (np.quantile(each, shares) for each in (actual, expected))
    return error_of(actual, expected) if expected.size > 1 else float(abs(actual - expected).max())


def measure(name: str, options: argparse.Namespace) -> Record:
    case, bundle = DYNAMIC[name], options.folder / f"{name}.kiln"
    if options.random:
        model, feeds = stand_in(options.folder / f"{name}.outline", case)
    else:
        model, feeds = dynamic_file(name, options.folder), case.feeds
    start = time.perf_counter()
    build(model, bundle, ["--f16"] * options.f16, options.device)
    record: Record = {"name": name, "build_seconds": time.perf_counter() - start, "runs": []}
    runner = kiln.Runner(kiln.open(bundle, device=options.device or None), max_plans=1)
    peer, limit = on_host(model, case.output), MOST_NARROW_ERROR if options.f16 else MOST_ERROR
    for length in case.lengths:
        inputs = [feeds(length + extra) for extra in range(LENGTHS if case.varies else 1)]
        actual, trace = list(runner.run(inputs[0]).values())[case.output], runner.trace(inputs[0])
        error = difference(case, actual, peer(inputs[0]))
        own, other = medians_in_turn([in_turn(runner.run, inputs), in_turn(peer, inputs)])
        waits = sum(entry.strategy == "wait" for entry in trace)
        run = {"input": f"{length} {case.unit}", "elements": actual.size, "error": error}
        run["agrees"] = error <= (MOST_CHAOTIC_ERROR if case.is_chaotic else limit)
        run |= {"launches": len(trace) - waits, "waits": waits, "seconds": own, "peer": other}
        record["runs"].append(run)
        print(
            f"{name}, {run['input']}: {own * 1e3:.3g} ms, {other / own:.2f}x ONNX Runtime; "
            f"{actual.size} elements, {run['launches']} launches, {waits} waits, "
            f"error {error:.1e}, built in {record['build_seconds']:.0f} s",
            *[f"\n{trace}\n"] * options.trace,
            flush=True,
        )
    return record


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
    records = [measure(name, options) for name in options.names]
    ratios = [run["peer"] / run["seconds"] for record in records for run in record["runs"]]
    print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x.")
    if options.save:
        options.save.write_text(json.dumps({"device": device, "dynamic": records}, indent=1))
    if wrong := [each["name"] for each in records for run in each["runs"] if not run["agrees"]]:
        sys.exit(f"bench: {wrong[0]} differs from ONNX Runtime")


if __name__ == "__main__":
    main()
