"""One kernel for bytes serves x86 processors with and without VNNI."""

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


def test_a_binary_runs_on_a_processor_that_lacks_vnni():
    require("qemu-x86_64")
    build_for({"POCL_KERNELLIB_NAME": "avx2"})
    about = Path("/proc/cpuinfo").read_text()
    vendor, name = (re.findall(rf"{key}\t: (.*)", about)[0] for key in ("vendor_id", "model name"))
    model = f"Haswell,vendor={vendor},model-id={name}"
    assert_exact({}, "qemu-x86_64", "-cpu", model)
