"""The contexts of the library's tests. A module takes one with `k = library.having("resize")`."""

import functools
import os
from pathlib import Path

import pytest
from harness import full, no_device
from harness import kiln as command

import kiln

FOLDER = Path(__file__).resolve().parent
ENTRIES = {
    line.split()[0]: line
    for line in (FOLDER / "library.lua").read_text().splitlines()
    if "{ types" in line
}

large = pytest.mark.large


def cases(quick, others):
    """The words of both texts, as a test's parameters. The others are in the full suite."""
    return [*quick.split(), *(pytest.param(name, marks=full) for name in others.split())]


@functools.cache
def source_bundle(folder, name):
    manifest, bundle = FOLDER / "own.lua", folder / f"{name}.kiln"
    if name != "own":
        manifest = folder / f"{name}.lua"
        manifest.write_text(ENTRIES[name])
    profile = os.environ.get("KILN_TEST_PROFILE", "cpu")
    # With a device, the build would test-compile kernels that no test launches.
    command("build", manifest, "--source-only", "--profile", profile, "-o", bundle, env=no_device())
    return bundle


def having(*names):
    """A fixture with these ops of library.lua, or all of them. "own" stands for own.lua."""

    @pytest.fixture(scope="module")
    def k(tmp_path_factory):
        """Unless the bundle is prebuilt, it compiles only the kernels that a test launches."""
        device = os.environ.get("KILN_TEST_DEVICE")
        if prebuilt := os.environ.get("KILN_TEST_LIBRARY"):
            return kiln.open(prebuilt, device=device)
        bundles = [source_bundle(tmp_path_factory.getbasetemp(), name) for name in names or ENTRIES]
        return kiln.open(*bundles, device=device, bake_folder=os.environ["KILN_BAKE_FOLDER"])

    return k
