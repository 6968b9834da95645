"""Random pipelines give the same results fused and unfused, and those are NumPy's."""

import os

import numpy as np
import pytest
from harness import build, full, in_full, kiln
from planned import open_lazily
from random_pipelines import GAIN, Drawing, draw_inputs

FIRST = int(os.environ.get("KILN_TEST_SEED", "0"))
CASES = [(FIRST + seed, "cpu") for seed in range(3)] + [
    pytest.param(FIRST + seed, ("cpu", "gpu")[seed % 2], marks=full) for seed in range(3, 40)
]


def assert_close(actual, expected, drawing):
    # An error is relative to the largest value that it could have come from.
    scale = max(np.abs(value.array).max() for value in drawing.values if not value.is_exact)
    has_f16 = any(value.type == "f16" and not value.is_exact for value in drawing.values)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=scale * (4e-3 if has_f16 else 2e-5))


@pytest.mark.parametrize("seed, profile", CASES)
def test_fusing_changes_nothing(seed, profile):
    steps = 4 + seed % 7
    drawing = Drawing(seed, draw_inputs(seed, 2, 2), steps)
    print(drawing.lua("fused", True))
    k = open_lazily(drawing.lua("fused", True) + drawing.lua("apart", False), profile)
    for h, w in [(37, 150), (1, 1), (18, 64)][: 3 if os.environ["KILN_TEST_FULL"] else 1]:
        inputs = draw_inputs(seed, h, w)
        drawing = Drawing(seed, inputs, steps)
        results = [k[name](*inputs, gain=GAIN) for name in ("fused", "apart")]
        results = [result if isinstance(result, tuple) else [result] for result in results]
        for fused, apart, expected in zip(*results, drawing.outputs, strict=True):
            fused, apart = np.asarray(fused), np.asarray(apart)
            assert (fused.dtype, fused.shape) == (expected.array.dtype, expected.array.shape)
            if expected.is_summed:
                assert_close(fused, apart, drawing)
            else:
                assert fused.tobytes() == apart.tobytes()
            if expected.is_exact:
                np.testing.assert_array_equal(fused, expected.array)
            else:
                assert_close(fused, expected.array, drawing)


@pytest.mark.parametrize("seed", [FIRST + 100, *in_full(*range(FIRST + 101, FIRST + 106))])
def test_a_check_finds_no_fault_in_a_right_pipeline(seed):
    manifest = Drawing(seed, draw_inputs(seed, 2, 2), 4 + seed % 7).lua("fused", True)
    # An argmax among equal values has no steady answer.
    has_answers = "argmax" not in manifest
    build(manifest, "--source-only", *["--answers"] * has_answers)
    profile = ("cpu", "gpu")[seed % 2]
    report = kiln("check", "app.kiln", "--no-timing", "--calls=24", "--profile", profile).stdout
    assert (
        "calls: 3," in report
        and f"it {'gave its' if has_answers else 'has no'} stored answers" in report
    )
