"""What the pipelines' tests share."""

import json
import os
import struct
from pathlib import Path

import numpy as np
from harness import build, failure, no_device, write

import kiln

STORED_TYPES = {"float32": "F32", "float16": "F16", "uint8": "U8", "int8": "I8"}


def open_lazily(manifest, profile="cpu"):
    """A context that compiles only the kernels that a test launches."""
    build(manifest, "--source-only", "--profile", profile, env=no_device())
    return kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"])


def pipeline(body, inputs='"f32 x[n, c]"', fields="", name="job"):
    """Its body starts on line 2, and knows its inputs as x, y and so on."""
    names = ", ".join("xyz"[: inputs.count('"') // 2])
    opening = f'pipeline "{name}" {{ inputs = {{ {inputs} }}, {fields}'
    return f"{opening} body = function(op, {names}, named)\n{body}\nend }}\n"


def mistake(manifest):
    """The message for a manifest that must not build."""
    message = failure(
        "build", write("app.lua", manifest), "--source-only", "--profile", "cpu", "-o", "app.kiln"
    )
    assert not Path("app.kiln").exists()
    return message


def safetensors(arrays, change=lambda header: None):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in arrays.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {
            "dtype": STORED_TYPES[array.dtype.name],
            "shape": array.shape,
            "data_offsets": offsets,
        }
        data += array.tobytes()
    change(header)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def nodes(trace):
    """The label of each node that launched."""
    return [launch.node for launch in trace if launch.strategy != "reduce.finish"]
