"""From a model to a manifest and its weights."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx
import safetensors.numpy

from .graph.types import Array
from .loading import identifier, load
from .manifest import Manifest, write_manifest
from .passes import optimised
from .passes.halving import halved
from .refusal import Refusal
from .translation import Graph, translate

Source: TypeAlias = str | os.PathLike[str] | onnx.ModelProto


@dataclass
class Imported:
    name: str
    """The pipeline's."""
    inputs: dict[str, str]
    """Each one's type, by its name in the model."""
    outputs: dict[str, str]
    manifest: Manifest
    weights_file: str

    def save_weights(self, path: Path) -> None:
        safetensors.numpy.save_file(self.manifest.weights, path)

    def weights_digest(self) -> str:
        digest = hashlib.sha256()
        for array in self.manifest.weights.values():
            digest.update(repr((array.dtype, array.shape)).encode())
            digest.update(array.reshape(-1).view(np.uint8).data)
        return digest.hexdigest()


def import_model(
    source: Source,
    stem: str,
    f16: bool = False,
    f32_layers: int = 0,
    constants: Mapping[str, Array] | None = None,
) -> Imported:
    """`stem` names the pipeline and the weights' file."""
    if f32_layers < 0:
        raise Refusal(f"the count of f32 layers is {f32_layers}, and cannot be negative")
    if f32_layers and not f16:
        raise Refusal("a count of f32 layers applies only with f16")
    is_path = isinstance(source, str | os.PathLike)
    title = str(source) if is_path else "the model"
    graph = translate(load(source) if is_path else source, title, constants or {})
    values = optimised(list(graph.outputs.values()))
    values = halved(values, f32_layers) if f16 else values
    outputs = dict(zip(graph.outputs, values, strict=True))
    # NAME.safetensors is often the checkpoint that the model was exported from.
    name, weights_file = identifier(stem), f"{stem}.weights.safetensors"
    return Imported(
        name,
        {value.options["name"]: value.type for value in graph.inputs},
        {label: value.type for label, value in outputs.items()},
        write_manifest(Graph(graph.inputs, outputs), name, weights_file, title),
        weights_file,
    )
