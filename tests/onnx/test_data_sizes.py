"""Ops whose sizes are data, the scatters, and the ops of detectors."""

import numpy as np
import pytest
from harness import full, in_full
from models import assert_agrees, build, normal, parse, waits

import kiln

# The sizes pass through floats, so that only the device knows them.
SIZED = """(float[n, 6] x, float[{count}] given) => (float[] y) {{
  sizes = Cast<to = 7>(given)
  {steps}
  y = Relu(z)
}}"""
RANGE = """a, b, c = Split(given) p = Squeeze(a) q = Squeeze(b) r = Squeeze(c) z = Range(p, q, r)"""


def sized(steps, count):
    return parse(SIZED.format(steps=steps, count=count), one=[1])


def with_sizes(*sizes):
    return {"x": normal(4, 6), "given": np.float32(sizes)}


@pytest.mark.parametrize(
    "steps, cases",
    [
        ("z = Reshape(x, sizes)", [(3, 8), (-1, 2), (0, -1), (24, 1)]),
        *in_full(
            (RANGE, [(1, 7.5, 2), (3, -2, -0.5), (5, 1, 1), (0, 0.3, 0.1), (0, -0.05, 0.1)]),
            (
                "a, b, c = Split(sizes) z = Slice(x, a, b, one, c)",
                [(1, 5, 2), (-1, -99, -1), (4, 2, 1), (-3, 2**40, 1)],
            ),
            ("z = Expand(x, sizes)", [(3, 1, 1), (0, 4, 6), (1, 1, 6)]),
            ("z, at = TopK(x, sizes)", [(2,), (6,), (0,)]),
            ("z = Tile(x, sizes)", [(2, 3), (1, 0)]),
            ("z = Pad(x, sizes)", [(1, 0, 2, 3), (0, -2, 0, 1)]),
            ("z = ConstantOfShape(sizes)", [(2, 3), (0, 5)]),
        ),
    ],
)
def test_a_size_from_data_takes_one_wait(steps, cases):
    runs = [with_sizes(*each) for each in cases]
    assert waits(assert_agrees(sized(steps, len(cases[0])), *runs), runs[0]) == 1


@pytest.mark.parametrize(
    "steps, sizes, expected",
    [
        ("z = Reshape(x, sizes)", (5, 5), "the data gave 5 for"),
        ("z = Reshape(x, sizes)", (-2, 12), "below -1"),
        *in_full(
            ("z = Expand(x, sizes)", (-3, 1, 1), "-3"),
            ("z = Expand(x, sizes)", (2**36, 1, 1), "68719476736"),
            ("z = ConstantOfShape(sizes)", (2**62, 2**62), "the data gave"),
            ("z, at = TopK(x, sizes)", (7,), "k must be from 0"),
            (RANGE, (0, 1e30, 1), "the data gave"),
            (RANGE, (0, 5, 0), "its delta is 0"),
            (RANGE.replace("given", "sizes"), (0, 2**53, 2**50), "too far from its start"),
        ),
    ],
)
def test_a_bad_size_is_named(steps, sizes, expected):
    with pytest.raises(kiln.Error, match=expected):
        build(sized(steps, len(sizes))).run(with_sizes(*sizes))


def test_a_size_on_the_host_never_waits():
    model = parse("(float[n] x, int64[2] shape) => (float[a, b] y) { y = Reshape(x, shape) }")
    feeds = {"x": normal(6), "shape": np.int64([2, 3])}
    assert waits(assert_agrees(model, feeds), feeds) == 0


@full
def test_a_selection_is_in_order_and_may_be_empty():
    text = """(float[a, b, c] x)
      => (int64[3, k] places, float[k] values, float[m, b, c] rows, float total) {
      mask = Greater(x, one)
      places = NonZero(mask)
      listed = Transpose(places)
      values = GatherND(x, listed)
      total = ReduceSum<keepdims = 0>(values)
      most = ReduceMax<axes = [1, 2], keepdims = 0>(x)
      has_one = Greater(most, one)
      rows = Compress<axis = 0>(x, has_one)
    }"""
    inputs = normal(5, 1, 3), normal(7, 90, 33), -abs(normal(2, 3, 4)), normal(0, 2, 2)
    assert_agrees(parse(text, one=1.0), *({"x": x} for x in inputs))


@full
def test_an_assignment_through_a_mask_never_waits():
    text = """(float[n, 4] x) => (float[n, 4] y) {
      sums = ReduceSum<keepdims = 0>(x, last)
      mask = Greater(sums, one)
      places = NonZero(mask)
      listed = Transpose(places)
      rows = GatherND(x, listed)
      changed = Softmax(rows)
      y = ScatterND(x, listed, changed)
    }"""
    runs = [{"x": normal(n, 4)} for n in (40, 1)]
    assert waits(assert_agrees(parse(text, one=1.0, last=[1]), *runs), runs[0]) == 0
    mixing = parse(text.replace("Softmax", "Softmax<axis = 0>"), one=1.0, last=[1])
    assert waits(assert_agrees(mixing, runs[0]), runs[0]) == 1


ND = """(float[n, w] x, int64[k, 1] at, float[k, w] new) => (float[n, w] y) {{
  y = ScatterND<reduction = "{}">(x, at, new) }}"""


def scatter_feeds(n, width, count):
    at = np.random.default_rng(count).integers(-n, n, (count, 1))
    return {"x": normal(n, width), "at": at, "new": normal(count, width, seed=1)}


@pytest.mark.parametrize("reduction", ["add", *in_full("none", "mul", "min", "max")])
def test_repeated_indices_apply_in_order(reduction):
    built = build(parse(ND.format(reduction), 18))
    combine = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}
    for sizes in ((5, 3, 40), (3000, 7, 900), (2, 9000, 5), (20_000, 1, 700), (4, 2, 0)):
        feeds = scatter_feeds(*sizes)
        given, expected = feeds["x"].copy(), feeds["x"].copy()
        combine.get(reduction, np.frompyfunc(lambda _, new: new, 2, 1)).at(
            expected, feeds["at"][:, 0], feeds["new"]
        )
        np.testing.assert_array_equal(built.run(feeds)["y"], expected)
        np.testing.assert_array_equal(feeds["x"], given)


def test_a_scatter_outside_its_data_is_bad_data():
    feeds = scatter_feeds(5, 3, 2) | {"at": np.int64([[1], [5]])}
    with pytest.raises(kiln.Error, match="index 5 is outside an axis of 5"):
        build(parse(ND.format("add"), 18)).run(feeds)


@full
@pytest.mark.parametrize("axis, shape", [(0, (9, 2, 5)), (1, (3, 8, 2)), (-1, (2, 4, 7))])
def test_scattered_elements_leave_a_constant_as_it_was(axis, shape):
    text = f"""(int64[a, b, c] at, float[a, b, c] new) => (float[3, 4, 5] y) {{
      y = ScatterElements<axis = {axis}, reduction = "add">(x, at, new) }}"""
    feeds = {"at": np.random.default_rng(0).integers(-3, 3, shape), "new": normal(*shape)}
    assert_agrees(parse(text, x=normal(3, 4, 5)), feeds, feeds)


def boxes_of(*shape):
    return np.random.default_rng(shape).uniform(0, 9, (*shape, 4)).astype(np.float32)


@full
@pytest.mark.parametrize("centred", [0, 1])
def test_boxes_are_kept_for_each_class(centred):
    text = f"""(float[b, n, 4] boxes, float[b, c, n] scores, int64[1] most,
      float[1] iou, float[1] least) => (int64[k, 3] y) {{
      y = NonMaxSuppression<center_point_box = {centred}>(boxes, scores, most, iou, least) }}"""

    def feeds(boxes, scores, most, iou, least):
        limits = {"most": np.int64([most]), "iou": np.float32([iou]), "least": np.float32([least])}
        return {"boxes": np.float32(boxes), "scores": np.float32(scores), **limits}

    # The first two overlap by exactly a half, and the last has exactly the least score.
    edges = [[[0, 0, 2, 2], [0, 0, 2, 1], [7, 7, 8, 8]]], [[[3, 2, 1]]]
    assert_agrees(
        parse(text),
        feeds(boxes_of(2, 300), normal(2, 3, 300), 4, 0.3, 0),
        feeds(boxes_of(1, 70), normal(1, 2, 70), 2**63 - 1, 0.6, -9),
        feeds(boxes_of(1, 5), normal(1, 1, 5), 5, 0.5, 99),
        feeds(boxes_of(1, 0), normal(1, 1, 0), 5, 0.5, 0),
        feeds(*edges, 9, 0.5, 1),
    )
    unbounded = parse(text.replace("iou, least)", "iou)"))
    assert_agrees(unbounded, feeds(edges[0], [[[1, 0, -np.inf]]], 9, 0.5, 0))


@full
@pytest.mark.parametrize(
    "opset, attributes",
    [
        (10, "sampling_ratio = 2"),
        (16, "spatial_scale = 1.5"),
        (16, 'coordinate_transformation_mode = "output_half_pixel"'),
        (16, 'mode = "max", sampling_ratio = 3'),
    ],
)
def test_regions_are_pooled(opset, attributes):
    text = f"""(float[2, 35, h, w] x, float[k, 4] boxes, int64[k] owners) => (float[] y) {{
      y = RoiAlign<output_height = 3, output_width = 2, {attributes}>(x, boxes, owners) }}"""
    boxes = np.sort(boxes_of(12).reshape(12, 2, 2), 1).reshape(12, 4) * 2 - 4
    given = {"x": normal(2, 35, 8, 11), "boxes": boxes, "owners": np.arange(12) % 2}
    none = {"boxes": boxes[:0], "owners": given["owners"][:0]}
    assert_agrees(parse(text, opset), given, given | none)


@full
@pytest.mark.parametrize("corners", [0, 1])
@pytest.mark.parametrize("border", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_a_grid_may_reach_far_outside(mode, border, corners):
    text = f"""(float[n, c, h, w] x, float[n, a, b, 2] grid) => (float[n, c, a, b] y) {{
      y = GridSample<mode = "{mode}", padding_mode = "{border}", align_corners = {corners}>
        (x, grid) }}"""
    assert_agrees(parse(text, 20), {"x": normal(2, 3, 5, 7), "grid": 1.5 * normal(2, 9, 8, 2)})


@full
@pytest.mark.parametrize("order", [0, 1])
def test_distinct_values_come_with_their_places(order):
    text = f"""(float[n] x) => (float[k] y, int64[k] first, int64[n] which, int64[k] counts) {{
      y, first, which, counts = Unique<sorted = {order}>(x) }}"""
    assert_agrees(parse(text), *({"x": np.round(9 * normal(n)) + 99} for n in (5000, 1, 0)))


@full
def test_windows_fold_back_and_bend():
    text = """(float[n, 12, 15] columns, float[n, 4, 5, 6] x, float[n, 24, 3, 5] moves,
      float[n, 12, 3, 5] mask) => (float[n, 2, 5, 6] image, float[n, 6, 3, 5] y) {
      image = Col2Im<strides = [2, 1], pads = [1, 0, 1, 1], dilations = [1, 2]>
        (columns, sides, block)
      y = DeformConv<strides = [2, 1], pads = [1, 0, 1, 1], dilations = [1, 2], group = 2,
        offset_group = 2>(x, w, moves, bias, mask)
    }"""
    model = parse(text, 22, sides=[5, 6], block=[3, 2], w=normal(6, 2, 3, 2), bias=normal(6))
    shapes = {"columns": (12, 15), "x": (4, 5, 6), "moves": (24, 3, 5), "mask": (12, 3, 5)}
    assert_agrees(model, {name: normal(2, *shape) for name, shape in shapes.items()})
