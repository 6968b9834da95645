"""The calls of docs/onnx.md at commit 9f99ca0."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
from harness import execute, inspect, kiln

import kiln.onnx as importer

MODEL = Path(__file__).with_name("model.onnx")
RESULTS = np.load(MODEL.with_name("results.npz"))
INPUTS, EXPECTED = {"x": RESULTS["model.input"]}, RESULTS["model.output0"]
BAKED = os.environ["KILN_BAKE_FOLDER"]


def test_a_model_is_built_and_run():
    model = importer.build(MODEL, device="cpu", bake_folder=BAKED)
    np.testing.assert_allclose(model.run(INPUTS)["y"], EXPECTED, atol=1e-5)
    np.testing.assert_allclose(np.asarray(model.bind(INPUTS)()), EXPECTED, atol=1e-5)
    np.testing.assert_allclose(np.asarray(model.op(INPUTS["x"])), EXPECTED, atol=1e-5)
    assert list(model.trace(INPUTS)) and "include" in model.context.manifest()
    assert (list(model.inputs), list(model.outputs)) == (["x"], ["y"])


def test_keywords():
    model = importer.build(onnx.load(MODEL), f16=True, f32_layers=1, bake_folder=BAKED)
    np.testing.assert_allclose(model.run(INPUTS)["y"], EXPECTED, atol=1e-2)
    model = importer.build(MODEL, constants=INPUTS, bake_folder=BAKED)
    np.testing.assert_allclose(model.run({})["y"], EXPECTED, atol=1e-5)


def test_the_command_writes_a_manifest():
    options = ["--f16", "--f32-layers", "1"]
    execute(sys.executable, "-m", "kiln.onnx", MODEL, "-o", "net.lua", *options)
    assert Path("net.weights.safetensors").exists()
    kiln("build", "net.lua", "--source-only", "--profile", "cpu", "-o", "app.kiln")
    assert "net" in [pipeline["name"] for pipeline in inspect()["pipelines"]]
