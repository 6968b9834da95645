"""gather, top_k, cumsum and compact against their references."""

import library
import numpy as np
import pytest
import selection_references as reference
from harness import assert_same
from library import cases, large
from views import as_view, batch, call, draws, extent, pick

k = library.having("compact", "cumsum", "gather", "top_k")


def values(rng, shape, dtype):
    """Either many ties among the type's extremes, or a wide spread."""
    if np.dtype(dtype).kind == "f":
        ties = np.array([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1], dtype)
        spread = (rng.standard_normal(shape) * 100).astype(dtype)
    else:
        ends = np.iinfo(dtype)
        ties = np.array([ends.min, ends.min + 1, 0, 1, ends.max - 1, ends.max], dtype)
        spread = rng.integers(ends.min, ends.max, shape, dtype, endpoint=True)
    return np.where(rng.random(shape) < pick(rng, [0, 0.2, 1]), rng.choice(ties, shape), spread)


def shape_and_axis(rng):
    shape = list(batch(rng))
    axis = int(rng.integers(len(shape) + 1))
    shape.insert(axis, pick(rng, [extent(rng, 0), extent(rng), 70, 257]))
    return tuple(shape), axis - pick(rng, [0, len(shape)])


def check(k, rng, name, inputs, /, **options):
    exact = getattr(reference, name)(*inputs, **options)
    exact = exact if isinstance(exact, tuple) else [exact]
    packed = pick(rng, [0, 1])
    inputs = [as_view(k, rng, each, packed) for each in inputs]
    outputs = [(each.shape, each.dtype) for each in exact]
    results = call(k, rng, k[name], inputs, outputs, packed, **options)
    for result, expected in zip(results, exact, strict=True):
        assert_same(result, expected)


@pytest.mark.parametrize(
    "pair", cases("float32,int32", "uint8,uint8 uint8,int64 float16,int32 int64,int64")
)
def test_gather_equals_the_reference(k, pair):
    dtype, index_type = pair.split(",")
    for rng in draws(30, pair):
        shape, axis = shape_and_axis(rng)
        index_shape = pick(rng, [(), (0,), (1,), (19,), (3, 4), (2, 1, 3)])
        indices = np.asarray(rng.integers(-shape[axis] - 2, shape[axis] + 2, index_shape))
        inputs = [values(rng, shape, dtype), indices.astype(index_type)]
        check(k, rng, "gather", inputs, axis=axis)


def test_an_i64_index_is_not_cut_to_32_bits(k):
    indices = np.int64([1, 2**32 + 1, -(2**32) - 1, 2**63 - 1, -(2**63)])
    assert np.asarray(k.gather(np.float32([10, 20, 30]), indices)).tolist() == [20, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "dtype", cases("float32", "float16 uint8 int16 int32 uint32 int64 uint64 float64")
)
def test_top_k_equals_the_reference(k, dtype):
    for rng in draws(25, dtype):
        shape, axis = shape_and_axis(rng)
        n = shape[axis]
        count = pick(rng, [0, min(n, 1), n, *rng.integers(n + 1, size=3).tolist()])
        options = {"k": count, "axis": axis, "largest": pick(rng, [False, True])}
        check(k, rng, "top_k", [values(rng, shape, dtype)], **options)


def test_top_k_orders_by_both_halves_of_64_bits(k):
    x = np.int64([2**32, 2**32 - 1, 2**62 + 1, 2**62, -1, -(2**32), 2**32, 2**31])
    assert np.asarray(k.top_k(x, k=8).indices).tolist() == [2, 3, 0, 6, 1, 7, 4, 5]
    assert np.asarray(k.top_k(x, k=6, largest=False).indices).tolist() == [5, 4, 7, 1, 0, 6]


@large
@pytest.mark.parametrize("dtype", cases("", "int64 float64"))
def test_top_k_of_long_rows_of_64_bits_equals_the_reference(k, dtype):
    for rng in draws(3, dtype):
        x = values(rng, (2, 20011), dtype)
        check(k, rng, "top_k", [x], k=pick(rng, [1, 5000]), largest=pick(rng, [False, True]))


@large
@pytest.mark.parametrize("count", [1, 100, 2048, 2049, 5000, 20011])
def test_top_k_of_long_rows_equals_the_reference(k, count):
    for rng in draws(4, count):
        x = values(rng, (2, pick(rng, [20011, 140009])), "float32")
        x = pick(rng, [x, x, np.sort(x)])
        check(k, rng, "top_k", [x], k=count, largest=pick(rng, [False, True]))


def check_cumsum(k, rng, shape, axis, dtype):
    ways = {"exclusive": pick(rng, [False, True]), "reverse": pick(rng, [False, True])}
    is_float = np.dtype(dtype).kind == "f"
    # Sums of these 8ths are exact in f32 in any order, and are not in f16.
    x = (rng.integers(-20, 41, shape) / 8).astype(dtype) if is_float else values(rng, shape, dtype)
    check(k, rng, "cumsum", [x], axis=axis, **ways)


@pytest.mark.parametrize("dtype", cases("int32", "float16 uint8 int64 float32"))
def test_cumsum_equals_the_reference(k, dtype):
    for rng in draws(25, dtype):
        check_cumsum(k, rng, *shape_and_axis(rng), dtype)


@large
@pytest.mark.parametrize("dtype", cases("int32", "float16 uint8 int64 float32"))
def test_cumsum_of_long_rows_and_columns_equals_the_reference(k, dtype):
    for rng in draws(8, dtype):
        check_cumsum(k, rng, *pick(rng, [((2, 20011), -1), ((20011, 3), 0), ((40000,), 0)]), dtype)


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("dtype", cases("int32", "uint8 int64"))
def test_sums_of_integers_wrap_and_carry_from_vector_to_vector(k, dtype, exclusive):
    x = np.random.default_rng(0).integers(np.iinfo(dtype).max, size=(3, 53), dtype=dtype)
    assert_same(np.asarray(k.cumsum(x, exclusive=exclusive)), reference.cumsum(x, -1, exclusive))


def test_an_exclusive_sum_does_not_subtract_each_element_from_its_total(k):
    x = np.float16([1, np.inf, 2])
    assert np.asarray(k.cumsum(x, exclusive=True)).tolist() == [0, 1, np.inf]


def test_the_last_axis_may_follow_any_number_of_axes(k):
    x = np.arange(24, dtype=np.int32).reshape(2, 1, 2, 1, 2, 1, 3)
    assert_same(np.asarray(k.cumsum(x)), reference.cumsum(x))


def check_compact(k, rng, shape, dtype):
    x = values(rng, shape + pick(rng, [(), (), (1,), (4,), (7,)]), dtype)
    check(k, rng, "compact", [x, rng.random(shape) < pick(rng, [0, 0.05, 0.5, 0.5, 1])])


@pytest.mark.parametrize("dtype", cases("float32", "uint8 float16 int64"))
def test_compact_equals_the_reference(k, dtype):
    for rng in draws(25, dtype):
        check_compact(k, rng, (*batch(rng), pick(rng, [extent(rng, 0), 0, 70, 257])), dtype)


@large
def test_compact_of_long_rows_equals_the_reference(k):
    for rng in draws(8):
        check_compact(k, rng, pick(rng, [(2, 20011), (70001,)]), "float32")
