"""The functions, options, manifests and tuning tables of release 0.1 still work."""

import os
import re
from pathlib import Path

import pytest
from harness import MUL, build, execute, inspect, kernel_names, kiln, no_device

RELEASE = Path(__file__).with_name("0.1")
SYMBOLS = set((RELEASE / "symbols.txt").read_text().split())
OPTIONS = [line.split() for line in (RELEASE / "options.txt").read_text().splitlines()]
SUCCESSORS = {
    # These sums wrapped.
    **{f"mean_{type}_general": f"mean_{type}_wide_general" for type in ("i64", "u64")},
    # softmax.strided replaced softmax.columns.
    **{
        f"{op}_{type}_columns": f"{op}_{type}_strided"
        for op in ("softmax", "log_softmax")
        for type in ("f16", "f32")
    },
}


def files(pattern):
    found = sorted(RELEASE.glob(pattern))
    assert found
    return pytest.mark.parametrize("path", found, ids=lambda path: path.stem)


def test_every_symbol_is_exported():
    listing = execute("nm", "--dynamic", "--defined-only", os.environ["KILN_LIBRARY"]).stdout
    assert not SYMBOLS - set(listing.split())


def test_the_program_calls_every_symbol():
    assert not SYMBOLS - set(re.findall(r"(kiln_\w+)\(", (RELEASE / "program.c").read_text()))


@pytest.mark.parametrize("line", OPTIONS, ids=lambda line: line[0])
def test_a_command_keeps_its_options(line):
    command, *options = line
    assert not set(options) - set(kiln(command, "--help").stdout.split())


@files("manifests/*.lua")
def test_a_manifest_gives_what_it_gave(path):
    kiln("build", path, "--source-only", "--profile", "gpu", "-o", "app.kiln", env=no_device())
    signatures = {
        f"{op['name']} {','.join(each['inputs'])}->{each['output']}" + " default" * each["default"]
        for op in inspect()["ops"]
        for each in op["signatures"]
    }
    released = path.with_suffix(".txt").read_text().splitlines()
    kernels = kernel_names()
    lost = set(released) - signatures - kernels
    assert not {name for name in lost if SUCCESSORS.get(name) not in kernels}


def test_a_retired_strategys_name_gives_its_successor():
    manifest = 'softmax { types = "f32", strategies = "columns" }'
    build(manifest, "--source-only", "--profile", "cpu", env=no_device())
    assert kernel_names() == {"softmax_f32_general", "softmax_f32_strided"}


@files("tuning/*.lua")
def test_a_tuning_table_builds(path):
    manifest = RELEASE / "manifests/strategies.lua"
    kiln("build", manifest, "--source-only", "--profile", path, "-o", "app.kiln", env=no_device())
    assert [target["profile"] for target in inspect()["targets"]] == [path.stem]
    assert f"profile {path.stem}" in build(MUL, "--profile", path).stdout
