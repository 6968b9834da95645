"""Contiguous rows take other code than strided ones, and must give the same bits."""

import library
import numpy as np
import pytest
from forms import BORDERS, RGB, Form, cases
from harness import assert_same
from library import large
from views import as_view, draws, pick

k = library.k

# The last shrinks too far for a line's memory, if its filter is widened.
WIDTHS = [(700, 1500), (900, 610), (2600, 290), (40, 333), (5000, 3), (9000, 1)]
RESIZES = ["nearest", "linear", "cubic", "area", "linear+antialias"]


def assert_layouts_agree(k, rng, form, op, image, *others, **options):
    stored = np.ascontiguousarray(form.stored(image))
    dense = op.bind(stored, *others, layout=form.layout, **options)
    strided = op.bind(as_view(k, rng, stored), *others, layout=form.layout, **options)
    assert (dense.info.strategy, strided.info.strategy) == ("index.rows", "index.general")
    assert_same(np.asarray(dense()), np.asarray(strided()))


@large
@pytest.mark.parametrize(("form", "name"), cases([(RGB, "linear")], RESIZES))
def test_a_resize_does_not_depend_on_strides(k, form, name):
    filter, _, antialias = name.partition("+")
    for rng, (width, new) in zip(draws(len(WIDTHS), form, name), WIDTHS, strict=True):
        options = {
            "filter": filter,
            "antialias": bool(antialias),
            "size": (pick(rng, [3, 40]), new),
        }
        assert_layouts_agree(k, rng, form, k.resize, form.image(rng, (13, width)), **options)


@large
@pytest.mark.parametrize(
    ("form", "filter"), cases([(RGB, "linear")], ["nearest", "linear", "cubic"])
)
def test_a_warp_does_not_depend_on_strides(k, form, filter):
    for rng, border in zip(draws(len(BORDERS), form, filter), BORDERS, strict=True):
        matrix = (np.eye(2, 3) + rng.uniform(-0.3, 0.3, (2, 3)) * [1, 1, 90]).astype(np.float32)
        options = {"filter": filter, "border": border, "value": 77, "size": (70, 301)}
        assert_layouts_agree(k, rng, form, k.warp, form.image(rng, (60, 250)), matrix, **options)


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
