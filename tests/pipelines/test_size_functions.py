"""What a body can compute from sizes, and demand of them."""

import math

import numpy as np
import pytest
from harness import assert_same, build, no_device
from planned import mistake, open_lazily, pipeline

from kiln import Error, _native
from kiln._types import Desc

SOURCE_ONLY = ("--source-only", "--profile", "cpu")
TWO_SIZES = 'sizes = { "a", "b" }, strategies = { "general" }, warns = false,'
PAIRS = [(a, b) for a in (0, 1, 2, 5, 7, 22, 41, 2**24 + 1) for b in (1, 2, 3, 41)]

REAL_OPERATIONS = {
    "cast": lambda x, _: x,
    "neg": lambda x, _: -x,
    "abs": lambda x, _: abs(x),
    "sqrt": lambda x, _: np.sqrt(abs(x)),
    "floor": lambda x, _: np.floor(x),
    "ceil": lambda x, _: np.ceil(x),
    "round": lambda x, _: np.rint(x),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
}


def size_functions(**formulas):
    """A function of the sizes a and b for each formula. It only infers a shape."""
    manifest = "".join(
        pipeline(
            f"local a, b = named.a, named.b\n{lines}\nreturn op.broadcast(x, {{ size }})",
            '"u8 x[1]"',
            TWO_SIZES,
            f"size_{name}",
        )
        for name, lines in formulas.items()
    )
    build(manifest, *SOURCE_ONLY, env=no_device())
    bundle = _native.bundle_open(b"app.kiln")

    def compute(name, a, b):
        op = (f"size_{name}", "", (("a", a), ("b", b)))
        (desc,) = _native.infer(bundle, True, op, (Desc("u8", (1,)),), 1)
        return Desc(*desc).shape[0]

    return compute


@pytest.mark.parametrize("type, real", [("f32", np.float32), ("f64", np.float64)])
def test_real_sizes_round_as_their_type_does(type, real):
    """A size shows a result's sign, and 24 bits of its fraction."""

    def formula(name, function):
        operands = {"sqrt": 'real("abs", ratio)'}.get(name, "ratio")
        operands += ", b" * isinstance(function, np.ufunc)
        return f"""local real = op.{type}_size
            local ratio = real("div", a - 10, b)
            local result = real("{name}", {operands})
            local size = op.whole_size(op.f64_size("mul", result, 2 ^ 24)) + (1 << 50)"""

    compute = size_functions(**{name: formula(name, f) for name, f in REAL_OPERATIONS.items()})
    for name, function in REAL_OPERATIONS.items():
        for a, b in PAIRS:
            exact = float(function(real(a - 10) / real(b), real(b)))
            assert compute(name, a, b) - 2**50 == math.trunc(exact * 2**24), (name, a, b)


def test_round_keeps_a_large_whole_number():
    compute = size_functions(
        round='local size = op.whole_size(op.f64_size("round", a - b)) + b',
    )
    for number in (2**51 + 1, 2**52 - 1, 2**52 + 1, 2**53 - 1):
        assert compute("round", number, 0) == number
        assert compute("round", 0, number) == 0


def test_a_whole_size_must_be_finite():
    compute = size_functions(ratio='local size = op.whole_size(op.f32_size("div", a, b))')
    assert compute("ratio", 7, 2) == 3
    for a, words in [(1, "inf"), (0, "nan")]:
        with pytest.raises(Error, match=rf"a size is computed as -?{words} \(a = {a}, b = 0\)"):
            compute("ratio", a, 0)


def test_broadcast_size_takes_the_extent_that_is_not_1():
    compute = size_functions(both="local size = op.broadcast_size(a, b)")
    for a, b in [(1, 1), (1, 5), (5, 1), (5, 5), (0, 1), (1, 0), (0, 0)]:
        assert (compute("both", a, b),) == np.broadcast_shapes((a,), (b,))


def test_require_fails_the_plan_with_its_message():
    compute = size_functions(room='op.require(a - b, "b is 100% too large")\nlocal size = a')
    assert compute("room", 3, 3) == 3
    with pytest.raises(Error, match=r"^size_room: b is 100% too large \(a = 3, b = 4\)$"):
        compute("room", 3, 4)


def test_a_real_size_stands_for_a_number():
    body = 'return x * op.f32_size("div", 1, op.f32_size("sqrt", named.c))'
    k = open_lazily(pipeline(body, fields='strategies = { "general" },'))
    for count in (3, 41):
        x = np.ones((2, count), np.float32)
        assert_same(k.job(x).numpy(), x / np.sqrt(np.float32(count)))


def test_warns_turns_off_only_the_warning():
    rare = pipeline("return op.reshape(x, { 77, 13 })", fields="strategies = {}, warns = false,")
    assert build(rare, *SOURCE_ONLY, output="rare.kiln", env=no_device()).stderr == ""
    wrong = "return op.slice(op.sum(x, { keep_dims = true }), { axis = 1, count = 2 })"
    assert "do not lie in axis 1" in mistake(pipeline(wrong, fields="warns = false,"))
    assert "warns must be true or false" in mistake(pipeline("return x", fields="warns = 0,"))


@pytest.mark.parametrize(
    "line, words",
    [
        ("op.require(-1, 'never')", "require: never"),
        ("op.require(named.n)", "and a message"),
        ("op.require(true, 'no')", "a size that must not be negative"),
        ("op.require(x, 'no')", "a size that must not be negative"),
        ("op.broadcast_size(named.n, 1.5)", "it takes two sizes"),
        ("op.f32_size('exp', 1)", "it takes one of cast, neg"),
        ("op.f32_size('add', 1)", "it takes one of cast, neg"),
        ("op.f32_size('add', nil, 1)", "it takes one of cast, neg"),
        ("op.f64_size('neg', x)", "it takes one of cast, neg"),
        ("op.whole_size(named.n)", "a result of op.f32_size or op.f64_size"),
        ("op.reshape(x, { op.f32_size('cast', named.n), 3 })", "whole numbers"),
        ("op.reshape(x, op.f32_size('cast', named.n))", "options go in a table"),
        ("x = x * (op.f32_size('cast', named.n) + 1)", "a real size takes no operator"),
        ("x = named.n * op.f32_size('cast', 2)", "sizes are whole numbers"),
        ("x = op.cast(x, { output = 'i32' }) + op.f32_size('cast', 2)", "f32 cannot stand for i32"),
    ],
)
def test_a_mistake_is_reported_at_its_line(line, words):
    message = mistake(pipeline(f"{line}\nreturn x", '"f32 x[n, 3]"'))
    assert message.startswith("app.lua:2: ") and words in message
