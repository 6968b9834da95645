"""Seeded random workloads with awkward shapes, to show the cliffs that a fixed list hides."""

import bisect
import math
import random

from .workload import Operand, Workload, operands

NAMES = [f"sweep_{index}" for index in range(200)]
TYPES = ("u8", "i16", "i32", "f16", "f32")


def awkward(least: int, prime: bool) -> int:
    """The first prime, or the first odd number, from `least` and from 2."""
    extent = max(2, least)
    if not prime:
        return extent | 1
    while any(extent % factor == 0 for factor in range(2, math.isqrt(extent) + 1)):
        extent += 1
    return extent


def draw(index: int, traffic: int) -> Workload:
    """One case that moves at least `traffic` bytes. Only its extents depend on that."""
    rng = random.Random(index)
    op = rng.choice(("reverse", "mul", rng.choice(("sum", "mean", "max", "argmax"))))
    type_name = rng.choice(TYPES)
    rank = rng.randint(1, 5)
    axes = tuple(sorted(rng.sample(range(rank), 1 if op == "argmax" else rng.randint(1, rank))))
    # For mul: which inputs have each axis at full extent.
    owners = rng.choices(("ab", "a", "b"), (3, 2, 1), k=rank)
    primes = [rng.random() < 0.5 for _ in range(rank)]

    # The axes share the logarithm of the size at random, so tiny and huge extents are both common.
    weights = [rng.expovariate(1) for _ in range(rank)]
    elements = traffic / Operand(type_name, ()).bytes
    shape = [
        awkward(int(elements ** (weight / sum(weights))), prime)
        for weight, prime in zip(weights, primes, strict=True)
    ]
    longest = weights.index(max(weights))

    def with_longest(extent: int) -> Workload:
        name = NAMES[index]
        full = (*shape[:longest], extent, *shape[longest + 1 :])
        if op != "mul":
            return Workload(name, op, operands(type_name, full), axes)
        a, b = (tuple(full[k] if x in owners[k] else 1 for k in range(rank)) for x in "ab")
        return Workload(name, op, operands(type_name, a, b))

    least = bisect.bisect_left(range(traffic), traffic, lo=2, key=lambda n: with_longest(n).traffic)
    return with_longest(awkward(least, primes[longest]))


def cases(traffic: int) -> list[Workload]:
    return [draw(index, traffic) for index in range(len(NAMES))]
