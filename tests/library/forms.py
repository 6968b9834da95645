"""The forms of an image that need kernels of their own, and how close a result must be."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
import views
from harness import full

TYPES = {"u8": np.uint8, "f16": np.float16, "f32": np.float32}
KINDS = ["grey", "hwc1", "hwc2", "hwc3", "hwc4", "hwc5", "chw"]
BORDERS = ["constant", "replicate", "reflect", "symmetric", "wrap"]


class Form(NamedTuple):
    """Tests and references hold every image as [..., h, w, c]. A form stores it its own way."""

    type: str
    kind: str
    strided: bool = False

    def __str__(self):
        return f"{self.type}-{self.kind}" + "-strided" * self.strided

    @property
    def dtype(self):
        return TYPES[self.type]

    @property
    def layout(self):
        return "chw" if self.kind == "chw" else "hwc"

    @property
    def packed(self):
        return 0 if self.strided else 2 if self.kind.startswith("hwc") else 1

    def batch(self, rng):
        return () if self.kind == "grey" else views.batch(rng)

    def image(self, rng, size, batch=()):
        """Its values span 0 to 255 in every type."""
        fixed = 1 if self.kind == "grey" else self.kind[3:]
        shape = (*batch, *size, int(fixed or rng.integers(1, 6)))
        return rng.uniform(0, 256, shape).astype(self.dtype)

    def stored(self, image):
        if self.kind == "grey":
            return image[..., 0]
        return np.moveaxis(image, -1, -3) if self.kind == "chw" else image

    def view(self, k, rng, image):
        return views.as_view(k, rng, self.stored(image), self.packed)

    def check(self, k, rng, op, inputs, exact, reach=64, **options):
        """Calls an op whose first input is an image, and compares its result with `exact`."""
        image, *others = inputs
        exact = self.stored(exact)
        operands = [self.view(k, rng, image), *others]
        outputs = [(exact.shape, self.dtype)]
        options["layout"] = self.layout
        (result,) = views.call(k, rng, op, operands, outputs, self.packed, **options)
        assert_close(result, exact, reach)


GREY = Form("f32", "grey")
RGB = Form("u8", "hwc3")


def cases(quick, variants):
    """The quick (form, variant) pairs, and for the full suite each variant on each kind of image.

    Types and strides take turns there, because their whole product is too many kernels.
    """
    turns = zip(itertools.cycle(TYPES), itertools.cycle([False, True]), strict=False)
    wide = [
        (Form(type, kind, strided), variant)
        for (variant, kind), (type, strided) in zip(
            itertools.product(variants, KINDS), turns, strict=False
        )
    ]
    return [
        pytest.param(*case, id=f"{case[0]}-{case[1]}", marks=() if case in quick else full)
        for case in dict.fromkeys(quick + wide)
    ]


def assert_close(actual, exact, reach=64):
    """For pixels of 0 to 255. A NaN in `exact` marks an element that may be either of two pixels.

    A position of up to `reach` is a few f32 steps off, and neighbours differ by up to 255.
    """
    assert actual.shape == exact.shape
    known = ~np.isnan(exact)
    rtol, atol = 0, 255 * reach * 2.0**-21
    if actual.dtype == np.uint8:
        exact, atol = np.clip(exact, 0, 255), 1
    elif actual.dtype == np.float16:
        rtol = 2.0**-11
    np.testing.assert_allclose(actual[known].astype(np.float64), exact[known], rtol, atol)
