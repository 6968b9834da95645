"""The manual's shell commands, as they are written."""

import json
import re
from pathlib import Path

import numpy as np
from harness import MUL, NEG, OPS_BUNDLE, ROOT, assert_same, build, full, inspect, square, write
from manual import block, general_only, shell

PHOTO = np.random.default_rng(1).integers(0, 256, (5, 7, 3), np.uint8)


def test_the_readme():
    write("app.lua", general_only(block("README.md", "lua")))
    np.save("photo.npy", PHOTO)
    mean, scale = np.float32([120, 110, 100]), np.float32([0.5, 0.25, 0.1])
    np.save("mean.npy", mean)
    np.save("scale.npy", scale)
    shell(block("README.md", "sh", "kiln run"))
    assert_same(np.load("input.npy"), np.float16((PHOTO - mean) * scale))


def test_the_man_page():
    example = re.search(r"\.nf\n(.*)\.fi", (ROOT / "docs/kiln.1").read_text(), re.S)[1]
    np.save("photo.npy", PHOTO)
    shell(example.replace(r"\(aq", "'").replace(r"\-", "-"))
    assert_same(np.load("mirrored.npy"), PHOTO[:, ::-1])


def test_kiln_run():
    x = np.float32([-7, 0.5, 7])
    for name, array in {"photo": PHOTO, "a": PHOTO, "b": PHOTO[::-1], "x": x}.items():
        np.save(f"{name}.npy", array)
    # No default bundle is installed.
    shell(block("docs/command.md", "sh").replace("\n", ' --bundle "$OPS"\n'), OPS=OPS_BUNDLE)
    assert_same(np.load("mirrored.npy"), PHOTO[:, ::-1])
    assert_same(np.load("product.npy"), np.uint8(PHOTO / 255 * PHOTO[::-1] + 0.5))
    np.testing.assert_allclose(np.load("means.npy"), PHOTO.mean((0, 1)), rtol=1e-6)
    assert_same(np.load("padded.npy"), np.pad(PHOTO, ((2, 2), (2, 2), (0, 0)), "reflect"))
    assert_same(np.load("clamped.npy"), np.float32([0, 0.5, 6]))
    assert_same(np.load("codes.npy"), np.uint8([0, 138, 255]))


def test_an_own_op():
    write("app.lua", general_only(block("docs/own-ops.md", "lua")))
    np.save("image.npy", np.float32([0.7, 0.9]))
    shell(block("docs/own-ops.md", "sh"))
    assert_same(np.load("mask.npy"), np.uint8([0, 255]))


def test_a_pipeline():
    write("app.lua", general_only(block("docs/pipelines.md", "lua", "standardise")))
    np.save("photo.npy", PHOTO)
    printed = shell(block("docs/pipelines.md", "sh"))
    planes = (PHOTO - PHOTO.mean((0, 1))).transpose(2, 0, 1) * 0.02
    np.testing.assert_allclose(np.load("planes.npy"), planes, atol=2e-3)
    heading = block("docs/pipelines.md", "", "GB/s").splitlines()[0]
    assert heading.split() in [line.split() for line in printed.splitlines()]
    assert Path("standardise.dot").read_text().startswith("digraph")


def test_baking_on_the_target():
    build(NEG, "--tag", "board", output="board.kiln")
    write("app.lua", MUL)
    shell(block("docs/deployment.md", "sh", "kiln-bake"))
    assert len(inspect()["targets"]) == 2
    square()


def test_checking_a_bundle():
    model = 'pipeline "model" { inputs = "u8 x[n]", body = function(op, x) return x * x end }'
    write("app.lua", MUL + general_only(model))
    shell(block("docs/checks.md", "sh"))
    report = json.loads(Path("report.json").read_text())
    assert [kernel["result"] for kernel in report["kernels"]] == ["passed"]
    assert [pipeline["gave_answers"] for pipeline in report["pipelines"]] == [True]
    square()


@full
def test_tuning():
    write("app.lua", 'neg { types = { "f32" }, strategies = { "flat" } }')
    shell(block("docs/tuning.md", "sh", "app.lua"))
    assert inspect()["targets"][0]["profile"] == "my-gpu"
