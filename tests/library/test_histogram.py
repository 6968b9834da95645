"""histogram against its reference."""

import image_references as reference
import library
import numpy as np
import pytest
from forms import GREY, RGB, cases
from harness import assert_same
from library import large
from views import call, draws, extent, pick

k = library.having("histogram")

QUICK = [(RGB, "histogram"), (GREY, "histogram")]


def check(k, rng, form, size, leading, bins):
    """Values are 64ths and a range's width is a power of 2, so f32 finds every bin exactly."""
    image = form.image(rng, size, leading)
    if form.type == "u8":
        span = pick(rng, [{}, {"low": 32, "high": 160}, {"low": -0.5, "high": 255.5}])
    else:
        values = [*np.arange(-80, 81) / 64, np.nan, np.inf, -np.inf, -0.0, 60000]
        image = rng.choice(values, image.shape).astype(form.dtype)
        span = pick(rng, [{}, {"low": -1, "high": 1}, {"low": 0.25, "high": 0.75}])
    exact = reference.histogram(image, bins, **span)
    exact = exact[0] if form.kind == "grey" else exact
    inputs, outputs = [form.view(k, rng, image)], [(exact.shape, np.int32)]
    options = {"bins": bins, "layout": form.layout, **span}
    (counts,) = call(k, rng, k.histogram, inputs, outputs, min(form.packed, 1), **options)
    assert_same(counts, exact)


@pytest.mark.parametrize(("form", "name"), cases(QUICK, ["histogram"] * 3))
def test_a_histogram_equals_the_reference(k, form, name):
    for rng in draws(15, form, name):
        size, bins = (extent(rng, 0), extent(rng, 0)), pick(rng, [1, 2, 7, 16, 100, 256, 300])
        check(k, rng, form, size, form.batch(rng), bins)


@large
@pytest.mark.parametrize("bins", [256, 1024, 1025, 65536])
@pytest.mark.parametrize("form", [RGB, GREY], ids=str)
def test_many_pixels_and_many_bins_are_all_counted(k, form, bins):
    for rng, size in zip(draws(2, form, bins), [(181, 203), (1, 40001)], strict=True):
        check(k, rng, form, size, (), bins)


@large
def test_one_bin_may_count_past_65535(k):
    exact = np.zeros((3, 256), np.int32)
    exact[:, 9] = 90000
    assert_same(np.asarray(k.histogram(np.full((300, 300, 3), 9, np.uint8))), exact)


@pytest.mark.parametrize(("low", "high", "bins"), [(0, 255, 51), (0, 100, 10), (3, 248, 35)])
def test_a_value_on_an_edge_goes_to_the_bin_above(k, low, high, bins):
    image = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    counts = k.histogram(image, bins=bins, low=low, high=high)
    assert_same(np.asarray(counts), reference.histogram(image, bins, low, high))


def test_the_last_bin_of_a_vector_takes_high_itself(k):
    x = np.float32([0, 0.25, 0.999, 1, 1.001, -0.001, np.nan])
    assert_same(np.asarray(k.histogram(x, bins=4)), np.int32([1, 1, 0, 2]))


def test_a_second_run_counts_from_zero(k):
    count = k.histogram.bind(k.tensor(np.float32([[0.1, 0.6, 0.7]])), bins=2)
    assert [np.asarray(count()).tolist() for _ in range(2)] == [[1, 2], [1, 2]]
