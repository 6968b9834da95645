"""nms against its reference."""

import library
import numpy as np
import pytest
import selection_references as reference
from harness import assert_same, full
from library import large
from views import as_view, batch, call, draws, extent, pick

k = library.having("nms")

CASES = [
    ("float32", False),
    ("float32", True),
    ("float16", False),
    pytest.param("float16", True, marks=full),
]


def candidates(rng, shape, dtype, with_classes, field):
    """Whole corners in any order, so areas are exact. Some boxes are empty, and scores tie."""
    corner = rng.integers(-field, field, (*shape, 2))
    other = corner + rng.integers(-12, 13, (*shape, 2))
    scores = rng.choice([*np.arange(-8, 33) / 32, -0.0, np.nan, np.inf, -np.inf], shape)
    classes = [rng.choice(np.int32([0, 1, -1, 2**31 - 1]), shape)] if with_classes else []
    return [np.concatenate([corner, other], -1).astype(dtype), scores.astype(dtype), *classes]


def check(k, rng, inputs, **options):
    exact, packed = reference.nms(*inputs, **options), pick(rng, [0, 2])
    inputs = [as_view(k, rng, each, packed) for each in inputs]
    outputs = [(each.shape, each.dtype) for each in exact]
    results = call(k, rng, k.nms, inputs, outputs, packed, **options)
    for result, expected in zip(results, exact, strict=True):
        assert_same(result, expected)


@pytest.mark.parametrize(("dtype", "with_classes"), CASES)
def test_nms_equals_the_reference(k, dtype, with_classes):
    for rng in draws(20, dtype, with_classes):
        shape = (*batch(rng), pick(rng, [extent(rng, 0), extent(rng), 65, 130]))
        options = {
            "capacity": pick(rng, [0, 1, 5, 40, 300, 300]),
            "iou_threshold": pick(rng, [0, 0.125, 0.25, 0.5, 0.75, 1]),
            "score_threshold": pick(rng, [-np.inf, -np.inf, 0, 0.5, 2]),
        }
        check(k, rng, candidates(rng, shape, dtype, with_classes, 4), **options)


def test_the_options_have_their_documented_defaults(k):
    for rng in draws(2):
        check(k, rng, candidates(rng, (100,), "float32", False, 3))


@large
@pytest.mark.parametrize("with_classes", [False, True])
@pytest.mark.parametrize(("field", "capacity"), [(8, 300), (60, 300), (60, 5000)])
def test_thousands_of_candidates_equal_the_reference(k, field, capacity, with_classes):
    for rng in draws(1, field, capacity):
        inputs = candidates(rng, (2, 4500), "float32", with_classes, field)
        check(k, rng, inputs, capacity=capacity, iou_threshold=0.25)


@large
def test_the_worst_of_thousands_stays_if_nothing_covers_it(k):
    boxes = np.float32([[0, 0, 9, 9]] * 8399 + [[20, 20, 29, 29]])
    indices, count = k.nms(boxes, np.linspace(1, 0, 8400, dtype=np.float32), capacity=3)
    assert (np.asarray(indices).tolist(), int(count)) == ([0, 8399, -1], 2)
