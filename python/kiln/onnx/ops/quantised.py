"""ONNX's quantised ops, and those of ONNX Runtime's quantiser.

One that takes scales is a float op between marks, and passes/quantised.py keeps its codes.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add, cast, mul, step, where
from ..graph.indexing import are_inside, gather
from ..graph.layers import matmul, unrounded
from ..graph.quantised import (
    dequantise,
    integer_matmul,
    is_single,
    known,
    quantise,
    unpacked,
    zero_points,
)
from ..graph.sizes import count, require_equal
from ..graph.types import BYTES, stored_type, type_of_code
from ..graph.values import Value, call, constant, fixed, further
from ..graph.views import along, concat, move_axis, reshape
from . import activations, arithmetic, pools, reductions  # noqa: F401
from .convolutions import conv, convolved, filter_window
from .products import gemm
from .table import TRANSLATIONS, translates

Zero = Value | None


@translates("QuantizeLinear", "com.microsoft.QuantizeLinear")
def quantize_linear(
    x: Value,
    scale: Value,
    zero: Zero = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Value:
    type, bits = "u8", zero.bits if zero else None
    if output_dtype:
        if zero and stored_type(output_dtype) != (zero.type, bits):
            raise Invalid("its output_dtype is not its zero point's type")
        type, bits = stored_type(output_dtype)
    options = {"bits": bits, "precision": type_of_code(precision) if precision else None}
    scale = cast(scale, "f32") if scale.type == "i32" else scale
    codes = quantise(x, scale, zero or constant(0, type), axis, block_size, **options)
    codes.bits = bits
    return codes


@translates("DequantizeLinear", "com.microsoft.DequantizeLinear")
def dequantize_linear(
    x: Value,
    scale: Value,
    zero: Zero = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Value:
    type = type_of_code(output_dtype) if output_dtype else ""
    return dequantise(x, scale, zero, axis, block_size, type)


@translates("DynamicQuantizeLinear")
def dynamic_quantize(x: Value) -> tuple[Value, Value, Value]:
    codes = call("quantize_dynamic", x)
    return codes, further(codes, 1), further(codes, 2)


def by_row(parameter: Value) -> Value:
    """A list for the first matrix of a product has an entry for each row."""
    return along(parameter, 0, 2) if parameter.rank == 1 and not is_single(parameter) else parameter


@translates("MatMulInteger")
def matmul_integer(a: Value, b: Value, a_zero: Zero = None, b_zero: Zero = None) -> Value:
    if a.type not in BYTES or b.type not in BYTES:
        raise Invalid(f"its inputs are {a.type} and {b.type}, and not 8-bit integers")
    return integer_matmul(a, b, a_zero and by_row(a_zero), b_zero)


@translates("ConvInteger", like=filter_window)
def conv_integer(
    x: Value, w: Value, x_zero: Zero = None, w_zero: Zero = None, **attributes: Any
) -> Value:
    window, group = filter_window(x, w, has_bytes=True, **attributes)
    if w_zero and not is_single(w_zero):
        require_equal(count(w_zero.shape), w.shape[0], "it needs a zero point for each filter")
    zeros = zero_points(x, x_zero, w_zero and along(w_zero, 1, min(x.rank, 4)))
    return convolved(x, w, window, group, *zeros)


def requantised(y: Value, scale: Value, zero: Zero, like: Value) -> Value:
    return quantise(y, scale, zero or constant(0, like.type))


def real_bias(bias: Value | None, x_scale: Value, w_scale: Value) -> Value | None:
    unit = mul(reshape(x_scale, []), reshape(w_scale, [count(w_scale.shape)]))
    return bias and cast(mul(cast(bias, "f32"), cast(unit, "f32")), x_scale.type)


def real(inputs: Sequence[Any], at: int, axis: int = 1) -> Value:
    """The operand whose codes, scale and zero point start there."""
    codes, scale, zero = inputs[at : at + 3]
    return dequantise(codes, scale, zero, axis)


@translates("QLinearConv", like=filter_window)
def qlinear_conv(*inputs: Any, **attributes: Any) -> Value:
    scale, zero, bias = (*inputs[6:], None)[:3]
    term = real_bias(bias, inputs[1], inputs[4])
    return quantise(conv(real(inputs, 0), real(inputs, 3, 0), term, **attributes), scale, zero)


def real_matrices(inputs: Sequence[Any], at: int, axis: int) -> Value:
    """Each matrix of a batch may have its own scales, which no mark takes."""
    codes, scale, zero = inputs[at : at + 3]
    if scale.rank < 2 or count(scale.shape) == scale.shape[axis]:
        return real(inputs, at, axis)
    return mul(step("sub", cast(codes, scale.type), cast(zero, scale.type)), scale)


@translates("QLinearMatMul")
def qlinear_matmul(*inputs: Any) -> Value:
    product = matmul(real_matrices(inputs, 0, -2), real_matrices(inputs, 3, -1), rounds=False)
    return quantise(product, inputs[6], inputs[7])


@translates("com.microsoft.QGemm")
def qgemm(*inputs: Any, alpha: float = 1, transA: int = 0, transB: int = 0) -> Value:
    c, scale, zero = (*inputs[6:], None, None, None)[:3]
    operands = real(inputs, 0), real(inputs, 3, 1 - transB), real_bias(c, inputs[1], inputs[4])
    y = gemm(*operands, alpha=alpha, beta=alpha, transA=transA, transB=transB)
    return requantised(y, scale, zero, inputs[0]) if scale else y


@translates("com.microsoft.MatMulIntegerToFloat")
def matmul_integer_to_float(
    a: Value,
    b: Value,
    a_scale: Value,
    b_scale: Value,
    a_zero: Zero = None,
    b_zero: Zero = None,
    bias: Value | None = None,
) -> Value:
    sums = cast(matmul_integer(a, b, a_zero, b_zero), "f32")
    y = mul(sums, mul(cast(a_scale, "f32"), cast(b_scale, "f32")))
    return cast(add(y, cast(bias, "f32")) if bias else y, a_scale.type)


@translates("com.microsoft.DynamicQuantizeMatMul")
def dynamic_quantize_matmul(
    a: Value, b: Value, b_scale: Value, b_zero: Zero = None, bias: Value | None = None
) -> Value:
    codes, scale, zero = dynamic_quantize(a)
    return matmul_integer_to_float(codes, b, scale, b_scale, zero, b_zero, bias)


def between_marks(function: Callable[..., Any], operands: int = 1) -> Callable[..., Value]:
    """Each operand comes with its scale and its zero point, and the result's follow."""

    def translation(*inputs: Any, **attributes: Any) -> Value:
        reals = (real(inputs, at) for at in range(0, 3 * operands, 3))
        scale, zero = (*inputs[3 * operands :], None)[:2]
        return requantised(function(*reals, **attributes), scale, zero, inputs[0])

    return translation


for name, operands in {"Add": 2, "Mul": 2, "Sigmoid": 1, "LeakyRelu": 1, "Softmax": 1}.items():
    translates(f"com.microsoft.QLinear{name}", like=TRANSLATIONS[name])(
        between_marks(TRANSLATIONS[name], operands)
    )


def in_either_layout(pool: Callable[..., Any]) -> Callable[..., Value]:
    def translation(*inputs: Any, channels_last: int = 0, **attributes: Any) -> Value:
        x = move_axis(inputs[0], -1, 1) if channels_last else inputs[0]
        y = between_marks(pool)(x, *inputs[1:], **attributes)
        return move_axis(y, 1, -1) if channels_last else y

    return translation


for name in ("AveragePool", "GlobalAveragePool"):
    translates(f"com.microsoft.QLinear{name}", like=TRANSLATIONS[name])(
        in_either_layout(TRANSLATIONS[name])
    )


@translates("com.microsoft.QLinearConcat")
def qlinear_concat(scale: Value, zero: Value, *inputs: Any, axis: int) -> Value:
    parts = [real(inputs, at) for at in range(0, len(inputs), 3)]
    return quantise(concat(parts, axis), scale, zero)


@translates("com.microsoft.QLinearWhere")
def qlinear_where(condition: Value, *inputs: Any) -> Value:
    return between_marks(lambda a, b: where(condition, a, b), 2)(*inputs)


def block_zero_points(zeros: Zero, scales: Value, bits: int) -> list[Value]:
    """ONNX Runtime packs whole ones, and starts each row's on a new byte."""
    if not zeros or zeros.type != "u8" or bits == 8:
        return [reshape(each, scales.shape) for each in filter(None, [zeros])]
    rows, blocks = (fixed(extent, "size") for extent in scales.shape)
    return [
        constant(unpacked(known(zeros, "zero points").reshape(rows, -1), bits)[:, :blocks], "u8")
    ]


@translates("com.microsoft.MatMulNBits")
def matmul_nbits(
    a: Value,
    b: Value,
    scales: Value,
    zeros: Zero = None,
    groups: Value | None = None,
    bias: Value | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: Literal[4, 8] = 4,
    accuracy_level: int = 0,
) -> Value:
    blocks = -(-K // block_size)
    if groups and not np.array_equal(known(groups, "groups")[:K], np.arange(K) // block_size):
        raise Unsupported("whose g_idx reorders its weights")
    require_equal(a.shape[-1], K, "its input's last axis is not K")
    codes, scales = reshape(b, [N, blocks * block_size * bits // 8]), reshape(scales, [N, blocks])
    operands = a, codes, scales, *block_zero_points(zeros, scales, bits)
    options = {"bits": bits, "block": block_size, "may_quantise": accuracy_level == 4 or None}
    y = (unrounded if bias else call)("matmul_nbits", *operands, **options)
    return cast(add(y, cast(bias, "f32")), a.type) if bias else y


@translates("com.microsoft.GatherBlockQuantized")
def gather_block_quantized(
    data: Value,
    indices: Value,
    scales: Value,
    zeros: Zero = None,
    *,
    bits: Literal[4, 8] = 4,
    block_size: int = 128,
    gather_axis: int = 0,
    quantize_axis: int = 1,
) -> Value:
    if data.bits:
        table = dequantise(data, scales, zeros, quantize_axis, block_size)
        return gather(table, indices, gather_axis, checks=True)
    if data.type != "u8" or (data.axis(gather_axis), data.axis(quantize_axis)) != (
        0,
        data.rank - 1,
    ):
        raise Invalid("bytes are gathered along their first axis, and quantised along their last")
    rows, width = data.shape[0], data.shape[-1] * 8 // bits
    if data.rank != 2 or width % block_size:
        raise Unsupported("of bytes that are no matrix of whole blocks")
    operands = data, indices, scales, *block_zero_points(zeros, scales, bits)
    checked = not are_inside(indices, rows) or None
    return call("gather_nbits", *operands, bits=bits, block=block_size, checked=checked)
