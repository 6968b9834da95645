"""Writes the ONNX model in which EPContext nodes stand for a bundle's pipelines."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import onnx
from onnx import helper

from .._error import Error
from .loading import Reader
from .ordering import names_read, needed, subgraphs
from .partition import Partition

PROVIDER, DOMAIN = "KilnExecutionProvider", "com.microsoft"
# ONNX Runtime holds a model's bytes several times over while it loads them.
MOST_EMBEDDED_BYTES = 16 << 20


def tensors_in(nodes: Sequence[onnx.NodeProto]) -> Iterator[onnx.TensorProto]:
    for node in nodes:
        yield from (each.t for each in node.attribute if each.HasField("t"))
        for graph in subgraphs(node):
            yield from (*graph.initializer, *tensors_in(graph.node))


def context_nodes(
    parts: Sequence[onnx.ModelProto], pipelines: Sequence[str], bundle: Path, beside: str | None
) -> Iterator[onnx.NodeProto]:
    """The first carries or names the bundle, and the others know it by its digest."""
    with bundle.open("rb") as file:
        shared = {"source": PROVIDER, "notes": hashlib.file_digest(file, "sha256").hexdigest()}
    payload = {"embed_mode": int(not beside), "ep_cache_context": beside or bundle.read_bytes()}
    for at, (part, pipeline) in enumerate(zip(parts, pipelines, strict=True)):
        ports = ([each.name for each in side] for side in (part.graph.input, part.graph.output))
        own = {"partition_name": pipeline, "main_context": int(at == 0), **shared}
        own |= payload if at == 0 else {}
        yield helper.make_node("EPContext", *ports, pipeline, domain=DOMAIN, **own)


def replace_parts(
    model: onnx.ModelProto, partition: Partition, nodes: list[onnx.NodeProto], reader: Reader
) -> None:
    """Only the weights that ONNX Runtime's own nodes need stay, and they move into the file."""
    graph, outputs = model.graph, [each.name for each in model.graph.output]
    nodes = [node for node, _ in needed([*partition.others, *nodes], outputs)]
    read = set(outputs).union(*map(names_read, nodes))
    dropped = {each.name for each in graph.initializer} - read
    cuts = [each for part in partition.parts for each in part.graph.output]
    known = {each.name for each in cuts} | set(outputs)
    fields = {
        "node": nodes,
        "initializer": [each for each in graph.initializer if each.name in read],
        "input": [each for each in graph.input if each.name not in dropped],
        "value_info": [
            *(each for each in graph.value_info if each.name in read - known),
            *(each for each in cuts if each.name not in outputs),
        ],
    }
    for name, items in fields.items():
        graph.ClearField(name)
        getattr(graph, name).extend(items)
    for tensor in (*graph.initializer, *tensors_in(graph.node)):
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.raw_data = reader.data_of(tensor).tobytes()
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
    if all(each.domain != DOMAIN for each in model.opset_import):
        model.opset_import.add(domain=DOMAIN, version=1)


def write_context_model(
    model: onnx.ModelProto,
    reader: Reader,
    partition: Partition,
    pipelines: Sequence[str],
    bundle: Path,
    output: Path,
) -> None:
    """It changes the model. The bundle lies in a temporary folder beside the output."""
    beside = f"{output.name}.kiln" if bundle.stat().st_size > MOST_EMBEDDED_BYTES else None
    nodes = list(context_nodes(partition.parts, pipelines, bundle, beside))
    replace_parts(model, partition, nodes, reader)
    if model.ByteSize() >= 1 << 31:
        raise Error(f"the weights of the nodes that Kiln lacks do not fit in {output}")
    (written := bundle.with_suffix(".onnx")).write_bytes(model.SerializeToString())
    if beside:
        bundle.replace(output.with_name(beside))
    written.replace(output)
