"""`kiln inspect` and `kiln verify`, and what is said of a bundle that cannot serve."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    MUL,
    assert_same,
    build,
    failure,
    inspect,
    kiln,
    no_device,
    run,
    run_failure,
    shim,
    square_failure,
    write,
)


@pytest.fixture(autouse=True)
def bundle(in_empty_folder):
    build(MUL)
    return Path("app.kiln").read_bytes()


def altered(bundle, at):
    changed = bytearray(bundle)
    changed[at] ^= 1
    return changed


def test_inspect_lists_ops_and_devices(bundle):
    listing = inspect()
    (op,), (target,) = listing["ops"], listing["targets"]
    assert (listing["format"], listing["bytes"]) == (1, len(bundle))
    assert (op["name"], op["signatures"][0]["inputs"]) == ("mul", ["u8", "u8"])
    assert [kernel["strategy"] for kernel in target["kernels"]] == ["map.general"]
    assert target["identity"]["device_name"] in kiln("devices").stdout
    summary = kiln("inspect", "app.kiln", env=no_device()).stdout
    assert "u8,u8->u8" in summary and target["identity"]["driver_version"] in summary


def test_verify_loads_every_kernel():
    assert "all 1 kernels load" in kiln("verify", "app.kiln").stdout


DAMAGE = {
    "is empty": lambda _: b"",
    "is not a Kiln bundle": lambda _: MUL,
    "is truncated": lambda bundle: bundle[:-1],
    "text mode": lambda bundle: bundle.replace(b"\r\n", b"\n"),
    "header's checksum": lambda bundle: altered(bundle, 13),
    "index's checksum": lambda bundle: altered(bundle, 100),
    "its checksum does not match": lambda bundle: altered(bundle, -100),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(bundle, cause):
    write("bad.kiln", DAMAGE[cause](bundle))
    for message in square_failure("bad.kiln"), failure("verify", "bad.kiln"):
        assert "bad.kiln" in message and cause in message


def test_a_missing_bundle_is_named():
    assert "gone.kiln: No such file" in square_failure("gone.kiln")


def test_another_driver_is_refused_with_the_string_that_differs():
    version = inspect()["targets"][0]["identity"]["driver_version"]
    difference = f'(driver_version is "{version}" in the bundle but "99.0" here)'
    assert difference in square_failure(env=shim("new-driver"))
    assert difference in failure("verify", "app.kiln", env=shim("new-driver"))


def test_a_run_with_no_device_says_so():
    assert "no OpenCL device" in square_failure(env=no_device())


def test_a_missing_kernel_gives_the_line_that_adds_it():
    values = np.int32([1, -2])
    message = run_failure("neg", [values], bundle="app.kiln")
    assert message.startswith("app.kiln has no kernel for neg on i32")
    build(MUL + message.partition("add to the manifest: ")[2], "--source-only")
    assert_same(run("neg", [values], "--bake-folder baked", "app.kiln"), -values)
