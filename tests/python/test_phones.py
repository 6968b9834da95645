"""What Kiln does for a phone's GPU, which the shim makes of this machine's device."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import (
    assert_same,
    build,
    execute,
    full,
    in_full,
    inspect,
    kernel_names,
    kiln,
    run,
    shim,
    write,
)

NEG = 'neg { types = "u8", strategies = "flat" }'
FILTER = 'filter { types = "f32" }'
START = """import kiln, numpy as np
k, x = kiln.open("app.kiln", bake_folder="baked"), np.ones(9, np.uint8)
"""


def logged(behaviour, code):
    """The output of the code, with a context `k` at hand, and the kinds of the shim's records."""
    env = shim(behaviour) | {"KILN_SHIM_LOG": "log"}
    env["LD_PRELOAD"] += " libOpenCL.so.1"  # Python would load it where the shim cannot see it.
    printed = execute(sys.executable, "-c", START + code, env=env).stdout
    return printed, Path("log").read_text().split()[::2]


@pytest.mark.parametrize("wait", ["y.numpy()", "k.finish()"])
def test_a_failed_launch_fails_every_later_wait(wait):
    build(NEG, "--profile", "cpu")
    code = f"""
print(k.neg(x).numpy()[0])
y = k.neg(k.neg(x))
for _ in range(2):
    try:
        {wait}
    except kiln.Error as error:
        print(error)"""
    first, *messages = logged("gpu-reset", code)[0].splitlines()
    assert first == "255" and len(messages) == 2
    assert all("a launch failed on the device with status -5" in each for each in messages)


@pytest.mark.parametrize(("every", "flushes"), [(0, 0), (2, 1500)])
def test_flushes_come_between_launches(every, flushes):
    build(NEG, "--profile", "cpu")
    code = f"""
k = kiln.open('app.kiln', flush_every={every})
for _ in range(3001):
    x = k.neg(x)
print(x.numpy()[0])"""
    printed, records = logged("integrated-gpu", code)
    assert printed == "255\n" and records.count("flush") == flushes


def test_a_gpu_gets_a_copy_of_a_read_only_array():
    build(NEG, "--profile", "cpu")
    code = """
np.save("x.npy", np.ones(4096, np.uint8))
tensors = [k.tensor(np.load("x.npy", mode), copy=False) for mode in ("r", "r+")]
np.load("x.npy", "r+")[0] = 7
print(*(each.numpy()[0] for each in tensors))"""
    assert logged("integrated-gpu", code)[0] == "1 7\n"
    assert logged("as-it-is", code)[0] == "7 7\n"


@pytest.mark.parametrize(
    ("manifest", "shapes", "products", "general"),
    [
        ('matmul { types = "f32", strategies = {} }', [(800, 800)] * 2, 800**3, True),
        *in_full(
            ('matmul { types = "f32" }', [(1400, 1400)] * 2, 1400**3, False),
            (
                'attention { types = "f32", strategies = {} }',
                [(192, 512)] * 3,
                192**2 * 528 * 32,
                True,
            ),
            (FILTER, [(700, 700), (31, 31)], 700**2 * 31**2, True),
        ),
    ],
)
def test_a_launch_keeps_to_the_profiles_multiply_adds(manifest, shapes, products, general):
    build(manifest, "--profile", "mali")
    op = manifest.split()[0]
    inputs = [np.random.default_rng(0).integers(0, 3, each).astype(np.float32) for each in shapes]
    whole = run(op, inputs, bundle="app.kiln")
    env = shim("integrated-gpu") | {"KILN_SHIM_LOG": "log"}
    assert_same(run(op, inputs, bundle="app.kiln", env=env), whole)
    least = products / (2**24 * (8 if general else 64))
    assert 2 < least <= Path("log").read_text().count("launch") <= 2 * least


@full
def test_nvidias_name_under_another_driver_gets_no_tensor_cores():
    manifest, env = 'matmul { types = "f16" }', shim("nvidia-by-name")
    assert "profile nvidia" in build(manifest, env=env).stdout
    assert any("tiles" in name for name in kernel_names())
    assert not any("mma" in name for name in kernel_names())
    assert "sm_87" not in str(inspect())
    build(manifest, "--source-only")
    code = "x = np.ones((256, 256), np.float16); print(k.matmul.trace(x, x))"
    assert "product.tiles" in logged("nvidia-by-name", code)[0]


def test_no_image_op_calls_fma():
    manifest = "".join(
        f'{op} {{ types = "u8" }}\n' for op in ("resize", "warp", "separable_filter", "yuv_to_rgb")
    )
    for profile in ("adreno", "cpu"):
        kiln("emit", write("app.lua", manifest), "--profile", profile, "-o", profile)
        source = "".join(each.read_text() for each in Path(profile).glob("*.cl"))
        assert "multiply_add" in source and not re.search(r"\bfma\(", source)
