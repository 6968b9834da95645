"""Finds the nodes that a graph's outputs need, in an order in which each follows its inputs."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import onnx

from .errors import Invalid
from .names import printable


def subgraphs(node: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def outer_names(graph: onnx.GraphProto) -> set[str]:
    """Those that it reads from the graphs around it."""
    own = {each.name for each in (*graph.input, *graph.initializer)}
    own.update(name for inner in graph.node for name in inner.output)
    return {each.name for each in graph.output}.union(*map(names_read, graph.node)) - own


def names_read(node: onnx.NodeProto) -> set[str]:
    """Its inputs, and the outer values that its subgraphs read."""
    return set(node.input).union(*map(outer_names, subgraphs(node))) - {""}


def name_of(node: onnx.NodeProto) -> str:
    return printable(node.name or next(filter(None, node.output), node.op_type))


def producers_of(nodes: Sequence[onnx.NodeProto]) -> dict[str, int]:
    producers: dict[str, int] = {}
    for at, node in enumerate(nodes):
        for name in (each for each in node.output if each):
            if producers.setdefault(name, at) != at:
                raise Invalid(f'two nodes give "{printable(name)}"')
    return producers


def needed(
    nodes: Sequence[onnx.NodeProto], outputs: Iterable[str]
) -> list[tuple[onnx.NodeProto, int]]:
    """Each comes with how many of its own outputs are used. A sorted graph keeps its order."""
    producers, wanted = producers_of(nodes), set(outputs) - {""}
    waits_for: dict[int, set[int]] = {}
    readers: defaultdict[int, list[int]] = defaultdict(list)
    pending = [producers[name] for name in wanted if name in producers]
    while pending:
        if (at := pending.pop()) not in waits_for:
            wanted |= (names := names_read(nodes[at]))
            waits_for[at] = {producers[name] for name in names if name in producers}
            pending += waits_for[at]
            for producer in waits_for[at]:
                readers[producer].append(at)
    ready, ordered = sorted(at for at, producers in waits_for.items() if not producers), []
    while ready:
        node = nodes[at := heapq.heappop(ready)]
        ordered.append((node, max(k for k, name in enumerate(node.output) if name in wanted) + 1))
        del waits_for[at]
        for reader in readers[at]:
            waits_for[reader].remove(at)
            if not waits_for[reader]:
                heapq.heappush(ready, reader)
    if waits_for:
        raise Invalid(f'node "{name_of(nodes[on_cycle(waits_for)])}" depends on its own result')
    return ordered


def on_cycle(waits_for: dict[int, set[int]]) -> int:
    at, seen = min(waits_for), set()
    while at not in seen:
        seen.add(at)
        at = min(waits_for[at])
    return at
