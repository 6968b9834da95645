"""Makes chains of views and concatenations cost one copy at most."""

import numpy as np

from ..graph.elementwise import mul
from ..graph.indexing import gather
from ..graph.sizes import Extent, Shape, count
from ..graph.types import FLOATS, Array
from ..graph.values import MOST_AXES, MOST_GROWN, Value, call, constant
from ..graph.views import concat, flip, reshape, transpose
from .matching import with_halves_turned
from .rewriting import Uses, substituted

MOST_MOVES, LEAST_ROW = 8, 16


class Growth:
    """A rule that joins an earlier concatenation in place of its parts. A plan then puts that one
    inside the later one, so each part is written once."""

    def __init__(self) -> None:
        self._joined: dict[tuple[int, tuple[Value, ...]], Value] = {}

    def __call__(self, value: Value, uses: Uses) -> Value | None:
        if value.op != "concat":
            return None
        axis, parts, grown = value.options["axis"], value.inputs, None
        for added in range(1, min(len(parts) - 1, MOST_MOVES)):
            if first := self._joined.get((axis, parts[:-added])):
                grown = grown or concat([first, *parts[-added:]], axis)
            if last := self._joined.get((axis, parts[added:])):
                grown = grown or concat([*parts[:added], last], axis)
        self._joined[axis, parts] = grown or value
        return grown


def divides(part: Extent, whole: Extent) -> bool:
    return part == whole or isinstance(part, int) and whole // part * part == whole


def common_axes(before: Shape, after: Shape) -> list[list[Extent]] | None:
    """Each axis of `after`, as the pieces that the axes of `before` cut it into."""
    left = [extent for extent in before if extent != 1]
    pieces: list[list[Extent]] = []
    for extent in reversed(after):
        pieces.insert(0, [])
        while extent != 1:
            if not left or not (divides(left[-1], extent) or divides(extent, left[-1])):
                return None
            piece = left[-1] if divides(left[-1], extent) else extent
            pieces[0].insert(0, piece)
            extent = 1 if piece == extent else extent // piece
            left[-1:] = [] if piece == left[-1] else [left[-1] // piece]
    return None if left else pieces


def merging_last(value: Value, uses: Uses) -> Value | None:
    """Only merging axes can take a copy. After the transpose, it is one with any that follows."""
    merged = value.inputs[0] if value.op == "transpose" else None
    if not merged or merged.op != "reshape" or uses[merged] > 1 or 0 in merged.shape:
        return None
    pieces = common_axes(merged.inputs[0].shape, merged.shape)
    if not pieces or max(map(len, pieces)) < 2 or sum(map(len, pieces)) > MOST_AXES:
        return None
    split = reshape(merged.inputs[0], [piece for axis in pieces for piece in axis])
    firsts = [sum(map(len, pieces[:axis])) for axis in range(len(pieces))]
    order = [firsts[axis] + at for axis in value.options["axes"] for at in range(len(pieces[axis]))]
    return reshape(transpose(split, order), value.shape)


def swapped_halves(value: Value, uses: Uses) -> Value | None:
    """A rotation's concat(-second, first) is a view of both halves, times their signs."""
    x = with_halves_turned(value) if value.type in FLOATS and 0 < value.rank < MOST_AXES else None
    if not x:
        return None
    swapped = flip(reshape(x, (*x.shape[:-1], 2, x.shape[-1] // 2)), x.rank - 1)
    return reshape(mul(swapped, constant([[-1], [1]], x.type)), x.shape)


def with_planar_enlargements(outputs: list[Value]) -> list[Value]:
    """A convolution leaves its channels innermost, and an output has them in planes. If a resize
    lies between the two, its small side is the one to reorder."""

    def behind_steps(value: Value) -> Value:
        while value.kind == "elementwise":
            value = value.inputs[0]
        return value

    replacements = {}
    for resize in map(behind_steps, outputs):
        is_planar = resize.op in ("resize", "resample") and resize.options["layout"] == "chw"
        if is_planar and behind_steps(resize.inputs[0]).op in ("conv", "conv_transpose", resize.op):
            planes = call("permute", resize.inputs[0], axes=tuple(range(resize.rank)))
            replacements[resize] = resize.redone(planes)
    return substituted(outputs, replacements)


def has_rows(value: Value) -> bool:
    """Whether it is a batch of rows, along axes that are all fixed."""
    rows, length = count(value.shape[1:-1]), value.shape[-1] if value.rank >= 3 else 0
    if not isinstance(rows, int) or not isinstance(length, int):
        return False
    return 0 < rows <= MOST_GROWN and length >= LEAST_ROW


def moves_rows(value: Value) -> bool:
    """Whether it is a view that leaves the batch and each row as they are."""
    ends, options = (0, value.rank - 1), value.options
    if value.op not in ("reshape", "transpose", "slice", "concat") or options.get("axis") in ends:
        return False
    if value.op == "transpose" and (options["axes"][0], options["axes"][-1]) != ends:
        return False
    return isinstance(options.get("start", 0), int) and all(
        has_rows(each) and (each.shape[0], each.shape[-1]) == (value.shape[0], value.shape[-1])
        for each in value.inputs
    )


def is_row_gather(value: Value) -> bool:
    is_plain = value.op == "gather" and value.options == {"axis": 1}
    return is_plain and value.inputs[0].rank == 3 and value.inputs[1].op == "constant"


def rows_behind(value: Value, moves: int = MOST_MOVES) -> tuple[Value, Array]:
    """A tensor, and the number in it of each of the value's rows."""
    shape, options = np.array(value.shape[1:-1], int), value.options
    if is_row_gather(value):
        return value, np.asarray(value.inputs[1].array)
    goes_on = moves > 0 and moves_rows(value) and len(value.inputs) <= 2
    found = [rows_behind(each, moves - 1) for each in value.inputs] if goes_on else []
    if len({source for source, _ in found}) != 1:
        return value, np.arange(shape.prod()).reshape(shape)
    source, rows = found[0]
    if value.op == "concat":
        rows = np.concatenate([rows for _, rows in found], options["axis"] - 1)
    elif value.op == "slice":
        taken = options["start"] + options.get("step", 1) * np.arange(options["count"])
        rows = rows.take(taken, options["axis"] - 1)
    elif value.op == "transpose":
        rows = rows.transpose([axis - 1 for axis in options["axes"][1:-1]])
    return source, rows.reshape(shape)


def gathered_rows(value: Value, uses: Uses) -> Value | None:
    """Rolls, and the windows that are then cut from them, are one gather."""
    if value.op not in ("concat", "transpose") or not has_rows(value):
        return None
    source, rows = rows_behind(value)
    if source is value or value.op == "transpose" and not is_row_gather(source):
        return None
    source = source.inputs[0] if is_row_gather(source) else source
    flat = reshape(source, (source.shape[0], count(source.shape[1:-1]), source.shape[-1]))
    return gather(flat, constant(rows, "i32"), 1)
