"""An If whose condition the import knows."""

import numpy as np
import pytest
from harness import full
from models import assert_agrees, build, calls, message_of, normal, parse, session_of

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
        ({"steps": "sum = ReduceSum(x) flag = Less(sum, sum)"}, "condition depends on the data"),
        ({"steps": "n = Size(x) flag = Less(n, two)", "two": 2}, "--dim"),
        ({"flag": np.array([True, True])}, "not one bool"),
        ({"flag": np.array(True), "then": "other = Neg(x)"}, 'gives the output "a"'),
        ({"flag": np.array(True), "then": "a = Neg(lost)"}, 'gives its input "lost"'),
    ],
)
def test_a_branch_that_cannot_be_taken_is_named(parts, expected):
    assert expected in message_of(choice(**parts))
