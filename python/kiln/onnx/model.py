"""A model that is built and ready to run."""

import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._builder import cache_folder
from .._call import Call
from .._context import Context, FilePath
from .._error import Error
from .._runner import Runner
from .._trace import Trace
from .accuracy import Feeds, Results
from .graph.types import DTYPES, Array
from .importing import Imported, Source, import_model
from .inputs import Dims
from .state import Choice


class Model:
    """`inputs` and `outputs` give each one's type by its name. `op` is the pipeline, and
    `metadata` is ONNX's `metadata_props`.

    With f16, `f32_layers` names the layers that were kept in f32, and `errors` has each output's
    error on the samples.
    """

    def __init__(self, context: Context, imported: Imported) -> None:
        self.context, self.op = context, context[imported.name]
        self.inputs, self.outputs = imported.inputs, imported.outputs
        self.f32_layers, self.errors = imported.f32_layers, imported.errors
        self._runner = Runner(context, imported.name, ignores_state=True)
        self.metadata = self._runner.metadata

    def runner(
        self, capacity: int | None = None, piece: int | None = None, max_trips: int | None = None
    ) -> Runner:
        """A runner with state, plans and outputs of its own. It shares the weights."""
        return Runner(
            self.context, self.op.__name__, capacity=capacity, piece=piece, max_trips=max_trips
        )

    def _in_order(self, feeds: Mapping[str, Any]) -> list[Any]:
        if feeds.keys() != self.inputs.keys():
            raise Error(f"the model takes the inputs {list(self.inputs)}, but got {list(feeds)}")
        return [feeds[name] for name in self.inputs] or [np.zeros((), np.uint8)]

    def _by_alias(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        return dict(zip(self._runner.inputs, self._in_order(feeds), strict=True))

    def run(self, feeds: Mapping[str, Any], **params: float) -> dict[str, Array]:
        """Takes arrays or tensors by the model's names, and waits. It holds no state."""
        results = self._runner.run(self._by_alias(feeds), **params).values()
        return {
            name: array.astype(DTYPES[type], copy=False)
            for (name, type), array in zip(self.outputs.items(), results, strict=True)
        }

    def bind(self, feeds: Mapping[str, Any]) -> Call:
        """Plans a run, whose outputs stay on the device."""
        return self.op.bind(*self._in_order(feeds))

    def trace(self, feeds: Mapping[str, Any]) -> Trace:
        return self._runner.trace(self._by_alias(feeds))


def load(
    imported: Imported, device: str | int | None, queue: Any, bake_folder: FilePath | None
) -> Model:
    context = Context(device=device, queue=queue, bake_folder=bake_folder)
    if bake_folder is None:
        text = f"{imported.manifest.text}-- {imported.weights_digest()}\n"
        files = {imported.weights_file: imported.move_weights}
        context.load(context._builder.from_text(text, "the model", "model.lua", files))
        return Model(context, imported)
    with tempfile.TemporaryDirectory() as folder:
        manifest, bundle = Path(folder, "model.lua"), Path(folder, "model.kiln")
        manifest.write_text(imported.manifest.text, encoding="utf-8")
        imported.move_weights(Path(folder, imported.weights_file))
        context._builder.source_only(manifest, bundle, "the model")
        context.load(bundle)
    return Model(context, imported)


def trial_starter(
    device: str | int | None, queue: Any = None, bake_folder: FilePath | None = None
) -> Callable[[Imported], Callable[[Feeds], Results]]:
    """A trial compiles only the kernels that its samples launch."""

    def run(model: Model, feeds: Feeds) -> Results:
        # A bake folder cannot hold every fast kernel, and a trial's speed does not matter.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "left out the fast program")
            return model.run(feeds)

    folder = bake_folder or cache_folder() / "trials"
    return lambda trial: partial(run, load(trial, device, queue, folder))


def build(
    model: Source,
    *,
    f16: bool = False,
    f16_arithmetic: bool = False,
    f32_layers: int | Sequence[str] = 0,
    samples: Sequence[Feeds] = (),
    tolerance: float | None = None,
    constants: Mapping[str, Any] | None = None,
    dims: Dims | None = None,
    state: Choice = False,
    last_logits: bool = False,
    next_token: bool = False,
    device: str | int | None = None,
    queue: Any = None,
    bake_folder: FilePath | None = None,
) -> Model:
    """Imports a path or a ModelProto, and builds it unless its bundle is cached.

    f16          stores weights and activations in f16; inputs and outputs keep their types
    f16_arithmetic  with f16, lets a phone's GPU multiply in f16 too
    f32_layers   with f16, the layers that stay in f32: a count of the first ones, or nodes' names
    samples      with f16, dicts of inputs on which to measure the model's `errors`
    tolerance    with samples, keeps enough layers in f32 to bring each error within it
    constants    values for some of its inputs, which then are inputs no more
    dims         an extent or a new name for a free dimension, by its name or by "INPUT:AXIS"
    state        what its runners hold: True pairs past and present by their usual names, and a
                 dict gives the output that feeds each input, or None to keep the input as it is
    last_logits  computes the output "logits" for only the last position
    next_token   gives the token that it chooses from those, as "next_token", in their place
    bake_folder  compiles only the kernels that runs launch, when they do, and keeps them there
    """
    imported = import_model(
        model,
        "model",
        constants=constants,
        dims=dims,
        state=state,
        last_logits=last_logits,
        next_token=next_token,
        start=trial_starter(device, queue, bake_folder),
        f16=f16,
        f16_arithmetic=f16_arithmetic,
        f32_layers=f32_layers,
        samples=samples,
        tolerance=tolerance,
    )
    return load(imported, device, queue, bake_folder)
