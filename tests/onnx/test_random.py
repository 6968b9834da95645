"""Random graphs, and near misses of the fused patterns, beside ONNX Runtime.

KILN_TEST_SEEDS, such as 1000:2000, runs other seeds.
"""

import multiprocessing
import os
import re
from functools import partial

import numpy as np
import pytest
from models import ORT_ERRORS, build, session_of
from near_misses import feeds_for, near_miss
from random_graphs import as_text
from random_nodes import random_graph

import kiln

# ONNX Runtime refuses these, though the ops' definitions give a result.
TOO_STRICT = "dimension is <= 0|Invalid num_outputs|Pad reflect|Unexpected mode|Scale value should"
# It gives a result for these, though the definitions give none.
TOO_LAX = "the window covers|its window is longer|, 0.* differ on axis|\\[0.* differ on axis"


def seeds(quick, full):
    if given := os.environ.get("KILN_TEST_SEEDS"):
        return range(*map(int, given.split(":")))
    return range(full) if os.environ["KILN_TEST_FULL"] else quick


def outcome(run, errors, feeds):
    """The results in order, or the error."""
    try:
        return list(run(feeds))
    except errors as error:
        return error


def survives(session, feeds):
    """Some of ONNX Runtime's kernels crash on an empty input, so a child tries it first."""
    child = multiprocessing.get_context("fork").Process(
        target=outcome, args=(partial(session.run, None), ORT_ERRORS, feeds)
    )
    child.start()
    child.join()
    return child.exitcode == 0


def assert_near(actual, expected, tolerance, slack=0):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind != "f":
        return np.testing.assert_array_equal(actual, expected)
    actual, expected = actual.astype(float), expected.astype(float)
    is_finite = np.isfinite(expected)
    np.testing.assert_array_equal(actual[~is_finite], expected[~is_finite])
    limit = tolerance * np.abs(expected[is_finite]).max(initial=1) + slack
    with np.errstate(invalid="ignore"):
        is_far = is_finite & ~(np.abs(actual - expected) <= limit)
    assert not is_far.any(), f"{actual[is_far]} for {expected[is_far]}"


def has_op(model, *ops):
    return any(node.op_type in ops for node in model.graph.node)


def has_empty(feeds):
    return not all(each.size for each in feeds.values())


def compared(model, all_feeds, **options):
    """Gives the feeds and both runtimes' results. Where one runtime fails, so must the other.

    ONNX Runtime alone may fail on an empty tensor: many of its kernels refuse one.
    """
    session, built = session_of(model), build(model, **options)
    has_no_identity = has_op(model, "ArgMax", "ArgMin")
    lax = TOO_LAX + "|has no identity" * has_no_identity
    for feeds in all_feeds:
        if has_no_identity and has_empty(feeds):
            continue  # ONNX Runtime gives those results a wrong shape.
        print({name: array.shape for name, array in feeds.items()})
        actual = outcome(lambda each: built.run(each).values(), kiln.Error, feeds)
        if not survives(session, feeds):
            continue
        expected = outcome(partial(session.run, None), ORT_ERRORS, feeds)
        if isinstance(expected, list) and isinstance(actual, list):
            yield feeds, actual, expected
        elif isinstance(expected, list):
            assert re.search(lax, str(actual)), f"only Kiln fails: {actual}"
        elif isinstance(actual, list) and not has_empty(feeds):
            assert re.search(TOO_STRICT, str(expected)), f"only ONNX Runtime fails: {expected}"


@pytest.mark.parametrize("seed", seeds(quick=range(3), full=60))
def test_a_random_graph_agrees_at_any_extents(seed):
    graph = random_graph(seed)
    model, halves = graph.model(), seed % 6 == 1
    print(as_text(model))
    tolerance = 2e-2 if halves or graph.float_type == np.float16 else 1e-4
    runs = list(compared(model, graph.all_feeds(), f16=halves))
    assert runs
    for _, actual, expected in runs:
        for mine, theirs in zip(actual, expected, strict=True):
            # ONNX leaves the mean of nothing open. Kiln's is NaN, and ONNX Runtime's is 0.
            if has_op(model, "ReduceMean") and mine.dtype.kind == "f" and np.isnan(mine).all():
                assert mine.shape == theirs.shape
            else:
                assert_near(mine, theirs, tolerance)


def sensitivity(session, feeds, expected):
    """How far each result moves when the input moves by a few roundings."""
    x = feeds["x"]
    steps = np.random.default_rng(0).choice([-4, 4], x.shape) * np.finfo(x.dtype).eps
    moved = session.run(None, feeds | {"x": (x * (1 + steps)).astype(x.dtype)})
    with np.errstate(invalid="ignore"):
        gaps = [abs(a.astype(float) - b) for a, b in zip(moved, expected, strict=True)]
    return [np.nan_to_num(gap, posinf=0).max(initial=0) for gap in gaps]


@pytest.mark.parametrize("seed", seeds(quick=range(3), full=90))
def test_a_near_miss_of_a_fused_pattern_agrees(seed):
    model = near_miss(seed)
    print(as_text(model))
    session = session_of(model)
    all_feeds = list(feeds_for(model, seed))
    if has_op(model, "ReduceMax", "ReduceMin"):  # ONNX leaves their result for a NaN open.
        all_feeds = [each for each in all_feeds if not np.isnan(each["x"]).any()]
    runs = list(compared(model, all_feeds))
    assert runs
    for feeds, actual, expected in runs:
        tolerance = 1e-2 if feeds["x"].dtype == np.float16 else 1e-4
        slacks = sensitivity(session, feeds, expected)
        for mine, theirs, slack in zip(actual, expected, slacks, strict=True):
            assert_near(mine, theirs, tolerance, 4 * slack)
