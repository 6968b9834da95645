"""Finds the nodes of a model that Kiln lacks, and the type and the shape of each tensor."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import onnx
from onnx import helper, numpy_helper

from .._error import Error
from .errors import Invalid
from .functions import CODES
from .graph.branches import is_forked
from .graph.generator import session
from .graph.sizes import Extent
from .graph.values import Value
from .inputs import Dims, Inputs
from .loading import Reader
from .ordering import names_read, needed
from .refusal import Lacks
from .translation import (
    NEWEST_OPSET,
    Translator,
    first_scope,
    forget_inputs,
    op_of,
    opset_of,
    with_pins,
)

UNKNOWN_INPUT = "whose input has a type that Kiln lacks, or no known type and rank"


@dataclass
class Survey:
    nodes: list[onnx.NodeProto]
    """Those that the outputs need, in order."""
    lacking: dict[str, str] = field(default_factory=dict)
    """Why Kiln cannot run a node, by its key."""
    infos: dict[str, onnx.ValueInfoProto] = field(default_factory=dict)
    """Of the tensors that can pass between Kiln and ONNX Runtime."""
    bound: list[onnx.TensorProto] = field(default_factory=list)
    """The inputs that were made constants."""


def key_of(node: onnx.NodeProto) -> str:
    """Names may repeat, and outputs may not."""
    return str(next(filter(None, node.output)))


def inferred_infos(model: onnx.ModelProto) -> dict[str, onnx.ValueInfoProto]:
    """A file's own notes on its tensors may be stale, so they count only where inference fails."""
    bare = onnx.ModelProto()
    bare.CopyFrom(model)
    bare.graph.ClearField("value_info")
    infos: dict[str, onnx.ValueInfoProto] = {}
    for source in (model, bare):
        try:
            graph = onnx.shape_inference.infer_shapes(source).graph
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
            graph = source.graph
        listed = (*graph.output, *graph.value_info)
        infos |= {each.name: each for each in listed if each.type.tensor_type.HasField("shape")}
    for dimension in (each for info in infos.values() for each in info.type.tensor_type.shape.dim):
        dimension.ClearField("dim_param")
    return infos


def surveyed(
    model: onnx.ModelProto, translator: Translator, constants: Mapping[str, Any], ports: Inputs
) -> Survey:
    scope, _ = first_scope(model, translator, constants, ports)
    outputs = [info.name for info in model.graph.output]
    survey = Survey([node for node, _ in needed(model.graph.node, outputs)])
    unread = Counter([*outputs, *(name for node in survey.nodes for name in names_read(node))])
    opset, inferred = opset_of(model.opset_import, NEWEST_OPSET), inferred_infos(model)
    dimensions: dict[Extent, str] = {}

    def note(name: str, value: Value | None) -> None:
        scope[name] = value
        if value and not value.bits:
            shape = [
                n if isinstance(n, int) else dimensions.setdefault(n, f"d{len(dimensions)}")
                for n in value.shape
            ]
            known = None if is_forked(value) else shape
            survey.infos[name] = helper.make_tensor_value_info(name, CODES[value.type], known)

    def stand_in(name: str) -> Value | None:
        with translator.blaming("", ""):
            return ports.add(inferred[name]) if name in inferred else None
        return None

    for name, value in list(scope.items()):
        note(name, value)
        if name in constants and value:
            survey.bound.append(numpy_helper.from_array(value.array, name))
    for node in survey.nodes:
        own = {name: scope[name] for name in names_read(node) if name in scope}
        used, translator.lacks = [name for name in node.output if unread[name]], Lacks()
        translator.walk([node], used, own, opset, 0)
        if reasons := translator.lacks.reasons():
            survey.lacking[key_of(node)] = " and ".join(reasons)
        elif not all(own.get(name) for name in used):
            survey.lacking[key_of(node)] = f"{op_of(node)} {UNKNOWN_INPUT}"
        for name in used:
            note(name, stand_in(name) if key_of(node) in survey.lacking else own[name])
        forget_inputs(node, unread, scope)
    return survey


def survey_of(
    model: onnx.ModelProto, reader: Reader, source: str, constants: Mapping[str, Any], dims: Dims
) -> Survey:
    def attempt(ports: Inputs) -> Survey:
        try:
            return surveyed(model, Translator(model, reader, source), constants, ports)
        except Invalid as error:
            raise Error(f"{source}: {error}") from None

    with session():
        return with_pins(dims, attempt)
