"""Quantised tensors.

"quantise" and "dequantise" are marks, which passes/quantised.py moves and replaces. Each has a
tensor, a scale and a zero point. Those two are single numbers of no axes, or have the tensor's
rank. They then broadcast to it, unless the mark has a `block` of elements along an `axis`.
"""

from typing import Any

import numpy as np

from ..errors import Invalid, Unsupported
from .elementwise import add, cast, div, mul, step, sub
from .indexing import gather, iota
from .sizes import count, format_shape, require_equal
from .types import BYTES, DTYPES, FLOATS, Array
from .values import Value, call, constant, constant_arrays, fixed, is_zeros, scalar
from .views import filled, reshape, with_extent

LEAST_BLOCK = 16


def is_single(value: Value) -> bool:
    return count(value.shape) == 1


def fitted(parameter: Value, x: Value, axis: int, block: int) -> Value:
    """A scale or a zero point of ONNX's, in the shape that a mark takes."""
    if is_single(parameter):
        return reshape(parameter, [])
    axis = x.axis(axis)
    wanted = with_extent(
        x.shape if block else (1,) * x.rank, axis, -(-x.shape[axis] // (block or 1))
    )
    given = parameter.shape if block else with_extent(wanted, axis, count(parameter.shape))
    if len(given) != x.rank:
        raise Invalid(f"its scale {format_shape(given)} does not fit {format_shape(x.shape)}")
    for pair in zip(given, wanted, strict=True):
        require_equal(*pair, "its scale or zero point does not fit its tensor")
    return reshape(parameter, wanted)


def mark(op: str, x: Value, scale: Value, zero: Value, axis: int, block: int, **rest: Any) -> Value:
    if scale.type not in FLOATS or DTYPES[zero.type].kind not in "iu" or block < 0:
        raise Invalid(f"a {scale.type} scale, a {zero.type} zero point or its block is not valid")
    scale, zero = (fitted(each, x, axis, block) for each in (scale, zero))
    if zero.op == "constant" and np.unique(np.asarray(zero.array)).size == 1:
        zero = constant(np.asarray(zero.array).flat[0], zero.type)
    blocks = {"axis": x.axis(axis), "block": block} if block and scale.rank + zero.rank else {}
    return call(op, x, scale, zero, **blocks, **rest)


def quantise(
    x: Value, scale: Value, zero: Value, axis: int = 1, block: int = 0, **options: Any
) -> Value:
    """The options are the `bits` of a type under a byte, and the `precision` of the division."""
    marked = mark("quantise", x, scale, zero, axis, block, output=zero.type, **options)
    return to_codes(quotient(marked), marked) if constant_arrays(marked) else marked


def dequantise(
    x: Value, scale: Value, zero: Value | None, axis: int = 1, block: int = 0, type: str = ""
) -> Value:
    zero = zero or constant(0, x.type)
    if zero.type != x.type:
        raise Invalid(f"its codes are {x.type}, but its zero point is {zero.type}")
    marked = mark("dequantise", x, scale, zero, axis, block, output=type or scale.type)
    # A list, such as a bias, is stored as floats.
    is_folded = (x.type == "i32" or x.rank < 2) and constant_arrays(marked)
    return to_reals(cast(x, "f32"), marked) if is_folded else marked


def argument(value: Value) -> Value:
    """A number that is not compiled in, so that layers which differ only in it share kernels."""
    if scalar(value) is None:
        return value
    return Value(
        "constant", value.type, (), options={"is_argument": True}, array=reshape(value, []).array
    )


def spread(parameter: Value, marked: Value) -> Value:
    """A mark's scale or zero point, in f32, and ready to broadcast."""
    if "block" in marked.options and parameter.rank:
        axis, block = marked.options["axis"], marked.options["block"]
        parameter = gather(parameter, step("quotient", iota(marked.shape[axis]), block), axis)
    return argument(cast(parameter, "f32"))


def to_codes(real: Value, marked: Value) -> Value:
    """What a "quantise" makes of values that are divided by its scale already."""
    zero, whole = marked.inputs[2], step("round", real)
    whole = whole if is_zeros(zero) else add(whole, spread(zero, marked))
    if bits := marked.options.get("bits"):
        least = -(1 << bits - 1) if marked.type == "i8" else 0
        whole = step("clamp", whole, min=least, max=least + (1 << bits) - 1)
    return cast(whole, marked.type)


def to_reals(codes: Value, marked: Value) -> Value:
    """What a "dequantise" makes of these codes in f32."""
    _, scale, zero = marked.inputs
    centred = codes if is_zeros(zero) else sub(codes, spread(zero, marked))
    return cast(mul(centred, spread(scale, marked)), marked.type)


def quotient(marked: Value) -> Value:
    x, scale, _ = marked.inputs
    precision = marked.options.get("precision", "f32")
    operands = (cast(cast(each, precision), "f32") for each in (x, spread(scale, marked)))
    return cast(cast(div(*operands), precision), "f32")


def zero_points(x: Value, x_zero: Value | None, w_zero: Value | None) -> list[Value]:
    """The further inputs of a product of bytes."""
    zeros = [reshape(x_zero, []) if x_zero else constant(0, x.type), *filter(None, [w_zero])]
    while zeros and is_zeros(zeros[-1]):
        zeros.pop()
    return zeros


def integer_matmul(a: Value, b: Value, a_zero: Value | None, b_zero: Value | None) -> Value:
    """The zero points broadcast to the matrices. Those that the op does not take become terms."""
    if a_zero and not is_single(a_zero):
        sums = integer_matmul(filled(1, a.type, [1, a.shape[-1]]), b, None, b_zero)
        by_row = cast(reshape(a_zero, a_zero.shape[: -1 if b.rank == 1 else None]), "i32")
        return sub(integer_matmul(a, b, None, b_zero), mul(by_row, sums))
    if b_zero and count(b_zero.shape[:-1]) != 1:
        sums = integer_matmul(a, filled(1, b.type, [b.shape[-2], 1]), a_zero, None)
        return sub(integer_matmul(a, b, a_zero, None), mul(cast(b_zero, "i32"), sums))
    if b_zero and not is_single(b_zero):
        require_equal(b_zero.shape[-1], b.shape[-1], "it needs a zero point for each column")
    b_zero = b_zero and reshape(b_zero, b_zero.shape[-1:] if b.rank > 1 else [])
    return call("matmul", a, b, *zero_points(a, a_zero, b_zero))


def known(value: Value, what: str) -> Array:
    if value.op != "constant" or value.array is None:
        raise Unsupported(f"whose {what} are not constants")
    return value.array


def unpacked(packed: Array, bits: int) -> Array:
    """The codes in each byte of the last axis, the lowest bits first."""
    shifts = np.arange(0, 8, bits, dtype=np.uint8)
    codes = packed[..., None] >> shifts & np.uint8((1 << bits) - 1)
    return codes.reshape(*packed.shape[:-1], packed.shape[-1] * len(shifts))


def block_operands(marked: Value, k_axis: int) -> tuple[list[Value], dict[str, int]] | None:
    """The codes, scales and zero points, and the options, with which matmul_nbits or gather_nbits
    reads a dequantised constant matrix."""
    codes, scale, zero = marked.inputs
    if marked.rank != 2 or codes.type not in BYTES or marked.type != scale.type:
        return None
    if any(each.op != "constant" for each in marked.inputs) or 0 in marked.shape:
        return None
    k, block = fixed(marked.shape[k_axis], "size"), marked.options.get("block", 0)
    if block and (marked.options["axis"] != k_axis or block < LEAST_BLOCK or block & block - 1):
        return None
    if not block and any(each.rank and each.shape[k_axis] != 1 for each in (scale, zero)):
        return None
    # One scale for a whole column is repeated, for blocks that leave little padding.
    block = block or max(k & -k, 128 if k > 1024 else 64 if k % 32 else 32)
    matrix, scales, zeros = (
        np.moveaxis(np.atleast_2d(np.asarray(each.array)), k_axis, 1) for each in marked.inputs
    )
    least = min(int(matrix.min()), int(zeros.min()))
    bits = 4 if max(int(matrix.max()), int(zeros.max())) - least < 16 else 8
    shape, lift = (len(matrix), -(-k // block)), np.uint8(-least % 256)
    middle = 1 << bits - 1
    if (
        zeros.size == 1
        and -middle <= least - int(zeros.item())
        and matrix.max() < int(zeros.item()) + middle
    ):
        lift = np.uint8((middle - int(zeros.item())) % 256)
    lifted = np.pad(matrix.view(np.uint8) + lift, [(0, 0), (0, shape[1] * block - k)])
    zeros = np.broadcast_to(zeros.view(np.uint8) + lift, shape)
    operands = [
        constant(lifted if bits == 8 else lifted[:, ::2] | lifted[:, 1::2] << 4, "u8"),
        constant(np.broadcast_to(scales, shape), scale.type),
        *([] if (zeros == middle).all() else [constant(zeros, "u8")]),
    ]
    return operands, {"bits": bits, "block": block}
