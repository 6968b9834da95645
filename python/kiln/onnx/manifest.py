"""Writes a graph as a manifest: one line for each call."""

import math
from dataclasses import dataclass

import numpy as np

from .graph.size_steps import Ratio
from .graph.sizes import names_in
from .graph.steps import STEPS
from .graph.types import FLOATS, Array
from .graph.values import Value, in_order, scalar
from .graph.views import VIEWS
from .loading import unused
from .lua import Spelling, number, quoted
from .refusal import Refusal, printable
from .translation import Graph

MOST_CALLS, MOST_BYTES, MOST_PORTS, MOST_LABEL = 10_000, 1 << 20, 128, 200
WINDOW_OPS = ("conv", "conv_transpose", "max_pool", "avg_pool")
# Their result's type is the caller's choice.
CONVERTING = ("cast", "sum", "sum_square", "prod", "mean", "l1")
# A pipeline must have an input, and a model need not.
PLACEHOLDER = "u8 unused[]"

TEMPLATE = """\
-- Imported from ONNX. t holds the tensors, n the inputs' free dimensions, and s other sizes.
local w = weights {weights}
{declarations}
pipeline {name} {{
  inputs = {inputs},
  outputs = {outputs},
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
    def __init__(self, name: str, inputs: list[Value]) -> None:
        self.name = name
        self.lines: list[str] = []
        self.weights: dict[str, Array] = {}
        self.declarations: dict[str, str] = {}
        self._spelling = Spelling(self.lines)
        self._names = {value: f"t[{at + 1}]" for at, value in enumerate(inputs)}
        self._tensor_count = max(len(inputs), 1)

    def _new_name(self) -> str:
        self._tensor_count += 1
        return f"t[{self._tensor_count}]"

    def _assign(self, expression: str) -> str:
        name = self._new_name()
        self.lines.append(f"{name} = {expression}")
        return name

    def tensor(self, value: Value) -> str:
        """A constant is stored only if a call takes it as a tensor."""
        if value not in self._names:
            key = value.label or "constant"
            is_taken = key in self.weights or key == "__metadata__"
            key = unused(f"{key}.{len(self.weights)}", self.weights, 256) if is_taken else key
            self.weights[key] = np.asarray(value.array, order="C")
            self._names[value] = f"w[{quoted(key)}]"
        return self._names[value]

    def _sizes(self, value: Value) -> str:
        """Adding a size to a tensor of 0 is how a plan hands it to the device."""
        parts = []
        for element in np.asarray(value.array).flat:
            top, bottom = (
                (element.top, element.bottom) if isinstance(element, Ratio) else (element, 1)
            )
            type = "i64" if value.type == "bool" else value.type
            part = f'op.add(op.constant("{type}", {{ 0 }}), {self._spelling.of(top)})'
            parts.append(self._assign(part + f" / {bottom}" * (bottom != 1)))
        joined = f"op.concat({{ {', '.join(parts)} }}, {{ axis = 0 }})" if parts[1:] else parts[0]
        joined = f'op.cast({joined}, {{ output = "bool" }})' if value.type == "bool" else joined
        return self._assign(f"op.reshape({joined}, {{ shape = {self._spelling.of(value.shape)} }})")

    def _step_operands(self, value: Value) -> list[str]:
        """Numbers go into the kernel, as long as a tensor gives them their type and the rank."""
        literals = [literal(each) for each in value.inputs]
        tensors = [each for each, text in zip(value.inputs, literals, strict=True) if not text]
        typed = literals[1:] if value.op == "where" else literals
        if all(typed) or max(each.rank for each in tensors) < value.rank:
            return [self.tensor(each) for each in value.inputs]
        return [
            text or self.tensor(each) for each, text in zip(value.inputs, literals, strict=True)
        ]

    def _declare(self, value: Value) -> str:
        type = value.inputs[0].type
        name = f"{self.name[:24]}_{value.op}_{type}"
        inputs = self._spelling.of([f"{type} {letter}" for letter in "ab"[: len(value.inputs)]])
        fields = f'inputs = {inputs}, output = "{value.type}", expr = "{STEPS[value.op].expr}"'
        self.declarations[name] = f'map "{name}" {{ {fields} }}\n'
        return name

    def _call(self, value: Value) -> str:
        op, options = value.op, dict(value.options)
        if op in STEPS:
            operands = self._step_operands(value)
            op = self._declare(value) if STEPS[op].expr else op
        else:
            operands = [self.tensor(each) for each in value.inputs]
        if op == "cast" or op in CONVERTING and value.type not in FLOATS:
            options["output"] = value.type
        if value.label and not is_follower(value):
            options["label"] = value.label
        operands = [f"{{ {', '.join(operands)} }}"] if op == "concat" else operands
        return f"op.{op}({', '.join(operands + [self._spelling.of(options)] * bool(options))})"

    def write(self, value: Value) -> None:
        if value.op == "sizes":
            self._names[value] = self._sizes(value)
        elif value.op == "top_k":
            self._names[value] = f"{self._assign(f'{{ {self._call(value)} }}')}[1]"
        elif value.op == "second":
            self._names[value] = self._names[value.inputs[0]].removesuffix("[1]") + "[2]"
        elif value.op not in ("input", "constant"):
            self._names[value] = name = self._assign(self._call(value))
            for axis, extent in enumerate(value.shape if value.op in WINDOW_OPS else ()):
                self._spelling.learn(extent, f"{name}.shape[{axis + 1}]")


def literal(value: Value) -> str:
    element = scalar(value)
    is_exact = isinstance(element, float) and not math.isnan(element)
    return number(element) if is_exact or type(element) is int and abs(element) < 1 << 53 else ""


def is_follower(value: Value) -> bool:
    """A step that cannot fail and shares another op's launch. Its name would only crowd a trace."""
    tensors = [each for each in value.inputs if each.op != "constant"]
    if value.op not in (*STEPS, "cast") or len(tensors) != 1:
        return False
    return tensors[0].shape == value.shape and tensors[0].op not in ("input", *VIEWS)


def call_count(value: Value) -> int:
    return 3 * np.asarray(value.array).size + 3 if value.op == "sizes" else bool(value.inputs)


def declared(value: Value) -> str:
    axes = (min(names_in(extent), default=str(extent)) for extent in value.shape)
    return f"{value.type} {value.label}[{', '.join(axes)}]"


def write_manifest(graph: Graph, name: str, weights_file: str, source: str) -> Manifest:
    order, writer = in_order(list(graph.outputs.values())), Writer(name, graph.inputs)
    calls = sum(map(call_count, order))
    check_limit(source, "calls", calls, MOST_CALLS)
    check_limit(source, "inputs or outputs", max(len(graph.inputs), len(graph.outputs)), MOST_PORTS)
    if any(value.op == name and value.inputs for value in order):
        raise Refusal(f'the pipeline calls the op "{name}", so it needs another name')
    for value in order:
        writer.write(value)
    outputs: dict[str, str] = {}
    for label, value in graph.outputs.items():
        outputs[unused(printable(label, MOST_LABEL), outputs, MOST_LABEL)] = writer.tensor(value)
    spelling = Spelling([])
    text = TEMPLATE.format(
        weights=quoted(weights_file),
        declarations="".join(writer.declarations.values()),
        name=quoted(name),
        inputs=spelling.of([declared(value) for value in graph.inputs] or [PLACEHOLDER]),
        outputs=spelling.of(list(outputs)),
        body="\n    ".join([*writer.lines, f"return {', '.join(outputs.values())}"]),
    )
    check_limit(source, "bytes of manifest", len(text.encode()), MOST_BYTES)
    return Manifest(text, writer.weights)


def check_limit(source: str, what: str, count: int, most: int) -> None:
    if count > most:
        raise Refusal(f"{source} takes {count} {what}, and a pipeline's limit is {most}")
