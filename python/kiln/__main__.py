"""The commands. `kiln` is the generator that the package carries."""

import os
import signal
import sys

from ._builder import GENERATOR


def main() -> None:
    os.execv(GENERATOR, ["kiln", *sys.argv[1:]])


def import_onnx() -> None:
    # Loading onnx takes a while, and Ctrl-C then should not print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from .onnx import command

    command.main()


if __name__ == "__main__":
    main()
