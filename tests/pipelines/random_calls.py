"""Draws calls of every built-in op and view. Some are wrong on purpose."""

import math
from typing import NamedTuple

from kiln.onnx.graph.generator import describe


class MayBeFree(int):
    """An option's number that a pipeline could leave to its plan."""


class Fixed(int):
    """An extent that a pipeline must state."""


class Call(NamedTuple):
    shapes: list
    options: dict
    types: tuple = ()
    """Those of the first inputs. The others take the last of them, or the op's usual one."""


def extent(rng):
    return rng.choice([0, 1, 1, 2, 3, 3, 4, 5, 7, 12])


def shape(rng, least_rank=0, most_rank=4):
    return [extent(rng) for _ in range(rng.randint(least_rank, most_rank))]


def nearly(rng, extents):
    """Now and then one of them is off."""
    return [extent(rng) if rng.random() < 0.04 else each for each in extents]


def narrowed(rng, extents):
    """A shape that mostly broadcasts to those."""
    kept = extents[rng.choice([0, rng.randint(0, len(extents))]) :]
    return nearly(rng, [1 if rng.random() < 0.25 else each for each in kept])


def free(numbers):
    return [MayBeFree(number) for number in numbers]


def axis(rng, extents):
    if not extents or rng.random() < 0.05:
        return rng.choice([len(extents), -len(extents) - 1])
    return rng.randrange(-len(extents), len(extents))


def extent_at(extents, axis):
    return extents[axis] if -len(extents) <= axis < len(extents) else 1


def axes(rng, extents):
    if rng.random() < 0.2:
        return rng.choice(["all", "none"])
    return [axis(rng, extents) for _ in range(rng.randint(0, 2))]


def some(rng, **options):
    return {name: value for name, value in options.items() if rng.random() < 0.6}


def flag(rng):
    return rng.random() < 0.5


def elementwise(rng, input_count, **fields):
    whole = shape(rng)
    return Call([narrowed(rng, whole) for _ in range(input_count)], {}, **fields)


def cast(rng):
    return Call([shape(rng)], {"output": rng.choice(["u8", "f16", "i32"])})


def reduction(rng):
    x = shape(rng)
    return Call([x], {"axes": axes(rng, x), "keep_dims": flag(rng), "allow_empty": flag(rng)})


def softmax(rng):
    x = shape(rng)
    return Call([x], some(rng, axes=[axis(rng, x)]))


def reverse(rng):
    x = shape(rng)
    return Call([x], {"axes": axes(rng, x)})


def permute(rng):
    x = shape(rng)
    order = [place - len(x) * flag(rng) for place in rng.sample(range(len(x)), len(x))]
    return Call([x], some(rng, axes=nearly(rng, order)))


def pad(rng):
    x = shape(rng)
    before, after = (free(rng.randint(0, 3) for _ in x) for _ in range(2))
    if rng.random() < 0.05:
        before.append(1)
    mode = rng.choice(["constant", "replicate", "reflect", "symmetric"])
    return Call([x], some(rng, before=before, after=after, mode=mode))


def matmul(rng):
    batch, (m, k, n) = shape(rng, 0, 2), shape(rng, 3, 3)
    a = [k] if rng.random() < 0.2 else [*narrowed(rng, batch), m, k]
    b = [k] if rng.random() < 0.2 else [*narrowed(rng, batch), k, n]
    return Call([a, nearly(rng, b)], {})


def per_axis(rng, count, least, most):
    return free(rng.randint(least, most) for _ in range(rng.choice([1, count])))


def sliding(rng, channels, takes_same=True):
    """An input, its count of spatial axes, and the options that every window has."""
    count = rng.randint(1, 2)
    spatial = shape(rng, count, count)
    options = some(rng, stride=per_axis(rng, count, 1, 3), dilation=per_axis(rng, count, 1, 2))
    if takes_same and rng.random() < 0.25:
        options["same"] = rng.choice(["upper", "lower"])
    elif flag(rng):
        options["padding"] = per_axis(rng, rng.choice([count, 2 * count]), 0, 4)
    if flag(rng):
        return [extent(rng), *spatial, channels], count, options | {"layout": "nhwc"}
    return [extent(rng), channels, *spatial], count, options


def conv(rng):
    groups, inputs, outputs = rng.randint(1, 3), extent(rng), extent(rng)
    x, count, options = sliding(rng, groups * inputs)
    weights = [groups * outputs, inputs, *(rng.randint(1, 3) for _ in range(count))]
    return Call([x, nearly(rng, weights)], options | {"groups": groups})


def conv_transpose(rng):
    groups, inputs, outputs = rng.randint(1, 3), extent(rng), extent(rng)
    x, count, options = sliding(rng, groups * inputs, takes_same=False)
    weights = [groups * inputs, outputs, *(rng.randint(1, 3) for _ in range(count))]
    options |= some(rng, output_padding=per_axis(rng, count, 0, 1))
    return Call([x, nearly(rng, weights)], options | {"groups": groups})


def pool(rng):
    x, count, options = sliding(rng, extent(rng))
    return Call([x], options | {"window": per_axis(rng, count, 1, 4), "ceil": flag(rng)})


def norm(rng, weight_count):
    x = shape(rng)
    return Call([x, *(narrowed(rng, x) for _ in range(weight_count))], {})


def attention(rng, has_mask=False):
    batch, (queries, keys, depth, width) = shape(rng, 0, 2), shape(rng, 4, 4)
    matrices = [(queries, depth), (keys, depth), (keys, width)]
    shapes = [[*narrowed(rng, batch), *nearly(rng, matrix)] for matrix in matrices]
    if has_mask:
        shapes.append(narrowed(rng, [*batch, queries, keys]))
    return Call(shapes, some(rng, causal=flag(rng)))


def image(rng, *last_axes, **options):
    """`last_axes` are those of each further input."""
    batch, (height, width, channels) = shape(rng, 0, 2), shape(rng, 3, 3)
    layout = rng.choice(["hwc", "chw"])
    pixels = [height, width, channels] if layout == "hwc" else [channels, height, width]
    first = [height, width] if rng.random() < 0.2 else [*batch, *pixels]
    others = [[*narrowed(rng, batch), *nearly(rng, last)] for last in last_axes]
    return Call([first, *others], options | {"layout": layout})


def filtering(rng, *weights):
    """Called directly, a filter takes no batch of weights."""
    call = image(rng)
    return call._replace(shapes=[*call.shapes, *weights])


def size(rng):
    return free(shape(rng, 1, 2))


def resize(rng):
    if flag(rng):
        return image(rng, size=size(rng))
    return image(rng, scale=[rng.choice([0.25, 0.5, 1.5, 3.0]) for _ in range(2)])


def yuv_to_rgb(rng):
    batch, (height, width) = shape(rng, 0, 2), shape(rng, 2, 2)
    chroma = nearly(rng, [(height + 1) // 2, (width + 1) // 2])
    options = {"layout": rng.choice(["hwc", "chw"])}
    if flag(rng):
        return Call([[*batch, height, width], [*narrowed(rng, batch), *chroma, 2]], options)
    length = height * (width + 1) + 2 * math.prod(chroma)
    return Call([[*batch, *nearly(rng, [length])]], options | {"size": free([height, width])})


def gather(rng):
    data = shape(rng, 1)
    return Call([data, shape(rng, 0, 3)], some(rng, axis=axis(rng, data)), ("f32", "i32"))


def in_blocks(rng):
    """The length of a column, the shapes of the codes and the scales, and the options."""
    n, blocks, bits, block = extent(rng), extent(rng), rng.choice([4, 8]), rng.choice([16, 32])
    shapes = [[n, blocks * block * bits // 8], *[[n, blocks]] * rng.randint(1, 2)]
    length = max(blocks * block - rng.randrange(block), 0)
    return length, [nearly(rng, each) for each in shapes], {"bits": bits, "block": block}


def matmul_nbits(rng):
    length, weights, options = in_blocks(rng)
    return Call([[*shape(rng, 0, 2), length], *weights], options, ("f32", "u8", "f32"))


def gather_nbits(rng):
    _, (codes, *others), options = in_blocks(rng)
    return Call([codes, shape(rng, 0, 2), *others], options, ("u8", "i32", "f32"))


def top_k(rng):
    x = shape(rng, 1)
    along = axis(rng, x)
    k = MayBeFree(rng.randint(0, extent_at(x, along) + 1))
    return Call([x], {"axis": along, "k": k}, (rng.choice(["f32", "i64"]),))


def cumsum(rng):
    x = shape(rng, 1)
    return Call([x], some(rng, axis=axis(rng, x), reverse=flag(rng)))


def compact(rng):
    mask = shape(rng, 1, 3)
    return Call([nearly(rng, mask) + shape(rng, 0, 1), mask], {}, ("f32", "bool"))


def nms(rng):
    batch, count = shape(rng, 0, 2), extent(rng)
    shapes = [[*narrowed(rng, batch), *nearly(rng, last)] for last in ([count, 4], [count])]
    return Call(shapes, some(rng, capacity=MayBeFree(extent(rng))))


def reshape(rng):
    x = shape(rng)
    extents = rng.sample(x, len(x))
    cut = rng.randint(0, len(x))
    extents = nearly(rng, [math.prod(extents[:cut]), *extents[cut:]])
    extents = free(extents)
    if flag(rng):
        extents[rng.randrange(len(extents))] = -1
    return Call([x], {"shape": extents})


def broadcast(rng):
    whole = shape(rng)
    return Call([narrowed(rng, whole)], {"shape": free(whole)})


def slice_view(rng):
    x = shape(rng, 1)
    along = axis(rng, x)
    length = extent_at(x, along)
    start, count = MayBeFree(rng.randint(-length, length)), MayBeFree(rng.randint(0, length // 2))
    options = some(rng, start=start, count=count, step=rng.choice([-2, -1, 1, 2, 3]))
    return Call([x], options | {"axis": along})


def windows(rng):
    x = shape(rng, 1)
    along = axis(rng, x)
    width = MayBeFree(rng.randint(0, extent_at(x, along) + 1))
    return Call([x], {"axis": along, "size": width} | some(rng, step=MayBeFree(rng.randint(1, 3))))


def move_axis(rng):
    x = shape(rng)
    return Call([x], {"from": axis(rng, x), "to": axis(rng, x)})


def pick(rng):
    x = shape(rng)
    shapes = [[rng.choice([each, extent(rng)]) for each in x] for _ in range(rng.randint(1, 3))]
    return Call(shapes, {"index": MayBeFree(rng.randint(0, len(shapes)))})


def cached_attention(rng):
    batch, count, past, shared = extent(rng), extent(rng), extent(rng), rng.randint(1, 3)
    head, heads = Fixed(rng.choice([4, 6])), shared * rng.randint(1, 3)
    cache = [batch, Fixed(shared), past, head]
    further = [[batch, count, Fixed(4)], [batch, Fixed(heads), count, past + count], [Fixed(heads)]]
    shapes = [[batch, count, Fixed(heads + 2 * shared), head], cache, nearly(rng, cache), [batch]]
    shapes += [nearly(rng, each) for each in further if rng.random() < 0.5]
    return Call(shapes, {}, ("f32", "f32", "f32", "i32", "f32")[: len(shapes)])


def concat(rng):
    x = shape(rng, 1)
    along = axis(rng, x)
    shapes = [nearly(rng, x) for _ in range(rng.randint(1, 3))]
    for each in shapes:
        each[along % len(x)] = extent(rng)
    return Call(shapes, {"axis": along})


def scatter(rng):
    batch, (n, width, count) = shape(rng, 0, 2), shape(rng, 3, 3)
    shapes = [[*batch, n, width], [*narrowed(rng, batch), count], nearly(rng, [count, width])]
    return Call(shapes, {}, ("f32", "i64", "f32"))


def gather_along(rng):
    x = shape(rng, 1)
    return Call([x, [*narrowed(rng, x[:-1]), extent(rng)]], {}, ("f32", "i64"))


def recurrent(rng):
    (steps, rows), ways, hidden = (
        shape(rng, 2, 2),
        Fixed(rng.randint(1, 2)),
        Fixed(rng.randint(1, 4)),
    )
    shapes = [[steps, rows, ways, 3 * hidden], [ways, hidden, 3 * hidden], [ways, rows, hidden]]
    return Call([nearly(rng, shapes[0]), *shapes[1:]], {"cell": "gru"})


def grid_sample(rng):
    sides = shape(rng, 1, 3)
    return Call([[*shape(rng, 1, 2), *sides], [extent(rng), Fixed(len(sides))]], {})


def roi_align(rng):
    count = extent(rng)
    shapes = [shape(rng, 4, 4), [count, 4], nearly(rng, [count])]
    return Call(shapes, {"size": size(rng)}, ("f32", "f32", "i64"))


BY_KIND = {"reduce": reduction, "softmax": softmax}

BY_NAME = {
    "cast": cast,
    "where": lambda rng: elementwise(rng, 3, types=("bool", "f32")),
    "copy": lambda rng: Call([shape(rng)], {}),
    "reverse": reverse,
    "permute": permute,
    "pad": pad,
    "matmul": matmul,
    "conv": conv,
    "conv_transpose": conv_transpose,
    "max_pool": pool,
    "avg_pool": pool,
    "layer_norm": lambda rng: norm(rng, 2),
    "rms_norm": lambda rng: norm(rng, 1),
    "group_norm": lambda rng: norm(rng, 2)._replace(options=some(rng, groups=rng.randint(1, 3))),
    "attention": attention,
    "masked_attention": lambda rng: attention(rng, has_mask=True),
    "resize": resize,
    "resample": lambda rng: image(rng, size=size(rng)),
    "letterbox": lambda rng: image(rng, size=size(rng)),
    "warp": lambda rng: image(rng, [rng.randint(2, 3), 3], **some(rng, size=size(rng))),
    "remap": lambda rng: image(rng, [extent(rng), extent(rng), 2]),
    "crop_resize": lambda rng: image(rng, [4], size=size(rng)),
    "filter": lambda rng: filtering(rng, shape(rng, 2, 2)),
    "separable_filter": lambda rng: filtering(rng, shape(rng, 1, 1), shape(rng, 1, 1)),
    "histogram": lambda rng: image(rng, **some(rng, bins=MayBeFree(extent(rng)))),
    "yuv_to_rgb": yuv_to_rgb,
    "gather": gather,
    "gather_nbits": gather_nbits,
    "matmul_nbits": matmul_nbits,
    "quantize_dynamic": lambda rng: Call([shape(rng)], {}),
    "check_index": lambda rng: Call([shape(rng)], {"extent": MayBeFree(extent(rng))}),
    "top_k": top_k,
    "cumsum": cumsum,
    "compact": compact,
    "nms": nms,
    "reshape": reshape,
    "broadcast": broadcast,
    "slice": slice_view,
    "windows": windows,
    "transpose": permute,
    "move_axis": move_axis,
    "flip": reverse,
    "concat": concat,
    "pick": pick,
    "iota": lambda rng: Call([shape(rng)], {"count": MayBeFree(extent(rng))}),
    "cached_attention": cached_attention,
    "mask_lengths": lambda rng: Call([shape(rng)], {}),
    "new_rows": lambda rng: Call(
        [shape(rng, 2, 2), shape(rng, 0, 2)], {"count": MayBeFree(extent(rng))}, ("f32", "i32")
    ),
    "scatter": scatter,
    "gather_along": gather_along,
    "recurrent": recurrent,
    "grid_sample": grid_sample,
    "roi_align": roi_align,
    "random": lambda rng: Call([shape(rng)], {}),
    "sample": lambda rng: Call([shape(rng)], {}),
}


def draw(rng, name, input_count):
    """A call, with a type for each input. Only an elementwise op needs its `input_count`."""
    about = describe(name)
    if drawer := BY_NAME.get(name) or BY_KIND.get(about.kind):
        call = drawer(rng)
    else:
        assert about.kind == "elementwise", f"random_calls.py cannot draw a call of {name}"
        call = elementwise(rng, input_count)
    usual = next(each for each in ("f32", "i32", *about.types) if each in about.types)
    types = call.types or (usual,)
    return call._replace(types=types + types[-1:] * (len(call.shapes) - len(types)))
