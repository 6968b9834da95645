"""The phones' kernels that multiply in f16, on the drivers that can run them."""

import drivers
import numpy as np
import pytest
from harness import ROOT, full, kiln, run, write
from numpy.lib.stride_tricks import sliding_window_view

pytestmark = full

MANIFEST = ROOT / "tests/drivers/f16-arithmetic.lua"


def windows(x):
    return sliding_window_view(np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 3), (1, 2))


def four_bits(x, codes, scales):
    weights = np.stack([codes % 16, codes // 16], -1).reshape(len(codes), -1) - 8
    return x @ (weights * scales.repeat(32, 1)).T


def attend(q, k, v):
    weights = np.exp(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[2]))
    return weights / weights.sum(2, keepdims=True) @ v


# The long sum would be far past the bound if it were all in f16.
CALLS = [
    ("product", [(37, 20012), (20012, 24)], np.matmul),
    (
        "dense",
        [(2, 9, 7, 24), (18, 3, 3, 24)],
        lambda x, f: np.einsum("nhwcyx,oyxc->nhwo", windows(x), f),
    ),
    (
        "depthwise",
        [(2, 9, 7, 16), (3, 3, 1, 16)],
        lambda x, f: np.einsum("nhwcyx,yxic->nhwc", windows(x), f),
    ),
    ("four_bits", [(21, 96), (30, 48), (30, 3)], four_bits),
    ("attend", [(3, 35, 40), (3, 51, 40), (3, 51, 40)], attend),
    ("attend", [(3, 2, 40), (3, 301, 40), (3, 301, 40)], attend),
]


def errors(manifest, profile, env):
    """Of each call, as a share of its result's norm."""
    kiln(
        "build", manifest, "--profile", profile, "--strict", "-o", "app.kiln", env=env, timeout=1800
    )
    rng, found = np.random.default_rng(0), []
    for name, shapes, reference in CALLS:
        inputs = [np.float16(rng.normal(size=shape)) for shape in shapes]
        if name == "four_bits":
            inputs[1] = rng.integers(0, 256, shapes[1], np.uint8)
        exact = reference(*map(np.float64, inputs))
        actual = run(name, inputs, bundle="app.kiln", env=env)
        found.append(np.linalg.norm(actual - exact) / np.linalg.norm(exact))
    return np.array(found)


@pytest.mark.parametrize("profile", ["mali", "freedreno"])
def test_each_layer_multiplies_in_f16_and_stays_near_the_reference(profile):
    found = errors(MANIFEST, profile, drivers.from_conda("intel-cpu").env)
    assert (found > 5e-5).all() and (found < 1.5e-3).all(), found


def test_both_the_manifest_and_the_profile_must_ask_for_it():
    env = drivers.from_conda("intel-cpu").env
    plain = write("plain.lua", MANIFEST.read_text().replace("f16_arithmetic = true,", ""))
    assert errors(plain, "mali", env).max() < 1e-5
    assert errors(MANIFEST, "powervr", env).max() < 1e-5


def test_a_driver_with_no_f16_arithmetic_multiplies_in_f32():
    if "3.1" not in kiln("devices").stdout:
        pytest.skip("the default driver is not PoCL 3.1")
    assert errors(MANIFEST, "mali", {}).max() < 1e-5


def test_a_wide_depthwise_window_is_summed_in_f32():
    env = drivers.from_conda("intel-cpu").env
    wide = write("wide.lua", MANIFEST.read_text().replace("f[3, 3, 1, 16]", "f[31, 31, 1, 16]"))
    kiln("build", wide, "--profile", "mali", "-o", "app.kiln", env=env)
    x, f = np.ones((1, 29, 29, 16), np.float16), np.full((31, 31, 1, 16), 1 / 961, np.float16)
    np.testing.assert_allclose(
        run("depthwise", [x, f], bundle="app.kiln", env=env), 29**2 * float(f.max()), 1e-5
    )


def test_an_infinite_value_stays_so_among_an_odd_count_of_keys():
    env = drivers.from_conda("intel-cpu").env
    kiln("build", MANIFEST, "--profile", "mali", "-o", "app.kiln", env=env)
    q, k, v = (np.ones((1, count, 40), np.float16) for count in (1, 3, 3))
    v[0, 2] = np.inf
    assert np.isposinf(run("attend", [q, k, v], bundle="app.kiln", env=env)).all()


def test_they_pass_a_check_on_mesa():
    kiln("build", MANIFEST, "--source-only", "--profile", "panfrost", "-o", "source.kiln")
    driver = drivers.llvmpipe("mesa-unstable")
    driver.bake("source.kiln", "--strict")
    report = driver.check()
    assert all(each["compared"] > 0 for each in report["pipelines"])
