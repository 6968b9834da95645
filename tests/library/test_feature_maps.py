"""Images of many interleaved channels, as models have. own.lua declares the pipelines."""

import library
import numpy as np
import pytest
import resize_references
from forms import assert_close
from harness import assert_same, full
from image_references import correlate, sample
from views import draws, extent

k = library.having("own")

CHANNELS = 12


def feature_map(rng):
    return rng.uniform(0, 256, (2, extent(rng, 2), extent(rng, 2), CHANNELS)).astype(np.float32)


def run_in_rows(op, *inputs, launches=1):
    call = op.bind(*inputs)
    assert (call.info.launches, call.info.strategy) == (launches, "index.rows")
    return np.asarray(call())


@pytest.mark.parametrize("filter", ["nearest", pytest.param("linear", marks=full)])
def test_a_feature_map_is_enlarged_along_its_channels(k, filter):
    for rng in draws(3, filter):
        x = feature_map(rng)
        exact = resize_references.resize(x, scale=(2, 2), filter=filter)
        assert_close(run_in_rows(k[f"enlarge_{filter}"], x), exact)


def test_planes_that_are_stored_as_pixels_are_enlarged_as_pixels(k):
    for rng in draws(3):
        x = feature_map(rng)
        call = k.enlarge_as_planes.bind(x)
        assert call.info.kernel == k.enlarge_nearest.bind(x).info.kernel
        assert_same(np.asarray(call()), x.repeat(2, 1).repeat(2, 2))


@full
def test_a_feature_map_is_warped_along_its_channels(k):
    for rng in draws(3):
        x = feature_map(rng)[0]
        rows, columns = np.indices(x.shape[:2])
        result = run_in_rows(k.warp_features, x, np.float32([[1, 0, 0.25], [0, 1, -1.5]]))
        assert_close(result, sample(x, columns + 0.25, rows - 1.5, "linear", "constant", 0))


@full
def test_a_feature_map_is_filtered_along_its_channels(k):
    for rng in draws(3):
        x, taps = feature_map(rng), np.float32([0.5, 0.25, 0.125])
        exact = correlate(x, np.outer(taps, taps))
        assert_close(run_in_rows(k.blur_features, x, taps, launches=2), exact)
