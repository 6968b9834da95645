"""From a model to a manifest and its weights."""

import hashlib
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import onnx

from .._error import Error
from .accuracy import Errors, Feeds, Results, Trial
from .causality import is_causal
from .generation import with_last_position, with_next_token
from .graph.generator import session
from .graph.values import Value, in_order
from .inputs import Dims
from .loading import Reader, load
from .manifest import Manifest, write_manifest
from .names import identifier, printable
from .passes import optimised
from .passes.halving import halved
from .passes.ranges import ATTENTIONS, PRODUCTS, narrow_layers
from .passes.selections import without_selections
from .refusal import Refusal
from .state import Choice, with_halved_state, with_state
from .translation import Graph, translate, with_pins
from .weights_file import file_parts

Source: TypeAlias = str | os.PathLike[str] | onnx.ModelProto


@dataclass
class Precision:
    """The choices of `kiln.onnx.build` about f16."""

    f16: bool = False
    f16_arithmetic: bool = False
    f32_layers: int | Sequence[str] = 0
    samples: Sequence[Feeds] = ()
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if isinstance(self.samples, Mapping):
            self.samples = [self.samples]
        if isinstance(self.f32_layers, str):
            self.f32_layers = [self.f32_layers]
        if isinstance(self.f32_layers, int) and self.f32_layers < 0:
            raise Refusal(f"the count of f32 layers is {self.f32_layers}, and cannot be negative")
        if not self.f16 and (self.f32_layers or self.samples or self.tolerance is not None):
            raise Refusal("f32 layers, samples and a tolerance apply only with f16")
        if self.f16_arithmetic and not self.f16:
            raise Refusal("f16 arithmetic applies only with f16")
        if self.tolerance is not None and not self.samples:
            raise Refusal("a tolerance needs sample inputs to measure the error on")
        if self.tolerance is not None and not self.tolerance >= 0:
            raise Refusal(f"the tolerance is {self.tolerance}, and must be from 0 up")


@dataclass
class Imported:
    name: str
    """The pipeline's."""
    inputs: dict[str, str]
    """Each one's type, by its name in the model."""
    outputs: dict[str, str]
    manifest: Manifest
    weights_file: str
    f32_layers: list[str] = field(default_factory=list)
    errors: Errors = field(default_factory=dict)

    def move_weights(self, path: Path) -> None:
        """Writes them and lets go of them, so that the generator has the memory."""
        with path.open("wb") as file:
            file.writelines(file_parts(self.manifest.weights))
        self.manifest.weights.clear()

    def weights_digest(self) -> str:
        digest = hashlib.sha256()
        for part in file_parts(self.manifest.weights):
            digest.update(part)
        return digest.hexdigest()


def written(graph: Graph, stem: str, title: str) -> Imported:
    # NAME.safetensors is often the checkpoint that the model was exported from.
    name, weights_file = identifier(stem), f"{stem}.weights.safetensors"
    return Imported(
        name,
        {value.options["name"]: value.type for value in graph.inputs},
        {label: value.type for label, value in graph.outputs.items()},
        write_manifest(graph, name, weights_file, title),
        weights_file,
    )


def chosen_layers(graph: Graph, choice: int | Sequence[str], title: str) -> list[Value]:
    """The first layers and all that feeds them, or the layers of some nodes."""
    order = in_order(graph.roots())
    layers = narrow_layers(order)
    if isinstance(choice, int):
        first = set(in_order([value for value in order if value.op in PRODUCTS][:choice]))
        return [layer for layer in layers if layer in first]
    names = set(map(printable, choice))
    known = {value.label for value in order if value.op in (*PRODUCTS, *ATTENTIONS, "gather")}
    if strangers := names - known:
        raise Error(
            f'{title} has no layer "{min(strangers)}"; a layer is a convolution, a product or a '
            "Gather, and attention goes by its last product's name"
        )
    return [layer for layer in layers if layer.label in names]


def import_model(
    source: Source,
    stem: str,
    *,
    constants: Mapping[str, Any] | None = None,
    dims: Dims | None = None,
    state: Choice = False,
    last_logits: bool = False,
    next_token: bool = False,
    start: Callable[[Imported], Callable[[Feeds], Results]] | None = None,
    path: Path | None = None,
    **choices: Any,
) -> Imported:
    """`stem` names the pipeline and the weights' file. `choices` are a Precision's. `path` is the
    file that a ModelProto came from.

    With samples, `start` must build a trial and give the function that runs it.
    """
    precision = Precision(**choices)
    if isinstance(source, str | os.PathLike):
        path, source = Path(source), load(source)
    title = str(path or "the model")
    with session():
        graph = with_pins(
            dims or {}, partial(translate, source, Reader(path), title, constants or {})
        )
        graph = graph.pruned().rewritten(without_selections).pruned()
        graph = with_state(graph, state, title).rewritten(optimised)
        graph = replace(graph, is_causal=bool(graph.state) and is_causal(graph))
        if last_logits or next_token:
            graph = with_last_position(graph, title)

        def finished(graph: Graph) -> Graph:
            return with_next_token(graph) if next_token else graph

        if not precision.f16:
            return written(finished(graph), stem, title)
        graph = replace(graph, f16_arithmetic=precision.f16_arithmetic)
        kept = chosen_layers(graph, precision.f32_layers, title)
        errors: Errors = {}
        if precision.samples and start:
            trial = Trial(
                graph, precision.samples, lambda each: start(written(each, "model", title))
            )
            tolerance = math.inf if precision.tolerance is None else precision.tolerance
            kept, errors = trial.within(tolerance, kept)
        graph = with_halved_state(graph.rewritten(lambda outputs: halved(outputs, kept)))
        imported = written(finished(graph), stem, title)
        names = list(dict.fromkeys(layer.label for layer in kept))
        return replace(imported, f32_layers=names, errors=errors)
