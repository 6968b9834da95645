"""Users choose what a model's free dimensions and constant inputs are."""

import numpy as np
import onnx
import pytest
from harness import assert_same
from models import build, command, message_of, normal, parse

import kiln

SCORES = parse("""(float[batch, 4] pictures, float[batch, 4] texts) => (float[a, b] y) {
    y = Gemm <transB = 1> (pictures, texts)
}""")
ONE_AND_THREE = {"pictures": np.ones((1, 4), np.float32), "texts": np.eye(3, 4, dtype=np.float32)}
TAKE = parse("(float[N] x, int64[1] k) => (float[a] y, int64[a] at) { y, at = TopK(x, k) }")


def test_one_name_on_two_sizes_tells_how_to_separate_them():
    with pytest.raises(kiln.Error, match=r"batch = 1.*--dim texts:0="):
        build(SCORES).run(ONE_AND_THREE)
    assert build(SCORES, dims={"texts:0": "n"}).run(ONE_AND_THREE)["y"].tolist() == [[1, 1, 1]]


def test_a_new_name_can_join_two_dimensions():
    model = parse("(float[N] a, float[M] b) => (float[c] y) { y = Add(a, b) }")
    with pytest.raises(kiln.Error, match="N = 1"):
        build(model, dims={"M": "N"}).run({"a": normal(1), "b": normal(3)})


def test_a_fixed_dimension_gets_past_a_refusal():
    model = parse("(float[N, 3] x) => (float[3] y) { y = Squeeze(x) }")
    assert "--dim" in message_of(model)
    built, x = build(model, dims={"N": 1}), normal(1, 3)
    assert_same(built.run({"x": x})["y"], x[0])
    with pytest.raises(kiln.Error, match=r"\[2, 3\].*\[1, 3\]"):
        built.run({"x": normal(2, 3)})


@pytest.mark.parametrize(
    "dims, cause",
    [
        ({"Batch": 1}, 'no free dimension "Batch"; it has batch'),
        ({"texts:2": 1}, 'no free dimension "texts:2"'),
        ({"texts:1": 5}, "axis 1 is fixed at 4"),
        ({"batch": -1}, "from 0 up"),
        ({"batch": 1.5}, "not 1.5"),
    ],
)
def test_a_wrong_dimension_is_named(dims, cause):
    assert cause in message_of(SCORES, dims=dims)


@pytest.mark.parametrize(
    "constants, cause",
    [
        ({"k": [2.7]}, "i64, which cannot hold its constant's 2.7"),
        ({"k": [[2]]}, "its shape is [1], but its constant's is [1, 1]"),
        ({"k": [1, 2]}, "its constant's is [2]"),
        ({"k": ["2"]}, "must hold real numbers"),
        ({"k": [2], "q": 1}, '"q"'),
    ],
)
def test_a_wrong_constant_is_named(constants, cause):
    assert cause in message_of(TAKE, constants=constants)


@pytest.mark.parametrize("value", ["[2]", "k.npy"])
def test_the_command_binds_constants_and_dimensions(value):
    onnx.save(TAKE, "m.onnx")
    np.save("k.npy", np.array([2], ">i4"))
    command("m.onnx", "-o", "m.lua", "--constant", f"k={value}", "--dim", "N=5")
    with open("m.lua") as manifest:
        text = manifest.read()
    assert "f32 x[5]" in text and "k = 2" in text


@pytest.mark.parametrize("text, spelt", [(".5", "0.5"), ("-inf", "-math.huge")])
def test_a_constant_may_be_any_float(text, spelt):
    onnx.save(parse("(float[N] x, float s) => (float[N] y) { y = Max(x, s) }"), "m.onnx")
    command("m.onnx", "-o", "m.lua", "--constant", f"s={text}")
    with open("m.lua") as manifest:
        assert f"t[1], {spelt}" in manifest.read()


def test_a_damaged_sample_is_named():
    onnx.save(TAKE, "m.onnx")
    np.savez_compressed("s.npz", x=np.arange(1000))
    with open("s.npz", "r+b") as sample:
        sample.seek(70)
        sample.write(b"\xff" * 50)
    result = command("m.onnx", "-o", "m.lua", "--f16", "--sample", "s.npz", status=2)
    assert "cannot read s.npz" in result.stderr


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--dim", "N"], "should be NAME=VALUE"),
        (["--dim", "N=1.5"], "no whole number"),
        (["--dim", "N=1", "--dim", "N=2"], 'gives "N" twice'),
        (["--constant", "k=two"], "is no number"),
        (["--constant", "k=absent.npy"], "cannot read absent.npy"),
        (["--f16", "--sample", "m.onnx"], "cannot read m.onnx"),
    ],
)
def test_a_mistyped_option_is_named(options, cause):
    onnx.save(TAKE, "m.onnx")
    assert cause in command("m.onnx", "-o", "m.lua", *options, status=2).stderr
