"""The `kiln-onnx` command."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from safetensors import SafetensorError

from .._builder import GENERATOR
from .._error import Error
from .importing import Imported, import_model


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        "kiln-onnx",
        description="Import an ONNX model as a pipeline, which is named after the output file.",
        epilog="Other options, such as --device and --target, go to `kiln build`. Put them last.",
        allow_abbrev=False,
    )
    parser.add_argument("model", type=Path, help="the .onnx file")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="NAME.kiln builds a bundle; NAME.lua writes a manifest and NAME.weights.safetensors",
    )
    parser.add_argument("--f16", action="store_true", help="store weights and activations in f16")
    parser.add_argument(
        "--f32-layers",
        type=int,
        default=0,
        metavar="N",
        help="with --f16, keep the first N convolutions and products in f32",
    )
    arguments, for_build = parser.parse_known_args()
    if arguments.output.suffix not in (".kiln", ".c", ".lua"):
        parser.error("the output's name must end in .kiln, .c or .lua")
    if for_build and arguments.output.suffix == ".lua":
        parser.error(f"nothing is built for a .lua, so {for_build[0]} does not apply")
    if not arguments.output.parent.is_dir() or arguments.output.is_dir():
        parser.error(f"{arguments.output} must name a file in a folder that exists")
    return arguments, for_build


def write_output(imported: Imported, output: Path, for_build: list[str]) -> int:
    """The files get their names only when they are whole."""
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        manifest, weights = Path(folder, f"{output.stem}.lua"), Path(folder, imported.weights_file)
        manifest.write_text(imported.manifest.text, encoding="utf-8")
        imported.save_weights(weights)
        if output.suffix != ".lua":
            command: list[str | Path] = [
                GENERATOR,
                "build",
                *for_build,
                "-o",
                output,
                "--",
                manifest,
            ]
            return subprocess.run(command, check=False).returncode
        weights.chmod(manifest.stat().st_mode)
        weights.replace(output.with_name(weights.name))
        manifest.replace(output)
        return 0


def main() -> None:
    arguments, for_build = parse_arguments()
    try:
        imported = import_model(
            arguments.model, arguments.output.stem, arguments.f16, arguments.f32_layers
        )
        sys.exit(write_output(imported, arguments.output, for_build))
    except Error as error:
        sys.exit(f"kiln-onnx: {error}")
    except (OSError, SafetensorError) as error:
        sys.exit(f"kiln-onnx: cannot write {arguments.output}: {error}")


if __name__ == "__main__":
    main()
