"""A model that is built and ready to run."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._builder import generate
from .._call import Call
from .._context import Context, FilePath
from .._error import Error
from .._tensor import Tensor
from .._trace import Trace
from .graph.types import DTYPES, Array
from .importing import Imported, Source, import_model


class Model:
    """`inputs` and `outputs` give each one's type by its name. `op` is the pipeline."""

    def __init__(self, context: Context, imported: Imported) -> None:
        self.context, self.op = context, context[imported.name]
        self.inputs, self.outputs = imported.inputs, imported.outputs

    def _in_order(self, feeds: Mapping[str, Any]) -> list[Any]:
        if feeds.keys() != self.inputs.keys():
            raise Error(f"the model takes the inputs {list(self.inputs)}, but got {list(feeds)}")
        return [feeds[name] for name in self.inputs] or [np.zeros((), np.uint8)]

    def run(self, feeds: Mapping[str, Any]) -> dict[str, Array]:
        """Takes arrays or tensors by the model's names, and waits for the outputs."""
        results = self.op(*self._in_order(feeds))
        tensors = [results] if isinstance(results, Tensor) else results
        return {
            name: tensor.numpy().astype(DTYPES[type], copy=False)
            for (name, type), tensor in zip(self.outputs.items(), tensors, strict=True)
        }

    def bind(self, feeds: Mapping[str, Any]) -> Call:
        """Plans a run, whose outputs stay on the device."""
        return self.op.bind(*self._in_order(feeds))

    def trace(self, feeds: Mapping[str, Any]) -> Trace:
        return self.op.trace(*self._in_order(feeds))


def load_source_only(context: Context, imported: Imported) -> None:
    with tempfile.TemporaryDirectory() as folder:
        manifest, bundle = Path(folder, "model.lua"), Path(folder, "model.kiln")
        manifest.write_text(imported.manifest.text, encoding="utf-8")
        imported.save_weights(Path(folder, imported.weights_file))
        profile = "cpu" if context.device.kind == "cpu" else "gpu"
        generate(["--source-only", "--profile", profile, "-o", bundle, manifest], "the model")
        context.load(bundle)


def build(
    model: Source,
    *,
    f16: bool = False,
    f32_layers: int = 0,
    constants: Mapping[str, Array] | None = None,
    device: str | int | None = None,
    queue: Any = None,
    bake_folder: FilePath | None = None,
) -> Model:
    """Imports a path or a ModelProto, and builds it unless its bundle is cached.

    f16          stores weights and activations in f16; inputs and outputs keep their types
    f32_layers   with f16, this many of the first convolutions and products stay in f32
    constants    values for some of its inputs, which then are inputs no more
    bake_folder  compiles only the kernels that runs launch, when they do, and keeps them there
    """
    imported = import_model(model, "model", f16, f32_layers, constants)
    context = Context(device=device, queue=queue, bake_folder=bake_folder)
    if bake_folder is None:
        text = f"{imported.manifest.text}-- {imported.weights_digest()}\n"
        files = {imported.weights_file: imported.save_weights}
        context.load(context._builder.from_text(text, "the model", "model.lua", files))
    else:
        load_source_only(context, imported)
    return Model(context, imported)
