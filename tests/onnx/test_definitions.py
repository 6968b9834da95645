"""Odd graphs give what the ops' definitions say, or fail and name their node."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same, full
from models import assert_agrees, build, calls, command, normal, parse

import kiln
from kiln.onnx.importing import import_model

END = 2**63 - 1
TABLE = np.arange(12, dtype=np.float32).reshape(4, 3)


def results(model, **feeds):
    return [array.tolist() for array in build(model).run(feeds).values()]


def test_a_plan_decides_which_extent_is_one():
    text = """(float[1, N] x) => (float[1, a] spread, float[1, a] gaps) {
        first = Slice(x, zero, one, one)
        rest = Slice(x, one, end, one)
        shape = Shape(rest)
        spread = Expand(first, shape)
        gaps = Sub(first, rest)
    }"""
    model = parse(text, zero=[0], one=[1], end=[END])
    built = assert_agrees(model, *({"x": normal(1, n)} for n in (0, 1, 2, 5)))
    given = built.run({"x": np.float32([[7, 1, 2, 3]])})
    assert given["spread"].tolist() == [[7, 7, 7]] and given["gaps"].tolist() == [[6, 5, 4]]


def test_a_token_past_the_table_fails_that_run_only():
    text = "(int64[N] ids) => (float[N, 3] y) { [embed] rows = Gather(table, ids) y = Neg(rows) }"
    model = build(parse(text, table=TABLE))

    def fails(index):
        try:
            assert_same(model.run({"ids": np.int64([0, index])})["y"], -TABLE[[0, index]])
        except kiln.Error as error:
            assert 'node "embed"' in str(error) and str(index) in str(error)
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        failures = list(pool.map(fails, [3, 4, -4, -5, 1 << 32, 1] * 4))
    assert failures == [False, True, False, True, True, False] * 4


def test_positions_past_the_table_fail():
    text = """(float[N] x) => (float[N, 3] y) {
        count = Size(x)
        positions = Range(zero, count, one)
        [place] y = Gather(table, positions)
    }"""
    model = build(parse(text, table=TABLE, zero=0, one=1))
    assert_same(model.run({"x": normal(4)})["y"], TABLE)
    with pytest.raises(kiln.Error, match='node "place"'):
        model.run({"x": normal(5)})


@pytest.mark.parametrize(
    "call, good, bad, expected",
    [
        ("GatherElements <axis = 1> (x, at)", [[1], [0]], [[2], [0]], [[2], [3]]),
        pytest.param("GatherND(x, at)", [[0, 1], [1, -2]], [[0, 2], [1, 0]], [2, 3], marks=full),
    ],
)
def test_an_index_may_not_reach_into_the_next_row(call, good, bad, expected):
    text = f"(float[2, 2] x, int64[2, {len(good[0])}] at) => (float[] y) {{ [pick] y = {call} }}"
    model, x = build(parse(text)), np.float32([[1, 2], [3, 4]])
    with pytest.raises(kiln.Error, match='node "pick"'):
        model.run({"x": x, "at": np.int64(bad)})
    assert model.run({"x": x, "at": np.int64(good)})["y"].tolist() == expected


@pytest.mark.parametrize(
    "call, good, bad",
    [
        ("y, z = Split(x, parts)", 5, 7),
        ("y = Squeeze(x, zero)", 1, 2),
        ("y = Gather(x, parts)", 4, 3),
        ("y, z = TopK(x, three)", 3, 2),
        ("y = LpPool <kernel_shape = [3]> (row)", 3, 1),
        ('y = Pad <mode = "edge"> (x, parts)', 1, 0),
    ],
)
def test_a_plan_checks_what_a_definition_demands(call, good, bad):
    text = f"(float[N] x) => (float[] y) {{ row = Unsqueeze(x, front) [strict] {call} }}"
    model = parse(text, parts=[2, 3], zero=[0], front=[0, 1], three=[3])
    built = assert_agrees(model, {"x": normal(good)})
    with pytest.raises(kiln.Error, match='node "strict"'):
        built.run({"x": normal(bad)})


@pytest.mark.parametrize("is_free", [False, True])
@pytest.mark.parametrize("length, scale, count", [(9, 1 / 3, 3), (90, 1.3, 116), (180, 0.65, 116)])
def test_resize_is_the_same_for_fixed_and_free_extents(is_free, length, scale, count):
    text = f"""(float[{"N" if is_free else length}] x) => (float[a] y) {{
        y = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">
            (x, "", scales)
    }}"""
    feeds = {"x": np.arange(length, dtype=np.float32)}
    y = assert_agrees(parse(text, scales=[scale]), feeds).run(feeds)["y"]
    assert len(y) == count and (length != 9 or y.tolist() == [0, 3, 6])


def test_whole_powers_are_exact():
    model = parse("(int64[N] x, int64[N] n) => (int64[N] y) { y = Pow(x, n) }")
    x, n = np.int64([10, 2, -3, 0, 3]), np.int64([15, 47, 5, 0, 39])
    assert results(model, x=x, n=n) == [[10**15, 2**47, -243, 1, 3**39]]
    assert "f64" not in import_model(model, "m").manifest.text


ATTENTION = """(float[1, N, D] q, float[1, M, D] k, float[1, M, D] v, bool[1, N, M] sees)
    => (float[1, N, D] y) {
    turned = Transpose <perm = [0, 2, 1]> (k)
    scores = MatMul(q, turned)
    masked = Where(sees, scores, hidden)
    shares = Softmax <axis = -1> (masked)
    y = MatMul(shares, v)
}"""


def test_a_hidden_key_may_be_nan_and_a_query_may_see_nothing():
    model = parse(ATTENTION.replace("D", "8"), hidden=-np.inf)
    assert calls(model)["masked_attention"] == 1
    k, sees = normal(1, 3, 8), np.array([[[True, False, True], [False] * 3]])
    k[0, 1] = np.nan
    feeds = {"q": normal(1, 2, 8), "k": k, "v": normal(1, 3, 8, seed=1), "sees": sees}
    y = assert_agrees(model, feeds).run(feeds)["y"]
    assert np.isfinite(y[0, 0]).all() and np.isnan(y[0, 1]).all()


def test_a_guard_on_the_unmasked_scores_does_not_see_the_mask():
    text = """(float[2, 4] q, float[4, 3] k, float[3, 4] v, float[2, 3] mask) => (float[2, 4] y) {
        scores = MatMul(q, k)
        masked = Add(scores, mask)
        weights = Softmax(masked)
        largest = ReduceMax <axes = [-1]> (scores)
        is_empty = Equal(largest, lowest)
        guarded = Where(is_empty, zero, weights)
        y = MatMul(guarded, v)
    }"""
    mask = np.float32([[0, 0, 0], [-np.inf] * 3])
    feeds = {"q": normal(2, 4), "k": normal(4, 3), "v": normal(3, 4), "mask": mask}
    assert_agrees(parse(text, lowest=-np.inf, zero=0.0), feeds)


@pytest.mark.parametrize("head, is_fused", [("256", True), ("257", False), ("D", False)])
def test_only_a_head_that_the_fast_kernels_take_is_fused(head, is_fused):
    made = calls(parse(ATTENTION.replace("D", head), hidden=-np.inf))
    assert (made["masked_attention"], made["matmul"]) == ((1, 0) if is_fused else (0, 2))


def test_an_f16_files_factor_is_not_folded_out_of_range():
    text = "(float16[N, 2] x) => (float16[N, 1] y) { p = MatMul(x, w) y = Mul(p, factor) }"
    model = parse(text, w=np.float16([[100], [-100]]), factor=np.float16(1000))
    assert results(model, x=np.float16([[0.5, 0.25]])) == [[[np.float16(25000)]]]


def test_a_factor_is_not_folded_into_subnormal_weights():
    text = "(float[1, 1] x) => (float[1, 1] y) { h = MatMul(x, w) y = Mul(h, factor) }"
    y = build(parse(text, w=[[1e-10]], factor=1e-30)).run({"x": np.float32([[1e30]])})["y"]
    np.testing.assert_allclose(y, [[1e-10]], rtol=1e-6)


def test_one_f16_op_rounds_only_its_result():
    text = "(float16[N, 64] x) => (float16[N, 1] y) { y = Gemm <alpha = 0.001> (x, w) }"
    fifties = np.full((1, 64), 50, np.float16)
    assert results(parse(text, w=fifties.T), x=fifties) == [[[160]]]


def test_a_one_element_constant_keeps_its_axes():
    text = """(float[3, 4] x) => (float[1, 3, 4] y) {
        squares = Mul(x, x)
        mean = ReduceMean <axes = [-1]> (squares)
        safe = Add(mean, epsilon)
        root = Sqrt(safe)
        inverse = Div(one, root)
        y = Mul(x, inverse)
    }"""
    assert_agrees(parse(text, one=[[[1.0]]], epsilon=1e-5), {"x": normal(3, 4)})


def test_a_constant_is_cast_as_data_is():
    text = """(float[4] x) => (uint8[4] of_data, uint8[4] of_constant) {
        of_data = Cast <to = 2> (x)
        of_constant = Cast <to = 2> (same)
    }"""
    x = np.float32([300, -5, 2.7, np.nan])
    assert results(parse(text, same=x), x=x) == [[255, 0, 2, 0]] * 2


def test_a_bf16_constant_keeps_its_value():
    model = parse("(bfloat16[2] x) => (bfloat16[2] y) { y = Mul(x, two) }")
    bf16 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(2, bf16), "two"))
    assert results(model, x=np.array([1, 2], bf16)) == [[2, 4]]


def test_a_shared_weight_is_stored_once():
    chain = " ".join(f"v{at + 1} = Gemm <transB = 1> (v{at}, w)" for at in range(20))
    w = normal(512, 512)
    model = parse(f"(float[N, 512] v0) => (float[N, 512] v20) {{ {chain} }}", w=w)
    onnx.save(model, "m.onnx")
    command("m.onnx", "-o", "m.kiln", "--source-only")
    assert w.nbytes < Path("m.kiln").stat().st_size < 2 * w.nbytes


def test_an_empty_axis_has_a_maximum_and_a_log_softmax():
    text = """(float[2, N] x) => (float[2, 1] top, float[2, N] logs) {
        top = ReduceMax <axes = [1]> (x)
        logs = LogSoftmax(x)
    }"""
    assert results(parse(text), x=normal(2, 0)) == [[[-np.inf]] * 2, [[], []]]


def test_a_pads_value_may_be_computed():
    text = """(float[N] x) => (float[a] y) {
        top = ReduceMax <keepdims = 0> (x)
        y = Pad(x, pads, top)
    }"""
    assert results(parse(text, pads=[1, 2]), x=np.float32([1, 5])) == [[5, 1, 5, 5, 5]]


def test_top_k_tells_large_whole_numbers_apart():
    model = parse("(int64[N] x) => (int64[2] y, int64[2] at) { y, at = TopK(x, k) }", k=[2])
    x = np.int64([2**60, -1, 2**60 + 1, 2**40])
    assert results(model, x=x) == [[2**60 + 1, 2**60], [2, 0]]


def test_the_middle_axes_can_be_resized():
    text = '(float[1, H, W, 2] x) => (float[1, a, b, 2] y) { y = Resize(x, "", scales) }'
    assert_agrees(parse(text, scales=[1, 2, 1.5, 1.0]), {"x": normal(1, 3, 5, 2)})


def test_empty_attributes_and_lists_mean_their_defaults():
    text = """(float[1, 1, 5] x) => (float[4] y) {
        pooled = MaxPool <kernel_shape = [2], auto_pad = ""> (x)
        y = Squeeze(pooled, none)
    }"""
    assert_agrees(parse(text, none=np.zeros(0, np.int64)), {"x": normal(1, 1, 5)})


def test_nodes_may_come_in_any_order():
    text = "(float[N] x) => (float[N] y) { y = Sub(a, b) b = Abs(a) a = Neg(x) }"
    assert results(parse(text), x=np.float32([1, -2])) == [[-2, 0]]


def test_layer_normalization_is_read_in_an_older_opset():
    text = "(float[N, 4] x) => (float[N, 4] y) { y = LayerNormalization(x, scale, shift) }"
    assert_agrees(parse(text, 14, scale=normal(4), shift=normal(4, seed=1)), {"x": normal(3, 4)})


def test_a_guard_on_the_mask_gives_zeros_whatever_the_scores():
    text = """(float[2, 8] q, float[8, 3] k, float[3, 8] v, float[2, 3] mask) => (float[2, 8] y) {
        scores = MatMul(q, k)
        masked = Add(scores, mask)
        shares = Softmax(masked)
        top = ReduceMax <axes = [-1]> (mask)
        sees_nothing = Equal(top, hidden)
        guarded = Where(sees_nothing, zero, shares)
        y = MatMul(guarded, v)
    }"""
    model = parse(text, hidden=-np.inf, zero=0.0)
    assert calls(model)["masked_attention"] == 1
    q, mask = np.full((2, 8), np.nan, np.float32), np.float32([[-np.inf] * 3, [0] * 3])
    feeds = {"q": q, "k": normal(8, 3), "v": normal(3, 8), "mask": mask}
    y = assert_agrees(model, feeds).run(feeds)["y"]
    assert not y[0].any() and np.isnan(y[1]).all()


def test_terms_that_seem_idle_are_kept():
    text = """(float[N, 1] x) => (float[N, 1] rounded, float[N, 1] inverse) {
        p = MatMul(x, w)
        lifted = Add(p, magic)
        rounded = Sub(lifted, magic)
        signless = Add(x, zero)
        inverse = Reciprocal(signless)
    }"""
    model = parse(text, w=[[1.0]], magic=1.5 * 2**23, zero=0.0)
    assert results(model, x=np.float32([[-0.0], [0.25]])) == [[[0], [0]], [[np.inf], [4]]]
