"""The context and the settings that these tests share. A module takes it with `k = layers.k`."""

import functools
import os
from pathlib import Path

import pytest
from harness import full
from harness import kiln as command

import kiln

MANIFEST = Path(__file__).resolve().with_name("layers.lua")
PROFILE = os.environ.get("KILN_TEST_PROFILE", "cpu")
DRAWS = int(os.environ.get("KILN_TEST_DRAWS", "32"))
IS_SIMULATED = bool(os.environ.get("KILN_TEST_ELEMENTS"))

each_type = pytest.mark.parametrize(
    "type", ["f32", pytest.param("f16", marks=full), pytest.param("bf16", marks=full)]
)


@functools.cache
def source_bundle(folder):
    command("build", MANIFEST, "--source-only", "--profile", PROFILE, "-o", folder / "layers.kiln")
    return folder / "layers.kiln"


@pytest.fixture(scope="module")
def k(tmp_path_factory):
    """Unless the bundle is prebuilt, it compiles only the kernels that a test launches."""
    device = os.environ.get("KILN_TEST_DEVICE")
    if prebuilt := os.environ.get("KILN_TEST_LAYERS"):
        return kiln.open(prebuilt, device=device)
    bundle = source_bundle(tmp_path_factory.getbasetemp())
    return kiln.open(bundle, device=device, bake_folder=os.environ["KILN_BAKE_FOLDER"])
