"""The context that the library's tests share. A module takes it with `k = library.k`."""

import functools
import os
from pathlib import Path

import pytest
from harness import kiln as command

import kiln

MANIFEST = Path(__file__).resolve().with_name("library.lua")

large = pytest.mark.skipif(
    bool(os.environ.get("KILN_TEST_ELEMENTS")), reason="it is too large for a simulator"
)


@functools.cache
def source_bundle(folder):
    bundle, profile = folder / "library.kiln", os.environ.get("KILN_TEST_PROFILE", "cpu")
    command("build", MANIFEST, "--source-only", "--profile", profile, "-o", bundle)
    return bundle


@pytest.fixture(scope="module")
def k(tmp_path_factory):
    """Unless the bundle is prebuilt, it compiles only the kernels that a test launches."""
    device = os.environ.get("KILN_DEVICE")
    if prebuilt := os.environ.get("KILN_TEST_LIBRARY"):
        return kiln.open(prebuilt, device=device)
    bundle = source_bundle(tmp_path_factory.getbasetemp())
    return kiln.open(bundle, device=device, bake_folder=os.environ["KILN_BAKE_FOLDER"])
