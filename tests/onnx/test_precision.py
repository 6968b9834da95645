"""With f16, large tensors shrink and results stay right."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import full
from models import assert_agrees, build, calls, command, message_of, normal, parse

import kiln

LOWEST = np.finfo(np.float32).min
WIDE = 64
IDENTITY = np.eye(WIDE, dtype=np.float32)


def test_it_halves_the_weights_and_keeps_the_types_at_the_ends():
    weights = normal(64, 64) / 8
    model = parse("(float[N, 64] x) => (float[N, 64] y) { y = MatMul(x, w) }", w=weights)
    onnx.save(model, "m.onnx")
    command("m.onnx", "-o", "m.lua", "--f16")
    assert Path("m.weights.safetensors").stat().st_size < 0.51 * weights.nbytes
    assert calls(model, f16=True) == {"cast": 1, "matmul": 1}
    assert_agrees(model, {"x": normal(3, 64)}, f16=True)


def test_a_rotary_angle_keeps_its_bits():
    text = """(int64[1, N] positions) => (float[1, N] y) {
        real = Cast <to = 1> (positions)
        angles = MatMul(frequencies, real)
        y = Cos(angles)
    }"""
    built = build(parse(text, frequencies=[[1.0]]), f16=True)
    y = built.run({"positions": np.int64([[2049]])})["y"]
    np.testing.assert_allclose(y, [[np.cos(2049)]], rtol=1e-5)


AFTER_A_LAYER = {
    "a clipped norm": "n = ReduceL2 <axes = [1]> (h) c = Clip(n, tiny) y = Div(h, c)",
    "a sum of squares": """q = Mul(h, h) s = ReduceSum(q, last) m = Max(s, tiny) r = Sqrt(m)
        y = Div(h, r)""",
    "a huge divisor": "y = Div(h, huge)",
    "a tiny divisor": "q = Div(h, small) y = MatMul(q, w)",
    "a huge weight": "y = Add(h, huge)",
    "a mask's fill": """hides = Less(x, tiny) m = Where(hides, fill, h) y = Softmax(m)""",
    "a mask that is added": """hides = Less(x, tiny) real = Cast <to = 1> (hides)
        bias = Mul(real, lowest) m = Add(h, bias) y = Softmax(m)""",
    "a pad's value": "p = Pad(h, pads, lowest) y = Softmax(p)",
}


@pytest.mark.parametrize("case", AFTER_A_LAYER)
def test_what_f16_cannot_hold_stays_in_f32(case):
    text = f"(float[N, {WIDE}] x) => (float[N, a] y) {{ h = MatMul(x, w) {AFTER_A_LAYER[case]} }}"
    numbers = {"tiny": 1e-12, "small": 1e-6, "huge": 2.0**31, "fill": -1e5, "lowest": LOWEST}
    model = parse(text, w=IDENTITY, last=[1], pads=[0, 0, 0, 1], **numbers)
    x = np.zeros((3, WIDE), np.float32)
    x[1, :2], x[2, 0] = (180, 240), 60000
    assert_agrees(model, {"x": x}, f16=True)


@pytest.mark.parametrize("op", ["Gather", "MatMul"])
def test_a_layer_that_gives_angles_stays_in_f32(op):
    declared, x = {"Gather": ("int64[N]", np.int64([5])), "MatMul": ("float[N]", normal(WIDE))}[op]
    text = f"({declared} x) => (float[a, b] y) {{ angles = {op}(w, x) y = Cos(angles) }}"
    assert_agrees(parse(text, w=100 * normal(WIDE, WIDE)), {"x": x}, f16=True)


@pytest.mark.parametrize(
    "between", ["Identity(masked)", "Reshape(masked, rows)", "Div(masked, four)"]
)
def test_a_mask_input_may_hide_a_whole_row(between):
    text = f"""(float[N, {WIDE}] x, float[N, {WIDE}] mask) => (float[a, b] y) {{
        h = MatMul(x, w)
        masked = Add(h, mask)
        scores = {between}
        y = Softmax(scores)
    }}"""
    mask = np.full((2, WIDE), LOWEST)
    mask[0, :5] = 0
    model = parse(text, w=IDENTITY, rows=[-1, WIDE // 2], four=4.0)
    assert_agrees(model, {"x": normal(2, WIDE), "mask": mask}, f16=True)


@full
def test_the_sums_of_linear_attention_do_not_overflow():
    text = f"""(float[1, N, {WIDE}] x) => (float[1, N, a] y) {{
        h = MatMul(x, w) k = Relu(h) kt = Transpose <perm = [0, 2, 1]> (k) v = Pad(h, pads, one)
        kv = MatMul(kt, v) o = MatMul(k, kv) top = Slice(o, zero, last, axis)
        bottom = Slice(o, last, end, axis) y = Div(top, bottom)
    }}"""
    places = {"zero": [0], "last": [WIDE], "end": [WIDE + 1], "axis": [2]}
    model = parse(text, w=IDENTITY, pads=[0, 0, 0, 0, 0, 1], one=1.0, **places)
    assert_agrees(model, {"x": 30 * normal(1, 200, WIDE)}, f16=True)


@pytest.mark.parametrize(
    "total", ['ScatterND <reduction = "add"> (zeros, rows, h)', "CumSum(h, first)"]
)
def test_a_long_sum_keeps_its_bits(total):
    text = f"(float[4099, {WIDE}] x) => (float[a, b] y) {{ h = MatMul(x, w) y = {total} }}"
    zeros, rows = np.zeros((2, WIDE)), np.zeros((4099, 1), np.int64)
    built = build(parse(text, w=IDENTITY, zeros=zeros, rows=rows, first=0), f16=True)
    assert built.run({"x": np.ones((4099, WIDE), np.float32)})["y"].max() == 4099


@full
def test_attention_does_not_take_raw_sums_of_bytes():
    text = f"""(uint8[N, {WIDE}] x, float[N, {WIDE}] v) => (float[N, {WIDE}] y) {{
        d = DequantizeLinear(x, step) w = DequantizeLinear(codes, step) q = MatMul(d, w)
        k = Transpose(q) scores = MatMul(q, k) p = Softmax(scores) y = MatMul(p, v)
    }}"""
    rng = np.random.default_rng(0)
    model = parse(text, step=0.001, codes=rng.integers(-127, 128, (WIDE, WIDE), np.int8))
    feeds = {"x": rng.integers(0, 256, (20, WIDE), np.uint8), "v": normal(20, WIDE)}
    assert_agrees(model, feeds, f16=True)


@full
def test_positions_stay_exact():
    text = """(float[N] x) => (float[N] places) {
        count = Size(x)
        range = Range(zero, count, one)
        places = Cast <to = 1> (range)
    }"""
    built = build(parse(text, zero=0, one=1), f16=True)
    assert built.run({"x": normal(3001)})["places"][2999] == 2999


# In f16 the weights of "apart" round to 1 and -1, so the large terms of each sum cancel.
CANCELLING = parse(
    f"""(float[N, {WIDE}] x) => (float[N, {WIDE}] y) {{
        [before] a = MatMul(x, same)
        b = Relu(a)
        [apart] c = MatMul(b, opposite)
        d = Relu(c)
        [after] y = MatMul(d, same)
    }}""",
    same=IDENTITY,
    opposite=1.0001 * IDENTITY - np.roll(IDENTITY, 1, 0),
)
THOUSANDS = {"x": np.float32([[1000], [500]]).repeat(WIDE, 1)}


def test_samples_measure_the_error():
    built = build(CANCELLING, f16=True, samples=[THOUSANDS])
    assert not built.run(THOUSANDS)["y"].any()
    assert built.errors["y"] >= 1 and built.f32_layers == []


def test_a_sample_takes_its_inputs_types_and_may_hold_more():
    sample = {"x": THOUSANDS["x"].astype(">f8"), "label": np.array("cat")}
    assert build(CANCELLING, f16=True, samples=[sample]).errors["y"] >= 1


@pytest.mark.parametrize(
    "sample, cause",
    [
        ({"arr_0": THOUSANDS["x"]}, 'sample 2: it has no array "x"; it has arr_0'),
        ({"x": normal(2, 3)}, 'sample 2: the input "x": its shape is'),
        ({"x": np.full((2, WIDE), 1e300)}, "sample 2: .* cannot hold"),
        ({"x": normal(0, WIDE)}, "sample 2 gives no finite result"),
    ],
)
def test_a_wrong_sample_is_named(sample, cause):
    with pytest.raises(kiln.Error, match=cause):
        build(CANCELLING, f16=True, samples=[THOUSANDS, sample])


@pytest.mark.parametrize(
    "options, kept",
    [
        ({"f32_layers": 2}, ["before", "apart"]),
        ({"f32_layers": ["apart"]}, ["apart"]),
        ({"samples": [THOUSANDS], "tolerance": 0.01}, ["apart"]),
    ],
)
def test_layers_can_stay_in_f32(options, kept):
    built = build(CANCELLING, f16=True, **options)
    assert built.f32_layers == kept
    np.testing.assert_allclose(built.run(THOUSANDS)["y"], THOUSANDS["x"] / 1e4, rtol=2e-3)


@full
@pytest.mark.parametrize(
    "body",
    [
        "w = DequantizeLinear(codes, step) y = MatMul(x, w)",
        """h = MatMul(x, same) y, keys, values = com.microsoft.GroupQueryAttention
            <num_heads = 1, kv_num_heads = 1> (h, h, h, past_keys, past_values, last, total)""",
    ],
    ids=["quantised weights", "a cache"],
)
def test_a_tolerance_can_keep_any_layer(body):
    feeds, inputs, outputs = {"x": normal(1, 3, WIDE)}, f"float[1, N, {WIDE}] x", "y"
    if "past" in body:
        inputs += f", float[1, 1, P, {WIDE}] past_keys, float[1, 1, P, {WIDE}] past_values"
        inputs, outputs = inputs + ", int32[1] last, int32 total", "y, keys, values"
        feeds |= dict.fromkeys(["past_keys", "past_values"], normal(1, 1, 2, WIDE))
        feeds |= {"last": np.int32([4]), "total": np.int32(5)}
    codes = np.int8(30 * normal(WIDE, WIDE))
    model = parse(f"({inputs}) => ({outputs}) {{ {body} }}", codes=codes, step=0.01, same=IDENTITY)
    built = build(model, f16=True, samples=[feeds], tolerance=1e-6)
    assert built.f32_layers and built.errors["y"] <= 1e-6


@full
def test_the_command_reports_what_it_kept():
    onnx.save(CANCELLING, "m.onnx")
    np.savez("sample.npz", **THOUSANDS)
    options = ["--f16", "--sample", "sample.npz", "--tolerance", "0.01"]
    kept, error = command("m.onnx", "-o", "m.lua", *options).stdout.splitlines()
    assert kept == "kept in f32: apart"
    assert error.startswith("error of y: ") and float(error.split()[3]) < 0.01


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"f32_layers": 1}, "only with f16"),
        ({"samples": [THOUSANDS]}, "only with f16"),
        ({"f16": True, "f32_layers": -1}, "is -1"),
        ({"f16": True, "f32_layers": ["absent"]}, 'no layer "absent"'),
        ({"f16": True, "f32_layers": ["b"]}, 'no layer "b"'),
        ({"f16": True, "tolerance": 0.1}, "needs sample inputs"),
        ({"f16": True, "samples": [THOUSANDS], "tolerance": np.nan}, "from 0 up"),
    ],
)
def test_a_senseless_choice_is_refused(options, cause):
    assert cause in message_of(CANCELLING, **options)
