"""Changes a spelling of a fused pattern a little, so that it may no longer be one."""

from contextlib import suppress

import numpy as np
from models import ORT_ERRORS, session_of
from onnx import TensorProto, helper, numpy_helper
from spellings import SPELLINGS, model_of

ALIKE = [
    ("Add", "Sub", "Mul", "Div"),
    ("Erf", "Sigmoid", "Tanh"),
    ("Sqrt", "Abs"),
    ("ReduceMean", "ReduceMax", "ReduceMin"),
    ("Softmax", "LogSoftmax"),
    ("IsNaN", "IsInf"),
    ("Equal", "Less"),
]


def pick(rng, options):
    return options[rng.integers(len(options))] if options else None


def float_constant(rng, graph):
    """One use of a constant, which gets a copy of its own."""
    floats = {each.name: each for each in graph.initializer if each.data_type == TensorProto.FLOAT}
    uses = [
        (node, at) for node in graph.node for at, name in enumerate(node.input) if name in floats
    ]
    if not uses:
        return graph.initializer.add(), np.float32(0)
    node, at = pick(rng, uses)
    array = numpy_helper.to_array(floats[node.input[at]])
    node.input[at] = f"changed{len(graph.initializer)}"
    return graph.initializer.add(name=node.input[at]), array


def change_constant(change):
    def mutate(rng, graph):
        tensor, array = float_constant(rng, graph)
        with np.errstate(all="ignore"):
            changed = np.asarray(change(rng, array), np.float32)
        tensor.CopyFrom(numpy_helper.from_array(changed, tensor.name or "unused"))

    return mutate


def other_value(rng, array):
    return array * pick(rng, [-1, 0, 0.9, 1.01, 2, 1e-30])


def more_axes(rng, array):
    return array.reshape((1,) * rng.integers(1, 5 - array.ndim) + array.shape)


def one_for_each_column(rng, array):
    return array * np.linspace(0.5, 1, 8)


def swap_inputs(rng, graph):
    if node := pick(rng, [each for each in graph.node if len(each.input) > 1]):
        node.input[-2:] = node.input[-2:][::-1]


def other_op(rng, graph):
    pairs = [(node, ops) for node in graph.node for ops in ALIKE if node.op_type in ops]
    if pairs:
        node, ops = pick(rng, pairs)
        node.op_type = pick(rng, ops)


def other_axis(rng, graph):
    nodes = [each for each in graph.node if each.op_type.startswith(("Reduce", "Softmax"))]
    if node := pick(rng, [each for each in nodes if each.op_type != "ReduceSum"]):
        del node.attribute[:]
        if node.op_type == "Softmax":
            node.attribute.append(helper.make_attribute("axis", int(rng.integers(4))))
        else:
            node.attribute.append(helper.make_attribute("axes", pick(rng, [[1], [2], [1, 2]])))
            node.attribute.append(helper.make_attribute("keepdims", int(rng.random() < 0.7)))


def other_input(rng, graph):
    at = rng.integers(len(graph.node))
    graph.node[at].input[0] = pick(rng, ["x", *(each.output[0] for each in graph.node[:at])])


def further_output(rng, graph):
    if node := pick(rng, graph.node[:-1]):
        graph.output.append(helper.make_empty_tensor_value_info(node.output[0]))


def unchanged(rng, graph):
    """The pattern itself meets the odd inputs."""


MUTATIONS = [
    *map(change_constant, (other_value, more_axes, one_for_each_column)),
    swap_inputs,
    other_op,
    other_axis,
    other_input,
    further_output,
    unchanged,
]


def to_f16(graph):
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            array = numpy_helper.to_array(tensor)
            finite = np.where(np.isinf(array), array, array.clip(-65504, 65504))
            tensor.CopyFrom(numpy_helper.from_array(finite.astype(np.float16), tensor.name))
    graph.input[0].type.tensor_type.elem_type = TensorProto.FLOAT16


def near_miss(seed):
    """Seeds take the spellings in turn, and a third of the turns are in f16."""
    rng, names = np.random.default_rng(seed), list(SPELLINGS)
    while True:
        model = model_of(names[seed % len(names)])
        model.graph.output[0].ClearField("type")
        pick(rng, MUTATIONS)(rng, model.graph)
        if seed // len(names) % 3 == 2:
            to_f16(model.graph)
        with suppress(*ORT_ERRORS):  # Some changes make a graph invalid.
            session_of(model).run(None, next(feeds_for(model, seed)))
            return model


def feeds_for(model, seed):
    """Among them are empty inputs, a row that sees no key, and elements that are not finite."""
    rng = np.random.default_rng(seed)
    dtype = helper.tensor_dtype_to_np_dtype(model.graph.input[0].type.tensor_type.elem_type)

    def feeds(n, length):
        x = (rng.standard_normal((n, length, 8)) + 0.5).astype(dtype)
        return {"x": x, "keeps": rng.random((n, 1, 1, length)) < 0.7}

    yield from (feeds(*shape) for shape in ((2, 5), (1, 1), (8, 8), (0, 3), (2, 0)))
    for odd in (0, np.nan, -np.inf):
        some = feeds(3, 4)
        some["keeps"][0], some["keeps"][1, ..., 2] = False, False
        some["x"][1, 2, : 8 if odd == 0 else 1] = odd
        yield some
