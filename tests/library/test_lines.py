"""Contiguous rows take other code than strided ones, and must give the same bits."""

import library
import numpy as np
import pytest
from forms import BORDERS, GREY, RGB, Form
from harness import assert_same, full
from library import large
from views import draws, pick

k = library.having("gather", "own", "resize", "warp")

# The last shrinks too far for a line's memory, if its filter is widened.
WIDTHS = [(700, 1500), (900, 610), (2600, 290), (40, 333), (5000, 3), (9000, 1)]
RESIZES = ["nearest", "linear", "cubic", "area", "linear+antialias"]
FORMS = [RGB, Form("u8", "hwc4"), Form("f16", "hwc3"), Form("u8", "chw"), GREY]


def cases(variants):
    return [
        pytest.param(form, name, id=f"{form}-{name}", marks=full)
        if (form, name) != (RGB, "linear")
        else (form, name)
        for form in FORMS
        for name in variants
    ]


def assert_strides_do_not_matter(k, op, image, *others, **options):
    dense = op.bind(np.ascontiguousarray(image), *others, **options)
    spread = k.tensor(image.repeat(2, -1), copy=True)[..., ::2]
    strided = op.bind(spread, *others, **options)
    assert (dense.info.strategy, strided.info.strategy) == ("index.rows", "index.general")
    assert_same(np.asarray(dense()), np.asarray(strided()))


@large
@pytest.mark.parametrize(("form", "name"), cases(RESIZES))
def test_a_resize_does_not_depend_on_strides(k, form, name):
    filter, _, antialias = name.partition("+")
    for rng, (width, new) in zip(draws(len(WIDTHS), form, name), WIDTHS, strict=True):
        options = {
            "filter": filter,
            "antialias": bool(antialias),
            "size": (pick(rng, [3, 40]), new),
        }
        image = form.stored(form.image(rng, (13, width)))
        assert_strides_do_not_matter(k, k.resize, image, layout=form.layout, **options)


@large
@pytest.mark.parametrize(("form", "filter"), cases(["nearest", "linear", "cubic"]))
def test_a_warp_does_not_depend_on_strides(k, form, filter):
    for rng, border in zip(draws(len(BORDERS), form, filter), BORDERS, strict=True):
        matrix = (np.eye(2, 3) + rng.uniform(-0.3, 0.3, (2, 3)) * [1, 1, 90]).astype(np.float32)
        options = {"filter": filter, "border": border, "value": 77, "size": (70, 301)}
        image = form.stored(form.image(rng, (60, 250)))
        assert_strides_do_not_matter(k, k.warp, image, matrix, layout=form.layout, **options)


@full
@pytest.mark.parametrize(("name", "shape"), [("planes", (3, 9, 70)), ("pairs", (9, 70, 2))])
@pytest.mark.parametrize("op", ["resize", "warp"])
def test_a_small_image_of_known_channels_does_not_depend_on_strides(k, op, name, shape):
    for rng in draws(3, op, name):
        image = rng.integers(0, 256, shape, np.uint8)
        matrix = np.float32([[0.9, 0.1, 2.3], [0.02, 0.8, 0.4]])
        assert_strides_do_not_matter(k, k[f"{op}_{name}"], image, matrix)


@full
def test_a_small_frame_reaches_planes_as_it_reaches_pixels(k):
    for rng in draws(3):
        frame = rng.integers(0, 256, 10 * 74 * 3 // 2, np.uint8)
        planes, pixels = (np.asarray(k[f"frame_to_{layout}"](frame)) for layout in ("chw", "hwc"))
        assert_same(np.moveaxis(planes, 0, -1), pixels)


@pytest.mark.parametrize("form", [RGB, Form("f32", "grey")], ids=str)
def test_a_warp_loads_nothing_past_the_last_pixel(k, form):
    for rng in draws(1):
        image = form.stored(form.image(rng, (3, 34)))
        for shift in range(4):
            matrix = np.float32([[1, 0, shift], [0, 1, 0]])
            result = k.warp(k.tensor(image, copy=True), matrix, inverse=True, layout="hwc")
            assert_same(np.asarray(result)[:, : 34 - shift], image[:, shift:])


@pytest.mark.parametrize("length", [255, 256, 300])
def test_bytes_index_a_table_of_any_length(k, length):
    for rng in draws(1, length):
        table = rng.integers(1, 256, length, np.uint8)
        indices = rng.permutation(np.arange(531) % 256).astype(np.uint8)
        assert_same(np.asarray(k.gather(table, indices)), np.pad(table, (0, 1))[indices])
