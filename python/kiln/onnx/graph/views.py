"""Views, which cost no launch."""

from collections.abc import Sequence

import numpy as np

from ..errors import Invalid
from .sizes import Extent, Shape, count, larger
from .values import Value, constant, known_arrays, spell

VIEWS = ("reshape", "transpose", "broadcast", "slice", "windows", "concat")


def differ(a: Extent, b: Extent) -> bool:
    """Whether they are sure to."""
    return a != b and isinstance(a - b, int)


def with_extent(shape: Shape, axis: int, *extents: Extent) -> Shape:
    return (*shape[:axis], *extents, *shape[axis + 1 :])


def folded(x: Value, array: object) -> Value:
    result = constant(array, x.type)
    result.label = x.label
    return result


def reshape(x: Value, shape: Sequence[Extent]) -> Value:
    shape = tuple(shape)
    if differ(count(x.shape), count(shape)):
        raise Invalid(f"the shape {spell(x.shape)} cannot become {spell(shape)}")
    x = x.inputs[0] if x.op == "reshape" and count(x.inputs[0].shape) == count(x.shape) else x
    if shape == x.shape:
        return x
    if arrays := known_arrays([x], shape):
        return folded(x, arrays[0].reshape(np.array(shape, int)))
    return Value("reshape", x.type, shape, (x,), {"shape": shape})


def unsqueeze(x: Value, axis: int) -> Value:
    axis = x.axis(axis, 1)
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def along(x: Value, axis: int, rank: int) -> Value:
    """A vector, shaped to broadcast along one axis of a tensor of that rank."""
    return reshape(x, (count(x.shape), *[1] * (rank - axis - 1)))


def transpose(x: Value, axes: Sequence[int]) -> Value:
    order = [x.axis(axis) for axis in axes]
    if sorted(order) != list(range(x.rank)):
        raise Invalid(f"{list(axes)} is no order of {x.rank} axes")
    if x.op == "transpose":
        x, order = x.inputs[0], [x.options["axes"][axis] for axis in order]
    if order == sorted(order):
        return x
    if x.array is not None:
        return folded(x, x.array.transpose(order))
    shape = tuple(x.shape[axis] for axis in order)
    return Value("transpose", x.type, shape, (x,), {"axes": tuple(order)})


def move_axis(x: Value, source: int, target: int) -> Value:
    order = [axis for axis in range(x.rank) if axis != x.axis(source)]
    order.insert(x.axis(target), source)
    return transpose(x, order)


def broadcast(x: Value, shape: Sequence[Extent]) -> Value:
    shape = tuple(shape)
    if shape == x.shape:
        return x
    if arrays := known_arrays([x], shape):
        return folded(x, np.broadcast_to(arrays[0], np.array(shape, int)))
    return Value("broadcast", x.type, shape, (x,), {"shape": shape})


def filled(number: float, type: str, shape: Sequence[Extent]) -> Value:
    return broadcast(constant(number, type), shape)


def take_range(x: Value, axis: int, start: Extent, length: Extent, step: int = 1) -> Value:
    shape = with_extent(x.shape, axis, length)
    if (start, step, shape) == (0, 1, x.shape):
        return x
    if isinstance(start, int) and isinstance(length, int) and (arrays := known_arrays([x], shape)):
        return folded(x, arrays[0].take(start + step * np.arange(length), axis))
    options = {"axis": axis, "start": start, "count": length} | (
        {"step": step} if step != 1 else {}
    )
    return Value("slice", x.type, shape, (x,), options)


def flip(x: Value, axis: int) -> Value:
    return take_range(x, axis, larger(x.shape[axis] - 1, 0), x.shape[axis], -1)


def windows(x: Value, axis: int, size: int, step: int) -> Value:
    shape = (*with_extent(x.shape, axis, (x.shape[axis] - size) // step + 1), size)
    return Value("windows", x.type, shape, (x,), {"axis": axis, "size": size, "step": step})


def concat(parts: Sequence[Value], axis: int) -> Value:
    first = parts[0]
    axis = first.axis(axis)
    parts = [part for part in parts if part.shape[axis] != 0] or [first]
    shape = with_extent(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    for part in parts:
        others = with_extent(part.shape, axis, shape[axis])
        if part.type != first.type or part.rank != first.rank or any(map(differ, others, shape)):
            raise Invalid(
                f"{first.type} {spell(first.shape)} and {part.type} {spell(part.shape)} do not join"
            )
        shape = tuple(b if isinstance(b, int) else a for a, b in zip(shape, others, strict=True))
    if len(parts) == 1:
        return parts[0]
    if arrays := known_arrays(parts, shape):
        return constant(np.concatenate(arrays, axis), first.type)
    return Value("concat", first.type, shape, tuple(parts), {"axis": axis})
