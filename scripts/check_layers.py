"""Checks that each folder of the runtime includes only the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = "base shape bundle op recipe engines pipeline driver bake context tensor plan".split()
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"')


def ordered_folders(runtime: Path) -> list[str]:
    """The layers, with each engine's folder in the table's order, before the table itself."""
    table = (runtime / "engines/meson.build").read_text().partition("]")[0]
    engines = [f"engines/{name}" for name in re.findall(r"^\s*'(\w+)',$", table, re.MULTILINE)]
    position = LAYERS.index("engines")
    return LAYERS[:position] + engines + LAYERS[position:]


def problems(runtime: Path) -> Iterator[str]:
    folders = ordered_folders(runtime)
    for path in sorted(runtime.rglob("*.[ch]")):
        folder = path.parent.relative_to(runtime).as_posix()
        if folder not in folders:
            yield f"{path}: {folder} is neither a layer nor a row in the table of engines"
            continue
        allowed = folders[: folders.index(folder) + 1]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if (match := INCLUDE.match(line)) and match[1].rpartition("/")[0] not in allowed:
                yield f"{path}:{number}: {folder} may include only {', '.join(allowed)}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
