"""Each spelling of a layer becomes one call, and a near miss does not."""

import numpy as np
import pytest
from harness import full, in_full
from models import assert_agrees, calls, normal, parse
from spellings import SPELLINGS, model_of

from kiln.onnx.importing import import_model


def work_of(model):
    views = ("reshape", "transpose", "slice")
    return {op: count for op, count in calls(model).items() if op not in views}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_it_is_recognised(spelling):
    assert work_of(model_of(spelling)) == SPELLINGS[spelling][1]


QUICK = ("gelu", "layer norm", "attention, with a mask that chooses")


@pytest.mark.parametrize(
    "spelling", [pytest.param(name, marks=() if name in QUICK else full) for name in SPELLINGS]
)
def test_it_keeps_its_values(spelling):
    keeps = np.array([[True] * 5, [True, False, True, True, False]]).reshape(2, 1, 1, 5)
    assert_agrees(model_of(spelling), {"x": 2 * normal(2, 5, 8) + 1, "keeps": keeps})


@pytest.mark.parametrize("op", ["Conv", pytest.param("ConvTranspose", marks=full)])
def test_a_batch_norm_goes_into_the_weights(op):
    text = f"""(float[N, 4, H, W] x) => (float[N, 4, a, b] y) {{
        c = {op} <strides = [2, 2]> (x, w, bias)
        y = BatchNormalization(c, scale, shift, mean, variance)
    }}"""
    vectors = {
        name: normal(4, seed=at) for at, name in enumerate(["bias", "scale", "shift", "mean"])
    }
    model = parse(text, w=normal(4, 4, 3, 3), variance=[0.5, 1.0, 2.0, 3.0], **vectors)
    assert work_of(model) == {"conv" if op == "Conv" else "conv_transpose": 1, "add": 1}
    assert_agrees(model, {"x": normal(1, 4, 7, 9)}, {"x": normal(2, 4, 6, 5)})


@full
def test_a_pad_of_zeros_goes_into_the_convolution():
    text = """(float[N, 4, H, W] x) => (float[N, 4, a, b] y) {
        padded = Pad(x, pads)
        y = Conv <pads = [1, 0, 0, 0]> (padded, w)
    }"""
    model = parse(text, w=normal(4, 4, 3, 3), pads=[0, 0, 0, 1, 0, 0, 2, 3])
    assert calls(model) == {"conv": 1}
    assert_agrees(model, {"x": normal(1, 4, 7, 9)})


def test_only_a_products_subnormal_weights_become_zero():
    text = "(float[N, 2] x) => (float[N, 2] y, float[N, 2] z) { y = MatMul(x, w) z = Mul(x, v) }"
    tiny = np.finfo(np.float32).tiny
    model = parse(text, w=[[1.0, 1e-40], [-1e-42, tiny]], v=[1e-40, 1.0])
    weights = import_model(model, "m").manifest.weights
    assert weights["w"].tolist() == [[1, 0], [0, tiny]]
    assert weights["v"][0] == np.float32(1e-40)


def test_projections_with_gates_of_their_own_stay_apart():
    gated = "\n".join(
        f"{x}0 = MatMul(x, {x}w) {x}1 = MatMul(x, {x}g) {x} = Mul({x}0, {x}1)" for x in "qk"
    )
    text = f"""(float[6, 48] x) => (float[6, 48] y) {{
        {gated}
        turned = Transpose(k) scores = MatMul(q, turned) weights = Softmax(scores)
        y = MatMul(weights, x)
    }}"""
    weights = {f"{x}w": normal(48, 16, seed=at) for at, x in enumerate("qk")}
    weights |= {f"{x}g": normal(48, 1, seed=at) for at, x in enumerate("qk")}
    found = calls(parse(text, **weights))
    assert (found["matmul"], found["attention"]) == (4, 1)


@pytest.mark.parametrize(
    "size, attributes",
    [
        (8, "strides = [4], pads = [2, 2]"),
        *in_full((7, "strides = [3], pads = [1, 3], output_padding = [2]"), (2, "strides = [2]")),
    ],
)
def test_a_transposed_convolution_of_one_axis_is_a_plain_one(size, attributes):
    text = (
        f"(float[n, 6, t] x) => (float[n, 5, u] y) {{ y = ConvTranspose<{attributes}>(x, w, b) }}"
    )
    model = parse(text, w=normal(6, 5, size), b=normal(5))
    assert calls(model)["conv"] == 1
    assert_agrees(model, {"x": normal(2, 6, 9)}, {"x": normal(1, 6, 1)})


@full
@pytest.mark.parametrize("f16", [False, True])
def test_norms_after_a_convolution_are_fast_along_either_axis(f16):
    text = """(float[n, 32, t] x) => (float[n, 32, t] y) {
      a = Conv(x, w)
      b = InstanceNormalization(a, scale, bias)
      c = Conv(b, w)
      d = Transpose<perm = [0, 2, 1]>(c)
      e = LayerNormalization(d, scale, bias)
      f = Transpose<perm = [0, 2, 1]>(e)
      g = Softplus(f)
      y = Conv(g, w)
    }"""
    model = parse(text, w=normal(32, 32, 1), scale=normal(32), bias=normal(32, seed=1))
    feeds = {"x": normal(2, 32, 300) + 9}
    trace = assert_agrees(model, feeds, f16=f16).trace(feeds)
    assert not [each.node for each in trace if each.strategy == "norm.general"]
    assert [each.strategy for each in trace if "softplus" in each.node.lower()] == ["norm.rows"]
