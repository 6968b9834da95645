"""Writes a graph as a manifest: one line for each call."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .graph.data_sizes import Source, Sources
from .graph.generator import current
from .graph.loops import Body
from .graph.sizes import Extent, Size
from .graph.types import Array
from .graph.values import Value, in_order, scalar
from .lua import Code, Formatter, number, quoted
from .names import printable, storable, unused
from .refusal import Refusal
from .state import defaults
from .translation import Graph

MOST_CALLS, MOST_BYTES, MOST_WEIGHT_BYTES = 500_000, 128 << 20, 1 << 40
MOST_PORTS, MOST_LABEL = 1024, 200
# Each different number in a step makes another kernel, so those after this many are weights.
MOST_LITERALS = 512
# A pipeline must have an input, and a model need not.
PLACEHOLDER = "u8 unused[]"

SEVERAL_RESULTS = ("top_k", "quantize_dynamic", "cached_attention", "compact", "nms", "recurrent")

# The parameters that a pipeline hands on to `sample`.
SAMPLING = ("f32 temperature = 0", "i32 top_k = 0", "f32 top_p = 1", "u64 seed = 0")

TEMPLATE = """\
-- Imported from ONNX. t holds the tensors, n the inputs' free dimensions, and s other sizes.
local w = weights {weights}

pipeline {name} {{
  inputs = {inputs},
  outputs = {outputs},
  warns = false,{texts}
  body = function(op, ...)
    local t, s = {{ ... }}, {{}}
    local n = table.remove(t)
    {body}
  end,
}}
"""


@dataclass
class Manifest:
    text: str
    weights: dict[str, Array]


class Writer:
    def __init__(self, inputs: list[Value]) -> None:
        self.lines: list[str] = []
        self.weights: dict[str, Array] = {}
        self.format = Formatter(self.lines)
        self._names = {value: f"t[{at + 1}]" for at, value in enumerate(inputs)}
        self._tensor_count = max(len(inputs), 1)
        self._literals: set[str] = set()
        self.ops: set[str] = set()

    def _assign(self, expression: str) -> str:
        self._tensor_count += 1
        self.lines.append(f"t[{self._tensor_count}] = {expression}")
        return f"t[{self._tensor_count}]"

    def _weights(self, value: Value) -> str:
        key = value.label or "constant"
        is_taken = key in self.weights or key == "__metadata__"
        key = unused(f"{key}.{len(self.weights)}", self.weights, 256) if is_taken else key
        self.weights[key] = np.asarray(value.array)
        return f"w[{quoted(key)}]"

    def _sizes(self, value: Value) -> str:
        """Adding a size to a tensor of 0 is how a plan hands it to the device."""
        type = "i64" if value.type == "bool" else value.type
        parts = []
        for element in np.asarray(value.array).flat:
            text = self.format(int(element) if isinstance(element, bool) else element)
            parts.append(self._assign(f'op.add(op.constant("{type}", {{ 0 }}), {text})'))
        joined = f"op.concat({{ {', '.join(parts)} }}, {{ axis = 0 }})" if parts[1:] else parts[0]
        joined = f'op.cast({joined}, {{ output = "bool" }})' if value.type == "bool" else joined
        return self._assign(f"op.reshape({joined}, {{ shape = {self.format(value.shape)} }})")

    def tensor(self, value: Value) -> str:
        """Constants and sizes go to the device only if a call takes them as tensors."""
        if value not in self._names:
            self._names[value] = self._sizes(value) if value.op == "sizes" else self._weights(value)
        return self._names[value]

    def _literal(self, value: Value) -> str:
        if value.op == "sizes" and value.array is not None and value.array.size == 1:
            return self.format(value.array.item()) if value.type != "bool" else ""
        element = scalar(value)
        is_exact = isinstance(element, float) and not math.isnan(element)
        if not (is_exact or type(element) is int and abs(element) < 1 << 53):
            return ""
        text = number(element)
        if "is_argument" in value.options:
            return f'op.argument("{value.type}", {text})'
        if len(self._literals) < MOST_LITERALS:
            self._literals.add(text)
        return text if text in self._literals else ""

    def _step_operands(self, value: Value) -> list[str]:
        """Numbers go into the kernel, as long as a tensor gives them their type and the rank."""
        literals = [self._literal(each) for each in value.inputs]
        tensors = [each for each, text in zip(value.inputs, literals, strict=True) if not text]
        typed = literals[1:] if value.op == "where" else literals
        if all(typed) or max(each.rank for each in tensors) < value.rank:
            return [self.tensor(each) for each in value.inputs]
        return [
            text or self.tensor(each) for each, text in zip(value.inputs, literals, strict=True)
        ]

    def _call(self, value: Value) -> str:
        if value.kind == "elementwise":
            operands = self._step_operands(value)
        elif value.op == "iota" and scalar(value.inputs[0]) == 0:
            # The generator does not read the weights, and it can do more if it sees this 0.
            operands = [f'op.constant("{value.type}", 0)']
        else:
            operands = [self.tensor(each) for each in value.inputs]
        operands = [listed(operands)] if value.op in ("concat", "pick") else operands
        is_named = value.label and not is_follower(value)
        options = value.options | ({"label": value.label} if is_named else {})
        if value.op == "sample":
            options |= {name: Code(f"n.{name}") for name in (each.split()[1] for each in SAMPLING)}
        if value.op == "random":
            options["seed"] = Code("n.seed")
        if options:
            operands.append(self.format(options))
        return f"op.{value.op}({', '.join(operands)})"

    def _loop(self, value: Value) -> None:
        body: Body = value.options["body"]
        given, carried = [self.tensor(each) for each in value.inputs], len(body.growing)
        options = {"trips": value.options["trips"], "grows": list(map(sorted, body.growing))}
        fields = self.format(options | ({"label": value.label} if value.label else {}))
        opening = f"{{ op.loop({listed(given[:carried])}, {fields[:-2]}, body = function(trip, ...)"
        name, outer, start = self._assign(opening), dict(self._names), len(self.lines)
        self.lines.append(f"{self.format(body.trip)} = trip")
        own = [self._assign(f"select({at + 1}, ...)") for at in range(carried)]
        self._names.update(zip(body.inputs, own + given[carried:], strict=True))
        results = self.write_all(body.outputs, body.sources, body.frame.checks)
        ending = "" if body.goes_on == 1 else f", {self.format(body.goes_on)}"
        self.lines.append(
            f"return {listed(results[:carried])}, {listed(results[carried:])}{ending}"
        )
        self.lines[start:] = [*(f"  {line}" for line in self.lines[start:]), "end }) }"]
        self._names = outer | {value: f"{name}[1]"}

    def _write(self, value: Value) -> None:
        if value.op == "loop":
            self._loop(value)
        elif value.op in SEVERAL_RESULTS:
            self._names[value] = f"{self._assign(f'{{ {self._call(value)} }}')}[1]"
        elif value.op == "further":
            results = self._names[value.inputs[0]].removesuffix("[1]")
            self._names[value] = f"{results}[{value.options['at'] + 1}]"
        elif value.inputs:
            self._names[value] = self._assign(self._call(value))
        self.ops.add(value.op if value.inputs else "")

    def _write_behind(self, values: Sequence[Value]) -> None:
        for value in in_order(values, self._names):
            self._write(value)

    def _define(self, size: Size, source: Source) -> None:
        self._write_behind([source.value])
        tensor = self.tensor(source.value)
        options = {"index": source.index} | ({"label": source.label} if source.label else {})
        text = f"op.read_size({tensor}, {self.format(options)})"
        if source.is_extent:
            text = f"{tensor}.shape[{source.index + 1}]"
        self.lines.append(
            f"{self.format(size)} = " + (f"op.max_size({text}, 0)" if source.is_count else text)
        )

    def write_all(
        self, outputs: Sequence[Value], sources: Sources, checks: Mapping[Extent, str]
    ) -> list[str]:
        """Gives the outputs' names. A source needs only the sizes that were made before it."""
        for size, source in sources.items():
            self._define(size, source)
        for checked, message in checks.items():
            self.lines.append(f"op.require({self.format(checked)}, {quoted(message)})")
        self._write_behind(outputs)
        return [self.tensor(each) for each in outputs]


def listed(items: Sequence[str]) -> str:
    return f"{{ {', '.join(items)} }}" if items else "{}"


def is_follower(value: Value) -> bool:
    """A step that cannot fail and shares another op's launch. Its name would only crowd a trace."""
    tensors = {each for each in value.inputs if each.array is None}
    if value.kind != "elementwise" or len(tensors) != 1:
        return False
    (tensor,) = tensors
    return tensor.shape == value.shape and tensor.kind not in ("input", "view")


def declared(value: Value) -> str:
    return f"{value.type} {value.label}[{', '.join(map(str, value.shape))}]"


def aliases(names: dict[str, str]) -> dict[str, str]:
    """From ONNX's names, by label. One that a bundle cannot hold gives way to those that it can."""
    free = {name for name in names.values() if name and storable(name) == name}
    taken, chosen = set(free), {}
    for label, name in names.items():
        text = storable(name) or label
        chosen[label] = name if name in free else unused(text, taken, len(text) + 8)
        free.discard(name)
        taken.add(chosen[label])
    return {label: name for label, name in chosen.items() if label != name}


def table_field(key: str, table: Mapping[str, str | bool]) -> str:
    def formatted(value: str | bool) -> str:
        return quoted(storable(value)) if isinstance(value, str) else str(value).lower()

    rows = "".join(f"\n    [{formatted(name)}] = {formatted(table[name])}," for name in table)
    return f"\n  {key} = {{{rows}\n  }},"


def state_field(graph: Graph, output_labels: dict[str, str]) -> dict[str, str | bool]:
    labels = {each.options["name"]: each.label for each in graph.inputs}
    return {
        labels[name]: True if output is None else output_labels[output]
        for name, output in graph.state.items()
    }


def returned(tensors: list[str]) -> str:
    """Lua cannot return a long list as it stands."""
    return "return " + (
        ", ".join(tensors) if len(tensors) <= 128 else f"table.unpack({listed(tensors)})"
    )


def write_manifest(graph: Graph, name: str, weights_file: str, source: str) -> Manifest:
    order, writer = in_order(graph.roots()), Writer(graph.inputs)
    check_limit(source, "calls", sum(bool(value.inputs) for value in order), MOST_CALLS)
    check_limit(source, "inputs or outputs", max(len(graph.inputs), len(graph.outputs)), MOST_PORTS)
    results = writer.write_all(
        list(graph.outputs.values()), graph.sources, current.get().frame.checks
    )
    if name in writer.ops:
        raise Refusal(f'the pipeline calls the op "{name}", so it needs another name')
    outputs: dict[str, str] = {}
    for label, result in zip(graph.outputs, results, strict=True):
        outputs[unused(printable(label, MOST_LABEL), outputs, MOST_LABEL)] = result
    texts: dict[str, Mapping[str, str | bool]] = {
        "input_aliases": aliases({each.label: each.options["name"] for each in graph.inputs}),
        "output_aliases": aliases(dict(zip(outputs, graph.outputs, strict=True))),
        "state": state_field(graph, dict(zip(graph.outputs, outputs, strict=True))),
        "defaults": {each.label: kind for each, kind in defaults(graph).items()},
        "metadata": graph.metadata,
    }
    fields = [table_field(key, table) for key, table in texts.items() if table]
    if graph.is_causal:
        fields.append("\n  causal = true,")
    if graph.f16_arithmetic:
        fields.append("\n  f16_arithmetic = true,")
    params = list(SAMPLING) if "sample" in writer.ops else []
    if "random" in writer.ops:
        params = [*params[:-1], "u64 seed"]
        fields.append(
            table_field("draws", {"seed": "random" if current.get().has_unseeded else "counted"})
        )
    if params:
        fields.append(f"\n  params = {writer.format(params)},")
    text = TEMPLATE.format(
        texts="".join(fields),
        weights=quoted(weights_file),
        name=quoted(name),
        inputs=writer.format([declared(value) for value in graph.inputs] or [PLACEHOLDER]),
        outputs=writer.format(list(outputs)),
        body="\n    ".join([*writer.lines, returned(list(outputs.values()))]),
    )
    check_limit(source, "bytes of manifest", len(text.encode()), MOST_BYTES)
    weight_bytes = sum(array.nbytes for array in writer.weights.values())
    check_limit(source, "bytes of weights", weight_bytes, MOST_WEIGHT_BYTES)
    return Manifest(text, writer.weights)


def check_limit(source: str, what: str, count: int, most: int) -> None:
    if count > most:
        raise Refusal(f"{source} takes {count} {what}, and a pipeline's limit is {most}")
