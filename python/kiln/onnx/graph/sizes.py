"""Sizes, and what an op's definition demands of them."""

import math
from functools import partial

from ..errors import Invalid
from ..names import printable
from .generator import Extent, Shape, Size, ask, ask_once, combine, current

__all__ = ["Extent", "Shape", "Size"]

MOST_MESSAGE = 250

smaller = partial(combine, "min")
larger = partial(combine, "max")
less = partial(combine, "less")
gate = partial(combine, "gate")


def named(name: str) -> Size:
    size: Size = ask("named", name)
    return size


def least(size: Extent) -> float:
    """A bound, which may be infinite."""
    return float(ask("least", size))


def magnitude(size: Extent) -> Extent:
    return larger(size, -size)


def ceil_divide(a: Extent, b: Extent) -> Extent:
    if isinstance(b, Size):
        return -(-a // b)
    return (a + b - 1) // b if b > 0 else ceil_divide(-a, -b)


def count(shape: Shape) -> Extent:
    total: Extent = math.prod(shape)  # type: ignore[arg-type,unused-ignore]
    return total


def joint_shape(*shapes: Shape) -> Shape:
    """What the shapes broadcast to, if they do."""
    shape: Shape = ask_once("broadcast", shapes)
    return shape


def format_shape(shape: Shape) -> str:
    return f"[{', '.join(map(str, shape))}]"


def require(size: Extent, message: str) -> None:
    """The size must not be negative. If only a plan can tell, it fails with the node's name."""
    if isinstance(size, int) and size < 0:
        raise Invalid(message)
    if least(size) < 0:
        session = current.get()
        text = printable(f"{session.place}: {message}", MOST_MESSAGE)
        session.frame.checks.setdefault(gate(session.frame.guard, size), text)


def require_equal(a: Extent, b: Extent, message: str) -> None:
    require(-magnitude(a - b), message)


def require_shape(shape: Shape, wanted: Shape, what: str) -> None:
    require(-abs(len(shape) - len(wanted)), f"its {what} should have {len(wanted)} axes")
    for extent, other in zip(shape, wanted, strict=True):
        require_equal(extent, other, f"the shape of its {what} does not fit the other inputs")


class Pinned(Exception):
    """An op has found the one extent that a free dimension can have. The import starts again."""


def pin(size: Extent, extent: int) -> None:
    """It must have this extent. An input's free dimension then gets it for good."""
    session = current.get()
    if size in session.dimensions and session.frame.guard == 1 and not session.frame.outer:
        raise Pinned(size, extent)
    require_equal(size, extent, f"an axis of its caches should be {extent}")


def require_broadcast(shape: Shape, to: Shape, message: str) -> None:
    """Each extent must be 1 or the one that `to` has there."""
    require(len(to) - len(shape), message)
    for extent, wanted in zip(reversed(shape), reversed(to), strict=False):
        require(-smaller(magnitude(extent - wanted), magnitude(extent - 1)), message)
