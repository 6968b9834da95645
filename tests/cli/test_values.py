"""Values at the edges of ops and of the ways to write a number."""

from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, assert_same, build, full, kiln, run, run_failure


@pytest.mark.parametrize(
    ("op", "x", "expected"),
    [
        ("hard_swish", -2.9999, -4.99470e-5),
        ("hard_swish", -np.inf, 0),
        ("gelu", -5.5, -1.044426e-7),
        ("gelu", -12, -2.131779e-32),
        ("gelu", -np.inf, 0),
        ("silu", -np.inf, 0),
    ],
)
def test_an_activation_keeps_its_digits_near_zero(op, x, expected):
    np.testing.assert_allclose(run(op, [np.float32([x])]), [expected], rtol=2e-5)


def test_tanh_reaches_one_in_expressions_too():
    values = np.float32([20, -20, 9.1, np.inf])
    assert_same(run("tanh", [values]), np.sign(values))
    entry = (
        'map "f" { inputs = "%s x", output = "u8", expr = "fabs(tanh (x)) * 255", strategies = {} }'
    )
    build(entry % "f32" + entry % "f64")
    for each in values, np.float64(values * 3):
        assert_same(run("f", [each], "", "app.kiln"), np.uint8([255] * 4))


@pytest.mark.parametrize("bound", ["min", "max"])
def test_a_nan_bound_gives_nan(bound):
    assert np.isnan(run("clamp", [np.float32([1, -np.inf])], f"--param {bound}=nan")).all()


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("i64", [17 * 10**17] * 6),
        ("i64", [-(2**63)] * 100_001 + [5]),
        ("u64", [2**64 - 1] * 100_000 + [2**64 - 2]),
    ],
)
def test_a_mean_of_long_integers_does_not_wrap(kind, values):
    own = f'inputs = "{kind} x", output = "{kind}", expr = "x", combine = "mean"'
    build(f'reduce {{ ops = "mean", types = "{kind}" }} reduce "own" {{ {own} }}')
    array = np.array(values, dtype=kind[0] + "8")
    total = sum(values)
    exact = abs(total) // len(values) * (1 if total > 0 else -1)
    assert int(run("mean", [array], f"--out-type {kind}", "app.kiln")) == exact
    assert int(run("own", [array], "", "app.kiln")) == exact
    np.testing.assert_allclose(run("mean", [array], "", "app.kiln"), float(exact), rtol=3e-7)


def test_a_merge_keeps_each_releases_kernels_for_a_mean():
    """A phone that was baked by the first release must still be served."""
    old = (
        (ROOT / "templates/reduce/accumulation.lua")
        .read_text()
        .replace("not (of.average", "not (false")
    )
    assert "not (false" in old
    Path("old/reduce").mkdir(parents=True)
    Path("old/reduce/accumulation.lua").write_text(old)
    manifest = 'reduce { ops = "mean", types = "i64", strategies = {} }'
    build(manifest, "--templates", "old", "--tag", "old", output="old.kiln")
    build(manifest, "--tag", "new", output="new.kiln")
    for order in ("old.kiln", "new.kiln"), ("new.kiln", "old.kiln"):
        kiln("merge", *order, "-o", "app.kiln")
        assert run("mean", [np.full(200_000, 7)], "--tag old", "app.kiln") == 7
        assert run("mean", [np.full(200_000, 2**62)], "--tag new", "app.kiln") == 2**62


@full
def test_an_unsigned_maximum_with_idle_work_items_is_right_on_a_gpu():
    build('reduce { ops = "max", types = "u8", strategies = "rows" }', "--profile", "gpu")
    values = np.random.default_rng(1).integers(0, 200, (15, 2, 479), np.uint8)
    assert_same(run("max", [values], "--axes 0,2", "app.kiln"), values.max((0, 2)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9007199254740993.0", 2**53 + 1),
        ("-9.007199254740993e15", -(2**53) - 1),
        ("9e18", 9 * 10**18),
        ("0x7fffffffffffffff", 2**63 - 1),
        ("6/2", 3),
    ],
)
def test_a_whole_number_is_exact_however_it_is_written(text, expected):
    assert run("fill", [], f"--shape 1 --out-type i64 --value={text}")[0] == expected


@pytest.mark.parametrize(
    "text", ["9007199254740993.5", "-9223372036854775809", "1.00000000000000000001", "1e17/1"]
)
def test_a_number_that_an_integer_would_round_is_refused(text):
    message = run_failure("fill", [], f"--shape 1 --out-type i64 --value={text}", status=2)
    assert f"i64 cannot hold {text} exactly" in message


def test_a_parameter_is_read_as_a_default_is():
    values = np.float32([-255])
    assert_same(run("leaky_relu", [values], "--param alpha=1/255"), values * np.float32(1 / 255))
    assert "exactly" in run_failure("clamp", [np.uint8([1])], "--param max=1e-400", status=2)


def test_tanh_keeps_its_arguments_type():
    expression = "(1 - tanh((double)x)) * 1e8f * tanh((float2)(x, 20)).y"
    build(
        f'map "f" {{ inputs = "f32 x", output = "f32", expr = "{expression}", strategies = {{}} }}'
    )
    result = run("f", [np.float32([9.5])], "", "app.kiln")
    assert_same(result, np.float32([(1 - np.tanh(9.5)) * 1e8]))
