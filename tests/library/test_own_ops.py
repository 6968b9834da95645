"""Users' indexed ops, which own.lua declares."""

import math

import library
import numpy as np
import pytest
from harness import assert_same, full
from image_references import correlate, read, sample
from library import cases
from numpy.lib.stride_tricks import sliding_window_view
from views import as_view, batch, call, draws, extent, pick

import kiln

k = library.having("own")

BORDERS = {"7": "constant"} | {name: name for name in ("replicate", "reflect", "symmetric", "wrap")}
SOME_BORDERS = cases("7 reflect", "replicate symmetric wrap")
LEAST, MOST = -(2**31), 2**31 - 1


def test_the_overlay_blends_each_label_with_its_colour(k):
    for rng in draws(10):
        items, (h, w, lh, lw) = batch(rng), (extent(rng) for _ in range(4))
        frame = rng.integers(0, 256, (*items, h, w, 3), np.uint8)
        label = rng.integers(0, 6, (lh, lw), np.uint8)
        palette = rng.integers(0, 256, (4, 3), np.uint8)
        inputs = [as_view(k, rng, each, pick(rng, [0, 2])) for each in (frame, label, palette)]
        (result,) = call(k, rng, k.overlay, inputs, [(frame.shape, np.uint8)], alpha=0.25)
        kinds = label[np.arange(h) * lh // h][:, np.arange(w) * lw // w]
        colours = np.pad(palette, ((0, 2), (0, 0)))[kinds]
        assert_same(result, np.rint(0.75 * frame + 0.25 * colours).astype(np.uint8))


@pytest.mark.parametrize("border", SOME_BORDERS)
@pytest.mark.parametrize("dtype", [np.int64, np.float32])
def test_no_index_reads_outside_its_tensor(k, border, dtype):
    wild = [LEAST, MOST, -(2**62), 2**62, 2**32, -(2**32) + 1]
    wild += [np.nan, np.inf, -np.inf, 1e30] if dtype == np.float32 else []
    for rng in draws(6, border):
        grid = rng.uniform(10, 20, (extent(rng), extent(rng))).astype(np.float32)
        near = rng.uniform(-70, 70, (40, 2)).astype(dtype)
        at = np.vstack([near, rng.choice(np.array(wild, dtype), (30, 2))])
        given = pick(rng, [as_view(k, rng, grid), k.tensor(grid, copy=True)])
        result = np.asarray(k[f"pick_{border}"](given, at))
        y, x = np.floor(near).astype(int).T
        assert (result[:40] == read(grid[..., None], y, x, BORDERS[border], 7)[:, 0]).all()
        assert np.isin(result[40:], [7] if border == "7" else grid).all()


@pytest.mark.parametrize("border", SOME_BORDERS)
def test_an_empty_input_reads_as_its_constant(k, border):
    result = k[f"pick_{border}"](np.zeros((0, 3), np.float32), np.int64([[0, 0], [5, -1]]))
    assert np.asarray(result).tolist() == [7 * (border == "7")] * 2


@pytest.mark.parametrize("border", SOME_BORDERS)
def test_a_linear_index_is_checked_though_its_terms_overflow(k, border):
    op = k[f"shifted_{border}"]
    for rng in draws(8, border):
        grid = rng.uniform(10, 20, (extent(rng), extent(rng))).astype(np.float32)
        view = pick(rng, [as_view(k, rng, grid, 1), k.tensor(grid, copy=True)])
        y, x = np.indices(grid.shape)
        down, step, right = rng.integers(-3, 4, 3).tolist()
        expected = read(grid[..., None], y + down, step * x + right, BORDERS[border], 7)[..., 0]
        assert (np.asarray(op(view, down=down, step=step, right=right)) == expected).all()
        down, step, right = rng.choice([LEAST, MOST, 2**30, 0, 1], 3).tolist()
        assert np.isin(op(view, down=down, step=step, right=right), [7, *grid.flat]).all()


@pytest.mark.parametrize("filter", cases("linear", "nearest cubic"))
def test_an_interpolated_read_equals_the_reference(k, filter):
    for rng in draws(6, filter):
        image = rng.integers(0, 256, (extent(rng), extent(rng), 3), np.uint8)
        at = rng.uniform(-4, 36, (50, 2)).astype(np.float32)
        result = k[f"sample_{filter}"](as_view(k, rng, image, pick(rng, [0, 2])), at)
        expected = sample(image, *at.T.astype(float), filter, "reflect", 0)
        np.testing.assert_allclose(result, expected, atol=1e-3)


def test_each_of_several_outputs_has_its_own_type(k):
    rise, falls = k.gradients(np.float16([[1, 4, 2], [0, -1, -1]]))
    assert_same(np.asarray(rise), np.float32([[3, -2], [-1, 0]]))
    assert_same(np.asarray(falls), np.array([[False, True], [True, False]]))


def test_a_size_comes_from_an_option_its_default_or_the_output(k):
    assert np.asarray(k.ramp(np.int32([5, 0]), count=3)).tolist() == [[5, 7, 9], [0, 2, 4]]
    assert np.asarray(k.ramp(np.int32(5), step=3, out=k.empty(2, "i32"))).tolist() == [5, 8]
    with pytest.raises(kiln.Error, match='"count" has no default'):
        k.ramp(np.int32(5))


def test_expressions_call_kilns_functions_unless_an_operand_hides_one(k):
    x = np.float32([3, 0, -2, 1, 9])
    np.testing.assert_allclose(k.gate(x), [1.5, -2 / (1 + math.exp(-1))], 1e-6)
    assert np.asarray(k.hidden(x)).tolist() == [9, 1, 0, 0, 3]
    gelu = [value * (1 + math.erf(2 * value / 2**0.5)) for value in x.tolist()]
    np.testing.assert_allclose(k.plain_gelu(x), gelu, 1e-5, 1e-7)


@pytest.mark.parametrize(
    ("round", "expected"),
    [
        pytest.param("zero", [-2, -1, 0, 2, 0], marks=full),
        ("half_even", [-2, -2, 0, 2, 0]),
        ("half_up", [-2, -1, 1, 3, 0]),
        pytest.param("half_away", [-3, -2, 1, 3, 0], marks=full),
        pytest.param("down", [-3, -2, 0, 2, 0], marks=full),
        pytest.param("up", [-2, -1, 1, 3, 1], marks=full),
    ],
)
def test_an_output_is_rounded_as_asked_and_saturates(k, round, expected):
    x = np.float32([-2.5, -1.5, 0.5, 2.5, 0.49999997, 300, -1e20, np.nan])
    assert np.asarray(k[f"round_{round}"](x)).tolist() == [*expected, 127, -128, 0]


def test_an_integer_wraps_or_saturates_as_asked(k):
    assert np.asarray(k.doubled_wrap(np.int16([-1, 5, 200]))).tolist() == [254, 10, 144]
    assert np.asarray(k.doubled_saturate(np.int16([-1, 5, 200]))).tolist() == [0, 10, 255]


@pytest.mark.parametrize("combine", cases("mean argmax", "sum prod min max any all argmin"))
def test_an_indexed_reduction_equals_numpys(k, combine):
    for rng in draws(5, combine):
        x = rng.integers(-2, 3, (*batch(rng), extent(rng, 5))).astype(np.float32)
        side = pick(rng, [1, 2, 5])
        expected = getattr(np, combine)(sliding_window_view(x, side, -1), -1)
        np.testing.assert_allclose(k[f"window_{combine}"](x, side=side), expected, 1e-6)


def test_a_final_expression_joins_several_totals(k):
    for rng in draws(4):
        grey, side = rng.integers(0, 256, (extent(rng, 3), extent(rng, 3), 1), np.uint8), 3
        box = np.full((side, side), side**-2.0)
        variance = correlate(grey**2.0, box) - correlate(grey, box) ** 2
        result = k.local_deviation(grey[..., 0], side=side)
        np.testing.assert_allclose(result, np.sqrt(variance[..., 0]), atol=0.02)


def test_axes_of_one_name_must_match(k):
    frame, label = np.zeros((4, 5, 3), np.uint8), np.zeros((2, 2), np.uint8)
    with pytest.raises(kiln.Error, match=r"u8 \[6, 4\], but should be u8 palette\[n, 3\]"):
        k.overlay(frame, label, np.zeros((6, 4), np.uint8))


@pytest.mark.parametrize("name", cases("letterbox", "warp"))
def test_a_frame_reaches_a_models_input_in_one_launch_with_the_same_bits(k, name):
    for rng in draws(6, name):
        size = {"height": 2 * extent(rng), "width": 2 * extent(rng)}
        frame = rng.integers(0, 256, size["height"] * size["width"] * 3 // 2, np.uint8)
        matrix = k.tensor(np.eye(2, 3, dtype=np.float32), copy=True)
        fused = k[f"{name}_fused"].bind(frame, matrix, **size)
        apart = k[f"{name}_apart"].bind(frame, matrix, **size)
        assert fused.info.launches == 1 < apart.info.launches
        for _ in range(2):
            assert_same(np.asarray(fused()), np.asarray(apart()))
            matrix.write(rng.uniform(-1, 2, (2, 3)))
