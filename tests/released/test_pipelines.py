"""The pipelines and weights that commit 9f99ca0 stored give the results that they gave."""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import OPS_BUNDLE, full
from harness import kiln as command

import kiln

RELEASE = Path(__file__).with_name("9f99ca0")
RESULTS = np.load(RELEASE / "results.npz")
MANIFESTS = {"app": ["sin", "shift", "features", "rank"], "model": ["model"], "erf": ["erf"]}
NAMES = [name for names in MANIFESTS.values() for name in names]


def check(bundles, names):
    k = kiln.open(*bundles, bake_folder=os.environ["KILN_BAKE_FOLDER"])
    for name in names:
        result = k[name](RESULTS[f"{name}.input"])
        for number, output in enumerate(result if isinstance(result, tuple) else [result]):
            actual, expected = np.asarray(output), RESULTS[f"{name}.output{number}"]
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), name
            np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("profile", ["cpu", pytest.param("gpu", marks=full)])
def test_a_stored_bundle_runs(profile):
    check([RELEASE / f"bundles/{profile}.kiln"], NAMES)


def test_its_names_keep_their_meaning_beside_todays_built_in_ops():
    bundles = [OPS_BUNDLE, RELEASE / "bundles/cpu.kiln"]
    check(bundles, ["sin", "erf"])
    command(
        "build",
        RELEASE / "manifests/strategies.lua",
        "--source-only",
        "--profile",
        "cpu",
        "-o",
        "new.kiln",
    )
    command("merge", "new.kiln", bundles[1], "-o", "merged.kiln")
    check(["merged.kiln"], NAMES)


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_a_stored_manifest_builds_and_runs(manifest):
    path = RELEASE / f"manifests/{manifest}.lua"
    command("build", path, "--source-only", "--profile", "cpu", "-o", "app.kiln")
    check(["app.kiln"], MANIFESTS[manifest])
