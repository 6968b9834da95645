"""Views, which cost no launch."""

from collections.abc import Sequence

import numpy as np

from ..errors import Invalid
from .sizes import Extent, Shape, count, format_shape, joint_shape, larger, require_broadcast
from .values import Value, call, check_shape, constant, known_arrays

# The most inputs that the generator's concat takes.
MOST_PARTS = 4096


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
    check_shape(shape)
    if x.op == "reshape" and count(x.inputs[0].shape) == count(x.shape):
        x = x.inputs[0]
    if shape == x.shape:
        return x
    result = call("reshape", x, shape=shape)
    if arrays := known_arrays(result):
        return folded(x, arrays[0].reshape(np.array(shape, int)))
    return result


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
    return call("transpose", x, axes=tuple(order))


def move_axis(x: Value, source: int, target: int) -> Value:
    order = [axis for axis in range(x.rank) if axis != x.axis(source)]
    order.insert(x.axis(target), source)
    return transpose(x, order)


def broadcast(x: Value, shape: Sequence[Extent]) -> Value:
    shape = tuple(shape)
    check_shape(shape)
    if shape == x.shape:
        return x
    result = call("broadcast", x, shape=shape)
    if arrays := known_arrays(result):
        return folded(x, np.broadcast_to(arrays[0], np.array(shape, int)))
    return result


def broadcast_with(x: Value, *others: Shape) -> Value:
    """What an elementwise op would make of x, beside tensors of those shapes."""
    shape = joint_shape(x.shape, *others)
    for other in others:
        require_broadcast(other, shape, "its shapes do not broadcast")
    return broadcast(x, shape)


def filled(number: float, type: str, shape: Sequence[Extent]) -> Value:
    return broadcast(constant(number, type), shape)


def take_range(x: Value, axis: int, start: Extent, length: Extent, step: int = 1) -> Value:
    if (start, length, step) == (0, x.shape[axis], 1):
        return x
    result = call(
        "slice", x, axis=axis, start=start, count=length, step=None if step == 1 else step
    )
    if isinstance(start, int) and isinstance(length, int) and (arrays := known_arrays(result)):
        return folded(x, arrays[0].take(start + step * np.arange(length), axis))
    return result


def flip(x: Value, axis: int) -> Value:
    return take_range(x, axis, larger(x.shape[axis] - 1, 0), x.shape[axis], -1)


def windows(x: Value, axis: int, size: int, step: int) -> Value:
    return call("windows", x, axis=axis, size=size, step=step)


def concat(parts: Sequence[Value], axis: int) -> Value:
    first = parts[0]
    axis = first.axis(axis)
    for part in parts:
        if (part.type, part.rank) != (first.type, first.rank):
            both = (f"{each.type} {format_shape(each.shape)}" for each in (first, part))
            raise Invalid(f"{' and '.join(both)} do not join")
    parts = [part for part in parts if part.shape[axis] != 0] or [first]
    if len(parts) == 1:
        return parts[0]
    if len(parts) > MOST_PARTS:
        starts = range(0, len(parts), MOST_PARTS)
        return concat([concat(parts[at : at + MOST_PARTS], axis) for at in starts], axis)
    result = call("concat", *parts, axis=axis)
    if arrays := known_arrays(result):
        return constant(np.concatenate(arrays, axis), first.type)
    return result
