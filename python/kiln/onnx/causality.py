"""Finds whether a prompt may run in pieces: whether no position's result depends on later ones."""

from .graph.sizes import Extent, Shape, count
from .graph.values import Value, in_order
from .passes.masks import linear
from .translation import Graph

# These mix nothing, or only what lies along the last axis of their first input.
MOVES = ("transpose", "broadcast", "further", "gather_nbits")
ROW_OPS = ("matmul", "matmul_nbits", "rms_norm", "layer_norm")


def fixed_tail(shape: Shape) -> Extent:
    """The elements after its last free axis."""
    free = [axis for axis, extent in enumerate(shape) if not isinstance(extent, int)]
    return count(shape[free[-1] + 1 :] if free else shape)


def axes_worked_along(value: Value) -> tuple[int, ...] | None:
    """Of its first input. None if that is not known."""
    if value.kind == "elementwise" or value.op in MOVES:
        return ()
    if value.op == "reshape":
        return () if fixed_tail(value.inputs[0].shape) == fixed_tail(value.shape) else None
    if value.op == "attention":
        return () if all(each.op == "input" for each in value.inputs[1:]) else None
    if value.op in ("slice", "concat", "gather"):
        return (value.options["axis"],)
    if value.kind in ("reduce", "softmax"):
        return tuple(value.options["axes"])
    return (-1,) if value.op in ROW_OPS else None


def counts_on(value: Value, layer: Value) -> bool:
    """Whether it numbers the new positions from the length of the layer's caches."""
    terms = linear(value) or {}
    return terms.get(0) == layer.inputs[1].shape[2] and list(terms.values()).count(1) == 1 == len(terms) - 1


def is_causal(graph: Graph) -> bool:
    pending = list(graph.outputs.values())
    layers = [value for value in in_order(pending) if value.op == "cached_attention"]
    if not layers or not all(layer.options["causal"] for layer in layers):
        return False
    seen = set(pending)
    for value in pending:
        inputs = value.inputs
        if value.op == "cached_attention":
            inputs = (inputs[0], *inputs[4:])
        elif value.op == "sizes":
            return False
        elif not inputs or value.op == "new_rows" or value.type in ("i32", "i64") and counts_on(value, layers[0]):
            continue
        elif (axes := axes_worked_along(value)) is None:
            return False
        elif not all(isinstance(inputs[0].shape[axis], int) for axis in axes):
            return False
        pending += (each for each in dict.fromkeys(inputs) if each not in seen)
        seen.update(inputs)
    return True
