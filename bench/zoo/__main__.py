"""Draws architectures by a seed, and times them: in f16 beside PyTorch's CUDA graphs on a GPU, and
in f32 beside ONNX Runtime on a CPU."""

import argparse
import json
import multiprocessing
import os
import random
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import torch

import kiln

from ..models.__main__ import some_of
from ..report import Record
from .catalog import BY_NAME, draw
from .measure import Settings, gpu_peers, measure, prepare
from .report import row, summary


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.zoo", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=random.randrange(100000), help="by default a new one")
    add("--only", type=some_of(BY_NAME), metavar="A,B", help="these, and not a draw")
    add("--batch", type=int, action="append", metavar="N", help="by default 1 and 16")
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--folder", type=Path, default=Path("build/zoo"), help="keeps models and bundles")
    add("--trace", action="store_true", help="print each launch's time")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    return parser.parse_args()


@contextmanager
def noting(failures: list[str], name: str) -> Iterator[None]:
    """An exporter or a peer may raise anything, and the other models still run."""
    try:
        yield
    except Exception as error:
        failures.append(f"{name}: {str(error)[:300]}")


def main() -> None:
    options = parse()
    device = kiln.Context(device=options.device or None).device
    settings = Settings(
        options.device,
        device.kind == "gpu",
        options.folder,
        options.seed,
        options.batch or [1, 16],
        options.trace,
    )
    options.folder.mkdir(parents=True, exist_ok=True)
    print(f"{device.name}, seed {options.seed}", flush=True)
    names = options.only or draw(options.seed)
    runs: list[Record] = []
    failures: list[str] = []
    peers = {}
    # Nothing is timed while others build.
    workers = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        builds = {name: pool.submit(prepare, settings, name) for name in names}
        torch.set_num_threads(2)
        for name in names:
            with noting(failures, name):
                peers[name] = gpu_peers(settings, name) if settings.is_gpu else {}
    for name in list(peers):
        with noting(failures, name):
            builds[name].result()
            for run in measure(settings, name, peers.pop(name)):
                runs.append(run)
                print(*(f"{key} {value}" for key, value in row(run).items()), sep=", ", flush=True)
                if not run["error"] <= run["tolerance"]:
                    failures.append(f"{name} is wrong at batch {run['batch']}")
        if options.save:
            figures = {"device": device.name, "seed": options.seed, "zoo": runs}
            options.save.write_text(json.dumps(figures | {"failures": failures}, indent=1))
    print(*summary(runs), sep="\n")
    if failures:
        sys.exit("\n".join(f"bench: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
