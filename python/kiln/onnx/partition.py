"""Cuts a model into the fewest parts that Kiln runs, around the nodes that it lacks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import onnx
from onnx import helper

from .inputs import Dims
from .loading import Reader
from .ordering import name_of, names_read, needed, subgraphs
from .refusal import Lacks
from .survey import Survey, key_of, survey_of
from .translation import op_of

RANDOM_OPS = ("Random", "Bernoulli", "Multinomial")


@dataclass
class Partition:
    parts: list[onnx.ModelProto]
    """Each is a whole model, with the constants that it needs."""
    others: list[onnx.NodeProto]
    """Those that Kiln lacks, and those that only compute constants."""
    lacks: Lacks


def is_random(node: onnx.NodeProto) -> bool:
    inner = (each for graph in subgraphs(node) for each in graph.node)
    return node.op_type.startswith(RANDOM_OPS) or any(map(is_random, inner))


def staged(
    survey: Survey, constants: set[str]
) -> tuple[list[list[onnx.NodeProto]], list[onnx.NodeProto]]:
    """Each part's nodes, and the nodes that only compute constants.

    A node takes the earliest part that it can. Only a path from Kiln, through a node that it lacks,
    and back starts a later one, so there can be no fewer.
    """
    stages: defaultdict[int, list[onnx.NodeProto]] = defaultdict(list)
    folded, constants = [], set(constants)
    # By a tensor's name, the first part that can read it, and the first after a node that is left.
    earliest: dict[str, tuple[int, int]] = {}
    for node in survey.nodes:
        read = [earliest.get(name, (0, 0)) for name in names_read(node)]
        stage, later = (max(each) for each in zip((0, 0), *read, strict=True))
        if key_of(node) in survey.lacking:
            earliest |= dict.fromkeys(node.output, (later, later))
        elif names_read(node) <= constants and not is_random(node):
            folded.append(node)
            constants.update(node.output)
        else:
            stages[stage].append(node)
            earliest |= dict.fromkeys(node.output, (stage, stage + 1))
    return [stages[at] for at in sorted(stages)], folded


def part_of(
    model: onnx.ModelProto,
    survey: Survey,
    nodes: list[onnx.NodeProto],
    folded: list[onnx.NodeProto],
) -> onnx.ModelProto:
    def infos(names: list[str]) -> list[onnx.ValueInfoProto]:
        return [survey.infos.get(name, onnx.ValueInfoProto(name=name)) for name in names]

    own = set(map(key_of, nodes))
    outside = (names_read(node) for node in survey.nodes if key_of(node) not in own)
    wanted = {info.name for info in model.graph.output}.union(*outside)
    outputs = [name for node in nodes for name in node.output if name in wanted]
    nodes = [node for node, _ in needed([*folded, *nodes], outputs)]
    made = {name for node in nodes for name in node.output}
    read = dict.fromkeys(name for node in nodes for name in sorted(names_read(node) - made))
    stored = {each.name: each for each in (*model.graph.initializer, *survey.bound)}
    inputs = infos([name for name in read if name not in stored])
    weights = [stored[name] for name in read if name in stored]
    graph = helper.make_graph(nodes, "part", inputs, infos(outputs), weights)
    return helper.make_model(graph, opset_imports=model.opset_import, functions=model.functions)


def faults_of(part: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> dict[str, str]:
    """Why some of its nodes must stay out of it."""
    if not part.graph.input:
        return {key_of(node): f"{op_of(node)} that no input leads to" for node in nodes}
    ports = (*part.graph.input, *part.graph.output)
    untyped = {each.name for each in ports if not each.HasField("type")}
    at_fault = (node for node in nodes if untyped & {*names_read(node), *node.output})
    return {key_of(node): f"{op_of(node)} of a type that cannot be passed on" for node in at_fault}


def partition_of(
    model: onnx.ModelProto, reader: Reader, source: str, constants: Mapping[str, Any], dims: Dims
) -> Partition:
    survey = survey_of(model, reader, source, constants, dims)
    stored = {each.name for each in (*model.graph.initializer, *survey.bound)}
    while True:
        stages, folded = staged(survey, stored)
        parts = [part_of(model, survey, nodes, folded) for nodes in stages]
        found: dict[str, str] = {}
        for part, nodes in zip(parts, stages, strict=True):
            found |= faults_of(part, nodes)
            # What an earlier part knew from shapes alone is data to this one.
            if survey.lacking and not found:
                found |= survey_of(part, reader, source, {}, {}).lacking
        if not found:
            break
        survey.lacking |= found
    left, lacks = [node for node in survey.nodes if key_of(node) in survey.lacking], Lacks()
    for node in left:
        lacks.add(survey.lacking[key_of(node)], "", f'node "{name_of(node)}"')
    return Partition(parts, [*folded, *left], lacks)
