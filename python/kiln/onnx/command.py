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
from .context_model import write_context_model
from .importing import Imported, Source, import_model
from .loading import Reader, load
from .model import trial_starter
from .names import identifier
from .partition import partition_of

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
        epilog="Other options, such as --target and --answers, go to `kiln build`. Put them last.",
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
        help="NAME.kiln builds a bundle; NAME.lua writes a manifest and NAME.weights.safetensors; "
        "NAME.onnx builds a model for Kiln's provider in ONNX Runtime",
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
    parser.add_argument(
        "--f16-arithmetic",
        action="store_true",
        help="with --f16, let a phone's GPU multiply in f16 too",
    )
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
    if arguments.output.suffix not in (".kiln", ".c", ".lua", ".onnx"):
        parser.error("the output's name must end in .kiln, .c, .lua or .onnx")
    if arguments.output.resolve() == arguments.model.resolve():
        parser.error("the output would replace the model")
    changes_ports = (
        arguments.state or arguments.tie or arguments.last_logits or arguments.next_token
    )
    if changes_ports and arguments.output.suffix == ".onnx":
        parser.error("a .onnx keeps the model's inputs and outputs, so it has no state or token")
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


def write_manifest(imported: Imported, manifest: Path) -> Path:
    """Gives the file of weights, which lies beside it."""
    manifest.write_text(imported.manifest.text, encoding="utf-8")
    imported.move_weights(weights := manifest.with_name(imported.weights_file))
    return weights


def report(imported: Imported) -> None:
    for name in imported.f32_layers if imported.errors else ():
        print(f"kept in f32: {name}")
    for name, error in imported.errors.items():
        print(f"error of {name}: {error:.2g} of its range")
    sys.stdout.flush()


def imported_as(stem: str, model: Source, arguments: argparse.Namespace, **own: Any) -> Imported:
    device = next((each for each in arguments.device if each.lower() != "all"), None)
    shared = {
        "start": trial_starter(int(device) if device and device.isdigit() else device),
        "f16": arguments.f16,
        "f16_arithmetic": arguments.f16_arithmetic,
        "f32_layers": arguments.f32_layer or arguments.f32_layers,
        "samples": arguments.sample,
        "tolerance": arguments.tolerance,
    }
    imported = import_model(model, stem, **shared | own)
    report(imported)
    return imported


def make_pipeline(arguments: argparse.Namespace, for_build: list[str], folder: Path) -> int:
    output = arguments.output
    imported = imported_as(
        output.stem,
        arguments.model,
        arguments,
        constants=dict(arguments.constant),
        dims=dict(arguments.dim),
        state=dict(arguments.tie) or arguments.state,
        last_logits=arguments.last_logits,
        next_token=arguments.next_token,
    )
    weights = write_manifest(imported, manifest := folder / f"{output.stem}.lua")
    if output.suffix != ".lua":
        return run_generator("build", *for_build, "-o", output, "--", manifest)
    weights.replace(output.with_name(weights.name))
    manifest.replace(output)
    return 0


def make_context_model(arguments: argparse.Namespace, for_build: list[str], folder: Path) -> int:
    path, output = arguments.model, arguments.output
    model, reader = load(path), Reader(path)
    partition = partition_of(
        model, reader, str(path), dict(arguments.constant), dict(arguments.dim)
    )
    if not partition.parts:
        raise Error("\n".join([f"Kiln can run none of {path}", *partition.lacks.lines()]))
    if left := partition.lacks.lines():
        count = len(partition.parts)
        print(
            f"Kiln runs {count} part{'s' * (count > 1)}. ONNX Runtime runs these:", *left, sep="\n"
        )
        if arguments.sample or arguments.f32_layer or arguments.f32_layers:
            raise Error("--sample and the choice of f32 layers need a model that Kiln runs whole")
    names = [f"{identifier(output.stem)[:40]}_{at + 1}" for at in range(len(partition.parts))]
    for name, part in zip(names, partition.parts, strict=True):
        write_manifest(imported_as(name, part, arguments, path=path), folder / f"{name}.lua")
    manifest, bundle = folder / "parts.lua", folder / "parts.kiln"
    manifest.write_text("".join(f'include "{name}.lua"\n' for name in names))
    if status := run_generator("build", *for_build, "-o", bundle, "--", manifest):
        return status
    write_context_model(model, reader, partition, names, bundle, output)
    return 0


def run(arguments: argparse.Namespace, for_build: list[str]) -> int:
    """The files get their names only when they are whole."""
    make = make_context_model if arguments.output.suffix == ".onnx" else make_pipeline
    with tempfile.TemporaryDirectory(dir=arguments.output.parent) as folder:
        return make(arguments, for_build, Path(folder))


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
