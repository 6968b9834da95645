"""What fuses with what."""

import numpy as np
import pytest
from harness import assert_same, build, full, kernel_names, kiln
from planned import floats, nodes, open_lazily, pipeline

X = floats(40, 70)
PIXELS = np.random.default_rng(1).integers(0, 256, (20, 256, 3), np.uint8)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def case(body, launched, reference, quick=False):
    return pytest.param(body, launched, reference, id=body, marks=() if quick else full)


CASES = [
    case(
        "return op.relu(x * 2 + 1) - x",
        ["mul+add+relu+sub"],
        lambda x: np.maximum(x * 2 + 1, 0) - x,
        True,
    ),
    case(
        "return op.sqrt(op.sum(x * x, { 1 }) / named.c)",
        ["mul+sum+div+sqrt"],
        lambda x: np.sqrt((x * x).mean(1)),
        True,
    ),
    case("return op.softmax(x * 0.5) + 1", ["mul+softmax+add"], lambda x: softmax(x / 2) + 1, True),
    case("return op.permute(x + 1) * 2", ["add+permute+mul"], lambda x: (x + 1).T * 2, True),
    case(
        "return op.pad(-x, { before = { 1, 2 }, value = 3 }) * 2",
        ["neg+pad+mul"],
        lambda x: np.pad(-x, ((1, 0), (2, 0)), constant_values=3) * 2,
        True,
    ),
    case("return op.reverse(op.abs(x))", ["abs+reverse"], lambda x: np.abs(x)[::-1, ::-1]),
    case("return op.argmax(-x, { 0 }) * 3", ["neg+argmax+mul"], lambda x: x.argmin(0) * 3),
    case(
        "local y = op.exp(x) return y - op.max(y)",
        ["exp", "max", "sub"],
        lambda x: np.exp(x) - np.exp(x).max(),
    ),
    case(
        "return x * op.exp(op.slice(x, { axis = 1, count = 1 }))",
        ["exp", "mul"],
        lambda x: x * np.exp(x[:, :1]),
    ),
    case(
        "return op.concat({ x + 1, -x }, { axis = 1 })",
        ["add", "neg"],
        lambda x: np.hstack([x + 1, -x]),
    ),
    case("return op.concat({ x, x })", ["concat", "concat"], lambda x: np.vstack([x, x])),
    case("return op.reshape(-x, { -1 })", ["neg"], lambda x: -x.ravel()),
    case("return -op.reshape(op.transpose(x), { -1 })", ["neg+reshape"], lambda x: -x.T.ravel()),
    case(
        "return op.mean(op.windows(x, { axis = 1, size = 4, step = 3 }), { -1 })",
        ["mean"],
        lambda x: np.lib.stride_tricks.sliding_window_view(x, 4, 1)[:, ::3].mean(-1),
    ),
    case("return op.where(op.less(x, 0), 7, x)", ["less+where"], lambda x: np.where(x < 0, 7, x)),
]


@pytest.mark.parametrize("body, launched, reference", CASES)
def test_launches_and_results(body, launched, reference):
    k = open_lazily(pipeline(body))
    assert nodes(k.job.trace(X)) == launched
    np.testing.assert_allclose(k.job(X), reference(X), rtol=1e-5, atol=1e-6)


def test_a_change_of_layout_joins_steps_of_several_inputs():
    body = 'local centred = op.cast(x, { output = "f32" }) - { 1, 2, 3 }\n'
    body += "return op.permute(centred, { 2, 0, 1 }) * { { { 2 } }, { { 4 } }, { { 8 } } }"
    k = open_lazily(pipeline(body, '"u8 x[h, w, 3]"'))
    assert [launch.strategy for launch in k.job.trace(PIXELS)] == ["map.planar"]
    assert_same(
        np.asarray(k.job(PIXELS)),
        ((PIXELS - np.float32([1, 2, 3])) * np.float32([2, 4, 8])).transpose(2, 0, 1),
    )


OWN = """
map "lift" { inputs = { "f32 x" }, params = { "f32 by = 2" }, output = "f32",
  expr = "x + by", strategies = {} }
reduce "distance" { inputs = { "f32 a", "f32 b" }, params = { "f32 weight = 1" }, output = "f32",
  expr = "weight * fabs(a - b)", combine = "sum", strategies = {} }
"""


def test_own_ops_and_inner_pipelines_fuse_with_run_time_parameters():
    inner = pipeline(
        "return op.lift(x, { by = named.by * 2 })", fields='params = { "f32 by" },', name="inner"
    )
    body = (
        "return op.distance(op.inner(x, { by = named.k }), op.lift(x), { weight = 0.5 }) * named.k"
    )
    k = open_lazily(OWN + inner + pipeline(body, fields='params = { "f32 k = 2" },'))
    long_rows = floats(2, 300000)
    assert nodes(k.job.trace(X)) == ["inner/lift+lift+distance+mul"]
    assert k.job.bind(long_rows).info.finish_kernel
    for x in (X, long_rows):
        np.testing.assert_allclose(k.job(x), 2 * x.size, rtol=1e-5)
        np.testing.assert_allclose(k.job(x, k=3), 6 * x.size, rtol=1e-5)


@full
@pytest.mark.parametrize(
    "type, scale", [("i16", (1, 8)), ("u8", (1, 255)), ("i16", (3, 1000)), ("i32", (1, 4))]
)
def test_a_fused_product_is_scaled_as_a_single_one(type, scale):
    forms = [
        (word, policy)
        for word in ("half-even", "half-up", "zero")
        for policy in ("wrap", "saturate")
    ]
    options = [
        f'{{ scale = {{ {scale[0]}, {scale[1]} }}, round = "{word}", overflow = "{policy}" }}'
        for word, policy in forms
    ]
    body = "return " + ", ".join(f"op.mul(x, y, {each}) + 0" for each in options)
    k = open_lazily(
        f'mul {{ types = {{ "{type}" }} }}\n' + pipeline(body, f'"{type} x[n]", "{type} y[n]"')
    )
    x, y = (
        np.random.default_rng(2).integers(-(2**31), 2**31, (2, 4000)).astype(k.empty(1, type).dtype)
    )
    y[:2000] %= 8
    for fused, (word, policy) in zip(k.job(x, y), forms, strict=True):
        assert_same(
            np.asarray(fused), np.asarray(k.mul(x, y, scale=scale, round=word, overflow=policy))
        )


@full
def test_quantised_values_keep_their_steps_and_do_not_fuse_across():
    body = "local q = op.quantize(x * 2, { quant = { 0.25, 128 } })\n"
    body += "return q, op.sum(op.dequantize(q) + 1, { 1 })"
    k = open_lazily(pipeline(body))
    codes, sums = k.job(X)
    expected = np.clip(np.rint(X * 8) + 128, 0, 255).astype(np.uint8)
    assert codes.quant == (0.25, 128) and nodes(k.job.trace(X)) == [
        "mul+quantize",
        "dequantize+add+sum",
    ]
    assert_same(np.asarray(codes), expected)
    assert_same(np.asarray(sums), ((expected - np.float32(128)) / 4 + 1).sum(1))


def test_equal_steps_share_their_kernels_and_unequal_ones_do_not():
    def kernels(*bodies):
        jobs = (
            pipeline(body, fields="strategies = {},", name=f"p{at}")
            for at, body in enumerate(bodies)
        )
        build("".join(jobs), "--source-only", "--profile", "cpu")
        return len(kernel_names())

    assert kernels("return x * 2 + 1", "return op.add(op.mul(x, 2), 1.0)") == 1
    assert kernels("return x * 2 + 1", "return x * 3 + 1", "return 1 + x * 2") == 3
    padded = "return op.pad(x, {{ after = {{ 1, 1 }}, value = {} }}) * 2"
    assert kernels(padded.format(1), padded.format(2)) == 2


def test_a_long_chain_is_cut_at_the_limits():
    body = "for i = 1, 40 do x = x + 1 end\n"
    body += "for i = 1, 9 do x = x + op.slice(x, { axis = 0, count = 1 }) * 0 + { i } end\n"
    body += "return x"
    k = open_lazily(pipeline(body, fields="strategies = {},"))
    assert_same(np.asarray(k.job(np.zeros((2, 3), np.float32))), np.full((2, 3), 85, np.float32))
    assert 1 < k.job.bind(np.zeros((2, 3), np.float32)).info.launches < 40


@full
@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_every_fused_kernel_passes_kiln_check(profile):
    bodies = [each.values[0].replace("(x", "(f").replace("-x", "-f") for each in CASES[:7]]
    opening = 'local f = op.cast(x, { output = "f32" }) x = f '
    jobs = (
        pipeline(opening + body, '"f16 x[n, c]"', name=f"p{at}") for at, body in enumerate(bodies)
    )
    build("".join(jobs), "--profile", profile, "--strict")
    assert "fused" in "".join(kernel_names())
    kiln("check", "app.kiln", "--no-timing", "--calls", "8")
