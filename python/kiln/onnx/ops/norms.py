"""Normalisations."""

from typing import Literal

from ..graph.elementwise import add, cast, div, mul, rounded_once, step, sub, where, widened
from ..graph.indexing import pad
from ..graph.layers import norm
from ..graph.reductions import reduce
from ..graph.sizes import Extent, count, require_broadcast, require_equal
from ..graph.values import Value, is_zeros
from ..graph.views import along, reshape, windows
from .table import translates


def normalised(op: str, x: Value, rows: tuple[Extent, ...], epsilon: float) -> Value:
    """`rows` is the shape whose last axis is normalised."""
    return reshape(norm(op, reshape(x, rows), epsilon), x.shape)


def rows_from(x: Value, axis: int) -> tuple[Extent, ...]:
    return (*x.shape[: x.axis(axis)], count(x.shape[axis:]))


def fitted(weights: Value, x: Value) -> Value:
    require_broadcast(weights.shape, x.shape, "its scale or bias does not broadcast to its input")
    return weights


def moments(x: Value, axes: list[int]) -> tuple[Value, Value]:
    mean = reduce("mean", x, axes)
    centred = sub(x, mean)
    return mean, reduce("mean", mul(centred, centred), axes)


def by_channel(x: Value, scale: Value, bias: Value) -> Value:
    wide, axis = widened(x), min(1, x.rank - 1)
    for each in (scale, bias):
        require_equal(
            count(each.shape), x.shape[axis], "it needs a scale and a bias for each channel"
        )
    scale, bias = (along(cast(each, wide.type), axis, x.rank) for each in (scale, bias))
    return cast(add(mul(wide, scale), bias), x.type)


@translates("BatchNormalization")
def batch_norm(
    x: Value,
    scale: Value,
    bias: Value,
    mean: Value,
    variance: Value,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> list[Value]:
    wide = widened(x)
    used = [cast(each, wide.type) for each in (mean, variance)]
    running = []
    if training_mode:
        others = [axis for axis in range(x.rank) if axis != 1]
        seen = [reshape(each, mean.shape) for each in moments(wide, others)]
        for old, new in zip(used, seen, strict=True):
            running.append(cast(add(mul(old, momentum), mul(new, 1 - momentum)), mean.type))
        used = seen
    factor = div(cast(scale, wide.type), step("sqrt", add(used[1], epsilon)))
    return [by_channel(x, factor, sub(cast(bias, wide.type), mul(used[0], factor))), *running]


@translates("LayerNormalization")
def layer_norm(
    x: Value,
    scale: Value,
    bias: Value | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: Literal[1] = 1,
) -> tuple[Value, Value, Value]:
    y = mul(normalised("layer_norm", x, rows_from(x, axis), epsilon), fitted(scale, x))
    mean, variance = moments(cast(x, "f32"), list(range(x.axis(axis), x.rank)))
    y = add(y, fitted(bias, x)) if bias else y
    return y, mean, div(1, step("sqrt", add(variance, epsilon)))


@translates("RMSNormalization")
def rms_norm(
    x: Value, scale: Value, *, axis: int = -1, epsilon: float = 1e-5, stash_type: Literal[1] = 1
) -> Value:
    y = normalised("rms_norm", x, rows_from(x, axis), epsilon)
    return mul(cast(y, scale.type), fitted(scale, x))


@translates("InstanceNormalization")
def instance_norm(x: Value, scale: Value, bias: Value, *, epsilon: float = 1e-5) -> Value:
    y = normalised("layer_norm", x, (*x.shape[:2], count(x.shape[2:])), epsilon)
    scaled = by_channel(y, scale, bias)
    # PyTorch writes a group norm as an instance norm that scales nothing.
    is_plain = is_zeros(bias) and scale.op == "constant" and is_zeros(sub(scale, 1))
    return y if is_plain else scaled


@translates("GroupNormalization")
def group_norm(
    x: Value,
    scale: Value,
    bias: Value,
    *,
    opset: int,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: Literal[1] = 1,
) -> Value:
    require_equal(x.shape[1] % num_groups, 0, "its groups do not divide its channels")
    rows = (x.shape[0], num_groups, x.shape[1] // num_groups * count(x.shape[2:]))
    y = normalised("layer_norm", x, rows, epsilon)
    if opset >= 21:
        return by_channel(y, scale, bias)
    return reshape(by_channel(reshape(y, rows), scale, bias), x.shape)


@translates("LpNormalization")
@rounded_once
def lp_norm(x: Value, *, axis: int = -1, p: Literal[1, 2] = 2) -> Value:
    length = reduce(f"l{p}", x, [axis])
    return where(step("equal", length, 0), 0, div(x, length))


@translates("LRN")
def local_response_norm(
    x: Value, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1
) -> Value:
    wide, rest = widened(x), [0] * (x.rank - 2)
    padded = pad(wide, [0, (size - 1) // 2, *rest], [0, size // 2, *rest])
    energy = reduce("sum_square", windows(padded, 1, size, 1), [-1], keeps=False)
    return cast(div(wide, step("pow", add(mul(energy, alpha / size), bias), beta)), x.type)
