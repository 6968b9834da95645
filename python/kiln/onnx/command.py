"""The `kiln-onnx` command."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from .._builder import GENERATOR
from .._error import Error
from .importing import Imported, import_model
from .model import trial_starter

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stopped(BaseException):
    """A signal, as an exception, so that temporary files and the generator go with the command."""


def stop(number: int, _: FrameType | None) -> None:
    for each in STOPPING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise Stopped(number)


def assignment(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f'"{text}" should be NAME=VALUE')
    return name, value


def dimension(text: str) -> tuple[str, int | str]:
    name, value = assignment(text)
    try:
        return name, int(value)
    except ValueError:
        if value[0] in "0123456789+-.":
            raise argparse.ArgumentTypeError(f'"{value}" is no whole number, and no name') from None
        return name, value


def read_numpy(path: str) -> Any:
    try:
        loaded = np.load(path)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is no file of NumPy's numbers"
        raise argparse.ArgumentTypeError(f"cannot read {path}: {cause or error}") from None


def constant(text: str) -> tuple[str, Any]:
    name, value = assignment(text)
    if value.lower().endswith(".npy"):
        return name, read_numpy(value)
    with suppress(ValueError):
        return name, np.array(json.loads(value.lower()))
    try:
        return name, np.array(float(value))  # JSON has no .5 and no -inf.
    except ValueError:
        message = f'"{value}" is no number, list such as [1, 2], or .npy file'
        raise argparse.ArgumentTypeError(message) from None


def sample(path: str) -> dict[str, Any]:
    arrays = read_numpy(path)
    if not isinstance(arrays, dict):
        raise argparse.ArgumentTypeError(f"{path} should be a .npz, with an array for each input")
    return arrays


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "kiln-onnx",
        description="Import an ONNX model as a pipeline, which is named after the output file.",
        epilog="Other options, such as --target, go to `kiln build`. Put them last.",
        allow_abbrev=False,
    )

    def add_list(*names: str, **fields: Any) -> None:
        parser.add_argument(*names, action="append", default=[], **fields)

    parser.add_argument("model", type=Path, help="the .onnx file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="NAME.kiln builds a bundle; NAME.lua writes a manifest and NAME.weights.safetensors",
    )
    add_list(
        "--dim",
        type=dimension,
        metavar="NAME=VALUE",
        help="fix a free dimension at a number, or rename it; NAME may be INPUT:AXIS",
    )
    add_list(
        "--constant",
        type=constant,
        metavar="INPUT=VALUE",
        help="bind an input to a number, a list such as [1, 2], or a .npy file",
    )
    parser.add_argument(
        "--state",
        action="store_true",
        help="let a runner hold the cache, pairing past and present by their usual names",
    )
    add_list(
        "--tie",
        type=assignment,
        metavar="INPUT=OUTPUT",
        help="let a runner hold any other state, by feeding the output to the input",
    )
    parser.add_argument(
        "--last-logits", action="store_true", help="compute the logits of only the last position"
    )
    parser.add_argument(
        "--next-token", action="store_true", help="give a token chosen from those in their place"
    )
    parser.add_argument("--f16", action="store_true", help="store weights and activations in f16")
    add_list(
        "--sample",
        type=sample,
        metavar="FILE.npz",
        help="with --f16, inputs on which to measure each output's error against f32",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        metavar="SHARE",
        help="with --sample, keep enough layers in f32 that no error passes this, such as 0.01",
    )
    layers = parser.add_mutually_exclusive_group()
    layers.add_argument(
        "--f32-layers",
        type=int,
        default=0,
        metavar="N",
        help="with --f16, keep the first N convolutions and products in f32",
    )
    layers.add_argument(
        "--f32-layer", action="append", metavar="NODE", help="with --f16, keep this layer in f32"
    )
    add_list("--device", help="as for `kiln build`; samples run on the first")
    return parser


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = new_parser()
    arguments, for_build = parser.parse_known_args()
    if arguments.output.suffix not in (".kiln", ".c", ".lua"):
        parser.error("the output's name must end in .kiln, .c or .lua")
    if arguments.output.suffix != ".lua" or not arguments.sample:
        for_build += [word for device in arguments.device for word in ("--device", device)]
    if for_build and arguments.output.suffix == ".lua":
        parser.error(f"nothing is built for a .lua, so {for_build[0]} does not apply")
    if not arguments.output.parent.is_dir() or arguments.output.is_dir():
        parser.error(f"{arguments.output} must name a file in a folder that exists")
    if arguments.state and arguments.tie:
        parser.error("give --state or --tie, not both")
    for option in ("dim", "constant", "tie"):
        names = [name for name, _ in getattr(arguments, option)]
        if repeated := [name for name in names if names.count(name) > 1]:
            parser.error(f'--{option} gives "{repeated[0]}" twice')
    return arguments, for_build


def run_generator(*arguments: str | Path) -> int:
    with subprocess.Popen([GENERATOR, *arguments]) as generator:
        try:
            return generator.wait()
        finally:
            generator.terminate()


def write_output(imported: Imported, output: Path, for_build: list[str]) -> int:
    """The files get their names only when they are whole."""
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        manifest, weights = Path(folder, f"{output.stem}.lua"), Path(folder, imported.weights_file)
        manifest.write_text(imported.manifest.text, encoding="utf-8")
        imported.move_weights(weights)
        if output.suffix != ".lua":
            return run_generator("build", *for_build, "-o", output, "--", manifest)
        weights.replace(output.with_name(weights.name))
        manifest.replace(output)
        return 0


def report(imported: Imported) -> None:
    for name in imported.f32_layers if imported.errors else ():
        print(f"kept in f32: {name}")
    for name, error in imported.errors.items():
        print(f"error of {name}: {error:.2g} of its range")
    sys.stdout.flush()


def run(arguments: argparse.Namespace, for_build: list[str]) -> int:
    device = next((each for each in arguments.device if each.lower() != "all"), None)
    imported = import_model(
        arguments.model,
        arguments.output.stem,
        constants=dict(arguments.constant),
        dims=dict(arguments.dim),
        state=dict(arguments.tie) or arguments.state,
        last_logits=arguments.last_logits,
        next_token=arguments.next_token,
        start=trial_starter(int(device) if device and device.isdigit() else device),
        f16=arguments.f16,
        f32_layers=arguments.f32_layer or arguments.f32_layers,
        samples=arguments.sample,
        tolerance=arguments.tolerance,
    )
    report(imported)
    return write_output(imported, arguments.output, for_build)


def main() -> None:
    for number in STOPPING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        arguments, for_build = parse_arguments()
        sys.exit(run(arguments, for_build))
    except Error as error:
        sys.exit(f"kiln-onnx: {error}")
    except OSError as error:
        sys.exit(f"kiln-onnx: cannot write {arguments.output}: {error}")
    except Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        os.kill(os.getpid(), stopped.args[0])
