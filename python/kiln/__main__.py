"""The `kiln` command, which is the generator that the package carries."""

import os
import sys

from ._builder import GENERATOR


def main() -> None:
    os.execv(GENERATOR, ["kiln", *sys.argv[1:]])


if __name__ == "__main__":
    main()
