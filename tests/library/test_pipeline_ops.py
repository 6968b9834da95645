"""The ops that only a pipeline can call, under each profile."""

import os

import numpy as np
import pytest
from harness import assert_same, build, no_device
from library import cases

import kiln


def opened(inputs, call, fields=""):
    declared = ", ".join(f'"{each}"' for each in inputs)
    names = ", ".join(each.split()[1].partition("[")[0] for each in inputs)
    manifest = f"""pipeline "job" {{ inputs = {{ {declared} }}, {fields}
      body = function(op, {names}) return {call} end }}"""
    profile = os.environ.get("KILN_TEST_PROFILE", "cpu")
    build(manifest, "--source-only", "--profile", profile, env=no_device())
    device = os.environ.get("KILN_TEST_DEVICE")
    return kiln.open("app.kiln", device=device, bake_folder=os.environ["KILN_BAKE_FOLDER"]).job


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def test_a_scatter_adds_in_order_and_skips_what_lies_outside():
    inputs = "f32 x[n, w]", "i64 at[k]", "f32 new[k, w]"
    scatter = opened(inputs, 'op.scatter(x, at, new, { combine = "add" })')
    for n, width, count in ((3, 2, 300), (2100, 3, 70), (1, 4200, 2), (5, 1, 0)):
        x, new = normal(n, width), normal(count, width)
        at = np.random.default_rng(n).integers(-1, n + 1, count)
        expected, is_inside = x.copy(), (at >= 0) & (at < n)
        np.add.at(expected, at[is_inside], new[is_inside])
        assert_same(scatter(x, at, new).numpy(), expected)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def lstm_step(terms, weights, h, c):
    i, o, f, offered = np.split(terms + h @ weights, 4)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(offered)
    return sigmoid(o) * np.tanh(c), c


def gru_step(terms, weights, h, _):
    (z, r, offered), (wz, wr, wh) = np.split(terms, 3), np.split(weights, 3, 1)
    z, r = sigmoid(z + h @ wz), sigmoid(r + h @ wr)
    return (1 - z) * np.tanh(offered + r * h @ wh) + z * h, None


@pytest.mark.parametrize("cell", cases("lstm", "gru"))
def test_each_row_recurs_from_its_own_ends(cell):
    step, gates, hidden = *{"lstm": (lstm_step, 4), "gru": (gru_step, 3)}[cell], 21
    inputs = f"f32 x[t, n, 2, {gates * hidden}]", f"f32 w[2, {hidden}, {gates * hidden}]"
    inputs += f"f32 h[2, n, {hidden}]", "i32 ends[n]"
    call = f'op.recurrent(x, w, h, {"h, " * (cell == "lstm")}ends, {{ cell = "{cell}" }})'
    x, w = normal(4, 3, 2, gates * hidden), normal(2, hidden, gates * hidden) / 4
    first, ends = normal(2, 3, hidden), np.int32([4, 0, 2])
    expected = np.zeros((4, 2, 3, hidden))
    for way, row in np.ndindex(2, 3):
        h = c = first[way, row]
        for time in range(ends[row])[:: -1 if way else 1]:
            h, c = step(x[time, row, way], w[way], h, c)
            expected[time, way, row] = h
    states, _ = opened(inputs, call, 'outputs = { "states", "last" },')(x, w, first, ends)
    np.testing.assert_allclose(states.numpy(), expected, atol=1e-5)


def test_random_numbers_depend_only_on_their_places():
    draw = opened(["u8 x[n]"], "op.random(x, { normal = true, seed = 5 })")
    short, long = (draw(np.zeros(n, np.uint8)).numpy() for n in (7, 4099))
    assert_same(short, long[:7])
    assert abs(long.mean()) < 0.1 and abs(long.std() - 1) < 0.1


def test_regions_of_a_ramp_give_their_centres_and_wild_ones_end():
    inputs = "f32 x[n, c, h, w]", "f32 boxes[k, 4]", "i64 owners[k]"
    pool = opened(inputs, "op.roi_align(x, boxes, owners, { size = { 1, 2 } })")
    ramp = np.float32(
        np.arange(9) + 0.5 + 10 * np.arange(34)[:, None, None] + np.zeros((1, 1, 5, 1))
    )
    boxes = np.float32([[1, 1, 7, 4], [1, 1, 7, 4], [np.nan, 0, 3, np.inf], [-1e30, 0, 1e30, 1]])
    pooled = pool(ramp, boxes, np.int64([0, 1, 0, 0])).numpy()
    np.testing.assert_allclose(pooled[0, :, 0], 10 * np.arange(34)[:, None] + [2.5, 5.5], 1e-5)
    assert not pooled[1].any()
