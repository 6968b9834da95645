"""Stores a graph's large f32 tensors in f16. Every step is still computed in f32.

A value is rounded only where it is written to memory: as a narrow layer's input, or as an
activation between two kernels.
"""

from collections import defaultdict
from collections.abc import Collection

from ..graph.elementwise import cast
from ..graph.sizes import joint_shape
from ..graph.values import Value, add_labels, call, in_order, readers_of
from .matching import either_order
from .ranges import (
    ATTENTIONS,
    PRODUCTS,
    data_inputs,
    fits_f16,
    growing_values,
    huge_values,
    is_small,
    masked_scores,
    narrow_layers,
)

# A box's corners need f32, and so does a state or a sum that many steps add to.
ON_F32 = ("nms", "roi_align", "grid_sample", "recurrent", "cumsum")


class Kernels:
    """Foresees which values never leave a kernel. A wrong guess costs only speed or precision."""

    def __init__(self, order: list[Value], outputs: Collection[Value]) -> None:
        self.users = readers_of(order)
        self._outputs = outputs
        self._root_of: dict[Value, Value] = {}
        self._anchor_of: dict[Value, Value] = {}
        for value in reversed(order):
            if value.kind == "elementwise":
                self._root_of[value] = self.sole_root_after(value) or value
        for value in order:
            root = self.sole_root_after(value) if value.kind in ("layer", "indexed") else None
            if root and joint_shape(value.shape, root.shape) == value.shape:
                self._anchor_of.setdefault(root, value)

    def sole_root_after(self, value: Value) -> Value | None:
        roots = {self._root_of.get(user) for user in self.users[value]}
        return roots.pop() if len(roots) == 1 and value not in self._outputs else None

    def root_of(self, value: Value) -> Value:
        """The last step of the kernel that computes it."""
        return self._root_of.get(value, value)

    def is_stored(self, value: Value) -> bool:
        root = self.sole_root_after(value)
        if value.kind != "elementwise":
            return not root or self._anchor_of.get(root) is not value
        is_prologue = [user.kind for user in self.users[value]] == ["reduce"]
        return not root and (not is_prologue or value in self._anchor_of)


def is_scaled_sum(value: Value) -> bool:
    """Whether it is a product of bytes, times the scales of both its operands."""
    pairs = ((a.inputs[0], b) for a, b in either_order(value, "mul") if a.op == "cast")
    return any(sums.op in PRODUCTS and sums.type == "i32" and by.op == "mul" for sums, by in pairs)


def activations(order: list[Value], layers: Collection[Value]) -> set[Value]:
    """The large values that come from a narrow layer, and so are as coarse as f16 already."""
    found: set[Value] = set()
    for value in order:
        starts_afresh = value.op in PRODUCTS + ATTENTIONS or value.kind == "reduce"
        follows = not starts_afresh and not found.isdisjoint(value.inputs)
        is_coarse = value in layers or follows or is_scaled_sum(value)
        if value.type == "f32" and is_coarse and not is_small(value):
            found.add(value)
    return found


def without_split_ties(order: list[Value], layers: set[Value]) -> set[Value]:
    """The readers of a tied table are all narrow or all wide, or it would be stored twice."""
    readers: defaultdict[Value, set[Value]] = defaultdict(set)
    for value in order:
        weights = value.inputs[1] if value.op == "matmul" else None
        if weights and weights.op == "transpose" and weights.inputs[0].op == "constant":
            readers[weights.inputs[0]].add(value)
    for value in order:
        if value.op == "gather" and value.inputs[0] in readers:
            readers[value.inputs[0]].add(value)
    return layers.difference(*(tied for tied in readers.values() if not tied <= layers))


class Halving:
    def __init__(self, outputs: list[Value], kept: Collection[Value]) -> None:
        self._order = in_order(outputs)
        self._kernels = Kernels(self._order, set(outputs))
        self._layers = without_split_ties(
            self._order, set(narrow_layers(self._order)).difference(kept)
        )
        self._huge = huge_values(self._order) | masked_scores(self._order)
        self._activations = activations(self._order, self._layers)
        self._narrow = self._narrow_values(outputs)
        self._results: dict[Value, Value] = {}
        self._stored: dict[Value, Value] = {}
        self._casts: dict[tuple[Value, Value | None], Value] = {}

    def _narrow_values(self, outputs: list[Value]) -> set[Value]:
        """Those that are stored in f16. A view passes on what its users need."""
        may_be_narrow = self._activations - self._huge - growing_values(self._order)
        must_be_wide, must_be_narrow, narrow = set(outputs), set[Value](), set[Value]()
        for value in reversed(self._order):
            gains = value in may_be_narrow and self._kernels.is_stored(value)
            if (gains or value in must_be_narrow) and value not in must_be_wide:
                narrow.add(value)
            if value in self._layers:
                must_be_narrow.update(data_inputs(value))
                must_be_wide.update(each for each in value.inputs[4:] if each.rank != 4)
            elif value.op in PRODUCTS + ATTENTIONS:
                must_be_wide.update(value.inputs)
            elif value.kind == "view" and value in narrow:
                must_be_narrow.update(value.inputs)
            elif value.kind == "view" and (value in must_be_wide or value in self._huge):
                must_be_wide.update(value.inputs)
        return narrow

    def _reads_f16(self, old: Value) -> bool:
        if old in self._layers or old.kind == "view" and old in self._narrow:
            return True
        if (
            old.kind in ("elementwise", "loop")
            or old.op in PRODUCTS + ATTENTIONS
            or old in self._huge
        ):
            return False
        if old.op in ON_F32 or old.op == "scatter" and old.options.get("combine") in ("add", "mul"):
            return False
        gives_f32 = old.kind == "reduce" or old.kind == "softmax" and old not in self._narrow
        if old.type == "f32" and gives_f32:
            return False
        floats = [each for each in old.inputs if each.type == "f32"]
        stored = {self._stored[each].type for each in floats if each.op != "constant"}
        return stored == {"f16"} and all(fits_f16(each) for each in floats if each.op == "constant")

    def _as_f16(self, old: Value) -> Value:
        if (old, None) not in self._casts:
            self._casts[old, None] = add_labels(cast(self._stored[old], "f16"), old.label)
        return self._casts[old, None]

    def _as_f32(self, old: Value, user: Value) -> Value:
        """Each kernel widens for itself, or the wide copy would be stored."""
        stored, key = self._stored[old], (old, self._kernels.root_of(user))
        is_table = old.op == "constant" and not is_small(old) and fits_f16(old)
        if is_table and user.kind == "elementwise" and user in self._activations:
            stored = self._as_f16(old)
        if stored.type == "f16" and key not in self._casts:
            self._casts[key] = call("cast", stored, output="f32")
        return self._casts[key] if stored.type == "f16" else stored

    def _rounds(self, layer: Value) -> bool:
        """Tensor cores are quickest with an f16 result, which costs little where its kernel
        stores f16 anyway. But a factor may be what brings a sum into range."""
        if layer in self._narrow or layer.op in ATTENTIONS:
            return True
        users = self._kernels.users[layer]
        is_scaled = any(user.op in ("mul", "div") for user in users)
        is_stored_narrow = self._kernels.sole_root_after(layer) in self._narrow
        return layer.op in PRODUCTS and is_stored_narrow and not is_scaled

    def _redone(self, old: Value) -> Value:
        if old.op == "further":
            return old.redone(self._results[old.inputs[0]])
        reads_f16, inputs = self._reads_f16(old), []
        for at, each in enumerate(old.inputs):
            is_further = old.op in ATTENTIONS and at >= 3
            is_mask = is_further and (old.op == "masked_attention" or each.rank == 4)
            if each.type != "f32" or is_mask and reads_f16:
                inputs.append(self._stored[each])
            else:
                is_narrow = reads_f16 and not is_further
                inputs.append(self._as_f16(each) if is_narrow else self._as_f32(each, old))
        if old.kind == "layer" and old.type == "f32" and reads_f16 and not self._rounds(old):
            return old.redone(*inputs, output="f32")
        return old.redone(*inputs)

    def outputs(self, outputs: list[Value]) -> list[Value]:
        for old in self._order:
            value = self._results[old] = self._redone(old) if old.inputs else old
            is_rounded = old in self._narrow and old.inputs
            self._stored[old] = add_labels(cast(value, "f16") if is_rounded else value, old.label)
        return [add_labels(cast(self._stored[each], each.type), each.label) for each in outputs]


def halved(outputs: list[Value], kept: Collection[Value] = ()) -> list[Value]:
    """The layers in `kept` stay in f32, and so do their inputs."""
    return Halving(outputs, kept).outputs(outputs)
