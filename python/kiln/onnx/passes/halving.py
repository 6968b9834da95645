"""Stores a graph's f32 weights and activations in f16."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..graph.elementwise import cast, step
from ..graph.values import Value, add_labels, constant, in_order
from ..refusal import Refusal

LARGEST, SMALLEST = 65504.0, 2.0**-24
# A number past this stands for infinity, as in a mask.
ENDLESS = 1e9
PRODUCTS = ("matmul", "conv", "conv_transpose")
LAYERS = (*PRODUCTS, "gather", "attention", "masked_attention")


def halved_constant(value: Value) -> Value:
    array = np.asarray(value.array)
    magnitudes = abs(array)
    if ((magnitudes > LARGEST) & (magnitudes < ENDLESS)).any():
        raise Refusal(f'"{value.label}" holds a number that is too large for f16')
    array = np.where(np.isinf(array), array, array.clip(-LARGEST, LARGEST))
    if array.size == 1 and 0 < magnitudes.max() < SMALLEST:
        array = np.copysign(SMALLEST, array)  # An epsilon must not become 0.
    return replace(constant(array, "f16"), label=value.label)


def halved(outputs: list[Value], f32_layers: int) -> list[Value]:
    """The first layers, and what comes only from whole numbers, stay in f32 until they meet f16."""
    new: dict[Value, Value] = {}
    products = [value for value in in_order(outputs) if value.op in PRODUCTS]
    kept = set(in_order(products[:f32_layers]))

    @cache
    def half(value: Value) -> Value:
        if value.type != "f32":
            return value
        if value.op == "constant":
            return halved_constant(value)
        if value.op == "broadcast":
            return replace(value, type="f16", inputs=(half(value.inputs[0]),))
        return cast(step("clamp", value, min=-LARGEST, max=LARGEST), "f16")

    for old in in_order(outputs):
        inputs = tuple(new[each] for each in old.inputs)
        if old in kept:
            value = old
        elif old.op == "input":
            value = cast(old, "f16") if old.type == "f32" else old
        elif old.op == "cast":
            is_narrow = old.type == "f32" and inputs[0].type == "f16"
            value = inputs[0] if is_narrow else cast(inputs[0], old.type)
        elif old.op in LAYERS or any(
            a.type != b.type or a.type == "f16" for a, b in zip(inputs, old.inputs, strict=True)
        ):
            type = "f16" if old.type == "f32" else old.type
            value = replace(old, type=type, inputs=tuple(map(half, inputs)))
        else:
            value = replace(old, inputs=inputs)
        add_labels(value, old.label)
        new[old] = value
    return [restored(new[output], output.type) for output in outputs]


def restored(value: Value, type: str) -> Value:
    result = cast(value, type)
    add_labels(result, value.label)
    return result
