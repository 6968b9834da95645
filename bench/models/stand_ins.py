"""Speech models with random weights, for a machine that cannot get the real ones.

An outline is a model without its large weights. It keeps their spread, and how many samples the
real model speaks for each id, so that a stand-in can be slowed or hurried to the same length.
"""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from .catalog import Feeds
from .dynamic_set import Dynamic
from .peers import on_host

MOST_KEPT, PACE_ROUNDS = 20_000, 5
# These convolve the phases of Kokoro's tone, and its instance norms. A stand-in's tone is flat, so
# both are magnified rounding errors, and get next to no weight.
TONE_WEIGHTS, TONE_SHARE = re.compile(r"noise_convs\.\d\.weight|noise_res\.\d/Mul_"), 1e-6


def write_outline(model: Path, case: Dynamic) -> None:
    proto, length = onnx.load(model), case.lengths[1]
    proto.doc_string = str(on_host(model)(case.feeds(length)).size)
    for tensor in proto.graph.initializer:
        array = numpy_helper.to_array(tensor)
        if array.size > MOST_KEPT and array.ndim > 1 and array.dtype == np.float32:
            tensor.ClearField("raw_data")
            tensor.doc_string = str(array.std() / 2)  # At the full spread, Kokoro overflows.
    onnx.save(proto, model.with_suffix(".outline"), "protobuf")


def paced(feeds: Feeds, slowness: float) -> Feeds:
    if "speed" in feeds:
        return feeds | {"speed": feeds["speed"] / np.float32(slowness)}
    return feeds | {"scales": feeds["scales"] * np.float32(slowness)}


def stand_in(outline: Path, case: Dynamic) -> tuple[Path, Callable[[int], Feeds]]:
    proto, rng = onnx.load(outline, "protobuf"), np.random.default_rng(0)
    for tensor in (each for each in proto.graph.initializer if each.doc_string):
        numbers = rng.standard_normal(tensor.dims, np.float32) * np.float32(tensor.doc_string)
        tensor.raw_data = numbers.tobytes()
    for tensor in (each for each in proto.graph.initializer if TONE_WEIGHTS.search(each.name)):
        weights = numpy_helper.to_array(tensor) * np.float32(TONE_SHARE)
        tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))
    path = outline.with_name(f"{outline.stem}-random.onnx")
    onnx.save(proto, path)
    run, slowness, misses = on_host(path), 0.25, {}
    for _ in range(PACE_ROUNDS):
        lack = int(proto.doc_string) / run(paced(case.feeds(case.lengths[1]), slowness)).size
        misses[slowness], slowness = abs(np.log(lack)), slowness * lack
    slowness = min(misses, key=misses.__getitem__)
    return path, lambda length: paced(case.feeds(length), slowness)
