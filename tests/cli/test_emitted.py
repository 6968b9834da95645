"""Emitted kernels are for people to read."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, assert_same, build, execute, in_full, kiln, require, run, write

MANIFESTS = {"strategies": os.environ["KILN_STRATEGIES"], "own": ROOT / "tests/bundles/own.lua"}


@pytest.fixture(
    scope="module", params=["strategies-cpu", "strategies-gpu", *in_full("own-cpu", "own-gpu")]
)
def programs(request, tmp_path_factory):
    manifest, profile = request.param.split("-")
    folder = tmp_path_factory.mktemp("emitted")
    kiln("emit", MANIFESTS[manifest], "--profile", profile, "-o", folder)
    return sorted(folder.iterdir())


def test_lines_are_short_and_indented_by_their_braces(programs):
    for path in programs:
        depth = 0
        for line in path.read_text().splitlines():
            code = line.partition("//")[0].strip()
            assert len(line) <= 120, path.name
            if code and not code.startswith("#"):
                least = 4 * (depth - code.startswith("}"))
                assert len(line) - len(line.lstrip()) in (least, least + 4), (path.name, line)
                depth += code.count("{") - code.count("}")


def test_a_program_holds_only_what_it_uses(programs):
    require("clang-15")
    warnings = ["-Wunused-function", "-Wunused-variable", "-Wunused-macros", "-Werror"]
    language = ["-x", "cl", "-cl-std=CL1.2", "-target", "x86_64"]
    execute("clang-15", *language, "-fsyntax-only", "-Wno-everything", *warnings, *programs)
    for path in programs:
        source = path.read_text()
        for name in re.findall(r"^} (\w+);$|^INLINE \S+ (\w+)\(", source, re.MULTILINE):
            assert len(re.findall(rf"\b{''.join(name)}\b", source)) > 1, (path.name, name)
        assert not re.search(r"[*+] 0\b(?![.x])|\btrue \?", source), path.name


def test_a_long_expression_with_no_spaces_is_wrapped_and_keeps_its_meaning():
    expression = "(uint32_t)x" + "+1000001" * 400
    build(
        f'map "f" {{ inputs = "u8 x", output = "u32", expr = "{expression}", strategies = {{}} }}'
    )
    kiln("emit", "app.lua", "-o", "sources")
    (source,) = Path("sources").iterdir()
    assert max(map(len, source.read_text().splitlines())) <= 120
    assert_same(run("f", [np.uint8([3])], "", "app.kiln"), np.uint32([400_000_403]))


def test_nvidia_moves_a_vector_of_narrow_lanes_in_one_access():
    require("clang-15")
    write("app.lua", 'mul { types = { "u8", "i16" } } reduce { ops = { "sum" }, types = { "u8" } }')
    kiln("emit", "app.lua", "--profile", "nvidia", "-o", "sources")
    compiler = ["clang-15", "-x", "cl", "-target", "nvptx64-nvidia-nvcl", "-DGROUP=64", "-O3", "-S"]
    for name, access, least in [
        ("mul_u8_u8_to_u8_flat", "st", 1),
        ("mul_i16_i16_to_i16_flat", "st", 1),
        ("sum_u8_rows", "ld", 4),
    ]:
        ptx = execute(*compiler, f"sources/{name}.cl", "-o", "-").stdout
        assert len(re.findall(rf"{access}\.global(\.nc)?\.v4\.u32", ptx)) >= least, name
