"""Small cases with literal results. Each is a mistake that another library has shipped."""

import library
import numpy as np
import pytest
from library import large

k = library.having()


def row(values):
    return np.array([values], np.float32)


def assert_row(result, expected):
    assert result.shape == (1, len(expected))
    np.testing.assert_allclose(np.asarray(result)[0], expected, rtol=0, atol=1e-3)


def assert_colour(result, size, colour):
    assert (result.shape, result.dtype) == ((*size, 3), np.uint8)
    np.testing.assert_array_equal(np.asarray(result), np.broadcast_to(colour, result.shape))


def frame(*values):
    return np.array(values, np.uint8)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [0, 0]), ({"antialias": True}, [14.286, 8.571]), ({"filter": "area"}, [20, 0])],
)
def test_only_antialiasing_and_area_see_a_spike_between_samples(k, options, expected):
    assert_row(k.resize(row([0, 0, 0, 80, 0, 0, 0, 0]), size=(1, 2), **options), expected)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("half_pixel", [0, 3, 9, 12]),
        ("align_corners", [0, 4, 8, 12]),
        ("asymmetric", [0, 6, 12, 12]),
    ],
)
def test_each_coordinate_mode_places_its_own_samples(k, mode, expected):
    assert_row(k.resize(row([0, 12]), size=(1, 4), coordinates=mode), expected)


def test_nearest_is_centred_unless_asked_to_floor(k):
    x, options = row([0, 10, 20, 30, 40]), {"size": (1, 3), "filter": "nearest"}
    assert_row(k.resize(x, coordinates="asymmetric", rounding="floor", **options), [0, 10, 30])
    assert_row(k.resize(x, **options), [0, 20, 40])


def test_nearest_chooses_its_pixel_in_integers(k):
    assert_row(k.resize(row(range(6)), size=(1, 1998), filter="nearest"), np.repeat(range(6), 333))


def test_a_scale_places_samples_by_the_factor_and_not_by_the_rounded_size(k):
    assert_row(k.resize(row([0, 10, 20]), scale=(1, 1.5)), [0, 5, 11.667, 18.333])
    assert_row(k.resize(row([0, 10, 20]), size=(1, 4)), [0, 6.25, 13.75, 20])


def test_a_very_wide_antialiasing_filter_keeps_a_constant(k):
    assert_row(k.resize(row([7] * 2000), size=(1, 3), antialias=True), [7, 7, 7])


def test_sampling_weights_are_not_cut_to_32nds(k):
    x = row([0, 255])
    assert_row(k.remap(x, np.float32([[[0.01, 0]]])), [2.55])
    assert_row(k.warp(x, np.float32([[1, 0, 0.01], [0, 1, 0]]), size=1, inverse=True), [2.55])


@pytest.mark.parametrize(
    ("across", "expected"), [([-1, 0, 2], [30, 20, 10]), ([1, 0, 0.5], [5, 15, 25])]
)
def test_a_warp_goes_from_the_image_to_the_output(k, across, expected):
    assert_row(k.warp(row([10, 20, 30]), np.float32([across, [0, 1, 0]])), expected)


@pytest.mark.parametrize(
    ("standard", "span", "colour"),
    [
        ("bt601", "limited", (188, 102, 44)),
        ("bt601", "full", (179, 103, 53)),
        ("bt709", "limited", (196, 107, 41)),
        ("bt709", "full", (186, 107, 49)),
    ],
)
def test_each_standard_and_range_gives_its_own_colour(k, standard, span, colour):
    rgb = k.yuv_to_rgb(frame(120, 120, 120, 120, 90, 170), size=2, standard=standard, range=span)
    assert_colour(rgb, (2, 2), colour)


@pytest.mark.parametrize(("format", "colour"), [("nv12", (188, 102, 44)), ("nv21", (60, 136, 206))])
def test_nv12_and_nv21_order_their_chroma_oppositely(k, format, colour):
    rgb = k.yuv_to_rgb(frame(120, 120, 120, 120, 90, 170), size=2, format=format)
    assert_colour(rgb, (2, 2), colour)


def test_the_last_pixel_of_an_odd_i420_frame_uses_the_last_chroma_sample(k):
    i420 = frame(*[120] * 9, 128, 128, 128, 90, 128, 128, 128, 170)
    expected = np.full((3, 3, 3), 121)
    expected[2, 2] = (188, 102, 44)
    assert_colour(k.yuv_to_rgb(i420, size=3, format="i420"), (3, 3), expected)


def test_the_last_row_of_a_pitched_frame_needs_no_padding(k):
    # The buffer ends at byte 10, so Oclgrind reports any read past it.
    nv12 = k.tensor(frame(120, 120, 0, 0, 120, 120, 0, 0, 90, 170), copy=True)
    assert_colour(k.yuv_to_rgb(nv12, size=2, pitch=4), (2, 2), (188, 102, 44))


@large
def test_a_letterbox_puts_the_odd_row_below_and_says_where_the_image_is(k):
    image, placement = k.letterbox(np.full((751, 1000, 3), 7, np.uint8), size=640)
    rows = np.repeat([114, 7, 114], [79, 481, 80])
    assert_colour(image, (640, 640), rows[:, None, None])
    np.testing.assert_allclose(np.asarray(placement), [0.64, 481 / 751, 0, 79], rtol=1e-6)


@pytest.mark.parametrize(
    ("border", "expected"),
    [("reflect", [20, 30, 40]), ("replicate", [10, 30, 50]), ("constant", [10, 30, 30])],
)
def test_a_filter_of_a_view_never_reads_its_parent(k, border, expected):
    view = k.tensor(row([999, 0, 30, 60, 999]))[:, 1:4]
    third = np.full(3, 1 / 3, np.float32)
    assert_row(k.filter(view, third[None], border=border), expected)
    assert_row(k.separable_filter(view, np.float32([1]), third, border=border), expected)


def test_top_k_gives_ties_to_the_lowest_index(k):
    values, indices = k.top_k(np.float32([4, 7, 7, 1, 7]), k=2)
    assert (np.asarray(values).tolist(), np.asarray(indices).tolist()) == ([7, 7], [1, 2])


def test_top_k_counts_nan_as_the_largest_and_both_zeros_as_equal(k):
    x = np.float32([-0.0, np.inf, -np.nan, 0.0, -0.0, np.nan, -np.inf])
    assert np.asarray(k.top_k(x, k=7).indices).tolist() == [2, 5, 1, 0, 3, 4, 6]
    assert np.asarray(k.top_k(x, k=7, largest=False).indices).tolist() == [6, 0, 3, 4, 1, 2, 5]


def kept(k, boxes, dtype=np.float32, threshold=0.5):
    scores = np.ones(len(boxes), dtype)
    indices, count = k.nms(np.array(boxes, dtype), scores, iou_threshold=threshold)
    indices, count = np.asarray(indices).tolist(), int(count)
    assert indices[count:] == [-1] * (300 - count)
    return indices[:count]


def test_an_overlap_equal_to_the_threshold_drops_no_box(k):
    assert kept(k, [(0, 0, 2, 2), (0, 0, 2, 1)]) == [0, 1]


def test_a_dropped_box_drops_no_other(k):
    assert kept(k, [(x, 0, x + 10, 10) for x in (0, 3, 6)]) == [0, 2]


def test_the_areas_of_f16_boxes_do_not_overflow(k):
    boxes = [(0, 0, 400, 400), (0, 0, 400, 360)]
    assert kept(k, boxes, np.float16, 0.899) == [0]
    assert kept(k, boxes, np.float16, 0.901) == [0, 1]


def test_gather_counts_from_the_end_and_reads_nothing_out_of_range(k):
    result = k.gather(np.float32([10, 20, 30]), np.int32([-1, -3, 3]))
    assert np.asarray(result).tolist() == [30, 10, 0]
