"""Walks a model's nodes, and makes a graph of Kiln's ops."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from typing import Any, TypeVar

import onnx
from onnx import helper

from .._error import Error
from . import ops  # noqa: F401
from .control import CONTROL, Bring, Lacking
from .errors import MISFITS, Invalid, Unsupported
from .functions import bound_nodes, definition
from .graph.branches import either, is_forked
from .graph.data_sizes import Sources, in_use, with_values
from .graph.generator import Frame, current
from .graph.sizes import Extent, Pinned
from .graph.values import Value, add_labels
from .inputs import Dims, Inputs, bound
from .loading import Reader
from .names import printable
from .ops.table import BY_DEFINITION, TRANSLATIONS, Translation, keywords_of, lacking_attributes
from .ordering import name_of, names_read, needed, outer_names, subgraphs
from .refusal import Lacks, Refusal

OLDEST_OPSET, NEWEST_OPSET = 9, min(29, onnx.defs.onnx_opset_version())
MOST_NODES, MOST_NESTING = 100_000, 32
STANDARD_DOMAINS = ("", "ai.onnx")
# ONNX Runtime's optimiser writes these into opsets that lack them.
EARLY_OPS = {"LayerNormalization": 17}
# It writes these into ONNX's domain, which lacks them.
FOREIGN_OPS = {"SimplifiedLayerNormalization": "com.microsoft"}
SUB_BYTE_READERS = ("Identity", "QuantizeLinear", "DequantizeLinear", "GatherBlockQuantized")

T = TypeVar("T")
# None stands for a tensor that a refused node would have made.
Scope = dict[str, Value | None]


@dataclass
class Graph:
    inputs: list[Value]
    outputs: dict[str, Value]
    metadata: dict[str, str] = field(default_factory=dict)
    state: dict[str, str | None] = field(default_factory=dict)
    """By an input's name, the output that feeds it, or None if it is only kept."""
    is_causal: bool = False
    f16_arithmetic: bool = False
    sources: Sources = field(default_factory=dict)

    def roots(self) -> list[Value]:
        """All that a run may compute is behind these."""
        return [*self.outputs.values(), *(each.value for each in self.sources.values())]

    def rewritten(self, rewrite: Callable[[list[Value]], list[Value]]) -> "Graph":
        values = rewrite(self.roots())
        outputs = dict(zip(self.outputs, values, strict=False))
        return replace(
            self, outputs=outputs, sources=with_values(self.sources, values[len(outputs) :])
        )

    def pruned(self) -> "Graph":
        checks = list(current.get().frame.checks)
        return replace(self, sources=in_use(self.sources, list(self.outputs.values()), checks))


def opset_of(imports: Iterable[onnx.OperatorSetIdProto], usual: int) -> int:
    return next((int(each.version) for each in imports if each.domain in STANDARD_DOMAINS), usual)


def op_of(node: onnx.NodeProto) -> str:
    domain = FOREIGN_OPS.get(node.op_type, "") if node.domain in STANDARD_DOMAINS else node.domain
    return f"{domain}.{node.op_type}" if domain else str(node.op_type)


def check_opset(op: str, opset: int) -> None:
    if not onnx.defs.has(op, opset):
        raise Unsupported(f"in opset {opset}, which has no such op")
    if opset < OLDEST_OPSET and onnx.defs.get_schema(op, OLDEST_OPSET).since_version > opset:
        raise Unsupported(f"as it was before opset {OLDEST_OPSET}")


def unchecked(translation: Translation, /, *inputs: Value | None, **attributes: Any) -> Any:
    """Translates a node that no schema has checked."""
    try:
        return translation(*inputs, **attributes)
    except (AttributeError, TypeError):
        raise Invalid("it lacks an input or an attribute, or has one that does not fit") from None


def forget_inputs(node: onnx.NodeProto, unread: Counter[str], scope: Scope) -> None:
    """Weights that were folded into others are freed after their last reader."""
    for name in names_read(node):
        unread[name] -= 1
        if not unread[name]:
            scope.pop(name, None)


class Translator:
    def __init__(self, model: onnx.ModelProto, reader: Reader, source: str) -> None:
        self.source, self.lacks, self._reader = source, Lacks(), reader
        self._functions = {
            (each.domain, each.name, each.overload): each for each in model.functions
        }
        self._node_count = 0

    @contextmanager
    def blaming(self, what: str, place: str) -> Iterator[None]:
        current.get().place = place
        try:
            yield
        except Lacking:
            pass
        except Unsupported as why:
            self.lacks.add(what, why, place)
        except MISFITS as error:
            cause = printable(str(error).partition("\n")[0][:300], 300)
            raise Error(f"{self.source}, {place}: {printable(what)}: {cause}") from None

    def count(self, nodes: Sequence[onnx.NodeProto], depth: int) -> None:
        """The model's own nodes count, and those that ONNX defines an op by do not."""
        self._node_count += len(nodes)
        if self._node_count > MOST_NODES or depth > MOST_NESTING:
            raise Refusal(
                f"{self.source} has more than {MOST_NODES} nodes, "
                f"or functions or branches nested more than {MOST_NESTING} deep"
            )

    def walk(
        self,
        nodes: Sequence[onnx.NodeProto],
        outputs: Sequence[str],
        scope: Scope,
        opset: int,
        depth: int,
    ) -> None:
        try:
            ordered = needed(nodes, outputs)
        except Invalid as error:
            raise Error(f"{self.source}: {error}") from None
        unread = Counter([*outputs, *(name for node, _ in ordered for name in names_read(node))])
        for node, used in ordered:
            name = name_of(node)
            results: Sequence[Value | None] = ()
            current.get().node = name
            is_read = op_of(node) in CONTROL and all(scope.get(each) for each in node.input if each)
            with self.blaming(op_of(node), f'node "{name}"'):
                results = self._on_each_side(node, scope, opset, depth)
                if 0 < len(results) < used:
                    raise Unsupported(f"with more than {len(results)} of its outputs in use")
            scope.update(dict.fromkeys(node.output) | dict(zip(node.output, results, strict=False)))
            for result in filter(None, results):
                add_labels(result, name)
            forget_inputs(node, unread, scope)
            for graph in () if results or is_read else subgraphs(node):
                self._survey(graph, names_read(node), opset, depth)

    def _survey(self, graph: onnx.GraphProto, outer: set[str], opset: int, depth: int) -> None:
        """Lists what a subgraph of a refused node needs too."""
        known = outer | {each.name for each in (*graph.input, *graph.initializer)}
        outputs = [each.name for each in graph.output]
        self.count(graph.node, depth + 1)
        self.walk(graph.node, outputs, dict.fromkeys(known), opset, depth + 1)

    def _on_each_side(
        self, node: onnx.NodeProto, scope: Scope, opset: int, depth: int
    ) -> Sequence[Value | None]:
        """Where a branch has left a value with either of two ranks, the node is made for both."""
        read = {name: scope[name] for name in sorted(names_read(node)) if name in scope}
        forks = {name: each for name, each in read.items() if each and is_forked(each)}
        if not forks:
            return self._translate(node, scope, opset, depth)
        flag = next(iter(forks.values())).options["index"]

        def side(at: int) -> Callable[[], Sequence[Value | None]]:
            own = {
                name: each.inputs[at]
                for name, each in forks.items()
                if each.options["index"] == flag
            }
            return lambda: self._on_each_side(node, {**read, **own}, opset, depth)

        self.count([node], depth)
        return either(flag, side(1), side(0))

    def _translate(
        self, node: onnx.NodeProto, scope: Scope, opset: int, depth: int
    ) -> Sequence[Value | None]:
        for name in node.input:
            if name and name not in scope:
                raise Invalid(f'no node gives its input "{printable(name)}"')
        inputs = [scope[name] if name else None for name in node.input]
        is_reachable = all(scope[name] for name in node.input if name)
        if function := self._functions.get((node.domain, node.op_type, node.overload)):
            self.count(function.node, depth + 1)
            return self._call(function, node, inputs, opset, depth)
        op = op_of(node)
        if op in CONTROL:
            check_opset(op, opset)
            return self._control(node, inputs, scope, opset, depth) if is_reachable else ()
        if op not in TRANSLATIONS and op not in BY_DEFINITION:
            raise Unsupported
        opset = max(opset, EARLY_OPS.get(op, opset))
        if "." not in op:
            check_opset(op, opset)
        attributes = {each.name: self._reader.attribute(each) for each in node.attribute}
        if op in TRANSLATIONS and (lacking := list(lacking_attributes(op, attributes))):
            raise Unsupported(" and ".join(lacking))
        if "." not in op:
            check_node(node, opset)
        bits = max((each.bits or 0 for each in inputs if each), default=0)
        if bits and node.op_type not in SUB_BYTE_READERS:
            raise Unsupported(f"of type INT{bits} or UINT{bits}")
        if not is_reachable:
            return ()
        if op in BY_DEFINITION:
            return self._call(definition(node, opset, inputs), node, inputs, opset, depth)
        extras = {"opset": opset, "outputs": len(node.output)}
        attributes = {name: extras[name] for name in extras.keys() & keywords_of(op)} | attributes
        translation: Translation = TRANSLATIONS[op]
        if "." in op:
            translation = partial(unchecked, translation)
        results = translation(*inputs, **attributes)
        return [results] if isinstance(results, Value) else results

    def initializers(self, graph: onnx.GraphProto) -> Scope:
        scope: Scope = {}
        for sparse in graph.sparse_initializer:
            scope[sparse.values.name] = None
            self.lacks.add("a sparse initializer", "", f'"{printable(sparse.values.name)}"')
        for tensor in graph.initializer:
            scope[tensor.name] = None
            with self.blaming("an initializer", f'"{printable(tensor.name)}"'):
                scope[tensor.name] = value = self._reader.tensor(tensor)
                value.label = printable(tensor.name)
        return scope

    def _control(
        self,
        node: onnx.NodeProto,
        inputs: Sequence[Value | None],
        outer: Scope,
        opset: int,
        depth: int,
    ) -> Sequence[Value | None]:
        session = current.get()
        place, name = session.place, session.node

        def translate(
            graph: onnx.GraphProto, given: Sequence[Value], bring: Bring
        ) -> list[Value | None]:
            if len(graph.input) != len(given):
                raise Invalid(f"its subgraph should have {len(given)} inputs")
            names = sorted(outer_names(graph) & outer.keys())
            scope: Scope = {each: (value := outer[each]) and bring(value) for each in names}
            scope |= self.initializers(graph)
            scope.update(zip((each.name for each in graph.input), given, strict=True))
            outputs = [each.name for each in graph.output]
            self.count(graph.node, depth + 1)
            self.walk(graph.node, outputs, scope, opset, depth + 1)
            session.place, session.node = place, name
            if missing := [each for each in outputs if each not in scope]:
                raise Invalid(f'no node of its subgraph gives the output "{printable(missing[0])}"')
            return [scope[each] for each in outputs]

        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        try:
            signature(CONTROL[node.op_type]).bind(translate, inputs, **attributes)
        except TypeError:
            raise Invalid("it lacks an attribute, or has one that does not fit") from None
        results: Sequence[Value | None] = CONTROL[node.op_type](translate, inputs, **attributes)
        return results

    def _call(
        self,
        function: onnx.FunctionProto,
        call: onnx.NodeProto,
        inputs: Sequence[Value | None],
        opset: int,
        depth: int,
    ) -> list[Value | None]:
        given = zip(function.input, call.input, inputs, strict=False)
        scope = {inner: value for inner, outer, value in given if outer}
        nodes = bound_nodes(function, call)
        pairs = list(zip(function.output, call.output, strict=False))
        wanted = [inner for inner, outer in pairs if outer]
        self.walk(nodes, wanted, scope, opset_of(function.opset_import, opset), depth + 1)
        if missing := [name for name in wanted if name not in scope]:
            raise Invalid(f'no node of the function gives its output "{printable(missing[0])}"')
        return [scope.get(inner) for inner, _ in pairs]


def check_node(node: onnx.NodeProto, opset: int) -> None:
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": opset, "ai.onnx": opset}
    if any(each.t.data_location == onnx.TensorProto.EXTERNAL for each in node.attribute):
        return  # The checker would look for the data in the working folder.
    node = onnx.NodeProto.FromString(node.SerializeToString()) if node.domain else node
    if node.domain:
        node.domain = ""
    onnx.checker.check_node(node, context)


def with_pins(dims: Dims, attempt: Callable[[Inputs], T]) -> T:
    """Starts again each time that an op shows a free dimension to be fixed."""
    pins: dict[Extent, int] = {}
    while True:
        try:
            return attempt(Inputs(dims, pins))
        except Pinned as pinned:
            pins.update([pinned.args])
            current.get().frame = Frame()


def first_scope(
    model: onnx.ModelProto, translator: Translator, constants: Mapping[str, Any], ports: Inputs
) -> tuple[Scope, list[Value]]:
    """The initializers and the inputs, and then those inputs that a run gives."""
    graph, source = model.graph, translator.source
    opset = opset_of(model.opset_import, NEWEST_OPSET)
    if not graph.output or not model.opset_import:
        raise Error(f"{source} is cut short or not ONNX: it has no graph with outputs, or no opset")
    if opset > NEWEST_OPSET:
        raise Refusal(f"{source} has opset {opset}, and the newest known is {NEWEST_OPSET}")
    if strangers := constants.keys() - {info.name for info in graph.input}:
        raise Error(f'{source} has no input "{min(strangers)}"')
    translator.count(graph.node, 0)
    scope = translator.initializers(graph)
    inputs = []
    for info in graph.input:
        if info.name in scope and info.name not in constants:
            continue
        scope[info.name] = None
        with translator.blaming("an input", f'"{printable(info.name)}"'):
            scope[info.name] = value = ports.add(info)
            if info.name in constants:
                scope[info.name] = bound(value, constants[info.name])
            else:
                inputs.append(value)
    ports.check_all_used(source)
    return scope, inputs


def translate(
    model: onnx.ModelProto, reader: Reader, source: str, constants: Mapping[str, Any], ports: Inputs
) -> Graph:
    translator, names = (
        Translator(model, reader, source),
        [info.name for info in model.graph.output],
    )
    scope, inputs = first_scope(model, translator, constants, ports)
    translator.walk(model.graph.node, names, scope, opset_of(model.opset_import, NEWEST_OPSET), 0)
    translator.lacks.refuse_if_any(source)
    outputs = {name: found for name in names if (found := scope.get(name))}
    if missing := [name for name in names if name not in outputs]:
        raise Error(f'{source}: no node gives the output "{printable(missing[0])}"')
    metadata = {each.key: each.value for each in model.metadata_props}
    return Graph(inputs, outputs, metadata, sources=current.get().frame.sources)
