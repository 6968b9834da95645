"""Small float models, and what ONNX Runtime's quantiser makes of them."""

import logging
from types import SimpleNamespace

import numpy as np
import onnx
from models import build, normal, parse, session_of
from onnxruntime import quantization

logging.disable(logging.WARNING)


def codes(*shape, type=np.uint8, seed=0):
    limits = np.iinfo(type)
    return np.random.default_rng([seed, *shape]).integers(limits.min, limits.max, shape, type, True)


def assert_within_a_code(model, feeds):
    (actual,), (expected,) = build(model).run(feeds).values(), session_of(model).run(None, feeds)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert np.ptp(np.int32(expected)) > 20
    assert abs(np.int32(actual) - expected).max() <= 1 and (actual == expected).mean() > 0.97


def network():
    """It has each way that codes pass from one layer to the next."""
    text = """(float[N, 3, H, W] x) => (float[N, 10] y) {
        a = Conv<pads = [1, 1, 1, 1]>(x, first, first_bias)
        b = Relu(a)
        c = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(b)
        d = Conv<group = 16, pads = [1, 1, 1, 1]>(c, depthwise)
        e = Conv(d, mixing, first_bias)
        f = Conv(c, shortcut)
        g = Add(e, f)
        h = Concat<axis = 1>(g, c)
        i = AveragePool<kernel_shape = [2, 2]>(h)
        j = GlobalAveragePool(i)
        k = Flatten(j)
        y = Gemm<transB = 1>(k, last, last_bias)
    }"""
    return parse(
        text,
        first=normal(16, 3, 3, 3) / 5,
        first_bias=normal(16),
        depthwise=normal(16, 1, 3, 3) / 3,
        mixing=normal(16, 16, 1, 1) / 4,
        shortcut=normal(16, 16, 1, 1, seed=1) / 4,
        last=normal(10, 32) / 6,
        last_bias=normal(10),
    )


def encoder():
    """An embedding, and an attention with its projections."""
    heads = "\n".join(
        f"""{x}0 = MatMul(x, {x}_weights)
        {x}1 = Add({x}0, {x}_bias)
        {x}2 = Reshape({x}1, split)
        {x} = Transpose<perm = {order}>({x}2)"""
        for x, order in {"q": [0, 2, 1, 3], "k": [0, 2, 3, 1], "v": [0, 2, 1, 3]}.items()
    )
    text = f"""(int64[N, L] ids) => (float[N, L, 40] y) {{
        x = Gather(table, ids)
        {heads}
        scores = MatMul(q, k)
        weights = Softmax(scores)
        mixed = MatMul(weights, v)
        turned = Transpose<perm = [0, 2, 1, 3]>(mixed)
        joined = Reshape(turned, join)
        y = MatMul(joined, out)
    }}"""
    weights = {"table": normal(50, 64), "out": normal(64, 40) / 8}
    for seed, x in enumerate("qkv"):
        weights |= {
            f"{x}_weights": normal(64, 64, seed=seed) / 16,
            f"{x}_bias": normal(64, seed=seed),
        }
    return parse(text, 21, split=np.int64([0, 0, 4, 16]), join=np.int64([0, 0, 64]), **weights)


def statically(model, feeds, form, activations, weights="QInt8", **options):
    samples = iter([feeds])
    quantization.quantize_static(
        model,
        "quantised.onnx",
        SimpleNamespace(get_next=lambda: next(samples, None)),
        quant_format=quantization.QuantFormat[form],
        activation_type=quantization.QuantType[activations],
        weight_type=quantization.QuantType[weights],
        **options,
    )
    return onnx.load("quantised.onnx")


def dynamically(model, weights="QInt8", **options):
    type = quantization.QuantType[weights]
    quantization.quantize_dynamic(model, "quantised.onnx", weight_type=type, **options)
    return onnx.load("quantised.onnx")


def in_blocks(model, form="QOperator", **options):
    # Only the full suite has what this needs.
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantiser = MatMulNBitsQuantizer(
        model,
        block_size=32,
        quant_format=quantization.QuantFormat[form],
        op_types_to_quantize=("MatMul", "Gather")[: 1 + (form != "QDQ" and "bits" not in options)],
        **options,
    )
    quantiser.process()
    return quantiser.model.model
