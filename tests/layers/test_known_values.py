"""Results that other libraries have got wrong, and the edges that docs/layers.md names."""

import layers
import numpy as np
import pytest
from layers import each_type
from precision import assert_rounds_from

k = layers.k


def signal(*values):
    return np.float32(values).reshape(1, 1, -1)


def ones(*shape):
    return np.ones(shape, np.float32)


def flat(result):
    return np.asarray(result).ravel().tolist()


@pytest.mark.parametrize(("count_padding", "expected"), [(True, [2, 6, 4]), (False, [3, 6, 8])])
def test_an_average_never_counts_what_ceil_adds(k, count_padding, expected):
    options = {"window": 3, "stride": 2, "padding": 1, "ceil": True}
    result = k.avg_pool(signal(2, 4, 6, 8), count_padding=count_padding, **options)
    assert flat(result) == pytest.approx(expected)


def test_ceil_adds_no_window_of_pure_padding(k):
    result = k.max_pool(signal(-1, -2, -3, -4, -5), window=2, stride=2, padding=1, ceil=True)
    assert flat(result) == [-1, -2, -4]


def test_a_window_of_only_padding_gives_the_identity(k):
    assert flat(k.max_pool(signal(5), window=1, padding=1)) == [-np.inf, 5, -np.inf]
    assert flat(k.avg_pool(signal(5), window=1, padding=1)) == [0, 5, 0]


@pytest.mark.parametrize("name", ["max_pool", "avg_pool"])
def test_a_nan_spoils_each_window_that_holds_it(k, name):
    result = k[name](signal(1, 1, np.nan, 1, 1), window=2)
    np.testing.assert_array_equal(flat(result), [1, np.nan, np.nan, 1])


def test_a_depthwise_filter_is_dilated_and_not_mirrored(k):
    x, w = signal(1, 2, 3, 4, 5).repeat(2, 1), signal(1, 10, 100).repeat(2, 0)
    assert flat(k.conv(x, w, groups=2, dilation=2, padding=1)) == [420, 531, 42] * 2


@pytest.mark.parametrize(("same", "expected"), [("upper", [6, 7]), ("lower", [3, 9])])
def test_same_puts_an_odd_element_on_the_named_side(k, same, expected):
    assert flat(k.conv(signal(1, 2, 3, 4), ones(1, 1, 3), stride=2, same=same)) == expected


def test_a_groups_outputs_are_neighbours(k):
    x, w = np.float32([[[1, 2], [10, 20]]]), np.float32([1, 2, 3, 4]).reshape(4, 1, 1)
    assert np.asarray(k.conv(x, w, groups=2)).tolist() == [[[1, 2], [2, 4], [30, 60], [40, 80]]]


def test_four_paddings_are_top_left_bottom_right(k):
    result = np.asarray(k.conv(ones(1, 1, 1, 1), ones(1, 1, 1, 1), padding=(1, 2, 3, 4)))
    np.testing.assert_array_equal(result[0, 0], np.pad([[1]], ((1, 3), (2, 4))))


def test_a_transposed_filter_is_laid_down_at_each_stride(k):
    result = k.conv_transpose(signal(1, 2), signal(1, 10, 100), stride=2, output_padding=1)
    assert flat(result) == [1, 10, 102, 20, 200, 0]


@pytest.mark.parametrize(
    ("name", "shapes", "options", "expected"),
    [
        ("matmul", [(70, 0), (0, 90)], {}, (70, 90)),
        ("conv", [(2, 0, 5, 5), (3, 0, 3, 3)], {}, (2, 3, 3, 3)),
        ("conv", [(2, 4, 5, 5), (0, 4, 3, 3)], {}, (2, 0, 3, 3)),
        ("conv", [(1, 2, 0), (3, 2, 3)], {"padding": 2}, (1, 3, 2)),
        ("conv", [(1, 2, 0, 4), (3, 2, 3, 3)], {"same": "upper"}, (1, 3, 0, 4)),
        ("conv_transpose", [(1, 0, 4), (0, 3, 2)], {"stride": 2}, (1, 3, 8)),
        ("conv_transpose", [(0, 2, 4), (2, 3, 2)], {}, (0, 3, 5)),
        ("avg_pool", [(0, 2, 4, 4)], {"window": 2}, (0, 2, 3, 3)),
        ("attention", [(5, 32), (0, 32), (0, 32)], {}, (5, 32)),
    ],
)
def test_an_empty_operand_gives_zeros_or_nothing(k, name, shapes, options, expected):
    out = k.tensor(np.full(expected, np.nan, np.float32), copy=True)
    k[name](*(ones(*shape) for shape in shapes), out=out, **options)
    np.testing.assert_array_equal(np.asarray(out), np.zeros(expected))


def test_a_product_does_not_read_its_output(k):
    out = k.tensor(np.float32([[np.nan]]), copy=True)
    assert flat(k.matmul(np.float32([[1, 2]]), np.float32([[3], [4]]), out=out)) == [11]


@pytest.mark.parametrize(("type", "terms", "expected"), [("f16", 4099, 4100), ("bf16", 515, 516)])
def test_a_dot_product_is_summed_in_f32(k, type, terms, expected):
    x = k.tensor(ones(terms), type)
    assert flat(k.matmul(x, x)) == [expected]


@each_type
def test_a_large_product_is_summed_in_f32(k, type):
    """After the first term, no narrower sum would notice the others."""
    a, b = ones(136, 520), ones(520, 136)
    a[:, 0] = b[0] = 256
    a[:, -1], b[-1] = 256, -256
    result = np.asarray(k.matmul(k.tensor(a, type), k.tensor(b, type)))
    assert_rounds_from(result, np.full((136, 136), 518.0), type)


def test_an_f32_product_keeps_every_bit_of_its_operands(k):
    x = np.random.default_rng(0).standard_normal((256, 256), np.float32)
    identity = np.eye(256, dtype=np.float32)
    np.testing.assert_array_equal(np.asarray(k.matmul(x, identity)), x)
    np.testing.assert_array_equal(np.asarray(k.matmul(identity, x)), x)
    image = x.reshape(1, 16, 16, 256)
    result = k.conv(image, identity.reshape(256, 256, 1, 1), layout="nhwc")
    np.testing.assert_array_equal(np.asarray(result), image)


def test_a_broadcast_view_may_be_multiplied(k):
    a = k.tensor(np.float32([1, 2, 3])).broadcast_to((40, 3))
    b = k.tensor(np.float32([[1], [10], [100]])).broadcast_to((3, 50))
    assert flat(k.matmul(a, b)) == [321] * 2000


@pytest.mark.parametrize("repeats", [1, 96])
@pytest.mark.parametrize(
    ("row", "tolerance"),
    [(np.float16([-600, -200, 200, 600]), 1e-3), (np.float32([30000, 30002, 30004, 30006]), 1e-4)],
    ids=["squares overflow f16", "squares cancel in f32"],
)
def test_layer_norm_survives_large_values(k, row, tolerance, repeats):
    x = np.tile(row, repeats)
    result = k.layer_norm(x, np.ones_like(x), np.zeros_like(x))
    expected = [-1.3416, -0.4472, 0.4472, 1.3416] * repeats
    assert flat(result) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("order", ["channels first", "channels last", "strided"])
@pytest.mark.parametrize("op", ["layer_norm", "group_norm"])
def test_a_large_flat_picture_normalises_to_zero(k, op, order):
    """A biased mean shows, since a variance of 0 magnifies it 316 times."""
    pixels, levels = 1 << 19, np.linspace(0.51, 0.99, 16, dtype=np.float32)
    if order == "channels last":
        x = k.tensor(np.tile(levels, (1, pixels, 1))).transpose(0, 2, 1)
    else:
        step = 1 + (order == "strided")
        x = k.tensor(levels[None, :, None].repeat(pixels * step, 2))[..., ::step]
    width, options = (pixels, {}) if op == "layer_norm" else (1, {"groups": 16})
    result = k[op](x, ones(width), 0 * ones(width), **options)
    assert abs(np.asarray(result)).max() < 1e-3


def test_an_epsilon_too_small_for_f16_still_counts(k):
    x = np.full(4, 5, np.float16)
    assert flat(k.layer_norm(x, np.ones_like(x), np.zeros_like(x), epsilon=1e-12)) == [0] * 4


def test_epsilon_has_a_default_and_may_change_between_runs(k):
    call = k.rms_norm.bind(np.float32([1e-3, -1e-3]), ones(2))
    assert flat(call()) == pytest.approx([11**-0.5, -(11**-0.5)], rel=1e-5)
    assert flat(call(epsilon=3e-6)) == pytest.approx([0.5, -0.5], rel=1e-5)


def test_causal_counts_from_the_first_key(k):
    values = np.float32([[2], [4], [9], [100]])
    assert flat(k.attention(ones(3, 1), ones(4, 1), values, causal=True)) == pytest.approx(
        [2, 3, 5]
    )


@pytest.mark.parametrize(
    "mask", [np.array([[False, False], [False, True]]), np.float32([[-np.inf] * 2, [-np.inf, 0]])]
)
def test_a_query_that_sees_no_key_gives_zeros(k, mask):
    result = k.masked_attention(ones(2, 1), ones(2, 1), np.float32([[3], [7]]), mask)
    assert flat(result) == pytest.approx([0, 7])


@each_type
@pytest.mark.parametrize("sign", [1, -1])
def test_huge_scores_neither_overflow_nor_vanish(k, sign, type):
    """The key that wins comes late, after blocks with another maximum."""
    keys, values = ones(70, 32) * 200 * sign, ones(70, 32)
    keys[67] += 8
    values[67] = 3
    result = k.attention(*(k.tensor(x, type) for x in (ones(5, 32) * 200, keys, values)))
    assert flat(result) == pytest.approx([3] * 160, rel=0.02)


@pytest.mark.parametrize("value, weight", [(np.inf, 1), (-np.inf, 1), (2.0**127, 2**-20)])
def test_a_huge_input_reaches_only_the_windows_that_hold_it(k, value, weight):
    x = np.zeros((1, 12, 12, 16), np.float32)
    x[0, 5, 5:7, 3] = value
    weights = k.tensor(np.full((3, 3, 16, 16), weight, np.float32), copy=True)
    result = k.conv(x, weights.transpose((3, 2, 0, 1)), layout="nhwc")
    expected = np.zeros((1, 10, 10, 16), np.float32)
    expected[0, 3:6, 3:7] = np.float32(value) * weight * np.float32([[1], [2], [2], [1]])
    np.testing.assert_array_equal(result.numpy(), expected)


@pytest.mark.parametrize("weight", [np.inf, np.nan])
def test_padding_times_a_weight_that_is_not_finite_is_nan(k, weight):
    """Only the middle tap meets the input, and a CPU skips the others."""
    weights = np.ones((20, 256, 3, 3), np.float32)
    weights[17, 5, 2, 0] = weight
    result = k.conv(np.ones((1, 256, 5, 5), np.float32), weights, dilation=6, padding=6)
    expected = np.full((1, 20, 5, 5), 256, np.float32)
    expected[:, 17] = np.nan
    np.testing.assert_array_equal(result.numpy(), expected)
