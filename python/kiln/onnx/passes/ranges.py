"""Which of a graph's f32 layers gain from f16, and which values f16 could not hold."""

from collections.abc import Collection, Sequence

import numpy as np

from ..graph.large_arrays import blocks
from ..graph.sizes import count
from ..graph.types import FLOATS
from ..graph.values import Value, scalar
from .weights import PRODUCTS as PLAIN_PRODUCTS

LARGEST, LEAST_NORMAL = 65504.0, 2.0**-14
# Up to this many elements, a tensor's size does not matter.
SMALL = 1024
PRODUCTS = (*PLAIN_PRODUCTS, "matmul_nbits")
ATTENTIONS = ("attention", "masked_attention", "cached_attention")
PERIODIC = ("sin", "cos", "tan")
BOUNDED = ("sin", "cos", "tanh", "sigmoid", "erf", "sign", "log", "log1p", "atan")


def is_small(value: Value) -> bool:
    total = count(value.shape)
    return isinstance(total, int) and total <= SMALL


def largest_finite(numbers: object) -> float:
    magnitudes = map(abs, blocks(np.asarray(numbers, np.float32)))
    largest = (each.max(initial=0, where=np.isfinite(each)) for each in magnitudes)
    return float(max(largest, default=0))


def fits_f16(constant: Value) -> bool:
    largest = largest_finite(constant.array)
    return largest == 0 or LEAST_NORMAL <= largest <= LARGEST


def data_inputs(layer: Value) -> Sequence[Value]:
    """Those that have the layer's own type. A mask may stay in f32, and indices are whole."""
    if layer.op == "matmul_nbits":
        return [each for each in layer.inputs if each.type in FLOATS]
    return layer.inputs[: 1 if layer.op == "gather" else 3]


def huge_values(order: list[Value]) -> set[Value]:
    """Those that hold a constant past f16's range, such as a mask's, or are computed from one."""
    huge: set[Value] = set()
    for value in (each for each in order if each.type == "f32"):
        if value.op == "constant":
            is_huge = largest_finite(value.array) > LARGEST
        elif value.op == "pad":
            is_huge = value.inputs[0] in huge or largest_finite(value.options["value"]) > LARGEST
        elif value.op == "div":
            is_huge = value.inputs[0] in huge or 0 < abs(scalar(value.inputs[1]) or 0) < 1 / LARGEST
        else:
            passes_on = value.kind not in ("layer", "softmax") and value.op not in BOUNDED
            is_huge = passes_on and not huge.isdisjoint(value.inputs)
        if is_huge:
            huge.add(value)
    return huge


def growing_values(order: list[Value]) -> set[Value]:
    """Squares and exponentials, and what follows them. They overflow f16 for modest inputs."""
    growing: set[Value] = set()
    for value in (each for each in order if each.kind in ("elementwise", "view")):
        is_square = value.op == "mul" and value.inputs[0] is value.inputs[1]
        passes_on = value.op not in (*BOUNDED, "sqrt") and not growing.isdisjoint(value.inputs)
        if is_square or passes_on or value.op in ("exp", "expm1", "pow", "sinh", "cosh"):
            growing.add(value)
    return growing


def leading_to(order: list[Value], ops: Collection[str]) -> set[Value]:
    """The values that reach one of those ops through nothing but views and elementwise steps."""
    found: set[Value] = set()
    for value in reversed(order):
        if value.op in ops or value in found and value.kind in ("elementwise", "view"):
            found.update(value.inputs)
    return found


def masked_scores(order: list[Value]) -> set[Value]:
    """A mask that is added can be so large that f16 would lose the scores beside it."""
    scores, masked = leading_to(order, ["softmax"]), set[Value]()
    for value in (each for each in order if each in scores):
        is_sum = value.op in ("add", "sub") and all(each.op != "constant" for each in value.inputs)
        passes_on = value.kind in ("elementwise", "view") and not masked.isdisjoint(value.inputs)
        if is_sum or passes_on:
            masked.add(value)
    return masked


def unscaled_sums(order: list[Value]) -> set[Value]:
    """Products of two activations that only a later quotient brings into range, as in linear
    attention. They grow with the number of tokens."""
    in_quotient, sums = set[Value](), set[Value]()
    for value in reversed(order):
        has_weights = any(each.op == "constant" for each in value.inputs)
        if value in in_quotient and value.op == "matmul" and not has_weights:
            sums.add(value)
        passes_on = value in sums or value in in_quotient and value.kind in ("elementwise", "view")
        if passes_on or value.op == "div" and value.inputs[1].array is None:
            in_quotient.update(value.inputs)
    return sums


def has_large_weights(value: Value) -> bool:
    return any(each.op == "constant" and not is_small(each) for each in data_inputs(value))


def gains_from_f16(value: Value, is_of_data: bool) -> bool:
    """What comes only from whole numbers and a few constants, such as an angle, needs its bits."""
    if value.op == "gather":
        return has_large_weights(value)
    is_outer_product = value.op == "matmul" and value.inputs[0].shape[-1] == 1
    if value.op not in PRODUCTS + ATTENTIONS or is_outer_product:
        return False
    if all(map(is_small, (value, *value.inputs))):
        return False
    return is_of_data or value.op != "matmul" and value.op in PRODUCTS or has_large_weights(value)


def narrow_layers(order: list[Value]) -> list[Value]:
    """The products, attentions and tables that are to be in f16, unless they are kept in f32."""
    huge, of_data, layers = huge_values(order), set[Value](), []
    # An angle needs more bits the more turns it makes. A convolution's result makes few.
    angles = {each for each in leading_to(order, PERIODIC) if not each.op.startswith("conv")}
    further = (
        each for value in order if value.op == "cached_attention" for each in value.inputs[4:]
    )
    angles.update(each for each in further if each.rank == 3)
    must_be_wide = angles | unscaled_sums(order)
    for value in order:
        is_of_data = not of_data.isdisjoint(value.inputs)
        gains = value.type == "f32" and gains_from_f16(value, is_of_data)
        is_source = (
            value.op == "input"
            and value.type in FLOATS
            or value.op in PRODUCTS
            and value.type == "i32"
        )
        if gains or is_of_data or is_source:
            of_data.add(value)
        operands = data_inputs(value) if gains else ()
        fits = all(
            each.type == "f32" and each not in huge and (each.op != "constant" or fits_f16(each))
            for each in operands
        )
        if gains and fits and value not in must_be_wide:
            layers.append(value)
    return layers
