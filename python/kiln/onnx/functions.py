"""The bodies of a model's own functions, and of the ops that ONNX defines as functions."""

from collections.abc import Sequence

import onnx
from onnx import helper

from .errors import Unsupported
from .graph.types import NAMES
from .graph.values import Value
from .ordering import subgraphs

CODES = {name: code for code, name in NAMES.items()}


def type_bytes(value: Value | None) -> bytes:
    if not value:
        return b""
    shape = [extent if isinstance(extent, int) else None for extent in value.shape]
    return bytes(helper.make_tensor_type_proto(CODES[value.type], shape).SerializeToString())


def definition(
    node: onnx.NodeProto, opset: int, inputs: Sequence[Value | None]
) -> onnx.FunctionProto:
    schema = onnx.defs.get_schema(node.op_type, opset)
    if schema.has_context_dependent_function:
        version = max(n for n in schema.context_dependent_function_opset_versions if n <= opset)
        body = schema.get_context_dependent_function_with_opset_version(
            version, node.SerializeToString(), [type_bytes(value) for value in inputs]
        )
    else:
        version = max(n for n in schema.function_opset_versions if n <= max(opset, 13))
        body = schema.get_function_with_opset_version(version)
    function = onnx.FunctionProto.FromString(body)
    if not function.node:
        raise Unsupported("in a form that ONNX's definition leaves out")
    defaults = (each.default_value for each in schema.attributes.values())
    function.attribute_proto.extend(each for each in defaults if each.name)
    return function


def bound_nodes(function: onnx.FunctionProto, call: onnx.NodeProto) -> list[onnx.NodeProto]:
    """The function's nodes, with the call's attributes, and without the inputs that it omits."""
    given = {each.name: each for each in (*function.attribute_proto, *call.attribute)}
    pairs = zip(function.input, call.input, strict=False)
    absent = set(function.input) - {inner for inner, outer in pairs if outer}

    def bind(node: onnx.NodeProto) -> onnx.NodeProto:
        inputs = ["" if name in absent else name for name in node.input]
        bound = helper.make_node(node.op_type, inputs, node.output, domain=node.domain)
        bound.name, bound.overload = call.name or call.op_type, node.overload
        for attribute in node.attribute:
            if not attribute.ref_attr_name or attribute.ref_attr_name in given:
                bound.attribute.append(given.get(attribute.ref_attr_name, attribute))
                bound.attribute[-1].name = attribute.name
        for inner in (each for graph in subgraphs(bound) for each in graph.node):
            inner.CopyFrom(bind(inner))
        return bound

    return list(map(bind, function.node))
