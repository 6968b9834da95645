"""Builds whole models, checks them against ONNX Runtime, and times them beside their peers."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Collection
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import kiln

from .catalog import CASES
from .measure import TOLERANCES, Measurement, Record, Settings
from .peers import MODULES, installed_peers
from .report import print_model, summary
from .sources import model_file


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(known):
            raise argparse.ArgumentTypeError(f'"{min(unknown)}" is none of {", ".join(known)}')
        return text.split(",")

    return names


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.models", description=__doc__)
    add = parser.add_argument
    add("--only", type=some_of(CASES), default=list(CASES), metavar="A,B", help=", ".join(CASES))
    add("--types", type=some_of(TOLERANCES), metavar="A,B", help="f32, and on a GPU f16 too")
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--folder", type=Path, default=Path("build/models"), help="keeps models and bundles")
    add("--random", action="store_true", help="download nothing, and use random weights")
    add("--peers", type=some_of(MODULES), metavar="A,B", help=", ".join(MODULES))
    add("--no-peers", dest="peers", action="store_const", const=[], help="time only Kiln")
    add("--most-batch", type=int, metavar="N", help="by default 1 on a CPU, and 64 on a GPU")
    add("--no-cold", action="store_true", help="do not time the first answer")
    add("--trace", action="store_true", help="print each launch's time")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    return parser.parse_args()


def main() -> None:
    options = parse()
    device = kiln.Context(device=options.device or None).device
    is_gpu = device.kind == "gpu"
    settings = Settings(
        options.device,
        options.folder,
        installed_peers(is_gpu) if options.peers is None else options.peers,
        options.most_batch or (64 if is_gpu else 1),
        options.trace,
        not options.no_cold,
    )
    options.folder.mkdir(parents=True, exist_ok=True)
    print(device.name)
    records: list[Record] = []
    failures = []
    for case in map(CASES.__getitem__, options.only):
        try:
            model = model_file(case, options.folder, not options.random)
            measurement = Measurement(case, model, settings)
            for type in options.types or ["f32", "f16"][: 1 + is_gpu]:
                records.append(measurement.of_type(type))
                print_model(records[-1])
                failures += [f"{case.name} in {type} is wrong"] * records[-1]["is_wrong"]
        except (kiln.Error, subprocess.CalledProcessError, PackageNotFoundError) as error:
            failures.append(f"{case.name}: {error}")
        if options.save:
            figures = {"device": device.name, "models": records, "failures": failures}
            options.save.write_text(json.dumps(figures, indent=1))
    print(*summary(records), sep="\n")
    if failures:
        sys.exit("\n".join(f"bench: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
