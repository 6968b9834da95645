"""The ops of ONNX Runtime's own domain agree with ONNX Runtime."""

import numpy as np
import pytest
from harness import full, in_full
from models import assert_agrees, build, calls, message_of, normal, parse
from quantisers import assert_within_a_code, codes

X = {"x": normal(2, 5, 24)}
WEIGHTS = {
    "b": normal(24),
    "g": normal(24, seed=1),
    "skip": normal(2, 5, 24, seed=1),
    "w": normal(24, 72) / 5,
    "wb": normal(72),
    "square": normal(24, 24),
    "filters": normal(5, 5, 1),
    "lengths": np.int32([5, 3]),
    "bounds": np.int32([5, 4, 2, 0]),
    "flags": np.int32([[1, 1, 0, 1, 1], [1, 0, 0, 1, 0]]),
    "pairs": np.int32(normal(2, 5, 5) > -0.5) | np.eye(5, dtype=np.int32),
    "score_bias": normal(1, 3, 5, 5),
    "past": normal(2, 2, 3, 4, 8),
    "past_k": normal(2, 3, 4, 8),
    "ids": np.int32(abs(normal(2, 5)) * 4),
    "table": normal(20, 24),
    "bytes": codes(24, 72, type=np.int8),
    "rows": codes(20, 24),
    "row": codes(24),
    "steps": abs(normal(72)) / 500,
    "is_first": normal(5, 24) > 0,
    "one": 0.02,
    "other": 0.03,
    "fine": 1 / 256,
    "zero": np.uint8(120),
    "none": np.uint8(0),
}

FLOAT_NODES = [
    "y = Gelu(x)",
    "y = BiasGelu(x, b)",
    "y = FastGelu(x, b)",
    "y = QuickGelu(x)",
    "y = QuickGelu<alpha = 1.0>(x)",
    'y = FusedConv<activation = "LeakyRelu", activation_params = [0.3]>(x, filters, "", skip)',
    'y = FusedConv<activation = "Clip", activation_params = [0.0, 0.5]>(x, filters)',
    'y = FusedGemm<activation = "LeakyRelu", activation_alpha = 0.1>(square, square, b)',
    "y = FusedMatMul<alpha = 0.3, transB = 1>(x, skip)",
    "y = FusedMatMul<transA = 1, transBatchA = 1, transBatchB = 1>(x, skip)",
    'y, "", "", z = SkipLayerNormalization(x, skip, g, b, b)',
    'y, "", "", z = SkipSimplifiedLayerNormalization<epsilon = 0.1>(x, skip, g)',
    "y, z = EmbedLayerNormalization(ids, flags, table, table, table, g, b, flags)",
    "y, z = QEmbedLayerNormalization(ids, flags, rows, rows, rows, row, row, flags, "
    "one, other, fine, one, other, zero, none, zero, none, zero)",
    "y = Attention<num_heads = 3>(x, w, wb, lengths)",
    "y = Attention<num_heads = 3>(x, w, wb, bounds)",
    "y = Attention<num_heads = 3, mask_filter_value = -2.0>(x, w, wb, pairs)",
    'y = Attention<num_heads = 3, scale = 0.2>(x, w, wb, flags, "", score_bias)',
    "y = Attention<num_heads = 2, qkv_hidden_sizes = [16, 16, 40]>(x, w, wb)",
    'y, z = Attention<num_heads = 3, unidirectional = 1>(x, w, wb, "", past)',
    "y = MultiHeadAttention<num_heads = 3>(x, skip, x, wb, flags, score_bias)",
    "y, z, t = MultiHeadAttention<num_heads = 3, unidirectional = 1>"
    '(x, skip, x, "", "", "", past_k, past_k)',
    "y = MultiHeadAttention<num_heads = 3>(x, past_k, past_k)",
    'y = DynamicQuantizeMatMul(x, bytes, steps, "", wb)',
]
BYTES_TO_FLOATS = [
    'y = MatMulIntegerToFloat(x, bytes, one, steps, zero, "", wb)',
    "y = MatMulIntegerToFloat(x, bytes, steps, one, zero)",
    "y = QAttention<num_heads = 3>(x, bytes, wb, one, steps, lengths, zero)",
]
BYTE_NODES = [
    "QLinearAdd(x, one, zero, x, other, none, other, zero)",
    "QLinearMul(x, one, zero, x, fine, none, one, zero)",
    "QLinearSigmoid(x, one, zero, fine, none)",
    "QLinearLeakyRelu<alpha = 0.2>(x, one, zero, other, zero)",
    "QLinearSoftmax<axis = -1, opset = 13>(x, other, zero, fine, none)",
    "QLinearWhere(is_first, x, one, zero, x, other, none, other, zero)",
    "QLinearConcat<axis = 1>(one, zero, x, one, zero, x, other, none)",
    "QLinearAveragePool<kernel_shape = [3], pads = [1, 1], channels_last = 1>"
    "(x, one, zero, other, zero)",
    "QLinearGlobalAveragePool<channels_last = 1>(x, other, zero, fine, zero)",
]


def model_of(node, input="float", output="float"):
    outputs, _, call = node.partition(" = ")
    names = [name for name in outputs.split(", ") if name != '""']
    types = ["int32" if name == "z" and "Embed" in node else output for name in names]
    listed = ", ".join(f"{type}[] {name}" for type, name in zip(types, names, strict=True))
    weights = {name: array for name, array in WEIGHTS.items() if name in call}
    body = f"{outputs} = com.microsoft.{call}"
    return parse(f"({input}[2, 5, 24] x) => ({listed}) {{ {body} }}", **weights)


@full
@pytest.mark.parametrize("node", FLOAT_NODES)
def test_a_float_op(node):
    assert_agrees(model_of(node), X)


@full
@pytest.mark.parametrize("node", BYTES_TO_FLOATS)
def test_an_op_from_bytes_to_floats(node):
    assert_agrees(model_of(node, "uint8"), {"x": codes(2, 5, 24)})


@full
@pytest.mark.parametrize("node", BYTE_NODES)
def test_an_op_on_bytes(node):
    assert_within_a_code(model_of(f"y = {node}", "uint8", "uint8"), {"x": codes(2, 5, 24)})


@pytest.mark.parametrize("zeros", ["packed", *in_full('""', "real")])
def test_each_column_of_blocks_starts_its_zero_points_on_a_new_byte(zeros):
    node = f'MatMulNBits<K = 70, N = 19, block_size = 32>(x, b, scales, {zeros}, "", bias)'
    weights = {"b": codes(19, 3, 16), "scales": normal(57), "bias": normal(19)}
    text = f"(float[N, 70] x) => (float[N, 19] y) {{ y = com.microsoft.{node} }}"
    model = parse(text, packed=codes(38), real=normal(57) + 8, **weights)
    assert_agrees(model, {"x": normal(1, 70)}, {"x": normal(9, 70)})


@full
def test_the_simplified_norm_is_in_the_standard_domain():
    text = "(float[2, 5, 24] x) => (float[] y) { y = SimplifiedLayerNormalization(x, g) }"
    assert_agrees(parse(text, g=normal(24)), X)


@pytest.mark.parametrize("node", [each for each in FLOAT_NODES if "Attention" in each])
def test_attention_becomes_one_call(node):
    found = calls(model_of(node))
    assert found["attention"] + found["masked_attention"] == 1 and not found["softmax"]


@full
def test_a_free_mask_may_have_ends_or_also_starts():
    text = """(float[B, 5, 24] x, int32[M] mask) => (float[] y) {
        y = com.microsoft.Attention<num_heads = 3>(x, w, wb, mask)
    }"""
    model = parse(text, w=WEIGHTS["w"], wb=WEIGHTS["wb"])
    assert_agrees(model, *(X | {"mask": WEIGHTS[name]} for name in ("lengths", "bounds")))


@full
def test_a_row_that_is_wholly_masked_stays_finite_in_f16():
    text = """(float16[2, 5, 24] x) => (float16[] y) {
        y = com.microsoft.Attention<num_heads = 3, mask_filter_value = -3e38>(x, w, "", mask)
    }"""
    model = parse(text, w=np.float16(WEIGHTS["w"]), mask=np.int32([[1] * 5, [0] * 5]))
    assert np.isfinite(build(model).run({"x": np.float16(X["x"])})["y"]).all()


def test_a_unidirectional_attention_of_unequal_lengths_is_refused():
    node = "y = MultiHeadAttention<num_heads = 3, unidirectional = 1>(x, past_k, past_k)"
    assert "a new key for each query" in message_of(model_of(node))
