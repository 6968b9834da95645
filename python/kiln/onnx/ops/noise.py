"""The random ops."""

import struct
from collections.abc import Sequence

from ..errors import Invalid
from ..graph.elementwise import add, cast, mul, step, widened
from ..graph.generator import current
from ..graph.indexing import cumsum
from ..graph.reductions import reduce, softmax
from ..graph.sizes import Extent
from ..graph.types import type_of_code
from ..graph.values import Value, call
from ..graph.views import filled, take_range, unsqueeze
from .table import translates


def noise(shape: Sequence[Extent], seed: float | None, normal: bool = False) -> Value:
    """In f32. A node's seed picks its stream, and the run's seed moves every stream."""
    session = current.get()
    session.has_unseeded |= seed is None
    own = (1 << 32) + next(session.serials)
    stream = own if seed is None else int.from_bytes(struct.pack("<f", seed), "little")
    return call("random", filled(0, "u8", shape), normal=normal or None, stream=stream)


def typed(numbers: Value, dtype: int, like: Value | None) -> Value:
    return cast(numbers, type_of_code(dtype) if dtype else like.type if like else "f32")


@translates("RandomNormal", "RandomNormalLike")
def random_normal(
    like: Value | None = None,
    *,
    shape: Sequence[int] = (),
    dtype: int = 0,
    mean: float = 0,
    scale: float = 1,
    seed: float | None = None,
) -> Value:
    numbers = noise(like.shape if like else shape, seed, normal=True)
    return typed(add(mul(numbers, scale), mean), dtype, like)


@translates("RandomUniform", "RandomUniformLike")
def random_uniform(
    like: Value | None = None,
    *,
    shape: Sequence[int] = (),
    dtype: int = 0,
    low: float = 0,
    high: float = 1,
    seed: float | None = None,
) -> Value:
    return typed(add(mul(noise(like.shape if like else shape, seed), high - low), low), dtype, like)


@translates("Bernoulli")
def bernoulli(chances: Value, *, dtype: int = 0, seed: float | None = None) -> Value:
    return typed(step("less", noise(chances.shape, seed), cast(chances, "f32")), dtype, chances)


@translates("Multinomial")
def multinomial(
    logits: Value, *, dtype: int = 6, sample_size: int = 1, seed: float | None = None
) -> Value:
    if logits.rank != 2:
        raise Invalid("it takes logits [batch, classes]")
    batch, classes = logits.shape
    sums = unsqueeze(cumsum(cast(softmax(widened(logits), 1), "f32"), 1), 1)
    marks = mul(noise([batch, sample_size, 1], seed), take_range(sums, 2, classes - 1, 1))
    passed = step("less_equal", take_range(sums, 2, 0, classes - 1), marks)
    return reduce("sum", cast(passed, type_of_code(dtype)), [2], keeps=False)
