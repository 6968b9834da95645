"""Ops that arrange the same elements in another shape."""

from collections.abc import Sequence
from typing import Literal

from ..errors import Invalid, Unsupported
from ..graph import views
from ..graph.data_sizes import extents
from ..graph.sizes import (
    Extent,
    Size,
    count,
    gate,
    larger,
    less,
    magnitude,
    require,
    require_equal,
    smaller,
)
from ..graph.values import Value, numbers
from ..graph.views import broadcast, broadcast_with, reshape
from .table import translates


def given_axes(tensor: Value | None, attribute: Sequence[int] | None) -> Sequence[int] | None:
    """Later opsets moved the axes from an attribute to an input."""
    return numbers(tensor, "list of axes") if tensor else attribute


def shape_from_data(x: Value, wanted: list[Extent], allowzero: int) -> list[Extent]:
    """Any extent may turn out to be 0 for the input's, or -1 for the rest."""
    for at, extent in enumerate(wanted):
        require(extent + 1, "an extent of its shape is below -1")
        if not allowzero and at < x.rank:
            wanted[at] = extent + gate(1 - less(0, magnitude(extent)), x.shape[at])
    are_open = [less(extent, 0) for extent in wanted]
    require(1 - sum(are_open), "only one extent may be -1")
    rest = count(tuple(map(magnitude, wanted)))
    pairs = zip(wanted, are_open, strict=True)
    return [larger(n, 0) + gate(is_open, count(x.shape) // larger(rest, 1)) for n, is_open in pairs]


@translates("Reshape")
def reshape_to(x: Value, shape: Value, *, allowzero: int = 0) -> Value:
    wanted = extents(shape, "shape")
    if shape.array is None:
        return reshape(x, shape_from_data(x, wanted, allowzero))
    for at, extent in enumerate(wanted):
        # A plan would have to read these as ONNX's 0 and -1, which no exporter means by them.
        if isinstance(extent, Size):
            require(extent, "an extent of its shape is negative")
            if not allowzero and at < x.rank:
                is_kept = smaller(extent, 1) - smaller(x.shape[at], 1)
                require(is_kept, "a free extent of its shape is 0, which stands for the input's")
    wanted = [x.shape[at] if n == 0 and not allowzero else n for at, n in enumerate(wanted)]
    if wanted.count(-1) > 1:
        raise Invalid("only one extent may be -1")
    if -1 in wanted:
        rest = count(tuple(extent for extent in wanted if extent != -1))
        wanted[wanted.index(-1)] = count(x.shape) // rest
    return reshape(x, wanted)


@translates("Flatten")
def flatten(x: Value, *, axis: int = 1) -> Value:
    axis = axis if axis == x.rank else x.axis(axis)
    return reshape(x, (count(x.shape[:axis]), count(x.shape[axis:])))


@translates("Squeeze")
def squeeze(x: Value, which: Value | None = None, *, axes: Sequence[int] | None = None) -> Value:
    if not (axes := given_axes(which, axes)):
        if any(isinstance(extent, Size) for extent in x.shape):
            raise Unsupported("with no axes, of a tensor with free dimensions, which --dim can fix")
        axes = [axis for axis, extent in enumerate(x.shape) if extent == 1]
    dropped = [x.axis(axis) for axis in axes]
    for axis in dropped:
        require_equal(x.shape[axis], 1, f"the extent of axis {axis} is not 1")
    return reshape(x, [extent for axis, extent in enumerate(x.shape) if axis not in dropped])


@translates("Unsqueeze")
def unsqueeze(x: Value, which: Value | None = None, *, axes: Sequence[int] | None = None) -> Value:
    axes, shape = given_axes(which, axes) or (), list(x.shape)
    for axis in sorted(x.axis(axis, len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return reshape(x, shape)


@translates("Transpose")
def transpose(x: Value, *, perm: Sequence[int] = ()) -> Value:
    return views.transpose(x, perm or range(x.rank)[::-1])


@translates("Concat")
def concat(*parts: Value, axis: int) -> Value:
    return views.concat(parts, axis)


@translates("Expand")
def expand(x: Value, shape: Value) -> Value:
    return broadcast_with(x, tuple(extents(shape, "shape")))


@translates("Tile")
def tile(x: Value, repeats: Value) -> Value:
    apart: list[Extent] = []
    repeated: list[Extent] = []
    pairs = list(zip(extents(repeats, "list of repeats"), x.shape, strict=True))
    for times, extent in pairs:
        apart += [1] * (times != 1) + [extent] * (extent != 1)
        repeated += [times] * (times != 1) + [extent] * (extent != 1)
    return reshape(broadcast(reshape(x, apart), repeated), [count(pair) for pair in pairs])


@translates("DepthToSpace")
def depth_to_space(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    (n, c, h, w), side = x.shape, blocksize
    require_equal(c % (side * side), 0, "its channels do not fill whole blocks")
    c = c // (side * side)
    if mode == "DCR":
        blocks = views.transpose(reshape(x, (n, side, side, c, h, w)), (0, 3, 4, 1, 5, 2))
    else:
        blocks = views.transpose(reshape(x, (n, c, side, side, h, w)), (0, 1, 4, 2, 5, 3))
    return reshape(blocks, (n, c, h * side, w * side))


@translates("SpaceToDepth")
def space_to_depth(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    (n, c, h, w), side = x.shape, blocksize
    require_equal(h % side + w % side, 0, "its height and width do not hold whole blocks")
    blocks = reshape(x, (n, c, h // side, side, w // side, side))
    order = (0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4)
    return reshape(views.transpose(blocks, order), (n, c * side * side, h // side, w // side))
