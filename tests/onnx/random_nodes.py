"""Each draw adds one use of an op to a random graph, with the nodes that make its operands."""

import numpy as np
from onnx import helper
from random_graphs import Graph, Misfit

DRAWS = []
END = 2**63 - 1


def draw(function):
    DRAWS.append(function)
    return function


def words(text):
    return text.split()


def any_axis(g, x):
    return g.integer(-x.rank, x.rank - 1)


def some_axes(g, rank):
    return g.rng.permutation(rank)[: g.integer(1, rank)].tolist()


def cast(g, x, dtype):
    to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return x if x.dtype == dtype else g.node("Cast", x, to=to, exact=True)


def positive(g, x):
    return g.node("Add", g.node("Abs", x, exact=True), g.constant(1, x.dtype), exact=True)


def partner(g, x, exact=False):
    """Another tensor, or a constant that broadcasts with x."""
    if g.chance(0.7):
        return g.choice(e for e in g.tensors if e.dtype == x.dtype and (e.is_exact or not exact))
    shape = [extent if g.chance(0.3) else 1 for extent in (1, *x.shape)]
    return g.weights(x, *shape[g.integer(0, len(shape)) :])


def extent_of(g, x, axis):
    return g.node("Gather", g.node("Shape", x), g.constant([axis]))


def size(g):
    """An i64 [1] that a plan must compute."""
    x = g.pick(least_rank=1)
    n = extent_of(g, x, any_axis(g, x))
    way = g.integer(0, 5)
    if way == 0:
        return g.node(
            g.choice(words("Add Sub Mul Div Mod Min Max")), n, g.constant([g.integer(1, 3)])
        )
    if way == 1:
        return g.node(g.choice(words("ReduceMin ReduceMax ReduceSum")), g.node("Shape", x))
    if way == 2:
        real = g.node(
            g.choice(["Mul", "Div"]), cast(g, n, "f4"), g.constant(g.choice([0.7, 2, 3]), "f4")
        )
        return cast(g, g.node(g.choice(words("Floor Ceil Round Sqrt Identity")), real), "i8")
    return n


def small(g, low, high):
    return size(g) if g.chance(0.3) else g.constant([g.integer(low, high)])


def joined(g, parts):
    return g.node("Concat", *parts, axis=0)


@draw
def smooth(g):
    op = g.choice(
        words("""Sigmoid Tanh Erf Atan Asinh Softplus Softsign Mish Elu Selu Celu HardSwish Gelu
        HardSigmoid LeakyRelu Sin Cos""")
    )
    return g.node(op, g.pick("f"))


@draw
def smooth_in_a_range(g):
    x = g.pick("f")
    if g.chance():
        return g.node(g.choice(words("Log Sqrt Reciprocal")), positive(g, x))
    inside = g.node("HardSigmoid", x, alpha=0.01)
    return g.node(g.choice(words("Asin Acos Atanh Tan Exp Sinh Cosh")), inside)


@draw
def sharp(g):
    op = g.choice(
        words("Floor Ceil Round Sign IsNaN IsInf ThresholdedRelu Shrink Hardmax BitwiseNot Not")
    )
    return g.node(op, g.pick(exact=True), exact=True)


@draw
def plain_unary(g):
    x = g.pick("fi")
    if g.chance(0.3):
        return g.node(
            "Clip", x, g.constant(-1, x.dtype), g.choice([None, g.constant(1, x.dtype)]), exact=True
        )
    return g.node(g.choice(words("Abs Neg Relu Identity Dropout")), x, exact=True)


@draw
@draw
@draw
def arithmetic(g):
    x, op = g.pick("fi"), g.choice(words("Add Add Sub Mul Max Min Sum Mean PRelu"))
    pair = [x, partner(g, x)]
    first, second = pair[:: g.choice([1, -1])]
    result = g.node(op, first, second, exact=op in ("Max", "Min", "Sub"))
    if op == "PRelu" and result.shape != first.shape:
        raise Misfit
    return result


@draw
def division(g):
    x = g.pick("fi", exact=True)
    divisor, op = positive(g, partner(g, x, exact=True)), g.choice(words("Div Mod Pow"))
    if op == "Pow":
        exponent = g.constant(g.choice([2, 3, 0.5, -0.5, 1.5, 0]), x.dtype)
        return g.node(op, divisor, g.choice([exponent, g.node("Abs", x)]))
    return g.node(
        op, x, divisor, **({"fmod": int(x.dtype.kind == "f" or g.chance())} if op == "Mod" else {})
    )


@draw
def comparison(g):
    x = g.pick(exact=True)
    op = g.choice(
        words("Equal Less Greater LessOrEqual GreaterOrEqual And Or Xor BitwiseAnd BitwiseXor")
    )
    return g.node(op, x, partner(g, x, exact=True))


@draw
def choice(g):
    x = g.pick("fi")
    return g.node("Where", g.pick("b"), x, partner(g, x), exact=True)


@draw
def conversion(g):
    x = g.pick(exact=True)
    dtype = g.choice(each for each in ("f4", g.float_type, "i4", "i8", "?") if each != x.dtype)
    return cast(g, x, dtype)


@draw
@draw
def reduction(g):
    x = g.pick("fi", least_rank=1)
    op = "Reduce" + g.choice(
        words("Sum Max Min L1 SumSquare" + " Mean L2 LogSumExp Prod" * (x.dtype.kind == "f"))
    )
    axes = g.constant(some_axes(g, x.rank)) if g.chance(0.8) else None
    return g.node(op, x, axes, keepdims=g.integer(0, 1), exact=op in ("ReduceMax", "ReduceMin"))


@draw
def ranking(g):
    x = g.pick("fi", least_rank=1, exact=True)
    axis = any_axis(g, x)
    if g.chance():
        return g.node(
            "TopK", x, small(g, 1, 3), axis=axis, largest=g.integer(0, 1), outputs=2, exact=True
        )
    flags = {"keepdims": g.integer(0, 1), "select_last_index": g.integer(0, 1)}
    return g.node(g.choice(["ArgMax", "ArgMin"]), x, axis=axis, **flags)


@draw
def along_an_axis(g):
    x = g.pick("fi", least_rank=1)
    op = g.choice(words("Softmax LogSoftmax CumSum LpNormalization"))
    if op == "CumSum":
        return g.node(
            op, x, g.constant(any_axis(g, x)), exclusive=g.integer(0, 1), reverse=g.integer(0, 1)
        )
    if op == "LpNormalization":
        x = positive(g, x)
    return g.node(op, x, axis=any_axis(g, x))


@draw
def reshape(g):
    x = g.pick(least_rank=1)
    parts = [g.choice([extent_of(g, x, axis), g.constant([0])]) for axis in range(x.rank)]
    kept = g.integer(0, x.rank)
    ends = g.choice([[-1], [-1, 1], [-1, 2], [3, -1], [int(np.prod(x.shape[kept:]))]])
    return g.node("Reshape", x, joined(g, [*parts[:kept], g.constant(ends)]), exact=True)


@draw
def rearrangement(g):
    x, op = g.pick(least_rank=1), g.choice(words("Transpose Transpose Flatten Squeeze Unsqueeze"))
    if op == "Transpose":
        return g.node(op, x, perm=g.rng.permutation(x.rank).tolist(), exact=True)
    if op == "Flatten":
        return g.node(op, x, axis=any_axis(g, x), exact=True)
    return g.node(op, x, g.constant([any_axis(g, x)]), exact=True)


@draw
def blocks(g):
    x = g.pick("f", 4, 4)
    if g.chance():
        return g.node("SpaceToDepth", x, blocksize=2, exact=True)
    return g.node("DepthToSpace", x, blocksize=2, mode=g.choice(["DCR", "CRD"]), exact=True)


@draw
@draw
def slicing(g):
    x, step = g.pick(least_rank=1), g.choice([1, 1, 1, 2, -1, -2])
    start, end = (
        small(g, -3, 2),
        g.choice([small(g, -3, 4), g.constant([END if step > 0 else -END])]),
    )
    return g.node(
        "Slice", x, start, end, g.constant([any_axis(g, x)]), g.constant([step]), exact=True
    )


@draw
def splitting(g):
    x = g.pick(least_rank=1)
    axis = any_axis(g, x)
    if g.chance():
        return g.node("Split", x, axis=axis, num_outputs=2, outputs=2, exact=True)
    first = g.constant([g.integer(1, 2)])
    whole = g.choice([extent_of(g, x, axis), g.constant([x.shape[axis]])])
    return g.node(
        "Split",
        x,
        joined(g, [first, g.node("Sub", whole, first)]),
        axis=axis,
        outputs=2,
        exact=True,
    )


@draw
def concatenation(g):
    x = g.pick(least_rank=1)
    return g.node("Concat", x, partner(g, x), axis=any_axis(g, x), exact=True)


@draw
def repetition(g):
    x = g.pick(most_rank=4)
    if g.chance(0.7):
        return g.node("Expand", x, g.node("Shape", g.pick(least_rank=1)), exact=True)
    return g.node("Tile", x, joined(g, [small(g, 1, 2) for _ in x.shape]), exact=True)


@draw
def padding(g):
    x, mode = g.pick("fi", least_rank=1), g.choice(words("constant constant reflect edge wrap"))
    widths = joined(g, [small(g, -(mode == "constant"), 2) for _ in range(2)])
    value = g.choice([None, g.weights(x), g.node("ReduceMax", g.pick(x.dtype.kind), keepdims=0)])
    return g.node("Pad", x, widths, value, g.constant([any_axis(g, x)]), mode=mode, exact=True)


def indices(g, limit, least_rank=0, most_rank=2):
    """They are inside an axis of that extent, which other runs may shorten."""
    whole = cast(g, g.pick(least_rank=least_rank, most_rank=most_rank, exact=True), "i8")
    return g.node("Mod", whole, g.constant(limit), fmod=1)


@draw
def gathering(g):
    x, op = g.pick(least_rank=1), g.choice(words("Gather Gather GatherElements GatherND"))
    axis = any_axis(g, x)
    if op == "GatherND":
        places = indices(g, min(x.shape[:2]))
        column = g.node("Unsqueeze", places, g.constant([-1]))
        return g.node(op, x, g.node("Concat", *[column] * g.integer(1, 2), axis=-1), exact=True)
    if op == "GatherElements":
        return g.node(op, x, indices(g, x.shape[axis], x.rank, x.rank), axis=axis, exact=True)
    fixed = g.constant(g.rng.integers(-x.shape[axis], x.shape[axis], g.choice([(), (1,), (3,)])))
    return g.node(op, x, fixed if g.chance() else indices(g, x.shape[axis]), axis=axis, exact=True)


@draw
def from_sizes(g):
    op = g.choice(words("Range ConstantOfShape Size EyeLike Trilu OneHot"))
    if op == "Range":
        ends = [g.node("Squeeze", each) for each in (small(g, -1, 1), size(g))]
        dtype = g.choice(["i8", "f4"])
        return g.node(
            op, *(cast(g, e, dtype) for e in ends), g.constant(g.integer(1, 2), dtype), exact=True
        )
    if op == "ConstantOfShape":
        return g.node(op, joined(g, [size(g), small(g, 1, 3)]), exact=True)
    if op == "Trilu":
        return g.node(
            op,
            g.pick(least_rank=2),
            g.constant(g.integer(-1, 1)),
            upper=g.integer(0, 1),
            exact=True,
        )
    if op == "OneHot":
        return g.node(op, indices(g, 4), g.constant(3), g.constant([0, 2], "f4"), exact=True)
    return g.node(op, g.pick(), exact=True)


@draw
@draw
def product(g):
    x = g.pick("fi", least_rank=1)
    way = g.choice(words("weights weights tensors Gemm Einsum"))
    if way == "weights":
        return g.node("MatMul", x, g.weights(x, x.shape[-1], g.choice([1, 4, 6])))
    if way == "tensors":
        return g.node("MatMul", x, partner(g, x))
    if way == "Gemm":
        factors = {"alpha": g.choice([1.0, 0.5]), "beta": g.choice([1.0, -2.0])}
        flags = {"transA": g.integer(0, 1), "transB": g.integer(0, 1)}
        return g.node(way, x, partner(g, x), g.choice([None, partner(g, x)]), **factors, **flags)
    equation = g.choice(
        ["...ij,...kj->...ik", "...i,...i->...", "ij,jk->k", "...ii->...i", "ij,kl->ikl"]
    )
    return g.node(way, x, *[partner(g, x)] * ("," in equation), equation=equation)


def window(g, x):
    """Attributes for a window over the spatial axes."""
    rank = x.rank - 2
    taps = [g.integer(1, 3) for _ in range(rank)]
    attributes = {"kernel_shape": taps, "strides": [g.integer(1, 2) for _ in taps]}
    if g.chance(0.25):
        return attributes | {"auto_pad": g.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    attributes["pads"] = [g.integer(0, each - 1) for each in taps * 2]
    return attributes | ({"dilations": [g.integer(1, 2) for _ in taps]} if g.chance(0.3) else {})


@draw
@draw
def convolution(g):
    x, op = g.pick("f", 3, 5), g.choice(["Conv", "Conv", "ConvTranspose"])
    attributes, channels = window(g, x), x.shape[1]
    if op == "ConvTranspose" and "auto_pad" in attributes:
        # ONNX Runtime's result is too short if a stride is longer than the window.
        attributes["strides"] = list(map(min, attributes["strides"], attributes["kernel_shape"]))
    group, each = g.choice([1, 1, channels]), g.choice([1, 2, 4])
    sides = (group * each, channels // group) if op == "Conv" else (channels, each)
    weights = g.weights(x, *sides, *attributes["kernel_shape"])
    return g.node(
        op, x, weights, g.choice([None, g.weights(x, group * each)]), group=group, **attributes
    )


@draw
def pool(g):
    x = g.pick("f", 3, 5)
    op = g.choice(words("MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool"))
    attributes = {} if op.startswith("Global") else window(g, x)
    if "pads" in attributes:
        attributes["ceil_mode"] = g.integer(0, 1)
    if op == "AveragePool":
        attributes["count_include_pad"] = g.integer(0, 1)
    return g.node(op, x, exact="Max" in op, **attributes)


@draw
def norm(g):
    x = g.pick("f", least_rank=2)
    op = g.choice(words("LayerNormalization InstanceNormalization BatchNormalization LRN"))
    if op == "LRN":
        return g.node(op, x, size=3, alpha=0.1)
    axis = g.integer(1, x.rank - 1) if op == "LayerNormalization" else 1
    shape = x.shape[axis:] if op == "LayerNormalization" else x.shape[1:2]
    operands = [g.weights(x, *shape) for _ in range(2)]
    if op == "BatchNormalization":
        operands += [g.weights(x, *shape), g.constant(np.full(shape, 2), x.dtype)]
    return g.node(
        op, x, *operands, epsilon=0.1, **({"axis": axis} if op == "LayerNormalization" else {})
    )


@draw
def resizing(g):
    x, mode = g.pick("f", 2, 4), g.choice(words("nearest nearest linear cubic"))
    axes = [x.rank - 2, x.rank - 1] if g.chance(0.7) else sorted(some_axes(g, x.rank)[:2])
    coordinates = g.choice(words("half_pixel asymmetric align_corners pytorch_half_pixel"))
    rounding = g.choice(words("floor ceil round_prefer_floor round_prefer_ceil"))
    attributes = {
        "mode": mode,
        "coordinate_transformation_mode": coordinates,
        "nearest_mode": rounding,
    }
    if g.chance():
        # ONNX Runtime copies a tensor whose shape stays, whatever the scales. So one doubles.
        scales = {axis: g.choice([0.5, 1 / 3, 1.3, 1.5, 2, 3]) for axis in axes}
        scales[g.choice(axes)] = g.choice([2, 2.6])
        factors = g.constant([scales.get(axis, 1) for axis in range(x.rank)], "f4")
        return g.node("Resize", x, None, factors, exact=mode == "nearest", **attributes)
    sizes = [small(g, 1, 9) if axis in axes else extent_of(g, x, axis) for axis in range(x.rank)]
    return g.node("Resize", x, None, None, joined(g, sizes), exact=mode == "nearest", **attributes)


def random_graph(seed, steps=7):
    """A third of them are in f16."""
    g = Graph(np.random.default_rng(seed), "f2" if seed % 3 == 2 else "f4")
    axes = g.choice(
        [["n", "h"], ["n", "h", "w"], ["n", 4, "h", "w"], ["n", "m", "w"], [2, 4, 6, 5]]
    )
    g.input(g.float_type, axes)
    others = [
        g.choice([axis, axis, 1, {"n": "m", "h": "w", "w": "h"}.get(axis, axis)]) for axis in axes
    ]
    g.input(
        g.choice([g.float_type, g.float_type, "i8", "?"]), others[g.integer(0, len(axes) - 1) :]
    )
    for _ in range(steps):
        g.grow(DRAWS)
    return g
