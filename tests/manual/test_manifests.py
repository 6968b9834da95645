"""The manual's Lua and Python. Only the kernels that a test launches are compiled."""

import sys

import numpy as np
from harness import assert_same, build, execute, full, inspect, kernel_names, run, write
from manual import block
from numpy.lib.stride_tricks import sliding_window_view
from planned import floats, open_lazily, pipeline, safetensors

import kiln

PHOTO = np.random.default_rng(1).integers(0, 256, (30, 128, 3), np.uint8)


def test_the_state_of_a_manifest():
    runner = kiln.Runner(open_lazily(block("docs/state.md", "lua")))
    for x in [[1, 2]], [[3]]:
        runner.run({"x": x})
    state = runner.read()
    assert (state["past"].tolist(), state["total"].tolist()) == ([[0, 2, 6]], [6])


def test_the_step_of_a_decoder():
    runner = kiln.Runner(open_lazily(block("docs/generation.md", "lua")))
    qkv = np.zeros((1, 2, 6, 16), np.float32)
    qkv[0, :, 5] = [[2], [4]]
    assert runner.run({"qkv": qkv})["seen"][0, :, 0, 0].tolist() == [2, 3]


def test_the_built_in_ops():
    build(block("docs/manifest.md", "lua"), "--source-only", "--profile", "cpu")
    names = kernel_names()
    assert {"move1_rows2", "move4_rows2"} <= names and "move1_rows3" not in names


def test_the_own_ops():
    k = open_lazily(block("docs/own-ops.md", "lua"))
    a, b = floats(3), floats(3, seed=1)
    assert_same(k.normalize(PHOTO, a, b).numpy(), np.float16((PHOTO - a) * b))
    np.testing.assert_allclose(k.squared_distance(a, b), ((a - b) ** 2).sum(), rtol=1e-6)


def test_the_indexed_map():
    k = open_lazily(block("docs/indexed-ops.md", "lua", "overlay"))
    label, palette = np.uint8([[0, 1], [1, 0]]), np.uint8([[0, 0, 0], [10, 20, 30]])
    colours = palette[label.repeat(15, 0).repeat(64, 1)]
    assert_same(
        k.overlay(PHOTO, label, palette).numpy(), np.uint8(np.rint(PHOTO / 2 + colours / 2))
    )


def test_the_indexed_reduction():
    k = open_lazily(block("docs/indexed-ops.md", "lua", "local_deviation"))
    grey = PHOTO[..., 0].copy()
    windows = sliding_window_view(np.pad(grey, 2, "reflect"), (5, 5))
    np.testing.assert_allclose(k.local_deviation(grey), windows.std((2, 3)), rtol=1e-4)


def test_the_pipeline():
    k = open_lazily(block("docs/pipelines.md", "lua", "standardise"))
    means, planes = k.standardise(PHOTO, gain=0.02)
    np.testing.assert_allclose(means, PHOTO.mean((0, 1)), rtol=1e-6)
    expected = (PHOTO - PHOTO.mean((0, 1))).transpose(2, 0, 1) * 0.02
    np.testing.assert_allclose(planes, expected, atol=2e-3)
    assert k.standardise.trace(PHOTO).launches[-1].node in block("docs/pipelines.md", "", "GB/s")


def test_the_pipeline_that_computes_sizes():
    k, x = open_lazily(block("docs/pipelines.md", "lua", "whole_size")), floats(9, 4)
    assert_same(k.head(x).numpy(), x[:5] / 2)


def test_weights_and_an_included_file():
    x, bias = floats(2, 4), floats(4, seed=1)
    write("model.safetensors", safetensors({"encoder.bias": bias}))
    write("layers.lua", pipeline("return x + y", '"f32 x[n, 4]", "f32 y[4]"', name="shift"))
    job = pipeline('return op.shift(x, w["encoder.bias"])', '"f32 x[n, 4]"')
    k = open_lazily(block("docs/pipelines.md", "lua", "safetensors") + job)
    assert_same(k.job(x).numpy(), x + bias)


def test_the_camera_pipeline_is_one_launch():
    k = open_lazily(block("docs/images.md", "lua"))
    white = np.repeat(np.uint8([235, 128]), [4 * 10, 2 * 10])
    sizes = {"height": 4, "width": 8, "pitch": 10}
    expected = np.full((3, 640, 640), 114 / 255)
    expected[:, 160:480] = 1
    np.testing.assert_allclose(k.prepare(white, **sizes), expected, atol=1e-3)
    assert k.prepare.bind(white, **sizes).info.launches == 1


def test_the_residual_block_fuses_into_its_convolution():
    x, filters, bias = floats(1, 64, 4, 5), floats(64, 64, 3, 3, seed=1), floats(64, seed=2)
    write("block.safetensors", safetensors({"filters": filters, "bias": bias}))
    k = open_lazily(block("docs/layers.md", "lua"))
    windows = sliding_window_view(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))), (3, 3), (2, 3))
    y = np.einsum("nchwij,ocij->nohw", windows, filters) + bias[:, None, None] + x
    np.testing.assert_allclose(k.block(x), np.maximum(y, 0), atol=1e-3)
    assert not any(launch.strategy.startswith("map.") for launch in k.block.trace(x))


def test_the_tuning_table():
    write("my-gpu.lua", block("docs/tuning.md", "lua"))
    build('sum { types = { "f32" } }', "--source-only", "--profile", "my-gpu.lua")
    (target,) = inspect()["targets"]
    assert {kernel["group"] for kernel in target["kernels"]} == {256}


def test_the_template():
    """It stands in for gelu's, which takes the same inputs."""
    write("mine/map/gelu.cl", block("docs/internals.md", "", "takes("))
    build('gelu { types = { "f32" }, strategies = { "flat" } }', "--templates", "mine")
    x = floats(64) * 5
    assert_same(run("gelu", [x], bundle="app.kiln"), np.floor(x))


@full
def test_the_python_program():
    printed = execute(sys.executable, "-c", block("docs/python.md", "python")).stdout
    assert printed == 'mean { types = { "u8->f32" } }\n\n'


def test_the_quantised_layer():
    rng = np.random.default_rng(0)
    x, codes = rng.integers(0, 256, (3, 64), np.uint8), rng.integers(-9, 9, (64, 16), np.int8)
    scales, bias = np.full(16, 2.0**-6, np.float32), np.arange(16, dtype=np.float32)
    write("layer.safetensors", safetensors({"codes": codes, "scales": scales, "bias": bias}))
    result = open_lazily(block("docs/quantised.md", "lua")).layer(x).numpy()
    real = (np.int32(x) - 128) @ codes * scales + bias
    assert_same(result, np.uint8(np.clip(np.rint(real) + 3, 0, 255)))


def test_the_pipelines_that_read_a_size_and_loop():
    context = open_lazily(
        block("docs/control.md", "lua", "read_size") + block("docs/control.md", "lua", "loop")
    )
    feeds = {"x": np.float32([4, -1, 2])}
    assert kiln.Runner(context, "positives").run(feeds)["output"].tolist() == [4, 2]
    assert kiln.Runner(context, "halve").run(feeds)["sums"].tolist() == [2.5, 2.25]
