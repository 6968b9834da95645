"""The functions, options, manifests and tuning tables of each release still work."""

import os
import re
from pathlib import Path

import pytest
from harness import MUL, build, execute, inspect, kernel_names, kiln, no_device

FOLDER = Path(__file__).parent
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
    found = sorted(FOLDER.glob(pattern))
    assert found
    return pytest.mark.parametrize("path", found, ids=lambda path: str(path.relative_to(FOLDER)))


@files("*/symbols.txt")
def test_every_symbol_is_exported(path):
    listing = execute("nm", "--dynamic", "--defined-only", os.environ["KILN_LIBRARY"]).stdout
    assert not set(path.read_text().split()) - set(listing.split())


@files("*/symbols.txt")
def test_the_programs_call_every_symbol(path):
    programs = "".join(program.read_text() for program in FOLDER.glob("*/program.c"))
    assert not set(path.read_text().split()) - set(re.findall(r"(kiln_\w+)\(", programs))


@files("*/options.txt")
def test_each_command_keeps_its_options(path):
    for line in path.read_text().splitlines():
        command, *options = line.split()
        assert not set(options) - set(kiln(command, "--help").stdout.split()), command


@files("0.1/manifests/*.lua")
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


@files("*/tuning/*.lua")
def test_a_tuning_table_builds(path):
    manifest = path.parents[1] / "manifests/strategies.lua"
    kiln("build", manifest, "--source-only", "--profile", path, "-o", "app.kiln", env=no_device())
    assert [target["profile"] for target in inspect()["targets"]] == [path.stem]
    assert f"profile {path.stem}" in build(MUL, "--profile", path).stdout
