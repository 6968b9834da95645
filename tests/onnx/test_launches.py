"""Kinds of graph that must take few launches, and no general kernel."""

import numpy as np
import onnx
import pytest
from harness import full
from models import assert_agrees, calls, command, normal, parse

import kiln

IMAGE, TOKENS = "float[n, 16, 6, 8] x", "float[n, 48, 32] x"
ROWS = "<perm = [0, 2, 1]>"
HEADS = " ".join(
    f"{n}0 = MatMul(x, w{n}) {n}1 = Reshape({n}0, heads) "
    f"{n} = Transpose <perm = [0, 2, 1, 3]> ({n}1)"
    for n in "qkv"
)
JOIN = "t = Transpose <perm = [0, 2, 1, 3]> (o) u = Reshape(t, tokens) y = MatMul(u, wq)"
POOL = "a = Conv(x, filters) b = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (a)"
CONSTANTS = {
    **{f"w{name}": normal(32, 32, seed=seed) / 6 for seed, name in enumerate("qkv")},
    "filters": normal(16, 16, 1, 1) / 4,
    "wide": normal(16, 32, 1, 1) / 4,
    "wider": normal(16, 48, 1, 1) / 4,
    "wide_out": normal(32, 16, 1, 1) / 4,
    "grouped": normal(16, 4, 1, 1),
    "doubling": normal(32, 1, 3, 3),
    "six": normal(6, 16, 1, 1) / 4,
    "taps": normal(16, 1, 3),
    "along": normal(16, 16, 1) / 4,
    "mixing": normal(48, 48) / 7,
    "by_channel": normal(16, 1, 1),
    "by_column": normal(32),
    "shift": normal(32, seed=1),
    "talking": normal(4, 4),
    "by_head": [0, 4, 12, 32],
    "by_token": normal(48),
    "bias": normal(2, 48, 48),
    "ones": np.ones(4),
    "zeros": np.zeros(4),
    "groups": [0, 4, -1],
    "image": [0, 16, 6, 8],
    "flat": [0, 32, 48],
    "line": [0, 16, -1],
    "pairs": [0, 2, 8, 6, 8],
    "heads": [0, 0, 2, 16],
    "tokens": [0, 48, 32],
    "grid": [0, 6, 8, 32],
    "windows": [0, 2, 3, 2, 4, 32],
    "by_window": [-1, 12, 32],
    "merged": [-1, 48, 16],
    "scores": [-1, 2, 48, 48],
    "merged_scores": [-1, 48, 48],
    "results": [-1, 2, 48, 16],
    "larger": [1.0, 1, 2, 2],
    **{name: [number] for name, number in {"n0": 0, "n1": 1, "n2": 2, "n3": 3, "n8": 8}.items()},
    "end": [1 << 40],
}


def rolled(source, target, axis):
    return f"""{target}a = Slice({source}, n2, end, {axis})
        {target}b = Slice({source}, n0, n2, {axis})
        {target} = Concat <axis = {axis[1]}> ({target}a, {target}b)"""


def case(name, given, body, launches, quick=False):
    return pytest.param(given, body, launches, id=name, marks=() if quick else full)


# The count leaves out the copy that brings an image's channels innermost.
CASES = [
    case(
        "a growing concatenation",
        IMAGE,
        """a = Conv(x, filters) b = Conv(a, filters) ab = Concat <axis = 1> (a, b)
        c = Conv(ab, wide) abc = Concat <axis = 1> (a, b, c) y = Conv(abc, wider)""",
        4,
        quick=True,
    ),
    case(
        "a group norm",
        IMAGE,
        """a = Conv(x, filters) b = Reshape(a, groups) c = InstanceNormalization(b, ones, zeros)
        d = Reshape(c, image) e = Mul(d, by_channel) f = Relu(e) y = Conv(f, filters)""",
        3,
        quick=True,
    ),
    case(
        "a gate before a convolution",
        IMAGE,
        """a = Conv(x, filters) b = GlobalAveragePool(a) c = Sigmoid(b) d = Mul(a, c)
        y = Conv(d, filters)""",
        3,
        quick=True,
    ),
    case(
        "steps after two views",
        IMAGE,
        f"a = Conv(x, wide_out) b = Reshape(a, flat) c = Transpose {ROWS} (b) "
        "d = Add(c, by_column) e = Relu(d) y = MatMul(e, wq)",
        2,
        quick=True,
    ),
    case(
        "shuffled channels",
        IMAGE,
        """a = Conv(x, filters) b = Reshape(a, pairs) c = Transpose <perm = [0, 2, 1, 3, 4]> (b)
        d = Reshape(c, image) y = Conv(d, filters)""",
        3,
    ),
    case("narrow groups", IMAGE, "a = Conv(x, filters) y = Conv <group = 4> (a, grouped)", 2),
    case(
        "two filters for each channel",
        IMAGE,
        "a = Conv(x, filters) y = Conv <group = 16, pads = [1, 1, 1, 1]> (a, doubling)",
        4,
    ),
    case(
        "a pool of few channels",
        IMAGE,
        "a = Conv(x, six) y = MaxPool <kernel_shape = [3, 3], strides = [2, 2]> (a)",
        3,
    ),
    case("a pool joined into an output", IMAGE, f"{POOL} y = Concat <axis = 1> (a, b)", 3),
    case("a flattened pool", IMAGE, f"{POOL} y = Flatten(b)", 3),
    case("a pool added to a product", IMAGE, f"{POOL} c = Conv(b, filters) y = Add(c, b)", 3),
    case(
        "merged axes of a crop",
        IMAGE,
        """a = Conv(x, filters) b = Slice(a, n0, n3, n3) c = Reshape(b, line)
        d = Conv <group = 16> (c, taps) y = Conv(d, along)""",
        4,
    ),
    case(
        "an enlarged output",
        IMAGE,
        'a = Conv(x, filters) y = Resize <mode = "linear"> (a, , larger)',
        3,
    ),
    case(
        "mixed tokens",
        TOKENS,
        f"""a = MatMul(x, wq) b = Transpose {ROWS} (a) c = MatMul(b, mixing) d = Add(c, by_token)
        e = Relu(d) f = MatMul(e, mixing) g = Transpose {ROWS} (f) y = Add(g, a)""",
        3,
        quick=True,
    ),
    case(
        "mixed heads",
        TOKENS,
        """a = Reshape(x, by_head) b = Transpose <perm = [0, 2, 3, 1]> (a) c = MatMul(b, talking)
        d = Add(c, ones) y = Transpose <perm = [0, 3, 1, 2]> (d)""",
        1,
    ),
    case(
        "two branches of one norm",
        TOKENS,
        """a = LayerNormalization(x, by_column, shift) b = LayerNormalization(x, shift, by_column)
        c = MatMul(a, wq) d = MatMul(b, wk) e = Relu(c) y = Add(d, e)""",
        3,
    ),
    case(
        "shifted windows",
        TOKENS,
        f"""a = Reshape(x, grid) {rolled("a", "b", "n1")} {rolled("b", "c", "n2")}
        d = Reshape(c, windows) e = Transpose <perm = [0, 1, 3, 2, 4, 5]> (d)
        f = Reshape(e, by_window) y = MatMul(f, wq)""",
        2,
    ),
    case(
        "a bias and a mask over merged heads",
        TOKENS,
        f"""{HEADS} qm = Reshape(q, merged) km = Reshape(k, merged) vm = Reshape(v, merged)
        kt = Transpose {ROWS} (km) s = MatMul(qm, kt) h = Reshape(s, scores) b = Add(h, bias)
        m = Add(b, by_token) p = Softmax(m) pm = Reshape(p, merged_scores) om = MatMul(pm, vm)
        o = Reshape(om, results) {JOIN}""",
        3,
    ),
    case(
        "a rotation",
        TOKENS,
        f"""{HEADS} first = Slice(q, n0, n8, n3) second = Slice(q, n8, end, n3) minus = Neg(second)
        turned = Concat <axis = 3> (minus, first) r = Add(q, turned)
        kt = Transpose <perm = [0, 1, 3, 2]> (k) s = MatMul(r, kt) p = Softmax(s)
        o = MatMul(p, v) {JOIN}""",
        4,
    ),
]


@pytest.mark.parametrize("f16", [False, pytest.param(True, marks=full)])
@pytest.mark.parametrize("given, body, launches", CASES)
def test_it_takes_few_launches_and_no_general_kernel(given, body, launches, f16):
    used = {name: each for name, each in CONSTANTS.items() if name in body}
    model = parse(f"({given}) => (y) {{ {body} }}", **used)
    feeds = {"x": normal(2, 16, 6, 8) if given == IMAGE else normal(2, 48, 32)}
    trace = assert_agrees(model, feeds, {"x": feeds["x"][:1]}, f16=f16).trace(feeds)
    # An f16 model's first launch rounds its input.
    assert len(trace) <= launches + (f16 or given == IMAGE), trace
    assert not any(launch.reason for launch in trace), trace


@pytest.mark.parametrize("batch, length", [(1, 1), (3, 37)])
def test_a_mask_of_sizes_and_of_padding_is_one_launch(batch, length):
    text = """(int64[n, t] x) => (float[n, 1, t, t] y) {
        shape = Shape(x) n = Gather(shape, zero) t = Gather(shape, one)
        places = Range(zero, t, one) items = Range(zero, n, one) later = Add(places, one)
        keys = Reshape(places, as_keys) queries = Reshape(later, as_queries)
        rows = Reshape(items, as_items) is_past = Less(keys, queries)
        starts = Mul(rows, t) at = Add(keys, starts)
        flags = Cast <to = 9> (x) flat = Reshape(flags, all) is_real = Gather(flat, at)
        sees = And(is_past, is_real) y = Where(sees, open, shut)
    }"""
    shapes = {"as_keys": [1, 1, 1, -1], "as_queries": [1, 1, -1, 1], "as_items": [-1, 1, 1, 1]}
    model = parse(text, zero=0, one=1, all=[-1], open=0.0, shut=-1e9, **shapes)
    feeds = {"x": np.int64(normal(batch, length) > -1)}
    assert len(assert_agrees(model, feeds).trace(feeds)) == 1


def test_a_table_of_positions_is_read_in_place():
    text = """(float[n, t, 8] x) => (float[n, t, 8] y) {
        shape = Shape(x) t = Gather(shape, one) places = Range(zero, t, one)
        rows = Gather(table, places) y = Add(x, rows)
    }"""
    model = parse(text, zero=0, one=1, table=normal(9, 8))
    built = assert_agrees(model, {"x": normal(2, 9, 8)}, {"x": normal(1, 4, 8)})
    assert len(built.trace({"x": normal(2, 5, 8)})) == 1
    with pytest.raises(kiln.Error, match="10"):
        built.run({"x": normal(1, 10, 8)})


def test_channels_are_not_repeated_for_weights_that_are_an_input():
    text = "(float[n, 16, 6, 8] x, float[32, 1, 3, 3] w) => (y) { y = Conv <group = 16> (x, w) }"
    assert calls(parse(text)) == {"conv": 1}


def test_gelu_is_recognised_in_an_f16_file():
    text = """(float16[n] x) => (float16[n] y) {
        a = Div(x, root) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(d, half)
    }"""
    model = parse(text, root=np.float16(2**0.5), one=np.float16(1), half=np.float16(0.5))
    assert calls(model)["gelu"] == 1


def test_projections_of_two_branches_stay_apart():
    def branch(name):
        return f"""{name} () => (float[n, 4, 8] {name}) {{
            p{name} = MatMul(x, w{name}) {name} = Reshape(p{name}, split) }}"""

    text = f"""(float[n, 32] x, bool flag) => (float[n, 4, 8] y) {{
        y = If <then_branch = {branch("q")}, else_branch = {branch("k")}> (flag)
    }}"""
    model = parse(text, wq=CONSTANTS["wq"], wk=CONSTANTS["wk"], split=[-1, 4, 8])
    assert calls(model)["matmul"] == 2


def test_the_build_names_a_node_that_takes_a_general_kernel():
    text = "(float[n, 3, h, w] x) => (y) { [shrink] y = MaxPool <kernel_shape = [2, 2]> (x) }"
    onnx.save(parse(text), "model.onnx")
    note = command("model.onnx", "-o", "model.kiln", "--source-only", "--profile", "cpu").stderr
    assert '"shrink", model.lua:' in note and "product.general" in note
    assert "product.window needs a group for each channel" in note
