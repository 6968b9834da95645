"""Broadcasting, when some extents are known only to a plan."""

from collections.abc import Sequence
from itertools import zip_longest

from ..errors import Invalid
from .sizes import Extent, Shape, Size, is_named, larger, names_in, smaller
from .values import Value, spell
from .views import broadcast


def joint_extent(a: Extent, b: Extent) -> Extent:
    if a == 1 or isinstance(b, int) and b != 1:
        return b
    if a == b or b == 1 or isinstance(a, int):
        return a
    # Two spellings of one size, as in a skip connection. The plan checks that they fit.
    if names_in(a) == names_in(b):
        return b if is_named(b) else a
    return larger(a, b) * smaller(smaller(a, b), 1)


def joint_shape(*shapes: Shape) -> Shape:
    result: list[Extent] = []
    for column in zip_longest(*map(reversed, shapes), fillvalue=1):
        if len({extent for extent in column if isinstance(extent, int)} - {1}) > 1:
            raise Invalid(f"the shapes {' and '.join(map(spell, shapes))} do not broadcast")
        extent: Extent = 1
        for other in column:
            extent = joint_extent(extent, other)
        result.insert(0, extent)
    return tuple(result)


def spelt_as(value: Value, shape: Sequence[Extent]) -> Value:
    """Gives its free extents the joint shape's spelling, since only equal shapes fuse."""
    pairs = zip(value.shape, shape[len(shape) - value.rank :], strict=True)
    return broadcast(value, [b if isinstance(a, Size) else a for a, b in pairs])
