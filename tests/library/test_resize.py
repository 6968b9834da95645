"""resize and letterbox against their references."""

import os

import library
import numpy as np
import pytest
import resize_references as reference
from forms import GREY, RGB, Form, assert_close, cases
from harness import assert_same, build, in_full
from library import large
from resize_references import COORDINATES, ROUNDINGS
from views import call, draws, extent, pick

import kiln

k = library.having("letterbox", "resize")

FILTERS = ["nearest", "linear", "cubic", "area", "linear+antialias", "cubic+antialias"]
RESIZES = [(GREY, name) for name in FILTERS] + [(RGB, "linear")]
LETTERBOXES = [(RGB, "linear")]
# These are exact in binary, so a scaled extent does not depend on how a factor is stored.
FACTORS = [0.25, 0.375, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.625]


def filter_options(name):
    filter, _, antialias = name.partition("+")
    return {"filter": filter, "antialias": bool(antialias)}


def any_options(rng, name):
    options = filter_options(name) | {"coordinates": pick(rng, COORDINATES)}
    if name == "nearest":
        options["rounding"] = pick(rng, list(ROUNDINGS))
    if name.startswith("cubic"):
        options["cubic_a"] = pick(rng, [-0.75, -0.5])
    if options["antialias"]:
        options["exclude_outside"] = pick(rng, [False, True])
    return options


def check(k, rng, form, image, **options):
    exact = reference.resize(image, **options)
    form.check(k, rng, k.resize, [image], exact, max(64, *image.shape), **options)


@pytest.mark.parametrize(("form", "name"), cases(RESIZES, FILTERS))
def test_resizing_to_a_size_equals_the_reference(k, form, name):
    for rng in draws(15, form, name):
        image = form.image(rng, (extent(rng), extent(rng)), form.batch(rng))
        check(k, rng, form, image, size=(extent(rng, 0), extent(rng, 0)), **any_options(rng, name))


@pytest.mark.parametrize(("form", "name"), RESIZES, ids=str)
def test_resizing_by_factors_equals_the_reference(k, form, name):
    for rng in draws(10, form, name):
        image = form.image(rng, (extent(rng, 0), extent(rng, 0)), form.batch(rng))
        scale = pick(rng, [pick(rng, FACTORS), (pick(rng, FACTORS), pick(rng, FACTORS))])
        check(k, rng, form, image, scale=scale, **any_options(rng, name))


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("coordinates", COORDINATES)
def test_nearest_breaks_every_tie_exactly(k, coordinates, rounding):
    options = {"filter": "nearest", "coordinates": coordinates, "rounding": rounding}
    for old, new in [((14, 6), (7, 9)), ((2, 26), (41, 11)), ((4, 8), (7, 1))]:
        image = np.arange(old[0] * old[1], dtype=np.float32).reshape(old)
        exact = reference.resize(image[..., None], new, **options)[..., 0]
        assert_same(np.asarray(k.resize(image, size=new, **options)), exact.astype(np.float32))


@pytest.mark.parametrize("name", FILTERS)
def test_the_other_options_have_their_documented_defaults(k, name):
    for rng in draws(2, name):
        check(k, rng, GREY, GREY.image(rng, (12, 4)), size=6, **filter_options(name))


def test_a_u8_result_is_rounded_to_the_nearest(k):
    image = np.uint8([[[0, 1, 2], [3, 4, 5]]])
    result = np.asarray(k.resize(image, size=(1, 4)))
    assert result.tolist() == [[[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]]]


def test_a_cubic_overshoot_saturates_in_u8(k):
    for rng in draws(2):
        image = rng.choice(np.uint8([0, 255]), (6, 6, 4))
        check(k, rng, Form("u8", "hwc4"), image, size=17, filter="cubic")


@large
@pytest.mark.parametrize(("form", "name"), cases(RESIZES, FILTERS))
def test_rows_of_thousands_of_pixels_are_resized_whole(k, form, name):
    sizes = [((3, 4500), (2, 4211)), ((2, 37), (3, 4099)), ((2, 9001), (3, 5)), ((4200, 2), (7, 3))]
    for rng, (old, new) in zip(draws(4, form, name), sizes, strict=True):
        check(k, rng, form, form.image(rng, old), size=new, **filter_options(name))


@pytest.mark.parametrize(
    ("form", "name"), cases(LETTERBOXES, ["nearest", "linear", "linear+antialias"])
)
def test_a_letterbox_and_its_placement_equal_the_reference(k, form, name):
    for rng in draws(15, form, name):
        old, size = some_fit(rng)
        image = form.image(rng, old, form.batch(rng))
        options = {"size": size, **filter_options(name), **pick(rng, [{}, {"value": 9}])}
        exact, placement = reference.letterbox(image, **options)
        outputs = [(form.stored(exact).shape, form.dtype), ((4,), np.float32)]
        inputs = [form.view(k, rng, image)]
        results = call(
            k, rng, k.letterbox, inputs, outputs, form.packed, layout=form.layout, **options
        )
        assert_close(results[0], form.stored(exact))
        np.testing.assert_allclose(results[1], placement, rtol=1e-6)


def some_fit(rng):
    """Two sizes for which the shorter side is no tie, and does not round to nothing."""
    while True:
        old, size = (extent(rng), extent(rng)), (extent(rng), extent(rng))
        if all(n > 0.5 and n.denominator != 2 for n in reference.fitted(old, size)):
            return old, size


@pytest.mark.parametrize(("shape", "layout"), [((5, 4, 4), "chw"), *in_full(((4, 4, 16), "hwc"))])
def test_a_fixed_side_of_a_few_pixels_is_not_taken_for_channels(shape, layout):
    options = f'size = {{ 3, 3 }}, antialias = true, layout = "{layout}"'
    manifest = f"""pipeline "job" {{
      inputs = {{ "f32 x{list(shape)}" }},
      body = function(op, x) return op.resize(x, {{ {options} }}) end,
    }}"""
    build(manifest, "--source-only", "--profile", os.environ["KILN_TEST_PROFILE"])
    job = kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"]).job
    image = np.random.default_rng(0).random(shape, np.float32)
    order = (1, 2, 0) if layout == "chw" else (0, 1, 2)
    expected = reference.resize(image.transpose(order), size=(3, 3), antialias=True)
    np.testing.assert_allclose(job(image).numpy().transpose(order), expected, atol=1e-5)
