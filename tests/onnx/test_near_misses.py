"""Graphs that look like a pattern of the importer's, but that its usual rewrite would change."""

import numpy as np
import pytest
from models import assert_agrees, normal, parse

TWO_PRODUCTS = "a = MatMul(x, w) b = MatMul(x, v)"
WEIGHTS = {"w": normal(4, 3), "v": normal(4, 3, seed=1)}


def test_projections_keep_a_bias_that_f32_cannot_hold():
    text = """(uint8[2, 4] x) => (int32[3, 2] y, int32[3, 2] z) {
        a = MatMulInteger(x, w) b = MatMulInteger(x, v) c = Add(a, bias) d = Add(b, bias)
        y = Transpose(c) z = Transpose(d) }"""
    codes = np.arange(12, dtype=np.uint8).reshape(4, 3)
    model = parse(text, w=codes, v=codes + 1, bias=np.int32([2**26 + 1, 3, 5]))
    assert_agrees(model, {"x": np.arange(8, dtype=np.uint8).reshape(2, 4)})


def test_projections_keep_the_axes_that_a_factor_adds():
    text = f"""(float[2, 4] x) => (float[3, 2, 1] y, float[3, 2, 1] z) {{
        {TWO_PRODUCTS} c = Mul(p, a) d = Mul(q, b) y = Transpose(c) z = Transpose(d) }}"""
    model = parse(text, p=normal(1, 1, 3), q=normal(1, 1, 3, seed=1), **WEIGHTS)
    assert_agrees(model, {"x": normal(2, 4)})


def test_projections_may_be_repeated_to_a_free_width():
    text = f"""(float[2, 4] x, float[1, m] f) => (float[m, 2] y, float[m, 2] z) {{
        {TWO_PRODUCTS} c = Mul(f, a) d = Mul(f, b) y = Transpose(c) z = Transpose(d) }}"""
    model = parse(text, w=normal(4, 1), v=normal(4, 1, seed=1))
    assert_agrees(model, {"x": normal(2, 4), "f": normal(1, 5)})


def test_branches_may_share_a_norm_in_f16():
    text = """(float16[2, 4] x) => (float16[2, 3] y, float16[2, 3] z) {
        q = Mul(x, x) m = ReduceMean <axes = [-1]> (q) e = Add(m, tiny) r = Sqrt(e) n = Div(x, r)
        a = Mul(n, twos) b = Add(a, shift) y = Gemm(b, w, bias)
        c = Mul(n, fours) d = Add(c, shift) z = Gemm(d, v, bias) }"""
    numbers = {"tiny": 1e-3, "twos": [2] * 4, "fours": [4] * 4, "shift": normal(4)}
    constants = numbers | WEIGHTS | {"bias": normal(3)}
    model = parse(text, **{name: np.float16(each) for name, each in constants.items()})
    assert_agrees(model, {"x": np.float16(normal(2, 4))}, f16=True)


def test_a_nan_of_one_channel_stays_in_its_group():
    text = """(float[1, 4, 3, 3] x) => (float[1, 4, 3, 3] y) {
        a = Conv(x, w, bias) b = Sqrt(a) y = Conv <group = 2> (b, v) }"""
    model = parse(text, w=normal(4, 4, 1, 1), bias=[-50.0, 50, 50, 50], v=normal(4, 2, 1, 1))
    assert_agrees(model, {"x": normal(1, 4, 3, 3)})


def test_rows_may_be_zeroed_while_heads_are_merged():
    text = """(float[2, 2, 8, 32] x, float[4, 8, 8] mask) => (float[2, 2, 8, 32] y) {
        k = Transpose <perm = [0, 1, 3, 2]> (x) s = MatMul(x, k) r = Reshape(s, merged)
        p = Softmax(r) most = ReduceMax <axes = [-1]> (mask) is_empty = Equal(most, hidden)
        g = Where(is_empty, zero, p) u = Reshape(g, apart) y = MatMul(u, x) }"""
    model = parse(text, merged=[4, 8, 8], apart=[2, 2, 8, 8], zero=0.0, hidden=-np.inf)
    mask = np.zeros((4, 8, 8), np.float32)
    mask[1, 2] = -np.inf
    assert_agrees(model, {"x": normal(2, 2, 8, 32), "mask": mask})


def test_two_ranges_may_broadcast():
    text = """(float[n] x, float[m] w) => (int64[a, 1] y) {
        n = Size(x) m = Size(w) r = Range(zero, n, one) s = Range(zero, m, one) t = Add(r, s)
        y = Unsqueeze(t, second) }"""
    model = parse(text, zero=0, one=1, second=[1])
    assert_agrees(model, *({"x": normal(3), "w": normal(count)} for count in (3, 1)))


@pytest.mark.parametrize("planes", [0, 3])
def test_mixed_planes_keep_their_bias(planes):
    text = f"""(float[1, {planes}, 3, 3] x) => (float[1, 2, 3, 3] y) {{
        t = Transpose <perm = [0, 2, 3, 1]> (x) a = MatMul(t, w) b = Add(a, bias)
        y = Transpose <perm = [0, 3, 1, 2]> (b) }}"""
    model = parse(text, w=normal(planes, 2), bias=normal(2))
    assert_agrees(model, {"x": normal(1, planes, 3, 3)})
