"""Normalisations."""

from typing import Literal

from ..graph.elementwise import add, cast, div, mul, step, sub, where, widened
from ..graph.indexing import pad
from ..graph.layers import norm
from ..graph.reductions import reduce
from ..graph.sizes import Extent, count
from ..graph.values import Value
from ..graph.views import along, reshape, windows
from .table import translates


def normalised(name: str, x: Value, leading: tuple[Extent, ...], epsilon: float) -> Value:
    rows = reshape(x, (*leading, count(x.shape) // count(leading)))
    return reshape(norm(name, rows, epsilon), x.shape)


def moments(x: Value, axes: list[int]) -> tuple[Value, Value]:
    mean = reduce("mean", x, axes)
    centred = sub(x, mean)
    return mean, reduce("mean", mul(centred, centred), axes)


def by_channel(x: Value, scale: Value, bias: Value) -> Value:
    scale, bias = (along(cast(each, x.type), min(1, x.rank - 1), x.rank) for each in (scale, bias))
    return add(mul(x, scale), bias)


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
    y = mul(normalised("layer_norm", x, x.shape[: x.axis(axis)], epsilon), scale)
    mean, variance = moments(cast(x, "f32"), list(range(x.axis(axis), x.rank)))
    return add(y, bias) if bias else y, mean, div(1, step("sqrt", add(variance, epsilon)))


@translates("RMSNormalization")
def rms_norm(
    x: Value, scale: Value, *, axis: int = -1, epsilon: float = 1e-5, stash_type: Literal[1] = 1
) -> Value:
    return mul(cast(normalised("rms_norm", x, x.shape[: x.axis(axis)], epsilon), scale.type), scale)


@translates("InstanceNormalization")
def instance_norm(x: Value, scale: Value, bias: Value, *, epsilon: float = 1e-5) -> Value:
    return by_channel(normalised("layer_norm", x, x.shape[:2], epsilon), scale, bias)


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
    y = normalised("layer_norm", x, (x.shape[0], num_groups), epsilon)
    if opset >= 21:
        return by_channel(y, scale, bias)
    groups = reshape(y, (x.shape[0], num_groups, count(x.shape[1:]) // num_groups))
    return reshape(by_channel(groups, scale, bias), x.shape)


@translates("LpNormalization")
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
