"""Measures what f16 costs a model, and finds the layers that must stay in f32."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .._error import Error
from .._tensor import Tensor
from .errors import Invalid
from .graph.elementwise import cast, where
from .graph.types import Array
from .graph.values import Value, in_order
from .graph.views import reshape, take_range
from .inputs import bound
from .names import printable, unused
from .passes.halving import halved
from .passes.ranges import data_inputs, narrow_layers
from .translation import Graph

Feeds = Mapping[str, Any]
Results = dict[str, Array]
# Builds a graph, and gives the function that runs it.
Builder = Callable[[Graph], Callable[[Feeds], Results]]
Errors = dict[str, float]


def error_of(actual: Array, expected: Array) -> float:
    """The largest difference, as a share of the expected range, or infinity for a new NaN
    or another shape."""
    if actual.shape != expected.shape:
        return math.inf
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    is_finite = np.isfinite(expected)
    if not np.array_equal(actual[~is_finite], expected[~is_finite], equal_nan=True):
        return math.inf
    actual, expected = actual[is_finite], expected[is_finite]
    if not np.isfinite(actual).all():
        return math.inf
    if not expected.size:
        return 0.0
    return float(abs(actual - expected).max() / (np.ptp(expected) or abs(expected).max() or 1))


def switched_to_f16(layer: Value, flag: Value) -> Value:
    data = data_inputs(layer)
    rounded = [cast(cast(each, "f16"), "f32") if each in data else each for each in layer.inputs]
    # It writes its caches, so it can run only once. Other layers need their weights constant.
    if layer.op == "cached_attention":
        return layer.redone(where(flag, rounded[0], data[0]), *layer.inputs[1:])
    return where(flag, layer.redone(*rounded), layer)


def with_switches(graph: Graph, layers: list[Value]) -> Graph:
    """Adds an input with a flag for each layer, which rounds that layer's operands to f16.

    So one build in f32 can try any choice of layers.
    """
    taken = {text for each in graph.inputs for text in (each.label, each.options["name"])}
    name = unused("rounds", taken | {str(size) for each in graph.inputs for size in each.shape})
    switches = Value("input", "bool", (len(layers),), options={"name": name}, label=name)
    flags = {layer: reshape(take_range(switches, 0, at, 1), []) for at, layer in enumerate(layers)}
    new: dict[Value, Value] = {}
    for old in in_order(graph.roots()):
        value = new[old] = old.redone(*(new[each] for each in old.inputs))
        if old in flags:
            new[old] = switched_to_f16(value, flags[old])
    switched = graph.rewritten(lambda roots: [new[each] for each in roots])
    return Graph([*graph.inputs, switches], switched.outputs, sources=switched.sources)


def feeds_of(graph: Graph, sample: Feeds) -> Feeds:
    """In the inputs' types, since NumPy saves plain numbers in 64 bits. Other arrays are left."""
    feeds = {}
    for input in graph.inputs:
        name = input.options["name"]
        if name not in sample:
            known = ", ".join(map(printable, sample)) or "none"
            raise Error(f'it has no array "{printable(name)}"; it has {known}')
        if isinstance(sample[name], Tensor):
            feeds[name] = sample[name]
            continue
        try:
            feeds[name] = bound(input, sample[name], "array").array
        except Invalid as error:
            raise Error(f'the input "{printable(name)}": {error}') from None
    return feeds


class Trial:
    """Compares builds in f16 with the graph's own in f32, on some samples."""

    def __init__(self, graph: Graph, samples: Sequence[Feeds], build: Builder) -> None:
        self._graph, self._build = graph, build
        self._samples: list[Feeds] = []
        self._expected: list[Results] = []
        run = build(graph)
        for number, sample in enumerate(samples, 1):
            try:
                self._samples.append(feeds_of(graph, sample))
                self._expected.append(run(self._samples[-1]))
            except Error as error:
                error.args = (f"sample {number}: {error}", *error.args[1:])
                raise
            if not any(np.isfinite(each).any() for each in self._expected[-1].values()):
                raise Error(f"sample {number} gives no finite result in f32, so it shows no error")

    def _errors(self, run: Callable[[Feeds], Results]) -> Errors:
        errors = dict.fromkeys(self._graph.outputs, 0.0)
        for sample, expected in zip(self._samples, self._expected, strict=True):
            for name, actual in run(sample).items():
                errors[name] = max(errors[name], error_of(actual, expected[name]))
        return errors

    def errors(self, kept: Collection[Value]) -> Errors:
        return self._errors(self._build(self._graph.rewritten(lambda each: halved(each, kept))))

    def _ranked(self, layers: list[Value], tolerance: float) -> tuple[list[Value], int]:
        """The layers, the most harmful first, and how many of them seem to need f32."""
        switched = with_switches(self._graph, layers)
        run, name = self._build(switched), switched.inputs[-1].options["name"]

        def error(rounded: Collection[Value]) -> float:
            flags = np.array([layer in rounded for layer in layers])
            return max(self._errors(lambda sample: run({**sample, name: flags})).values())

        ranked = sorted(layers, key=lambda layer: -error([layer]))
        counts = range(len(ranked))
        return ranked, bisect_left(counts, True, key=lambda n: error(set(ranked[n:])) <= tolerance)

    def within(self, tolerance: float, kept: list[Value]) -> tuple[list[Value], Errors]:
        """Adds to the kept layers until a real build's errors are within the tolerance."""
        errors = self.errors(kept)
        if max(errors.values()) <= tolerance:
            return kept, errors
        layers = narrow_layers(in_order(self._graph.roots()))
        ranked, count = self._ranked([each for each in layers if each not in kept], tolerance)
        while True:
            count = min(max(count, 1), len(ranked))
            errors = self.errors(kept + ranked[:count])
            if max(errors.values()) <= tolerance or count == len(ranked):
                return kept + ranked[:count], errors
            count += max(count // 4, 1)
