"""With an empty driver cache, using a bundle starts no compiler and reads no more than it needs."""

import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    OPS_BUNDLE,
    assert_same,
    build,
    execute,
    full,
    require,
    run_arguments,
    write,
)

MANIFEST = """
mul { types = { "u8" }, strategies = { "flat" } }
reduce { ops = { "max" }, types = { "u8" }, strategies = { "rows" } }
"""
# A work-item usually takes thousands of elements on a CPU. This makes its grids large too.
SHORT_RUNS = """return {
  match = { kind = "cpu" }, ["map.general"] = { run = 1 }, ["map.flat"] = { run = 1 },
}"""


def traced(*command, options, **settings):
    require("strace")
    execute("strace", "-f", "-qq", "-o", "trace", *options, *command, **settings)
    return Path("trace").read_text()


def processes_started(op, inputs, arguments="", bundle="app.kiln"):
    """PoCL runs a linker for whatever it compiles, so no process means no compiling."""
    words = run_arguments(op, inputs, arguments, bundle)
    cold = {"POCL_CACHE_DIR": tempfile.mkdtemp(dir=Path.cwd())}
    trace = traced(KILN, *words, options=["-e", "trace=process"], env=cold)
    return re.findall(r"\b(?:v?fork|clone3?)\((?!.*CLONE_THREAD).*", trace)


@pytest.mark.parametrize("profile", ["short-runs.lua", pytest.param("gpu", marks=full)])
def test_no_process_starts_at_any_shape(profile):
    write("short-runs.lua", SHORT_RUNS)
    build(MANIFEST, "--profile", profile)
    # The last gives every strategy of mul more than 65,535 work-items.
    for shape in (1, 1), (7, 33), (300, 1000), (70_000, 130):
        values = np.random.default_rng(1).integers(0, 250, shape, np.uint8)
        for op, inputs, arguments, expected in [
            ("mul", [values, values], "", values * values),
            ("mul", [values, values[:, :1]], "", values * values[:, :1]),
            ("max", [values], "--axes 1", values.max(1)),
            ("max", [values], "", values.max()),
        ]:
            assert processes_started(op, inputs, arguments) == [], (op, shape)
            assert_same(np.load("out.npy"), expected)


def test_the_builders_settings_for_pocl_do_not_reach_the_bundle():
    build(MUL, "--no-cache", env={"POCL_WORK_GROUP_SPECIALIZATION": "0"})
    assert processes_started("mul", [np.ones(9, np.uint8)] * 2) == []


@pytest.mark.parametrize(
    ("op", "arguments"),
    [("reverse", "--axes 1"), ("permute", ""), ("pad", "--border 1"), ("sum", ""), ("softmax", "")],
)
def test_a_large_bundle_starts_no_process(op, arguments):
    values = np.ones((200, 300), np.float32)
    assert processes_started(op, [values], arguments, OPS_BUNDLE) == []


def test_the_detector_sees_a_compiler():
    build(MUL, "--source-only")
    assert processes_started("mul", [np.ones(3, np.uint8)] * 2, "--bake-folder baked")


def test_opening_a_bundle_reads_only_its_header_and_index():
    with open(OPS_BUNDLE, "rb") as file:
        header = file.read(40)
    index_size = int.from_bytes(header[12:16], "little")
    trace = traced(KILN, "inspect", OPS_BUNDLE, options=["-P", OPS_BUNDLE])
    sizes = re.findall(r"read\w*\(.* = (\d+)$", trace, re.MULTILINE)
    assert sum(map(int, sizes)) == len(header) + index_size
    assert "mmap" not in trace
