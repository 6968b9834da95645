"""Steps on either side of random reshapes and transposes, and the build's report of slow nodes."""

import math

import numpy as np
import pytest
from harness import build, in_full
from planned import floats, nodes, open_lazily, pipeline

SHAPE = (2, 12, 16)


def table(items):
    return f"{{ {', '.join(map(str, items))} }}"


def regrouped(rng, shape):
    """Another shape of the same count, which may split, merge and add axes of 1."""
    factors = [
        factor for extent in shape for factor in {12: (3, 4), 16: (2, 8)}.get(extent, [extent])
    ]
    cuts = sorted(rng.integers(0, len(factors) + 1, rng.integers(1, 4)))
    return [math.prod(factors[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


def chain(rng, value):
    """The lines of a body, and its result. Each step reads a slice of the input z."""
    lines, others = [], floats(math.prod(SHAPE), seed=2)
    for _ in range(rng.integers(3, 8)):
        kind = rng.integers(3)
        if kind == 0:
            value = value.reshape(regrouped(rng, value.shape))
            lines.append(f"v = op.reshape(v, {table(value.shape)})")
        elif kind == 1:
            order = rng.permutation(value.ndim)
            value = value.transpose(order)
            lines.append(f"v = op.transpose(v, {table(order)})")
        else:
            shape = [rng.choice([n, n, 1]) for n in value.shape[rng.integers(value.ndim) :]]
            part = f"op.slice(z, {{ axis = 0, count = {math.prod(shape)} }})"
            value = abs(value - others[: math.prod(shape)].reshape(shape))
            lines.append(f"v = op.abs(v - op.reshape({part}, {table(shape)}))")
    return lines, value, others


@pytest.mark.parametrize("seed", [*range(4), *in_full(*range(4, 60))])
def test_steps_keep_their_values_through_views(seed):
    rng = np.random.default_rng(seed)
    x, y = floats(*SHAPE), floats(16, 16, seed=1)
    conv = "op.conv(op.transpose(x, { 0, 2, 1 }), op.reshape(y, { 16, 16, 1 }))"
    starts = {
        "op.matmul(x, y)": x @ y,
        "-x": -x,
        f"op.transpose({conv}, {{ 0, 2, 1 }})": x @ y.T,
    }
    start = list(starts)[seed % 3]
    lines, expected, z = chain(rng, starts[start])
    body = "\n".join([f"local v = {start}", *lines, "return v"])
    print(body)
    k = open_lazily(pipeline(body, '"f32 x[2, 12, 16]", "f32 y[16, 16]", "f32 z[384]"'))
    np.testing.assert_allclose(k.job(x, y, z), expected, atol=1e-4)


def test_steps_after_a_split_share_a_products_launch():
    body = "local heads = op.reshape(op.matmul(x, y), { named.n, 4, 16 })\nreturn op.relu(heads)"
    k = open_lazily(pipeline(body, '"f32 x[n, 32]", "f32 y[32, 64]"'))
    x, y = floats(9, 32), floats(32, 64)
    assert nodes(k.job.trace(x, y)) == ["matmul+relu"]
    np.testing.assert_allclose(k.job(x, y), np.maximum(x @ y, 0).reshape(9, 4, 16), atol=1e-4)


def test_a_bias_stays_with_its_columns_in_a_transposed_output():
    body = "return op.move_axis(op.matmul(x, y) + z, { from = 0, to = 1 })"
    k = open_lazily(pipeline(body, '"f32 x[n, 32]", "f32 y[32, 48]", "f32 z[48]"'))
    x, y, z = floats(48, 32), floats(32, 48), floats(48)
    np.testing.assert_allclose(k.job(x, y, z), (x @ y + z).T, atol=1e-4)


SLOW = 'op.max_pool(x, { window = 2, label = "shrink" })'
LOOP = f"""local last = op.loop({{ {SLOW.replace("shrink", "first")} }}, {{ trips = 3,
  body = function(_, x)
    return {{ op.max_pool(x, {{ window = 1, label = "shrink" }}) }}, {{}}
  end }})
  return last"""
AFTER_A_READ = f"""x = op.slice(x, {{ axis = 3, count = op.read_size(y, {{ index = 0 }}) }})
  return {SLOW}"""


def report(body, *options):
    manifest = pipeline(body, '"f32 x[n, 3, h, w]", "i64 y[1]"')
    return build(manifest, "--source-only", "--profile", "cpu", *options)


@pytest.mark.parametrize("body", [f"return {SLOW}", LOOP, AFTER_A_READ])
def test_the_build_warns_of_a_large_node_with_a_general_kernel(body):
    assert '"shrink", app.lua:' in report(body).stderr


def test_it_only_lists_a_small_one():
    result = report(f"return {SLOW}", "--probe=h=4", "--probe=w=5")
    assert "[1, 3, 4, 5]" in result.stdout and '"shrink"' in result.stdout and not result.stderr


def test_it_says_nothing_of_fast_nodes():
    result = report("return op.relu(x)")
    assert result.stdout + result.stderr == ""
