"""Shape arithmetic costs no launch, and gives ONNX Runtime's shapes at any size."""

import itertools
import operator
import random
from types import SimpleNamespace

import numpy as np
import pytest
from harness import full
from models import assert_agrees, calls, normal, parse

import kiln
from kiln.onnx.graph import sizes
from kiln.onnx.graph.generator import ask, session

VECTORS = [{"x": normal(length)} for length in (0, 1, 2, 5, 12)]
STEPS = [
    (operator.add, operator.add),
    (operator.sub, operator.sub),
    (operator.mul, operator.mul),
    (sizes.smaller, min),
    (sizes.larger, max),
    (sizes.less, operator.lt),
    (operator.floordiv, operator.floordiv),
    (operator.mod, operator.mod),
]


def evaluated(size, named):
    """Runs the lines that a manifest would have, which Python can read too."""
    text, lines = ask("format", ask("new_formatter"), size)
    op = SimpleNamespace(min_size=min, max_size=max)
    names = {"n": SimpleNamespace(**named), "s": {}, "op": op}
    exec("\n".join(lines), names)
    return eval(text, names)


@pytest.mark.parametrize("seed", range(20))
def test_sizes_simplify_to_the_same_numbers(seed):
    rng = random.Random(seed)
    for _ in range(40):
        with session():
            check_some_steps(rng, {"h": rng.randrange(9), "w": rng.randrange(300)})


def check_some_steps(rng, named):
    pool = [(sizes.named(name), value) for name, value in named.items()]
    pool += [(number, number) for number in (rng.randrange(-4, 5), rng.randrange(1, 9))]
    for _ in range(6):
        (symbolic, plain), (a, b) = rng.choice(STEPS), rng.choices(pool, k=2)
        if b[1] or symbolic not in (operator.floordiv, operator.mod):
            size, expected = symbolic(a[0], b[0]), int(plain(a[1], b[1]))
            assert sizes.least(size) <= evaluated(size, named) == expected <= -sizes.least(-size)
            pool.append((size, expected))


@pytest.mark.parametrize("step", [1, 3, -1, -2])
def test_slices_of_a_free_axis_clamp(step):
    ends = list(itertools.product([0, 2, -3, 2**63 - 1], [0, 4, -1, -(2**63), 2**40]))
    outputs = ", ".join(f"float[a{at}] y{at}" for at in range(len(ends)))
    nodes = " ".join(f"y{at} = Slice(x, s{at}, e{at}, axis, step)" for at in range(len(ends)))
    limits = {
        f"{key}{at}": [end]
        for at, pair in enumerate(ends)
        for key, end in zip("se", pair, strict=True)
    }
    model = parse(f"(float[N] x) => ({outputs}) {{ {nodes} }}", axis=[0], step=[step], **limits)
    assert_agrees(model, *VECTORS)


def test_shape_arithmetic_becomes_a_view():
    text = """(float[N, C, 6] x) => (float[a, b, c] y) {
        shape = Shape(x)
        last = Gather(shape, two)
        half = Div(last, two)
        first = Slice(shape, zero, one)
        wanted = Concat <axis = 0> (first, open, half)
        is_open = Equal(wanted, open)
        kept = Where(is_open, open, wanted)
        y = Reshape(x, kept)
    }"""
    model = parse(text, zero=[0], one=[1], two=[2], open=[-1])
    assert calls(model) == {"reshape": 1}
    assert_agrees(model, {"x": normal(2, 3, 6)}, {"x": normal(1, 5, 6)})


def test_a_size_may_be_scaled_as_a_float():
    text = """(float[N] x) => (float[a] y) {
        shape = Shape(x)
        real = Cast <to = 1> (shape)
        scaled = Mul(real, share)
        rounded = Ceil(scaled)
        end = Cast <to = 7> (rounded)
        y = Slice(x, zero, end)
    }"""
    assert_agrees(parse(text, share=0.75, zero=[0]), *VECTORS)


@full
def test_sizes_reach_the_device():
    text = """(float[N] x) => (int64[1] shape, float[N] y, int64[a] odd) {
        shape = Shape(x)
        count = Size(x)
        real = Cast <to = 1> (count)
        root = Sqrt(real)
        y = Div(x, root)
        odd = Range(one, count, two)
    }"""
    assert_agrees(parse(text, one=1, two=2), *VECTORS)


def test_two_free_dimensions_broadcast_either_way():
    text = """(float[N] a, float[M] b) => (float[c, 1] y) {
        total = Add(a, b)
        y = Unsqueeze(total, last)
    }"""
    lengths = [(1, 4), (4, 1), (3, 3), (0, 1)]
    feeds = [{"a": normal(n), "b": np.ones(m, np.float32)} for n, m in lengths]
    assert_agrees(parse(text, last=[1]), *feeds)


@pytest.mark.parametrize(
    "steps",
    [
        "real = Sqrt(n)",
        "share = Div(n, odd) real = Mul(share, odd)",
        "third = Mul(n, a_third) real = Round(third)",
    ],
)
def test_a_real_size_is_rounded_as_f32_rounds_it(steps):
    text = f"""(float[N] x) => (float[a] y) {{
        shape = Shape(x)
        n = Cast <to = 1> (shape)
        {steps}
        end = Cast <to = 7> (real)
        y = Slice(x, zero, end)
    }}"""
    model = parse(text, odd=41.0, a_third=1 / 3, zero=[0])
    assert calls(model) == {"slice": 1}
    assert_agrees(model, *({"x": normal(length)} for length in range(50)))


def test_the_length_of_a_resampled_recording_may_be_rounded_on_its_way():
    text = """(float[N] x) => (float[a] y) {
        shape = Shape(x)
        raised = Mul(shape, new_rate)
        real = Cast <to = 1> (raised)
        lowered = Div(real, old_rate)
        rounded = Ceil(lowered)
        end = Cast <to = 7> (rounded)
        y = Slice(x, zero, end)
    }"""
    model = parse(text, new_rate=[160], old_rate=441.0, zero=[0])
    assert_agrees(model, *({"x": normal(length)} for length in (1000, 200_003, 882_102)))


def test_an_empty_size_over_itself_is_not_one():
    text = "(float[N] x) => (float[1] y) { s = Shape(x) n = Cast <to = 1> (s) y = Div(n, n) }"
    built = assert_agrees(parse(text), {"x": normal(3)})
    with pytest.raises(kiln.Error, match='node "y": a size of 0 is divided by itself'):
        built.run({"x": normal(0)})


def test_top_k_and_resize_take_what_sizes_give():
    text = """(float[H, W] x) => (float[H, a] top, float[b, c] small) {
        shape = Shape(x)
        k = ReduceMin(shape)
        top, at = TopK(x, k)
        real = Cast <to = 1> (shape)
        scales = Div(wanted, real)
        small = Resize(x, "", scales)
    }"""
    assert_agrees(parse(text, wanted=[4.0, 6.0]), {"x": normal(3, 7)}, {"x": normal(41, 5)})


def test_a_size_that_i32_cannot_hold_fails_the_plan():
    text = """(float[N] x) => (int32[1] area, bool[1] is_nan) {
        shape = Shape(x)
        side = Cast <to = 6> (shape)
        [square] area = Mul(side, side)
        real = Cast <to = 1> (shape)
        is_nan = Equal(real, nan)
    }"""
    built = assert_agrees(parse(text, nan=np.nan), {"x": normal(5)})
    with pytest.raises(kiln.Error, match='node "square": a size is too large for i32'):
        built.run({"x": normal(70000)})
