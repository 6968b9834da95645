"""warp, remap and crop_resize against their references."""

import image_references as reference
import library
import numpy as np
import pytest
import resize_references
from forms import BORDERS, GREY, RGB, assert_close, cases
from harness import assert_same
from library import large
from views import as_view, draws, extent, pick

k = library.having("crop_resize", "remap", "warp")

FILTERS = ["nearest", "linear", "cubic"]
WARPS = [(GREY, "linear"), (RGB, "linear")]
REMAPS = [(GREY, "linear"), (GREY, "nearest")]
CROPS = [(RGB, "linear")]
BATCHES = [((), ()), ((), (3,)), ((2,), ()), ((2,), (2,)), ((2, 1), (3,)), ((1,), (0,))]


def scene(rng, form):
    """An image, a batch for the second input that broadcasts with the image's, and a size."""
    own, other = ((), ()) if form.kind == "grey" else pick(rng, BATCHES)
    return form.image(rng, (extent(rng), extent(rng)), own), other, (extent(rng, 0), extent(rng))


def check(k, rng, form, op, image, second, positions, filter, **options):
    edge = {"filter": filter, "border": pick(rng, BORDERS), "value": pick(rng, [0, 201])}
    exact = reference.remap(image, positions, **edge)
    if filter == "nearest" and op.__name__ != "remap":
        # A position that is computed in f32 may fall on either side of a tie.
        near_tie = (np.abs(positions % 1 - 0.5) < 1e-3).any(-1, keepdims=True)
        exact = np.where(near_tie, np.nan, exact)
    second = as_view(k, rng, second) if form.strided else second
    reach = max(128, np.abs(positions).max(initial=0))
    form.check(k, rng, op, [image, second], exact, reach, **edge, **options)


def matrices(rng, batch, rows):
    """They turn, mirror, scale and shift, and keep the horizon far from the images."""
    angle, zoom = rng.uniform(0, 2 * np.pi, batch), rng.uniform(0.7, 1.5, batch)
    cos, sin, mirror = zoom * np.cos(angle), zoom * np.sin(angle), rng.choice([-1, 1], batch)
    matrix = np.ones((*batch, 3, 3))
    matrix[..., 0, :2] = np.stack([cos * mirror, -sin], -1)
    matrix[..., 1, :2] = np.stack([sin * mirror, cos], -1)
    matrix[..., :2, :2] += rng.uniform(-0.1, 0.1, (*batch, 2, 2))
    matrix[..., :2, 2] = rng.uniform(-2, 10, (*batch, 2))
    matrix[..., 2, :2] = rng.uniform(-0.002, 0.002, (*batch, 2))
    # Any multiple of a perspective matrix is the same warp.
    return (matrix[..., :2, :] if rows == 2 else matrix * pick(rng, [1, 3, -0.5])).astype("f4")


@pytest.mark.parametrize(("form", "filter"), cases(WARPS, FILTERS))
def test_affine_and_perspective_warps_equal_the_reference(k, form, filter):
    for rng in draws(24, form, filter):
        image, batch, size = scene(rng, form)
        matrix, inverse = matrices(rng, batch, pick(rng, [2, 3])), pick(rng, [False, True])
        sized = pick(rng, [{}, {"size": size}])
        positions = reference.warp_map(matrix, sized.get("size", image.shape[-3:-1]), inverse)
        check(k, rng, form, k.warp, image, matrix, positions, filter, inverse=inverse, **sized)


@pytest.mark.parametrize(("form", "filter"), cases(REMAPS, FILTERS))
def test_remap_equals_the_reference(k, form, filter):
    for rng in draws(20, form, filter):
        image, batch, size = scene(rng, form)
        span = np.array(image.shape[-3:-1][::-1]) * pick(rng, [1, 1, 4]) + 4
        # Sixteenths are exact, and often land on pixels, on edges and on ties.
        positions = np.round(rng.uniform(-0.5, 1, (*batch, *size, 2)) * span * 16) / 16
        check(k, rng, form, k.remap, image, positions.astype("f4"), positions, filter)


@pytest.mark.parametrize(("form", "filter"), cases(CROPS, FILTERS))
def test_crops_of_whole_and_fractional_boxes_equal_the_reference(k, form, filter):
    for rng in draws(20, form, filter):
        image, batch, size = scene(rng, form)
        span = np.array(image.shape[-3:-1][::-1])
        start = rng.uniform(-2, span, (*batch, 2))
        box = np.concatenate([start, start + rng.uniform(1.1, span + 2, (*batch, 2))], -1)
        box = pick(rng, [box, np.floor(box)]).astype("f4")
        positions = reference.crop_map(box, size)
        check(k, rng, form, k.crop_resize, image, box, positions, filter, size=size)


def test_a_linear_crop_equals_a_resize_of_the_slice(k):
    for rng in draws(5):
        image, size = RGB.image(rng, (9, 12)), (extent(rng), extent(rng))
        for left, top, right, bottom in [(0, 0, 12, 9), (3, 2, 8, 4)]:
            result = k.crop_resize(image, np.float32([left, top, right, bottom]), size=size)
            exact = resize_references.resize(image[top:bottom, left:right], size)
            assert_close(np.asarray(result), exact)


def test_one_grey_image_and_50_matrices_give_50_results(k):
    for rng in draws(1):
        image, matrix = GREY.image(rng, (5, 6)), matrices(rng, (50,), 2)
        exact = reference.remap(image, reference.warp_map(matrix, (5, 6)))
        assert_close(np.asarray(k.warp(image[..., 0], matrix)), exact[..., 0], reach=128)


def test_a_bound_warp_reads_its_matrix_at_each_run(k):
    matrix = k.tensor(np.float32([[1, 0, 0], [0, 1, 0]]), copy=True)
    warp = k.warp.bind(k.tensor(np.float32([[10, 20, 30]])), matrix)
    assert np.asarray(warp()).tolist() == [[10, 20, 30]]
    matrix.write(np.float32([[1, 0, 1], [0, 1, 0]]))
    assert np.asarray(warp(value=5)).tolist() == [[5, 10, 20]]


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_positions_that_are_no_number_or_far_away_read_only_the_border(k, filter):
    image = np.full((4, 5), 7, np.float32)
    wild = [np.nan, np.inf, -np.inf, 3e9, -3e9, 1e30]
    positions = np.float32([[(x, 1), (1, x), (x, x)] for x in wild])
    for border in BORDERS:
        result = k.remap(image, positions, filter=filter, border=border, value=3)
        assert_close(np.asarray(result), np.full((6, 3), 3.0 if border == "constant" else 7.0))


def test_the_border_value_is_rounded_to_the_type_of_the_image(k):
    image, away = np.zeros((2, 2, 3), np.uint8), np.float32([[1, 0, 50], [0, 1, 0]])
    assert_same(np.asarray(k.warp(image, away, value=6.7)), image + 7)


def test_an_empty_image_is_all_border(k):
    result = k.remap(np.zeros((0, 4), np.float32), np.zeros((2, 3, 2), np.float32), value=3)
    assert_same(np.asarray(result), np.full((2, 3), 3, np.float32))


@large
@pytest.mark.parametrize(("form", "filter"), cases(WARPS, FILTERS))
def test_rows_of_thousands_of_pixels_are_warped_whole(k, form, filter):
    matrix = np.float32([[1.0625, 0.25, -3.5], [2**-11, 1, -0.75]])
    positions = reference.warp_map(matrix, (3, 4300), inverse=True)
    for rng in draws(3, form):
        image = form.image(rng, (3, 4300))
        check(k, rng, form, k.warp, image, matrix, positions, filter, inverse=True)
