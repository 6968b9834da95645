"""Quantised models agree with ONNX Runtime, and keep their codes."""

import numpy as np
import onnx
import pytest
from harness import assert_same, full, in_full
from models import assert_agrees, build, calls, message_of, normal, parse, session_of
from quantisers import (
    assert_within_a_code,
    codes,
    dynamically,
    encoder,
    in_blocks,
    network,
    statically,
)

from kiln.onnx.importing import import_model

PICTURES = {"x": normal(16, 3, 13, 18)}
SENTENCES = {"ids": np.random.default_rng(0).integers(0, 50, (6, 21))}


def assert_as_accurate(model, original, feeds, **options):
    """Gives the launches."""
    built, (exact,) = build(model, **options), session_of(original).run(None, feeds)
    (actual,), (peer,) = built.run(feeds).values(), session_of(model).run(None, feeds)
    assert np.linalg.norm(actual - exact) <= 1.1 * np.linalg.norm(peer - exact)
    return [launch for launch in built.trace(feeds) if not launch.strategy.endswith("finish")]


def stored_bytes(model):
    return sum(each.nbytes for each in import_model(model, "m").manifest.weights.values())


def file_bytes(model):
    return sum(len(each.raw_data) for each in model.graph.initializer)


@pytest.mark.parametrize(
    ("form", "activations", "weights", "per_channel"),
    [
        ("QDQ", "QInt8", "QInt8", True),
        *in_full(
            ("QDQ", "QUInt8", "QUInt8", False),
            ("QOperator", "QUInt8", "QInt8", True),
            ("QOperator", "QInt8", "QInt8", False),
        ),
    ],
)
def test_activations_stay_in_bytes(form, activations, weights, per_channel):
    model = statically(network(), PICTURES, form, activations, weights, per_channel=per_channel)
    launches = assert_as_accurate(model, network(), PICTURES)
    # The input, five products, three pools, and the part of the concatenation that is copied.
    assert len(launches) <= 10
    built = [each.kernel for each in launches]
    assert not any("_f32_" in kernel for kernel in built), built
    # A fused kernel's name has no type.
    assert not any(each.strategy in ("product.blocks", "product.winograd") for each in launches)


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
def test_static_weights_are_stored_as_bytes(form):
    model = statically(network(), PICTURES, form, "QUInt8", per_channel=True)
    weights = import_model(model, "m").manifest.weights.values()
    assert {each.dtype.name for each in weights if each.size > 32} == {"int8"}


@full
def test_sixteen_bit_activations_are_computed_as_floats():
    model = statically(network(), PICTURES, "QDQ", "QUInt16", extra_options={"UseQDQContribOps": 1})
    assert_as_accurate(model, network(), PICTURES)


@full
@pytest.mark.parametrize(
    ("weights", "per_channel"), [("QInt8", True), ("QUInt8", False), ("QUInt8", True)]
)
def test_dynamic_projections_share_one_product(weights, per_channel):
    model = dynamically(encoder(), weights, per_channel=per_channel)
    assert_as_accurate(model, encoder(), SENTENCES)
    found = calls(model)
    assert (found["matmul"], found["attention"]) == (2, 1)
    assert stored_bytes(model) <= 1.1 * file_bytes(model)


@full
def test_dynamic_convolutions():
    assert_as_accurate(dynamically(network(), "QUInt8"), network(), PICTURES)


@full
def test_a_static_attention_is_as_accurate():
    model = statically(encoder(), SENTENCES, "QDQ", "QUInt8")
    assert_as_accurate(model, encoder(), SENTENCES)


@full
@pytest.mark.parametrize("is_symmetric", [False, True])
@pytest.mark.parametrize("options", [{}, {"form": "QDQ"}, {"bits": 8}], ids=str)
def test_blocks_stay_packed(options, is_symmetric):
    model = in_blocks(encoder(), is_symmetric=is_symmetric, **options)
    assert_agrees(model, SENTENCES, {"ids": SENTENCES["ids"][:1, :1]})
    found = calls(model)
    assert (found["matmul_nbits"], found["gather_nbits"]) == (2, not options)
    assert stored_bytes(model) <= 1.1 * file_bytes(model)


@full
@pytest.mark.parametrize("quantise", [in_blocks, dynamically])
def test_f16_applies_to_what_is_float(quantise):
    model = quantise(encoder())
    assert_as_accurate(model, encoder(), SENTENCES, f16=True)
    assert 'output = "f16"' in import_model(model, "m", f16=True).manifest.text


def test_quantising_rounds_ties_to_even_before_the_zero_point():
    text = """(float[N] x) => (uint8[N] plain, int8[N] moved) {
        plain = QuantizeLinear(x, scale)
        moved = QuantizeLinear(x, scale, zero)
    }"""
    x = np.float32([-1000, -3, -1, 1, 3, 5, 251, 253, 509, 511, np.inf])
    results = build(parse(text, scale=2.0, zero=np.int8(1))).run({"x": x})
    assert_same(results["plain"], np.uint8([0, 0, 0, 0, 2, 2, 126, 126, 254, 255, 255]))
    assert_same(results["moved"], np.int8([-128, -1, 1, 1, 3, 3, 127, 127, 127, 127, 127]))


@full
@pytest.mark.parametrize(
    ("attributes", "shape"),
    [
        ("axis = -2", (7,)),
        ("axis = 1, block_size = 3", (2, 3, 5)),
        ("axis = -1, block_size = 4", (2, 7, 2)),
    ],
)
def test_scales_lie_along_any_axis(attributes, shape):
    text = f"""(float[2, 7, 5] x) => (uint8[2, 7, 5] q, float[5, 7, 2] y) {{
        q = QuantizeLinear<{attributes}>(x, scale, zero)
        real = DequantizeLinear<{attributes}>(q, scale, zero)
        y = Transpose(real)
    }}"""
    model = parse(text, 21, scale=abs(normal(*shape)) / 30 + 0.01, zero=codes(*shape))
    assert_agrees(model, {"x": normal(2, 7, 5)})


@full
@pytest.mark.parametrize(
    ("a_zero", "b_zero"), [((), ()), ((), (9,)), ((2, 5, 1), (9,)), ((5,), (2, 1, 9))]
)
def test_integer_products_take_any_zero_points(a_zero, b_zero):
    text = """(uint8[2, 5, K] a, int8[2, K, 9] b) => (int32[2, 5, 9] y) {
        y = MatMulInteger(a, b, za, zb)
    }"""
    za, zb = codes(*a_zero, seed=1), codes(*b_zero, type=np.int8)
    a, b = codes(2, 5, 1500), codes(2, 1500, 9, type=np.int8)
    exact = (np.int32(a) - (za[:, None] if za.ndim == 1 else za)) @ (np.int32(b) - zb)
    assert_same(build(parse(text, za=za, zb=zb)).run({"a": a, "b": b})["y"], exact)


@full
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_a_convolution_pads_with_the_zero_point(rank):
    sizes, pads = ", 6" * rank, [1] * rank + [2] * rank
    node = f"QLinearConv<pads = {pads}, group = 2>(x, xs, xz, w, ws, wz, ys, yz, bias)"
    model = parse(
        f"(uint8[2, 4{sizes}] x) => (uint8[] y) {{ y = {node} }}",
        **{"xs": 0.02, "xz": np.uint8(200), "ys": 0.1 * rank, "yz": np.uint8(131)},
        w=codes(6, 2, *[3] * rank, type=np.int8),
        ws=abs(normal(6)) / 100 + 0.002,
        wz=np.zeros(6, np.int8),
        bias=np.int32(normal(6) * 3000),
    )
    assert_within_a_code(model, {"x": codes(2, 4, *[6] * rank)})
    node = f"ConvInteger<pads = {pads}>(x, w, xz, wz)"
    weights = {"w": codes(3, 4, *[2] * rank), "xz": np.uint8(9), "wz": np.uint8(77)}
    model = parse(f"(uint8[2, 4{sizes}] x) => (int32[] y) {{ y = {node} }}", **weights)
    assert_agrees(model, {"x": codes(2, 4, *[6] * rank)})


BETWEEN_MARKS = {
    "a negative scale": ("MaxPool<kernel_shape = [2, 2]>(real)", -0.1),
    "counted padding": (
        "AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>(real)",
        0.1,
    ),
    "a border": ("Pad(real, widths, half)", 0.1),
    "zeros": ("Pad(real, widths)", 0.1),
    "a transposed convolution": (
        "ConvTranspose<strides = [2, 2], pads = [1, 0, 0, 1]>(real, w)",
        0.1,
    ),
}


@full
@pytest.mark.parametrize("name", BETWEEN_MARKS)
def test_an_op_works_on_codes_only_where_that_is_the_same(name):
    node, scale = BETWEEN_MARKS[name]
    text = f"""(uint8[2, 4, 6, 6] x) => (uint8[] y) {{
        real = DequantizeLinear(x, scale, zero)
        w = DequantizeLinear(filters, steps)
        result = {node}
        y = QuantizeLinear(result, scale, zero)
    }}"""
    weights = {"filters": codes(4, 3, 3, 3, type=np.int8), "steps": [0.002, 0.003, 0.001]}
    widths = np.int64([0, 0, 1, 2] * 2)
    model = parse(text, scale=scale, zero=np.uint8(100), widths=widths, half=0.5, **weights)
    assert_within_a_code(model, {"x": codes(2, 4, 6, 6)})


@full
@pytest.mark.parametrize(
    ("node", "x", "shape", "axis"),
    [
        ("MatMul(x, w)", (3, 100), (100, 24), 1),
        ("MatMul(x, w)", (3, 100), (100, 24), 0),
        ("Gemm<transB = 1>(x, w)", (3, 96), (24, 96), 0),
        ("Conv(x, w)", (1, 16, 5, 5), (16, 16, 3, 3), 0),
    ],
)
def test_weights_alone_may_be_quantised(node, x, shape, axis):
    text = f"""(float{list(x)} x) => (float[] y) {{
        w = DequantizeLinear<axis = {axis}>(weights, scale, zero)
        y = {node}
    }}"""
    zero, scale = codes(shape[axis], type=np.int8), abs(normal(shape[axis]))
    model = parse(text, weights=codes(*shape, type=np.int8), scale=scale, zero=zero)
    assert_agrees(model, {"x": normal(*x)})
    assert stored_bytes(model) < 1.5 * file_bytes(model)


@full
def test_zeros_survive_dynamic_quantisation():
    text = "(float[N] x) => (uint8[N] q, float s, uint8 z) { q, s, z = DynamicQuantizeLinear(x) }"
    inputs = np.zeros(5, np.float32), abs(normal(999)) + 1, -abs(normal(70001)) - 1
    assert_agrees(parse(text), *({"x": x} for x in inputs))


@full
def test_large_four_bit_weights_are_read_from_their_file():
    text = """(float[2, 1027] x) => (float[2, 515] y) {
        w = DequantizeLinear<axis = 0, block_size = 64>(weights, scale)
        y = MatMul(x, w)
    }"""
    model, weights = parse(text, 21, scale=normal(17, 515)), codes(1027, 515, type=np.int8) >> 4
    int4 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT4)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights.astype(int4), "weights"))
    feeds = {"x": normal(2, 1027)}
    onnx.save(model, "m.onnx")
    exact = feeds["x"] @ (weights * normal(17, 515).repeat(64, 0)[:1027])
    np.testing.assert_allclose(build("m.onnx").run(feeds)["y"], exact, atol=1e-2)


@pytest.mark.parametrize(
    ("inputs", "node", "words"),
    [
        ("float[2, 3] x", "QuantizeLinear(x, four)", "does not fit its tensor"),
        ("uint8[2, 3] x", "DequantizeLinear(x, one, signed)", "its zero point is i8"),
        ("float[2, 3] x", "MatMulInteger(x, x)", "not 8-bit integers"),
        ("uint8[3, 3] x", 'MatMulInteger(x, x, "", pair)', "a zero point for each column"),
        ("float[3] x", "QuantizeLinear<output_dtype = 22>(x, one, signed)", "its output_dtype"),
        ("float[3] x", 'com.microsoft.BiasGelu(x, "")', "it lacks an input"),
        ("uint8[1, 1, 3] x", "Conv(x, x)", "Conv of type u8"),
        ("int4[2, 3] x", "Transpose(x)", "of type INT4"),
        ("uint8[2, 3] x", 'com.microsoft.QLinearSigmoid(x, "", "", one)', "it lacks an input"),
        (
            "float[2, 16] x",
            "com.microsoft.MatMulNBits<K = 16, N = 1, block_size = 16, bits = 2>(x, x, x)",
            "with bits = 2",
        ),
    ],
)
def test_a_mistake_is_named(inputs, node, words):
    weights = {"one": 1.0, "four": [1.0] * 4, "signed": np.int8(0), "pair": codes(2)}
    assert words in message_of(parse(f"({inputs}) => (float[] y) {{ y = {node} }}", 21, **weights))


@full
def test_a_vector_times_rows_with_their_own_zero_points():
    text = "(uint8[3, 8] a) => (int32[3] y) { y = MatMulInteger(a, b, za) }"
    a, b, za = codes(3, 8), codes(8), codes(3)
    exact = (np.int32(a) - za[:, None]) @ np.int32(b)
    assert_same(build(parse(text, b=b, za=za)).run({"a": a})["y"], exact)


@full
def test_f16_does_not_store_sums_that_lack_a_scale():
    text = """(float[40, 256] x) => (float[] y) {
        q, scale, zero = DynamicQuantizeLinear(x)
        sums = MatMulInteger(q, w, zero)
        real = Cast<to = 1>(sums)
        half_way = Mul(real, scale)
        turned = Transpose(half_way)
        y = Mul(turned, small)
    }"""
    model = parse(text, w=codes(256, 40, type=np.int8), small=1e-4)
    assert_agrees(model, {"x": 30 * normal(40, 256)}, f16=True)


@full
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    "node", ["Gather<axis = 1>(w, ids)", "Gather(w, ids)", "Slice(w, one, six)"]
)
def test_only_what_is_picked_is_dequantised(node, axis):
    text = f"""(int64[2, 3] ids) => (float[] y) {{
        w = DequantizeLinear<axis = {axis}>(table, scale, zero)
        y = {node}
    }}"""
    weights = {"table": codes(70, 70), "scale": normal(70), "zero": codes(70)}
    model = parse(text, one=np.int64([1]), six=np.int64([6]), **weights)
    feeds = {"ids": np.int64([[0, 69, -1], [5, 5, 7]])}
    launches = assert_agrees(model, feeds).trace(feeds)
    assert all(launch.bytes < 70 * 70 * 4 for launch in launches)


def test_codes_are_quantised_anew_if_their_scale_is_an_input():
    text = """(uint8[8] x, float scale) => (uint8[8] y) {
        real = DequantizeLinear(x, scale, zero) y = QuantizeLinear(real, half, zero)
    }"""
    feeds = {"x": np.arange(8, dtype=np.uint8), "scale": np.array(2, np.float32)}
    assert_agrees(parse(text, zero=np.uint8(0), half=0.5), feeds)
