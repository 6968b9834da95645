"""Products are exact with each of x86's instruction sets. One kernel for bytes serves processors
with and without VNNI."""

import itertools
import platform
import re
from pathlib import Path

import numpy as np
import pytest
from harness import KILN, assert_same, build, execute, full, require, run_arguments, shim

pytestmark = [full, pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs x86")]

# The runtime asks the processor for VNNI only if the device is the CPU.
HIDDEN = shim("integrated-gpu")


def assert_exact(env, *prefix):
    rng = np.random.default_rng(0)
    x, w = rng.choice(np.uint8([0, 255]), (50, 333)), rng.choice(np.int8([-128, 127]), (333, 90))
    words = run_arguments("matmul", [x, w], "--trace", "app.kiln")
    result = execute(*prefix, KILN, *words, env=env)
    assert "product.dots" in result.stdout + result.stderr
    assert_same(np.load("out.npy"), np.int32(x) @ np.int32(w))


def build_for(env):
    manifest = 'matmul { types = "u8,i8->i32", strategies = "product.dots" }'
    build(manifest, "--strict", "--profile", "cpu", env=env)


@pytest.mark.parametrize("hides_vnni", [False, True])
@pytest.mark.parametrize("library", ["", "avx2", "sse2"])
def test_each_instruction_set_gives_exact_sums(library, hides_vnni):
    env = (HIDDEN if hides_vnni else {}) | ({"POCL_KERNELLIB_NAME": library} if library else {})
    build_for(env)
    assert_exact(env)


@pytest.mark.parametrize("library", ["", "avx2"])
def test_floats_are_exact_for_each_last_block_of_rows(library):
    env = {"POCL_KERNELLIB_NAME": library} if library else {}
    build('matmul { types = "f32", strategies = "product.blocks" }', "--profile", "cpu", env=env)
    rng = np.random.default_rng(0)
    for rows, order in itertools.product([2, 4, *range(13, 19)], "CF"):
        x, w = (np.float32(rng.integers(-9, 10, shape)) for shape in [(rows, 333), (333, 282)])
        words = run_arguments("matmul", [x, np.asarray(w, order=order)], "--trace", "app.kiln")
        result = execute(KILN, *words, env=env)
        assert "product.blocks" in result.stdout + result.stderr
        assert_same(np.load("out.npy"), x @ w)


def test_a_binary_runs_on_a_processor_that_lacks_vnni():
    require("qemu-x86_64")
    build_for({"POCL_KERNELLIB_NAME": "avx2"})
    about = Path("/proc/cpuinfo").read_text()
    vendor, name = (re.findall(rf"{key}\t: (.*)", about)[0] for key in ("vendor_id", "model name"))
    model = f"Haswell,vendor={vendor},model-id={name}"
    assert_exact({}, "qemu-x86_64", "-cpu", model)
