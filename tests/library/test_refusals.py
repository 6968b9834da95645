"""Calls that must fail, and what their messages must name."""

import re

import library
import numpy as np
import pytest

import kiln

k = library.having()


def f32(*shape):
    return np.zeros(shape, np.float32)


def u8(*shape):
    return np.zeros(shape, np.uint8)


def assert_refused(op, inputs, options, names):
    """Each name is a pattern for a whole word or number of the message."""
    with pytest.raises(kiln.Error) as caught:
        op(*inputs, **options)
    message = str(caught.value)
    missing = [name for name in names.split() if not re.search(rf"(?<!\w)({name})(?!\w)", message)]
    assert not missing, message


@pytest.mark.parametrize(
    ("name", "inputs", "names"),
    [
        ("warp", [f32(6, 7), f32(2, 5)], "5"),
        ("warp", [f32(6, 7), f32(4, 3)], "4"),
        ("warp", [u8(5, 6, 7, 3), f32(9, 2, 3)], "5 9"),
        ("remap", [f32(6, 7), f32(4, 4, 5)], "5"),
        ("yuv_to_rgb", [u8(6, 8), u8(5, 4, 2)], "5"),
        ("yuv_to_rgb", [u8(6, 8), u8(3, 4), u8(3, 7)], "7"),
        ("compact", [f32(5), np.zeros(7, bool)], "5 7"),
        ("nms", [f32(5, 4), f32(7)], "5 7"),
        ("nms", [f32(5, 6), f32(5)], "6"),
        ("nms", [f32(5, 4), f32(5), np.zeros(7, np.int32)], "5 7"),
    ],
)
def test_inputs_whose_sizes_do_not_match_are_refused(k, name, inputs, names):
    assert_refused(k[name], inputs, {}, names)


def test_a_box_must_have_four_numbers(k):
    assert_refused(k.crop_resize, [u8(6, 7, 3), f32(5)], {"size": 2}, "5")


def test_an_output_of_another_size_is_refused(k):
    assert_refused(k.resize, [f32(6, 7)], {"size": (4, 5), "out": k.empty((4, 9), "f32")}, "5 9")


@pytest.mark.parametrize("options", [{}, {"size": 4, "scale": 2}])
def test_resize_takes_exactly_one_of_size_and_scale(k, options):
    assert_refused(k.resize, [f32(6, 7)], options, "size scale")


@pytest.mark.parametrize(
    ("option", "value"), [("size", (4, -3)), ("size", (4, 5, 6)), ("scale", -2), ("scale", np.nan)]
)
def test_an_impossible_size_or_scale_is_refused(k, option, value):
    assert_refused(k.resize, [f32(6, 7)], {option: value}, option)


@pytest.mark.parametrize("option", ["filter", "coordinates", "rounding", "layout"])
def test_an_unknown_word_is_refused_by_name(k, option):
    assert_refused(k.resize, [f32(6, 7)], {"size": 4, option: "bogus"}, f"{option} bogus")


@pytest.mark.parametrize(("format", "pitch"), [("nv12", 5), ("i420", 5), ("yuyv", 11)])
def test_a_pitch_shorter_than_a_row_is_refused(k, format, pitch):
    options = {"format": format, "size": (4, 6), "pitch": pitch}
    assert_refused(k.yuv_to_rgb, [u8(100)], options, f"pitch {pitch}")


@pytest.mark.parametrize(
    ("format", "size", "pitch", "needed"),
    [("nv12", 2, 4, 10), ("nv21", 3, 3, 17), ("i420", 3, 5, 26), ("yuyv", (3, 4), 10, 28)],
)
def test_a_buffer_one_byte_too_short_is_refused(k, format, size, pitch, needed):
    options = {"format": format, "size": size, "pitch": pitch}
    assert k.yuv_to_rgb(u8(needed), **options).shape[-1] == 3
    assert_refused(k.yuv_to_rgb, [u8(needed - 1)], options, f"{needed - 1}")


def test_a_buffer_needs_a_size(k):
    assert_refused(k.yuv_to_rgb, [u8(6)], {}, "size")


def test_yuyv_of_odd_width_is_refused_with_its_width(k):
    assert_refused(k.yuv_to_rgb, [u8(100)], {"format": "yuyv", "size": (2, 7)}, "width|w 7")


@pytest.mark.parametrize(("options", "names"), [({"k": 7}, "k 5 7"), ({"k": -1}, "k"), ({}, "k")])
def test_an_impossible_k_is_refused(k, options, names):
    assert_refused(k.top_k, [f32(5)], options, names)


def test_an_axis_that_the_input_lacks_is_refused(k):
    assert_refused(k.top_k, [f32(5, 6)], {"k": 1, "axis": 2}, "axis 2")
    assert_refused(k.gather, [f32(5, 6), np.int32([0])], {"axis": -3}, "axis -3")


@pytest.mark.parametrize("bins", [0, 65537])
def test_an_impossible_number_of_bins_is_refused(k, bins):
    assert_refused(k.histogram, [f32(4, 4)], {"bins": bins}, f"bins {bins}")
