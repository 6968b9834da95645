"""Pools. What Kiln's own do not cover is a reduction of window views."""

from collections.abc import Sequence

from ..graph.elementwise import add, cast, div, mul, step, sub, widened
from ..graph.indexing import pad, positions
from ..graph.reductions import lowest, reduce
from ..graph.sizes import Extent, count, larger, require, smaller
from ..graph.values import Value, call, takes
from ..graph.views import filled, reshape, take_range, windows
from .table import TRANSLATIONS, translates
from .window import AutoPad, Window

TRANSLATIONS.update(
    GlobalAveragePool=lambda x: reduce("mean", x, range(2, x.rank)),
    GlobalMaxPool=lambda x: reduce("max", x, range(2, x.rank)),
)


def has_pool_op(x: Value) -> bool:
    return x.rank <= 4 and takes("max_pool", x.type)


def window_views(x: Value, window: Window, filler: float, overhang: float | None = None) -> Value:
    """Adds an axis for each of the window's. `overhang` fills what rounding up adds."""
    steps = [window.steps(axis, extent) for axis, extent in enumerate(x.shape[2:])]
    for extent, n in zip(x.shape[2:], steps, strict=True):
        require(n - smaller(extent, 1), "its window is longer than an axis with its padding")
    sides = [window.padding(axis, extent) for axis, extent in enumerate(x.shape[2:])]
    x = pad(x, [0, 0, *(s[0] for s in sides)], [0, 0, *(s[1] for s in sides)], value=filler)
    needed = [
        larger(n - 1, 0) * window.strides[at] + window.reach(at) for at, n in enumerate(steps)
    ]
    extra = [larger(need - extent, 0) for need, extent in zip(needed, x.shape[2:], strict=True)]
    x = pad(x, [0] * x.rank, [0, 0, *extra], value=filler if overhang is None else overhang)
    for at, size in enumerate(window.size):
        x = windows(x, 2 + at, window.reach(at), window.strides[at])
        x = take_range(x, x.rank - 1, 0, size, window.dilations[at])
        x = take_range(x, 2 + at, 0, steps[at])
    return x


def over_windows(name: str, views: Value, window: Window) -> Value:
    return reduce(name, views, range(-len(window.size), 0), keeps=False)


def largest_places(x: Value, window: Window, is_column_major: bool) -> Value:
    views = window_views(x, window, lowest(x.type))
    shape, spatial = views.shape[: x.rank], x.shape[2:]
    tap = reduce("argmax", reshape(views, (*shape, count(views.shape[x.rank :]))), [-1], False)
    total = mul(add(mul(positions(shape, 0), shape[1]), positions(shape, 1)), count(spatial))
    for at in reversed(range(len(spatial))):
        offset = mul(step("fmod", tap, window.size[at]), window.dilations[at])
        start = sub(
            mul(positions(shape, 2 + at), window.strides[at]), window.padding(at, spatial[at])[0]
        )
        pitch: Extent = count(spatial[:at] if is_column_major else spatial[at + 1 :])
        total = add(total, mul(step("maximum", add(start, offset), 0), pitch))
        tap = step("quotient", tap, window.size[at])
    return total


@translates("MaxPool")
def max_pool(
    x: Value,
    *,
    outputs: int,
    kernel_shape: Sequence[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: Sequence[int] = (),
    pads: Sequence[int] = (),
    storage_order: int = 0,
    strides: Sequence[int] = (),
) -> list[Value]:
    window = Window(kernel_shape, strides, dilations, pads, auto_pad, bool(ceil_mode))
    window.check_rank(x)
    if has_pool_op(x):
        y = call("max_pool", x, **window.pool_options())
    else:
        y = over_windows("max", window_views(x, window, lowest(x.type)), window)
    return [y, largest_places(x, window, bool(storage_order))] if outputs > 1 else [y]


@translates("AveragePool")
def average_pool(
    x: Value,
    *,
    kernel_shape: Sequence[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    window = Window(kernel_shape, strides, dilations, pads, auto_pad, bool(ceil_mode))
    window.check_rank(x)
    if has_pool_op(x):
        counts_padding = bool(count_include_pad) or None
        return call("avg_pool", x, count_padding=counts_padding, **window.pool_options())
    wide = widened(x)
    counted = window_views(filled(1, wide.type, (1, 1, *x.shape[2:])), window, count_include_pad, 0)
    total = over_windows("sum", window_views(wide, window, 0), window)
    return cast(div(total, over_windows("sum", counted, window)), x.type)


def lp(x: Value, axes: range, p: int, keeps: bool) -> Value:
    if p in (1, 2):
        return reduce(f"l{p}", x, axes, keeps)
    total = reduce("sum", step("pow", step("abs", widened(x)), p), axes, keeps)
    return cast(step("pow", total, 1 / p), x.type)


@translates("LpPool")
def lp_pool(
    x: Value,
    *,
    kernel_shape: Sequence[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: Sequence[int] = (),
    p: int = 2,
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Value:
    window = Window(kernel_shape, strides, dilations, pads, auto_pad, bool(ceil_mode))
    window.check_rank(x)
    return lp(window_views(x, window, 0), range(-len(kernel_shape), 0), p, keeps=False)


@translates("GlobalLpPool")
def global_lp_pool(x: Value, *, p: int = 2) -> Value:
    return lp(x, range(2, x.rank), p, keeps=True)
