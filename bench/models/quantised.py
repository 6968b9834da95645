"""Builds the quantised models, checks them, and times them beside ONNX Runtime on the same files.

On a GPU they are built with --f16, and are timed beside the --f16 build of their float originals.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import kiln

from ..report import Record
from .catalog import Case, Shape, feeds_for, spell
from .measure import build
from .peers import QUEUED_RUNS, on_host
from .quantising import QUANTISED, quantised_file
from .report import quantised_rows, quantised_summary
from .sources import model_file
from .timing import medians_in_turn

# Of the error against the float original, and of the weights' bytes, over ONNX Runtime's.
MOST_ERROR = MOST_WEIGHTS = 1.1
PRODUCT_SIDE = 2048


@cache
def bundle_of(model: Path, device: str, is_gpu: bool) -> Path:
    bundle = model.with_name(f"{model.stem.removesuffix('-random')}{'_f16' * is_gpu}.kiln")
    build(model, bundle, ["--f16"] * is_gpu, device)
    return bundle


def weight_bytes(bundle: Path) -> int:
    command = os.environ.get("KILN_COMMAND", Path(kiln.__file__).with_name("kiln-generator"))
    contents = json.loads(subprocess.check_output([command, "inspect", bundle, "--json"]))
    return int(contents["pipelines"][0]["weight_bytes"])


def bound(bundle: Path, device: str, case: Case, shape: Shape) -> kiln.Call:
    context = kiln.open(bundle, device=device or None)
    inputs = (context.tensor(each, copy=True) for each in feeds_for(case, shape).values())
    return context[bundle.stem].bind(*inputs)


def distance(actual: Any, expected: Any) -> float:
    return float(np.linalg.norm(actual - expected))


def measure(name: str, options: argparse.Namespace, is_gpu: bool) -> Record:
    case, device = QUANTISED[name][0], options.device
    model = quantised_file(name, options.folder, not options.random)
    original = model_file(case, options.folder, not options.random)
    bundle, peer, exact = bundle_of(model, device, is_gpu), on_host(model), on_host(original)
    runner = kiln.Runner(kiln.open(bundle, device=device or None))
    feeds = feeds_for(case, (8, *case.odd_shape[1:]))
    (result,), expected = runner.run(feeds).values(), exact(feeds)
    record: Record = {
        "name": name,
        "error": distance(result, expected) / distance(peer(feeds), expected),
        "weights": weight_bytes(bundle) / model.stat().st_size,
        "shapes": [],
    }
    for shape in ((min(batch, options.most_batch), *rest) for batch, *rest in case.shapes):
        call, feeds = bound(bundle, device, case, shape), feeds_for(case, shape)
        runs: list[Callable[[], object]] = [partial(runner.run, feeds), partial(peer, feeds)]
        if is_gpu:
            narrow = bound(bundle_of(original, device, is_gpu), device, case, shape)
            runs = [partial(each.time, QUEUED_RUNS) for each in (call, narrow)]
        own, other = (time / (QUEUED_RUNS if is_gpu else 1) for time in medians_in_turn(runs))
        run = {"shape": spell(shape), "launches": call.info.launches, "seconds": own}
        record["shapes"].append(run | {"peers": {"f16" if is_gpu else "onnxruntime": other}})
        if options.trace:
            print(f"\n{name} {spell(shape)}\n{call.trace()}\n")
    return record


def product_speed_up(device: str) -> float:
    """Of a large product of bytes, over one of f32."""
    context, rng, calls = kiln.open(device=device or None), np.random.default_rng(0), []
    for types in (("u8", "i8"), ("f32", "f32")):
        x, w = (context.tensor(rng.integers(0, 99, [PRODUCT_SIDE] * 2), type) for type in types)
        calls.append(context.matmul.bind(x, w.transpose() if w.type == "i8" else w))
    own, other = medians_in_turn([partial(call.time, 2) for call in calls])
    return other / own


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.models.quantised", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="MODEL", help=", ".join(QUANTISED))
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--folder", type=Path, default=Path("build/models"), help="keeps models and bundles")
    add("--random", action="store_true", help="download nothing, and use random weights")
    add("--most-batch", type=int, metavar="N", help="by default 16 on a CPU, and 64 on a GPU")
    add("--trace", action="store_true", help="print each launch's time")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    options = parser.parse_args()
    if unknown := set(options.names) - QUANTISED.keys():
        parser.error(f'"{min(unknown)}" is none of {", ".join(QUANTISED)}')
    device = kiln.Context(device=options.device or None).device
    options.most_batch = options.most_batch or (64 if device.kind == "gpu" else 16)
    options.folder.mkdir(parents=True, exist_ok=True)
    print(device.name)
    records = []
    for name in options.names or QUANTISED:
        records.append(measure(name, options, device.kind == "gpu"))
        for row in quantised_rows(records[-1:]):
            print(", ".join(f"{key} {text}" for key, text in row.items()), flush=True)
    failures = [
        each["name"]
        for each in records
        if not (each["error"] <= MOST_ERROR and each["weights"] <= MOST_WEIGHTS)
    ]
    figures: Record = {"device": device.name, "quantised": records, "failures": failures}
    figures["product"] = product_speed_up(options.device)
    print(*quantised_summary(figures), sep="\n")
    if options.save:
        options.save.write_text(json.dumps(figures, indent=1))
    if failures:
        sys.exit(f"bench: the error or the weights of {', '.join(failures)} are too large")


if __name__ == "__main__":
    main()
