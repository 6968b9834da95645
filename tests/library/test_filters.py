"""filter and separable_filter against their reference."""

import library
import numpy as np
import pytest
from forms import BORDERS, GREY, RGB, assert_close, cases
from image_references import correlate
from library import large
from views import as_view, draws, extent, pick

k = library.having("filter", "separable_filter")

QUICK = [
    (GREY, "filter"),
    (GREY, "separable_filter"),
    (RGB, "separable_filter"),
]


def weights(rng, *shape):
    """Some are negative and their sum is not 1, so u8 results saturate at both ends."""
    values = rng.uniform(-0.6, 1, shape)
    return (values * 1.4 / np.abs(values).sum()).astype(np.float32)


def check(k, rng, form, name, image):
    kh, kw = (pick(rng, [1, 2, 3, 3, 4, 5, 7, 11]) for _ in range(2))
    given = [weights(rng, kh, kw)] if name == "filter" else [weights(rng, kh), weights(rng, kw)]
    whole = given[0] if name == "filter" else np.outer(given[0].astype(np.float64), given[1])
    edge = {"border": pick(rng, BORDERS), "value": pick(rng, [0, 201])}
    given = [as_view(k, rng, each) for each in given] if form.strided else given
    form.check(k, rng, k[name], [image, *given], correlate(image, whole, **edge), 16, **edge)


@pytest.mark.parametrize(("form", "name"), cases(QUICK, ["filter", "separable_filter"]))
def test_a_filter_equals_the_reference(k, form, name):
    for rng in draws(20, form, name):
        size = (pick(rng, [0, 1, 2, 3, 6, 9]), extent(rng, 0))
        check(k, rng, form, name, form.image(rng, size, form.batch(rng)))


@large
@pytest.mark.parametrize(("form", "name"), cases(QUICK, ["filter", "separable_filter"]))
def test_long_rows_and_columns_are_filtered_whole(k, form, name):
    for rng, size in zip(draws(3, form, name), [(3, 4300), (4300, 2), (70, 150)], strict=True):
        check(k, rng, form, name, form.image(rng, size))


@large
@pytest.mark.parametrize("border", ["constant", "reflect"])
def test_a_separable_filter_may_be_wider_than_a_task_takes_at_once(k, border):
    for rng in draws(1, border):
        image, given = RGB.image(rng, (14, 300)), [weights(rng, 3), weights(rng, 131)]
        exact = correlate(image, np.outer(*given), border=border, value=9)
        RGB.check(k, rng, k.separable_filter, [image, *given], exact, border=border, value=9)


def test_an_even_filter_is_anchored_past_its_middle_and_reflects_by_default(k):
    image, taps = np.float32([[1, 2, 3]]), np.float32([1, 10])
    assert np.asarray(k.filter(image, taps[None])).tolist() == [[12, 21, 32]]
    assert np.asarray(k.separable_filter(image, np.float32([1]), taps)).tolist() == [[12, 21, 32]]


@pytest.mark.parametrize("gain", [64, 1 / 64])
def test_a_separable_filter_neither_rounds_nor_saturates_between_its_passes(k, gain):
    for rng in draws(1):
        image = RGB.image(rng, (5, 9))
        result = k.separable_filter(image, np.float32([gain]), np.float32([1 / gain]))
        assert_close(np.asarray(result), image.astype(np.float64))
