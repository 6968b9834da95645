"""If, on a constant, on shapes and on data."""

import numpy as np
import pytest
from harness import full
from models import assert_agrees, build, calls, message_of, normal, parse, session_of, waits

import kiln

# Both branches name a value "own". The inner If reads from two graphs further out.
NESTED = """(float[n, 3] x, bool flag) => (float[n, 3] y, float[a, b] z) {
  early = Neg(x)
  late = Abs(early)
  y, z = If(flag) <
    then_branch = yes () => (float[n, 3] p, float[n, 3] q) <float[3] own = {1, 2, 3}> {
      shape = Shape<start = 1>(x)
      fits = Equal(shape, three)
      p = If(fits) <
        then_branch = fit () => (float[n, 3] r) { r = Mul(early, own) },
        else_branch = unfit () => (float[n, 3] s) { s = Identity(x) }
      >
      q = Add(p, late)
    },
    else_branch = no () => (float[n, 3] t, float[3, n] u) {
      own = Sub(early, late)
      t = Relu(own)
      u = Transpose(own)
    }
  >
}"""
CHOICE = """(float[n] x) => (float[n] y) {{
  {steps}
  y = If(flag) <
    then_branch = yes () => (float[n] a) {{ {then} }},
    else_branch = no () => (float[n] b) {{ b = Det(x) }}
  >
}}"""


def choice(steps="", then="a = Neg(x)", **constants):
    return parse(CHOICE.format(steps=steps, then=then), **constants)


@full
@pytest.mark.parametrize("flag", [True, False])
def test_a_bound_condition_takes_its_branch(flag):
    model, x = parse(NESTED, three=[3]), normal(5, 3)
    expected = session_of(model).run(None, {"x": x, "flag": np.array(flag)})
    actual = build(model, constants={"flag": flag}).run({"x": x})
    for own, other in zip(actual.values(), expected, strict=True):
        np.testing.assert_array_equal(own, other, strict=True)


def test_an_input_takes_a_branch_with_no_wait():
    runs = [{"x": normal(5, 3), "flag": np.array(flag)} for flag in (True, False)]
    assert waits(assert_agrees(parse(NESTED, three=[3]), *runs), runs[0]) == 0


# One side needs an even length, and the sides' results differ in rank.
UNEVEN = """(float[n] x) => (float[] y, float[] z) {{
  {steps}
  y = If(flag) <
    then_branch = yes () => (float[m, 2] a) {{ a = Reshape(x, pairs) }},
    else_branch = no () => (float[n] b) {{ b = Neg(x) }}
  >
  z = Softmax<axis = 0>(y)
}}"""


@full
def test_a_condition_on_shapes_never_waits():
    steps = "n = Size(x) rest = Mod(n, two) flag = Less(rest, one)"
    model = parse(UNEVEN.format(steps=steps), pairs=[-1, 2], two=2, one=1)
    built = assert_agrees(model, *({"x": normal(n)} for n in (6, 5, 2)))
    assert waits(built, {"x": normal(5)}) == 0


@full
def test_a_condition_on_data_waits_once_and_only_its_branch_is_checked():
    steps = "sum = ReduceSum<keepdims = 0>(x) flag = Less(zero, sum)"
    model = parse(UNEVEN.format(steps=steps), pairs=[-1, 2], zero=0.0)
    built = assert_agrees(model, {"x": abs(normal(6))}, {"x": -abs(normal(5))})
    assert waits(built, {"x": normal(6)}) == 1
    with pytest.raises(kiln.Error, match="5"):
        built.run({"x": abs(normal(5))})


@full
def test_a_branch_may_give_the_extreme_integers():
    text = """(bool flag) => (int64 y) {
      y = If(flag) <
        then_branch = yes () => (int64 a) { a = Identity(least) },
        else_branch = no () => (int64 b) { b = Identity(most) }
      >
    }"""
    model = parse(text, least=-(2**63), most=2**63 - 1)
    assert_agrees(model, {"flag": np.array(True)}, {"flag": np.array(False)})


def test_the_other_branch_is_never_read():
    assert calls(choice(flag=np.array(True))) == {"neg": 1}
    assert "Det" in message_of(choice(flag=np.array(False)))


@full
def test_a_branch_in_a_function_gets_the_calls_attributes():
    text = """(float[n] x) => (float[n] y) { y = own.Leak<slope = 0.25>(x, flag) }
      <domain: "own", opset_import: ["" : 18]> Leak <slope> (a, c) => (b) {
        b = If(c) <
          then_branch = yes () => (float[n] p) { p = LeakyRelu<alpha: float = @slope>(a) },
          else_branch = no () => (float[n] q) { q = Neg(a) }
        >
      }"""
    model = parse(text, 18, flag=np.array(True))
    model.opset_import.add(domain="own", version=1)
    assert_agrees(model, {"x": normal(7)})


@pytest.mark.parametrize(
    "parts, expected",
    [
        ({"flag": np.array([True, True])}, "not one bool"),
        ({"flag": np.array(True), "then": "other = Neg(x)"}, 'gives the output "a"'),
        ({"flag": np.array(True), "then": "a = Neg(lost)"}, 'gives its input "lost"'),
    ],
)
def test_a_branch_that_cannot_be_taken_is_named(parts, expected):
    assert expected in message_of(choice(**parts))
