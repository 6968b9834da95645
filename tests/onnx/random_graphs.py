"""Grows a random graph a node at a time. ONNX Runtime runs each on one sample, which gives the
types and shapes that the next node must fit."""

from dataclasses import dataclass

import numpy as np
import onnx
from models import ORT_ERRORS, session_of
from onnx import helper, numpy_helper

OPSET = 21
# Some are equal, so that axes of different names meet.
USUAL_EXTENTS = {"n": 3, "m": 3, "h": 6, "w": 6}
LARGEST, MOST_ELEMENTS = 100, 4000


class Misfit(Exception):
    """The node that was drawn does not fit its inputs."""


@dataclass(eq=False)
class Tensor:
    name: str
    sample: np.ndarray
    is_exact: bool
    """Every runtime must give the same bits, so a comparison or a rounding may follow."""

    @property
    def shape(self):
        return self.sample.shape

    @property
    def rank(self):
        return self.sample.ndim

    @property
    def dtype(self):
        return self.sample.dtype


def info_of(name, dtype, shape=None):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)


def model_of(nodes, inputs, outputs, initializers=()):
    graph = helper.make_graph(nodes, "random", inputs, outputs, initializers)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", OPSET)])


def draw_values(rng, dtype, shape):
    """Small numbers that every float holds."""
    whole = rng.integers(-8, 9, shape)
    return np.asarray({"b": whole > 0, "f": whole / 4}.get(dtype.kind, whole), dtype)


class Graph:
    def __init__(self, rng, float_type):
        self.rng, self.float_type = rng, np.dtype(float_type)
        self.inputs, self.nodes, self.initializers, self.tensors = {}, [], [], []
        self._count = 0

    def _new_name(self):
        self._count += 1
        return f"t{self._count}"

    def choice(self, options):
        options = list(options)
        if not options:
            raise Misfit
        return options[self.rng.integers(len(options))]

    def integer(self, low, high):
        return self.choice(range(low, high + 1))

    def chance(self, share=0.5):
        return self.rng.random() < share

    def input(self, dtype, axes):
        shape = [USUAL_EXTENTS.get(axis, axis) for axis in axes]
        tensor = Tensor(self._new_name(), draw_values(self.rng, np.dtype(dtype), shape), True)
        self.inputs[tensor.name] = (tensor.dtype, axes)
        self.tensors.append(tensor)
        return tensor

    def constant(self, values, dtype=np.int64):
        tensor = Tensor(self._new_name(), np.asarray(values, dtype), True)
        self.initializers.append(numpy_helper.from_array(tensor.sample, tensor.name))
        return tensor

    def weights(self, like, *shape):
        return self.constant(draw_values(self.rng, like.dtype, shape), like.dtype)

    def pick(self, kinds="fib", least_rank=0, most_rank=5, exact=False):
        """Later tensors are likelier, so that chains grow."""
        fitting = [
            each
            for each in self.tensors
            if each.dtype.kind in kinds and least_rank <= each.rank <= most_rank
            if each.is_exact or not exact
        ]
        return self.choice(fitting[-2:] if self.chance(0.6) else fitting)

    def node(self, op, *inputs, outputs=1, exact=False, **attributes):
        """`exact` says that the op rounds nothing."""
        given = {each.name: each for each in inputs if each}
        names = [self._new_name() for _ in range(outputs)]
        node = helper.make_node(
            op, [each.name if each else "" for each in inputs], names, **attributes
        )
        ports = [info_of(name, each.dtype, each.shape) for name, each in given.items()]
        try:
            alone = model_of([node], ports, list(map(helper.make_empty_tensor_value_info, names)))
            samples = session_of(alone).run(
                None, {name: each.sample for name, each in given.items()}
            )
        except ORT_ERRORS:
            raise Misfit from None
        for sample in samples:
            is_tame = (abs(sample.astype(float)) <= LARGEST).all()
            if not is_tame or not 0 < sample.size <= MOST_ELEMENTS or sample.ndim > 5:
                raise Misfit
        self.nodes.append(node)
        is_exact = exact and all(each.is_exact for each in given.values())
        results = [
            Tensor(name, sample, is_exact or sample.dtype.kind != "f")
            for name, sample in zip(names, samples, strict=True)
        ]
        return results if outputs > 1 else results[0]

    def grow(self, draws):
        """Adds the nodes of one of the draws, which gives a tensor or a list of them."""
        while True:
            count = len(self.nodes)
            try:
                results = self.choice(draws)(self)
            except Misfit:
                del self.nodes[count:]
                continue
            self.tensors += results if isinstance(results, list) else [results]
            return

    def model(self):
        """A result that no node needs the elements of is an output."""
        needed, nodes = {each.name for each in self.tensors}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                nodes.insert(0, node)
                needed.update(node.input)
        readers = [node for node in nodes if node.op_type not in ("Shape", "Size", "EyeLike")]
        read = {name for node in readers for name in node.input}
        ends = [each for each in self.tensors if each.name not in {*read, *self.inputs}]
        return model_of(
            nodes,
            [info_of(name, *port) for name, port in self.inputs.items()],
            [info_of(each.name, each.dtype) for each in ends],
            [each for each in self.initializers if each.name in needed],
        )

    def feeds(self, extents):
        return {
            name: draw_values(self.rng, dtype, [extents.get(axis, axis) for axis in axes])
            for name, (dtype, axes) in self.inputs.items()
        }

    def all_feeds(self):
        """The usual extents, and then others that include 0, 1 and unequal ones."""
        yield self.feeds(USUAL_EXTENTS)
        yield self.feeds({"n": 2, "m": 2, "h": 9, "w": 9})
        for name in USUAL_EXTENTS:
            for extent in (0, 1, self.integer(2, 11)):
                yield self.feeds(USUAL_EXTENTS | {name: extent})
        yield self.feeds(dict.fromkeys(USUAL_EXTENTS, 1))
        yield self.feeds({name: self.integer(0, 4) for name in USUAL_EXTENTS})


def as_text(model):
    return onnx.printer.to_text(model)
