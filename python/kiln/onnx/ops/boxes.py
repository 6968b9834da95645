"""The ops of detectors and warps: boxes, regions and grids."""

from typing import Literal

import numpy as np

from ..errors import Invalid, Unsupported
from ..graph.data_sizes import extents
from ..graph.elementwise import add, as_value, cast, div, mul, step, sub, where, widened
from ..graph.indexing import checked, gather, iota
from ..graph.layers import matmul
from ..graph.selections import selection_of
from ..graph.sizes import count, larger, require, require_equal, smaller
from ..graph.types import FLOATS
from ..graph.values import Value, call, elements, scalar
from ..graph.views import (
    along,
    broadcast,
    concat,
    filled,
    reshape,
    take_range,
    transpose,
    unsqueeze,
)
from .table import translates

# A runner reads only whole numbers. This many parts of 1 hold every f32 from 2^-17 to 1.
PARTS = 2.0**40
BORDERS = {"zeros": "zeros", "border": "replicate", "reflection": "reflect"}


def as_parameter(threshold: Value) -> object:
    if (number := scalar(threshold)) is not None:
        require(-int(not 0 <= number <= 1), "its iou_threshold is not from 0 to 1")
        return number
    (parts,) = extents(cast(mul(threshold, PARTS), "i64"), "iou_threshold")
    require(smaller(parts, int(PARTS) - parts), "its iou_threshold is not from 0 to 1")
    return elements(div(as_value(parts, "f32"), PARTS), "iou_threshold")[0]


@translates("NonMaxSuppression")
def non_max_suppression(
    boxes: Value,
    scores: Value,
    most: Value | None = None,
    iou_threshold: Value | None = None,
    score_threshold: Value | None = None,
    *,
    center_point_box: Literal[0, 1] = 0,
) -> Value:
    (batch, n, corners), (pictures, _, scored) = boxes.shape, scores.shape
    for a, b in ((corners, 4), (batch, pictures), (n, scored)):
        require_equal(a, b, "it takes boxes [b, n, 4] and scores [b, classes, n]")
    if center_point_box:
        centres, halves = take_range(boxes, 2, 0, 2), div(take_range(boxes, 2, 2, 2), 2)
        boxes = concat([sub(centres, halves), add(centres, halves)], 2)
    if score_threshold:
        scores = where(step("greater", scores, reshape(score_threshold, [])), scores, float("nan"))
    else:  # Kiln's op would drop a score of minus infinity.
        scores = step("maximum", scores, float(np.finfo(np.float32).min))
    capacity = smaller(larger(extents(most, "limit")[0], 0), n) if most else 0
    overlap = as_parameter(iou_threshold) if iou_threshold else 0
    kept = call("nms", unsqueeze(boxes, 1), scores, capacity=capacity, iou_threshold=overlap)
    chosen = selection_of(step("greater_equal", kept, 0))
    numbers = gather(reshape(kept, [count(kept.shape)]), chosen.places, 0)
    owners = transpose(take_range(chosen.coordinates, 0, 0, 2), (1, 0))
    return concat([owners, unsqueeze(cast(numbers, "i64"), 1)], 1)


@translates("RoiAlign")
def roi_align(
    x: Value,
    boxes: Value,
    owners: Value,
    *,
    opset: int,
    coordinate_transformation_mode: Literal["half_pixel", "output_half_pixel", ""] = "",
    mode: Literal["avg", "max"] = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1,
) -> Value:
    if (x.rank, boxes.rank, owners.rank) != (4, 2, 1):
        raise Invalid("it takes maps [n, c, h, w], boxes [count, 4] and a list of their maps")
    require_equal(boxes.shape[1], 4, "a box has four numbers")
    require_equal(boxes.shape[0], owners.shape[0], "it needs a map's index for each box")
    pooled = call(
        "roi_align",
        widened(x),
        widened(boxes),
        checked(owners, x.shape[0]),
        size=(output_height, output_width),
        samples=sampling_ratio,
        combine=mode.replace("avg", "mean"),
        half_pixel=opset >= 16 and coordinate_transformation_mode != "output_half_pixel",
        scale=spatial_scale,
    )
    return cast(pooled, x.type)


@translates("GridSample")
def grid_sample(
    x: Value,
    grid: Value,
    *,
    align_corners: int = 0,
    mode: Literal["nearest", "linear", "cubic", "bilinear", "bicubic"] = "linear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
) -> Value:
    if x.rank > 5:
        raise Unsupported("with more than three spatial axes")
    if x.rank != grid.rank or x.rank < 3:
        raise Invalid("its maps and its grid must have the same spatial axes")
    require_equal(grid.shape[-1], x.rank - 2, "its grid needs a coordinate for each spatial axis")
    require_equal(grid.shape[0], x.shape[0], "its inputs' batches differ")
    maps = widened(x) if x.type in FLOATS or x.type[1:] in ("8", "16", "ool") else cast(x, "f64")
    points = reshape(cast(grid, maps.type), [grid.shape[0], count(grid.shape[1:-1]), x.rank - 2])
    options = {"border": BORDERS[padding_mode], "align_corners": bool(align_corners)}
    sampled = call("grid_sample", maps, points, filter=mode.removeprefix("bi"), **options)
    return cast(reshape(sampled, x.shape[:2] + grid.shape[1:-1]), x.type)


@translates("AffineGrid")
def affine_grid(matrices: Value, size: Value, *, align_corners: int = 0) -> Value:
    batch, _, *sides = extents(size, "size")
    wide, columns = widened(matrices), []
    for axis, side in reversed(list(enumerate(sides))):
        doubled = cast(add(mul(iota(side), 2), 1 - align_corners), wide.type)
        line = sub(div(doubled, larger(side - align_corners, 1)), 1)
        columns.append(unsqueeze(broadcast(along(line, axis, len(sides)), sides), -1))
    points = concat([*columns, filled(1, wide.type, [*sides, 1])], -1)
    moved = matmul(
        reshape(points, [count(tuple(sides)), len(sides) + 1]), transpose(wide, (0, 2, 1))
    )
    return cast(reshape(moved, [batch, *sides, len(sides)]), matrices.type)
