"""Times Kiln beside the device's copy limit and the installed peers, and checks every result."""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import kiln

from .matrix.catalog import TYPES
from .peers import PEERS
from .plain import Plain
from .run import SETS, WORKLOADS, Run, bundles_for
from .session import FAILURES, BenchError


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="SET_OR_WORKLOAD", help=f"{', '.join(SETS)}; by default all")
    add("--json", action="store_true", help="write only a JSON list to standard output")
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="Meson's build folder")
    built = "built from bench/bench.lua, with the other bundles beside it; by default, build them"
    add("--bundle", type=Path, metavar="F", help=built)
    add("--peers", type=lambda text: text.split(","), metavar="A,B", help=", ".join(PEERS))
    add("--no-peers", dest="peers", action="store_const", const=[], help="time only Kiln")
    add("--type", choices=TYPES, help="run the matrix set in only this type")
    add("--seed", type=int, default=0, metavar="N", help="draw other cases for the sweep")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON, for bench.page")
    options = parser.parse_intermixed_args()
    for kind, given, known in (
        ("set or workload", options.names, SETS + WORKLOADS),
        ("peer", options.peers or [], list(PEERS)),
    ):
        if unknown := [name for name in given if name not in known]:
            choices = ", ".join(name for name in known if not name.startswith("sweep_"))
            parser.error(f'unknown {kind} "{unknown[0]}"; choose from {choices}')
    return options


def build_bundles(build: Path, needed: list[str]) -> Path:
    """Gives the place of bench.kiln, whether or not it was needed."""
    targets = ["bench/libplain.so", *(f"bench/{name}.kiln" for name in needed)]
    if subprocess.run(["ninja", "-C", build, *targets], stdout=sys.stderr, check=False).returncode:
        raise BenchError(f"could not build the benchmark in {build}")
    return build / "bench" / "bench.kiln"


def main() -> None:
    options = parse()
    with ExitStack() as scope:
        results = scope.enter_context(os.fdopen(os.dup(1), "w"))
        if options.json:
            os.dup2(2, 1)  # Drivers and peers print too, and not through Python.
        scope.enter_context(redirect_stdout(scope.enter_context(os.fdopen(os.dup(1), "w", 1))))

        names = options.names or SETS
        needed = bundles_for(names)
        bundle = options.bundle or build_bundles(options.build, needed)
        files = {name: bundle.with_name(f"{name}.kiln") for name in needed} | {"bench": bundle}
        context = kiln.open(files[needed[0]], device=options.device)
        for name in needed[1:]:
            context.load(files[name])
        types = [options.type] if options.type else TYPES
        run = Run(scope, Plain(options.build, context), names, types, options.peers, options.seed)
        run.measure_all(options.build, bundle, options.save)
        if options.json:
            records = [record for records in run.figures["sets"].values() for record in records]
            print(json.dumps(records, indent=1), file=results)
    if failures := run.figures["failures"]:
        raise BenchError(f"{len(failures)} failed: {', '.join(failures)}")


if __name__ == "__main__":
    try:
        main()
    except (*FAILURES, OSError) as error:
        sys.exit(f"bench: {error}")
