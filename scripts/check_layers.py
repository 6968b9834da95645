"""Checks that the code is layered: no files or folders that lie side by side depend in a circle.

A folder depends on whatever its files include, require or import. The runtime's folders must also
keep a set order, so that nothing which plans can reach a device.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

TREES = ["runtime", "gen", "templates", "python", "provider"]
RUNTIME_ORDER = (
    "base shape bundle op recipe engines pipeline driver bake context tensor plan runner probe"
)

C_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]*)"', re.MULTILINE)
LUA_REQUIRE = re.compile(r'(?<![\w.:])require\("([\w.]+)"\)')
TEMPLATE_INCLUDE = re.compile(r'\binclude\("([^"]*)"')

# Why each file or folder depends on each other one.
Graph = defaultdict[Path, dict[Path, str]]


def found_in(folders: list[Path], names: list[str]) -> Iterator[Path]:
    for name in names:
        yield from [folder / name for folder in folders if (folder / name).is_file()][:1]


def python_imports(path: Path, text: str) -> Iterator[Path]:
    """Those that only a type checker reads count too."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                modules = [source / alias.name / "__init__", source / alias.name, source]
                files = [f"{module}{suffix}" for module in modules for suffix in (".py", ".pyi")]
                yield next(found_in([Path()], files), source / "__init__.py")


def dependencies(path: Path) -> Iterator[Path]:
    if path.suffix in (".c", ".h"):
        headers = C_INCLUDE.findall(path.read_text())
        yield from found_in([path.parent, Path("gen"), Path("runtime")], headers)
    elif path.suffix in (".lua", ".cl"):
        text = path.read_text()
        modules = [name.replace(".", "/") + ".lua" for name in LUA_REQUIRE.findall(text)]
        yield from found_in([Path("gen/lua"), Path("templates")], modules)
        yield from found_in([Path("templates")], TEMPLATE_INCLUDE.findall(text))
    elif path.suffix in (".py", ".pyi"):
        yield from python_imports(path, path.read_text())


def add_dependency(graph: Graph, user: Path, used: Path) -> None:
    """It counts between the two files or folders at which the paths part."""
    shared = Path()
    for own, other in zip(user.parts, used.parts, strict=False):
        if own != other:
            graph[shared / own].setdefault(shared / other, f"{user} uses {used}")
            return
        shared /= own


def folder_orders() -> dict[Path, list[str]]:
    engines = Path("runtime/engines/meson.build").read_text().partition("]")[0]
    return {
        Path("runtime"): RUNTIME_ORDER.split(),
        Path("runtime/engines"): re.findall(r"^\s*'(\w+)',$", engines, re.MULTILINE),
    }


def circles(graph: Graph) -> Iterator[str]:
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            reasons = [graph[user].pop(used) for user, used in pairwise(error.args[1][::-1])]
            yield "\n  ".join(["These depend in a circle:", *reasons])


def problems() -> Iterator[str]:
    graph: Graph = defaultdict(dict)
    for parent, names in folder_orders().items():
        for folder in sorted(parent.iterdir()):
            if folder.is_dir() and folder.name not in names:
                yield f"{folder} has no place in the order of {parent}: {', '.join(names)}"
        for earlier, later in pairwise(parent / name for name in names):
            graph[later][earlier] = f"{later} comes after {earlier}"
    for tree in TREES:
        for path in sorted(Path(tree).rglob("*")):
            for used in dependencies(path):
                add_dependency(graph, path, used)
    yield from circles(graph)


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
