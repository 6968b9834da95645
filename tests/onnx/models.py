"""Makes small models from ONNX's text form, and compares Kiln's results with ONNX Runtime's."""

import os
import re
import sys
from collections import Counter

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import execute
from onnx import numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as ort_state

import kiln.onnx
from kiln.onnx.importing import import_model

BAKED = os.environ["KILN_BAKE_FOLDER"]
DEVICE = os.environ.get("KILN_TEST_DEVICE")

ORT_ERRORS = tuple(
    getattr(ort_state, name)
    for name in ("Fail", "InvalidArgument", "InvalidGraph", "NotImplemented", "RuntimeException")
)

onnxruntime.set_default_logger_severity(4)


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def parse(text, opset=17, **initializers):
    """`text` is a graph without its name."""
    header = (
        f'<ir_version: 10, opset_import: ["" : {opset}, "own" : 1, "com.microsoft" : 1]> model '
    )
    model = onnx.parser.parse_model(header + text)
    for name, values in initializers.items():
        array = np.asarray(values)
        array = array.astype(np.float32) if array.dtype == float else array
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def build(model, **options):
    """Only the kernels that a test launches are compiled."""
    return kiln.onnx.build(model, bake_folder=BAKED, device=DEVICE, **options)


def calls(model, **options):
    """How often the model's manifest calls each op."""
    text = import_model(model, "m", **options).manifest.text
    return Counter(re.findall(r"t\[\d+\] = (?:\{ )?op\.(\w+)\(", text))


def waits(built, feeds):
    return sum(entry.strategy == "wait" for entry in built.trace(feeds))


def message_of(model, **options):
    with pytest.raises(kiln.Error) as raised:
        import_model(model, "m", **options)
    return str(raised.value)


def session_of(model):
    """It runs the graph as it is written."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def assert_agrees(model, *all_feeds, f16=False):
    """Runs every set of inputs from one bundle. Gives the built model."""
    session = session_of(model)
    built = build(model, f16=f16)
    for feeds in all_feeds:
        for actual, expected in zip(
            built.run(feeds).values(), session.run(None, feeds), strict=True
        ):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            if expected.size and expected.dtype.kind == "f":
                limit = (1e-2 if f16 else 1e-4) * (
                    np.ptp(np.nan_to_num(expected, posinf=0, neginf=0)) or 1
                )
                np.testing.assert_allclose(actual, expected, rtol=0, atol=limit)
            else:
                np.testing.assert_array_equal(actual, expected)
    return built


def command(*arguments, **options):
    return execute(sys.executable, "-m", "kiln.onnx", *arguments, **options)
