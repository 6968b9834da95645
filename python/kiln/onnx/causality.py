"""Finds whether a prompt may run in pieces: whether no position's result depends on later ones."""

from .graph.sizes import Extent, Shape, count
from .graph.values import Value, in_order
from .passes.masks import linear
from .translation import Graph

# These mix nothing, or only what lies along the last axis of their first input.
MOVES = ("transpose", "broadcast", "further", "gather_nbits")
ROW_OPS = ("matmul", "matmul_nbits", "rms_norm", "layer_norm")


def outline(shape: Shape, rows: Shape) -> list[Extent]:
    """Its free extents, and the count of the fixed axes around each. The rows are one extent."""
    shape = tuple(extent for extent in shape if extent != 1)
    parts: list[Extent] = [1]
    for extent in (count(rows), *shape[2:]) if shape[:2] == rows else shape:
        parts[-1:] = [parts[-1] * extent] if isinstance(extent, int) else [parts[-1], extent, 1]
    return parts


def axes_worked_along(value: Value, rows: Shape) -> tuple[int, ...] | None:
    """Of its first input. None if that is not known. `rows` are the batch and the new positions."""
    if value.kind == "elementwise" or value.op in MOVES:
        return ()
    if value.op == "reshape":
        return () if outline(value.inputs[0].shape, rows) == outline(value.shape, rows) else None
    if value.op == "attention":
        is_cross = all(
            each.op == "input" and rows[1] not in each.shape for each in value.inputs[1:]
        )
        return () if is_cross else None
    if value.op == "slice" and not all(isinstance(each, int) for each in value.options.values()):
        return None
    if value.op in ("slice", "concat", "gather"):
        return (value.options["axis"],)
    if value.kind in ("reduce", "softmax"):
        return () if value.options["axes"] == "none" else tuple(value.options["axes"])
    return (-1,) if value.op in ROW_OPS else None


def keeps_positions_apart(value: Value, rows: Shape) -> bool:
    axes = axes_worked_along(value, rows)
    return axes is not None and all(isinstance(value.inputs[0].shape[axis], int) for axis in axes)


def counts_on(value: Value, layer: Value) -> bool:
    """Whether it numbers the new positions from the length of the layer's caches."""
    terms = linear(value) or {}
    return (
        terms.get(0) == layer.inputs[1].shape[2]
        and list(terms.values()).count(1) == 1 == len(terms) - 1
    )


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
        elif (
            not inputs
            or value.op == "new_rows"
            or value.type in ("i32", "i64")
            and counts_on(value, layers[0])
        ):
            continue
        elif not keeps_positions_apart(value, layers[0].shape[:2]):
            return False
        pending += (each for each in dict.fromkeys(inputs) if each not in seen)
        seen.update(inputs)
    return True
