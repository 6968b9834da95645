"""Seeded random workloads with awkward shapes, to show the cliffs that a fixed list hides."""

import bisect
import math
import random
from collections.abc import Callable
from dataclasses import replace

from .workload import ACTIVATIONS, MIB, Operand, Shape, Workload, operands

NAMES = [f"sweep_{index}" for index in range(240)]
TYPES = ("u8", "i16", "i32", "f16", "f32")
FLOATS = ("f16", "f32")

# Bytes of traffic. Every other case is large, which is where the share of the limit is judged.
SMALLEST, LARGE, LARGEST = MIB // 16, 64 * MIB, 256 * MIB

# A workload whose every choice is made but its extents.
Outline = Callable[[Shape], Workload]


def awkward(least: int, style: str) -> int:
    """The first extent from `least`, and from 2, that is prime, odd, or "any"."""
    extent = max(2, least)
    if style != "prime":
        return extent | (style == "odd")
    while any(extent % factor == 0 for factor in range(2, math.isqrt(extent) + 1)):
        extent += 1
    return extent


def some_axes(rng: random.Random, rank: int, count: int = 0) -> Shape:
    return tuple(sorted(rng.sample(range(rank), count or rng.randint(1, rank))))


def along(shape: Shape, axes: Shape) -> Shape:
    """The shape of an input that is broadcast over all other axes."""
    return tuple(extent if axis in axes else 1 for axis, extent in enumerate(shape))


def reordered(rng: random.Random, rank: int) -> Shape:
    order = list(range(rank))
    while rank > 1 and order == sorted(order):
        rng.shuffle(order)
    return tuple(order)


def single(op: str, type_name: str, axes: Shape = ()) -> Outline:
    return lambda shape: Workload("", op, operands(type_name, shape), axes)


def reverse(rng: random.Random, rank: int) -> Outline:
    return single("reverse", rng.choice(TYPES), some_axes(rng, rank))


def permute(rng: random.Random, rank: int) -> Outline:
    return single("permute", rng.choice(TYPES), reordered(rng, rank))


def activation(rng: random.Random, rank: int) -> Outline:
    return single(rng.choice(ACTIVATIONS), rng.choice(FLOATS))


def softmax(rng: random.Random, rank: int) -> Outline:
    return single("softmax", rng.choice(FLOATS), (rng.choice((rank - 1, rng.randrange(rank))),))


def reduction(rng: random.Random, rank: int) -> Outline:
    op = rng.choice(("sum", "mean", "max", "argmax"))
    return single(op, rng.choice(TYPES), some_axes(rng, rank, op == "argmax"))


def pad(rng: random.Random, rank: int) -> Outline:
    type_name, axes, border = rng.choice(TYPES), some_axes(rng, rank), rng.randint(1, 3)
    # PyTorch replicates only floats, on up to three last axes, under one or two others.
    replicates = type_name in FLOATS and len(axes) <= 3 and axes[0] == rank - len(axes) in (1, 2)
    mode = "replicate" if replicates else "constant"
    return lambda shape: replace(single("pad", type_name, axes)(shape), border=border, mode=mode)


def mul(rng: random.Random, rank: int) -> Outline:
    type_name = rng.choice(TYPES)
    owners = rng.choices(("ab", "a", "b"), (3, 2, 1), k=rank)
    a, b = (tuple(axis for axis in range(rank) if name in owners[axis]) for name in "ab")
    return lambda shape: Workload("", "mul", operands(type_name, along(shape, a), along(shape, b)))


def own_op(rng: random.Random, rank: int) -> Outline:
    """One of the users' ops in bench.lua."""
    op = rng.choice(("brighten", "normalize", "squared_distance"))
    channel, axes, order = some_axes(rng, rank, 1), some_axes(rng, rank), rng.choice((1, -1))

    def outline(shape: Shape) -> Workload:
        if op == "brighten":
            return Workload("", op, operands("u8", shape))
        if op == "normalize":
            inputs = operands("u8", shape) + operands("f32", *[along(shape, channel)] * 2)
            return Workload("", op, inputs, out_type="f16")
        return Workload("", op, operands("f32", shape, along(shape, axes))[::order], axes)

    return outline


KINDS = (reverse, permute, pad, mul, activation, softmax, reduction, own_op)


def viewed(rng: random.Random, outline: Outline, longest: list[int]) -> Outline:
    """A third of the cases read a view: a crop on the two longest axes, or a transposition."""
    kind = rng.choices(("dense", "cropped", "transposed"), (4, 1, 1))[0]
    rank = len(longest)
    margins = tuple(rng.randint(1, 3) * (axis in longest[:2]) for axis in range(rank))
    order = reordered(rng, rank)

    def view(operand: Operand) -> Operand:
        if kind == "transposed":
            return replace(operand, order=order if rank > 1 else ())
        # A short axis would be mostly margin, which the device reads but the traffic leaves out.
        fitting = tuple(m * (n >= 32 * m) for m, n in zip(margins, operand.shape, strict=True))
        return replace(operand, margins=fitting if any(fitting) else ())

    def with_view(shape: Shape) -> Workload:
        work = outline(shape)
        largest = max(work.inputs, key=lambda operand: operand.size)
        return replace(work, inputs=tuple(view(x) if x is largest else x for x in work.inputs))

    return outline if kind == "dense" else with_view


def draw(seed: int, index: int) -> Workload:
    rng = random.Random(f"{seed} {index}")
    least, most = (LARGE, LARGEST) if index % 2 else (SMALLEST, LARGE)
    traffic = int(least * (most / least) ** rng.random())
    kind = KINDS[index // 2 % len(KINDS)]
    rank = rng.randint(2 if kind is permute else 1, 5)
    styles = rng.choices(("prime", "odd", "any"), k=rank)
    # The axes share the logarithm of the size at random, so tiny and huge extents are both common.
    weights = [rng.expovariate(1) for _ in range(rank)]
    longest = sorted(range(rank), key=lambda axis: -weights[axis])
    outline = viewed(rng, kind(rng, rank), longest)

    def sized(extent: int) -> Workload:
        shape = (
            awkward(int(extent ** (weight / max(weights))), style)
            for weight, style in zip(weights, styles, strict=True)
        )
        return replace(outline(tuple(shape)), name=NAMES[index])

    # No operand has more elements than the case has bytes.
    extents = range(int(traffic ** (max(weights) / sum(weights))) + 2)
    extent = bisect.bisect_left(extents, traffic, lo=2, key=lambda n: sized(n).traffic)
    return sized(extent - 1 if sized(extent).traffic > most else extent)


def cases(seed: int) -> list[Workload]:
    return [draw(seed, index) for index in range(len(NAMES))]
