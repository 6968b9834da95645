"""resample, which only a pipeline can call."""

import os

import numpy as np
import pytest
import resize_references
from harness import build, failure, in_full, no_device, write

import kiln

PIPELINE = """
pipeline "job" {
  inputs = { "f32 x[2, h, w]" },
  sizes = { "height", "width" },
  params = { "f32 down", "f32 across" },
  body = function(op, x, n)
    return op.resample(x, { size = { n.height, n.width }, scale_y = n.down, scale_x = n.across,
      layout = "chw", %s })
  end,
}
"""


def resampler(**options):
    fields = ", ".join(f'{name} = "{word}"' for name, word in options.items())
    profile = os.environ.get("KILN_TEST_PROFILE", "cpu")
    build(PIPELINE % fields, "--source-only", "--profile", profile, env=no_device())
    return kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"]).job


@pytest.mark.parametrize(
    "filter, coordinates, rounding",
    [
        ("linear", "half_pixel", "floor"),
        *in_full(
            ("linear", "pytorch_half_pixel", "floor"),
            ("linear", "half_pixel_symmetric", "floor"),
            ("cubic", "align_corners", "floor"),
            ("nearest", "asymmetric", "ceil"),
            ("nearest", "half_pixel", "round_prefer_ceil"),
            ("nearest", "half_pixel", "round_prefer_floor"),
        ),
    ],
)
def test_it_equals_resize_where_f32_is_exact(filter, coordinates, rounding):
    options = {"filter": filter, "coordinates": coordinates, "rounding": rounding}
    job = resampler(**options)
    x = np.random.default_rng(0).standard_normal((2, 7, 41), np.float32)
    for down, across in [(2, 0.5), (0.25, 4), (0.5, 0.25)]:
        expected = resize_references.resize(x[..., None], scale=(down, across), **options)[..., 0]
        _, height, width = expected.shape
        result = job(x, height=height, width=width, down=down, across=across)
        np.testing.assert_allclose(result, expected, atol=5e-5)


def test_positions_are_rounded_to_f32():
    """In exact arithmetic 10 / f32(0.1) is under 100, and in f32 it is 100."""
    job = resampler(filter="nearest", coordinates="asymmetric", rounding="floor")
    x = np.broadcast_to(np.arange(120, dtype=np.float32), (2, 1, 120))
    result = job(x, height=1, width=12, down=1, across=0.1)
    assert result.numpy()[1, 0].tolist() == list(range(0, 120, 10))
    # The size is independent of the scale, and the edge repeats.
    assert job(x, height=1, width=4, down=1, across=1 / 64).numpy()[0, 0].tolist() == [
        0,
        64,
        119,
        119,
    ]


@pytest.mark.parametrize(
    "filter, coordinates",
    [
        ("linear", "half_pixel"),
        *in_full(("cubic", "half_pixel_symmetric"), ("nearest", "asymmetric")),
    ],
)
def test_a_wild_scale_reads_only_the_image(filter, coordinates):
    job = resampler(filter=filter, coordinates=coordinates, rounding="floor")
    x = np.full((2, 3, 120), 7, np.float32)
    for scale in (0, -1, -100, np.nan, np.inf, 1e-30, 1e-8, 1e-3, 1e30):
        np.testing.assert_allclose(job(x, height=2, width=300, down=scale, across=scale), 7, 1e-5)


@pytest.mark.parametrize(
    "manifest, words",
    [
        (PIPELINE % 'filter = "area"', "filter takes nearest or linear or cubic"),
        (PIPELINE % "antialias = true", 'no option "antialias"'),
        (PIPELINE % "scale_x = { 2 }", "scale_x takes a number, a size or a parameter"),
        (PIPELINE % "size = -1", "a size cannot be negative"),
        ('resample { types = { "f32" } }', "only in a pipeline"),
    ],
    ids=range(5),
)
def test_a_mistake_is_named(manifest, words):
    assert words in failure("build", write("app.lua", manifest), "--source-only", "-o", "app.kiln")
