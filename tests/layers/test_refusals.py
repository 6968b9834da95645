"""Calls that must fail, and what their messages must name."""

import re

import layers
import numpy as np
import pytest

import kiln

k = layers.k

AXIS = "axis|axes"
IMAGE, FILTERS = (1, 6, 9, 9), (4, 6, 3, 3)


def assert_refused(op, shapes, options, names):
    """Each name is a pattern for a whole word or number of the message."""
    with pytest.raises(kiln.Error) as caught:
        op(*(np.zeros(shape, np.float32) for shape in shapes), **options)
    message = str(caught.value)
    missing = [name for name in names.split() if not re.search(rf"(?<!\w)({name})(?!\w)", message)]
    assert not missing, message


@pytest.mark.parametrize(
    ("name", "shapes", "names"),
    [
        ("matmul", [(3, 5), (7, 4)], f"5 7 {AXIS}"),
        ("matmul", [(5,), (7,)], "5 7"),
        ("matmul", [(3, 5), (1, 4)], "5 1"),
        ("matmul", [(5, 2, 3), (7, 3, 4)], f"5 7 {AXIS}"),
        ("matmul", [(), (3, 4)], AXIS),
        ("conv", [(1, 5, 9, 9), (4, 7, 3, 3)], f"5 7 channels?|{AXIS}"),
        ("conv", [(1, 2, 9, 5), (4, 2, 3, 7)], f"5 7 {AXIS}"),
        ("conv", [IMAGE, (4, 6, 3)], AXIS),
        ("conv", [(6, 9), (4, 6)], AXIS),
        ("conv", [(*IMAGE, 9), (*FILTERS, 3)], AXIS),
        ("conv_transpose", [(1, 5, 9, 9), (7, 5, 3, 3)], f"5 7 channels?|{AXIS}"),
        ("layer_norm", [(3, 5), (7,), (5,)], "5 7"),
        ("layer_norm", [(3, 5), (5,), (7,)], "5 7"),
        ("rms_norm", [(1, 5), (7, 5)], "1 7"),
        ("rms_norm", [(), ()], AXIS),
        ("attention", [(3, 5), (4, 7), (4, 2)], f"5 7 {AXIS}"),
        ("attention", [(3, 4), (5, 4), (7, 2)], f"5 7 {AXIS}"),
        ("attention", [(5, 3, 4), (7, 2, 4), (7, 2, 4)], f"5 7 {AXIS}"),
        ("attention", [(4,), (2, 4), (2, 4)], AXIS),
        ("masked_attention", [(3, 4), (5, 4), (5, 2), (3, 7)], "5 7"),
        ("masked_attention", [(5, 4), (3, 4), (3, 2), (7, 3)], "5 7"),
    ],
)
def test_inputs_whose_sizes_do_not_match_are_refused(k, name, shapes, names):
    assert_refused(k[name], shapes, {}, names)


def test_channels_are_counted_on_the_layouts_axis(k):
    assert_refused(k.conv, [(1, 7, 9, 5), (4, 7, 3, 3)], {"layout": "nhwc"}, "5 7")


@pytest.mark.parametrize(
    ("name", "shapes", "names"),
    [
        ("conv", [(1, 7, 9), (6, 2, 3)], "7 3"),
        ("conv", [(1, 6, 9), (7, 2, 2)], "7 3"),
        ("conv_transpose", [(1, 7, 9), (7, 2, 2)], "7 3"),
    ],
)
def test_groups_must_divide_the_channels(k, name, shapes, names):
    assert_refused(k[name], shapes, {"groups": 3}, f"groups? {names}")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("stride", 0),
        ("stride", (1, -1)),
        ("stride", (1, 1, 1)),
        ("dilation", 0),
        ("padding", -1),
        ("padding", (1, 1, 1)),
        ("groups", 0),
        ("layout", "bogus"),
        ("same", "bogus"),
    ],
)
def test_an_impossible_option_is_refused_by_name(k, option, value):
    assert_refused(k.conv, [IMAGE, FILTERS], {option: value}, option)


@pytest.mark.parametrize("option", ["dilation", "padding"])
def test_an_option_that_overflows_the_extents_is_refused(k, option):
    assert_refused(k.conv, [IMAGE, FILTERS], {option: 1 << 62}, f"{option}|{AXIS}")


def test_same_and_padding_exclude_each_other(k):
    assert_refused(k.conv, [IMAGE, FILTERS], {"same": "upper", "padding": 1}, "same padding")


def test_padding_may_not_crop_more_than_a_transposed_result(k):
    assert_refused(k.conv_transpose, [(1, 2, 3), (2, 2, 3)], {"padding": 7}, f"padding|{AXIS}")


@pytest.mark.parametrize("name", ["max_pool", "avg_pool"])
@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, "window"),
        ({"window": 0}, "window"),
        ({"window": (2, 2, 2)}, "window"),
        ({"window": (2, 11)}, f"9 11 {AXIS}"),
    ],
)
def test_an_impossible_window_is_refused(k, name, options, names):
    assert_refused(k[name], [IMAGE], options, names)


@pytest.mark.parametrize(
    ("name", "shapes", "out"),
    [
        ("matmul", [(3, 4), (4, 7)], (3, 5)),
        ("conv", [IMAGE, FILTERS], (1, 4, 7, 5)),
        ("rms_norm", [(3, 7), (7,)], (3, 5)),
        ("attention", [(3, 4), (2, 4), (2, 7)], (3, 5)),
    ],
)
def test_an_output_of_another_size_is_refused(k, name, shapes, out):
    assert_refused(k[name], shapes, {"out": k.empty(out)}, "5 7")


def test_a_product_may_not_overwrite_an_operand(k):
    x = k.tensor(np.ones((8, 8), np.float32), copy=True)
    with pytest.raises(kiln.Error, match="overlap"):
        k.matmul(x, np.ones((8, 8), np.float32), out=x)


def test_operands_of_two_types_are_refused(k):
    with pytest.raises(kiln.Error, match="f32.*f16"):
        k.matmul(np.ones((2, 2), np.float32), np.ones((2, 2), np.float16))


def test_a_sum_of_too_many_terms_is_refused(k):
    x = k.tensor(np.float32([1])).broadcast_to((1 << 30) + 1)
    with pytest.raises(kiln.Error, match=str((1 << 30) + 1)):
        k.matmul.bind(x, x)
