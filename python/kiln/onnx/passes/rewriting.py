"""Applies rules to each value of a graph, inputs first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from ..graph.large_arrays import MAPPED_FILES, have_same_bits
from ..graph.types import NARROW_FLOATS, Array
from ..graph.values import Value, add_labels, in_order
from ..graph.views import broadcast, reshape

# How many times each value is read.
Uses = Counter[Value]
# Gives a value to take this one's place, or None.
Rule = Callable[[Value, Uses], Value | None]

# How many of a constant's elements tell it from most others.
SAMPLED = 64


def shaped_like(value: Value, old: Value) -> Value:
    """A pattern's constants may have axes of extent 1, which its replacement would lack."""
    if value.rank < old.rank:
        value = reshape(value, (1,) * (old.rank - value.rank) + value.shape)
    return broadcast(value, old.shape)


def rewritten(outputs: list[Value], rules: Sequence[Rule]) -> list[Value]:
    order = in_order(outputs)
    old_uses = Counter([*outputs, *(each for value in order for each in value.inputs)])
    uses: Uses = Counter()
    new: dict[Value, Value] = {}
    for old in order:
        value = old.redone(*(new[each] for each in old.inputs))
        if replacement := next(filter(None, (rule(value, uses) for rule in rules)), None):
            value = shaped_like(replacement, value)
        new[old] = add_labels(value, old.label)
        uses[value] += old_uses[old]
    return [new[output] for output in outputs]


def has_same_bits(a: Value, b: Value) -> bool:
    if a.array is None or b.array is None or a.array.size <= SAMPLED:
        return True
    if a.op == "sizes":
        return np.array_equal(a.array, b.array)
    return have_same_bits(a.array, b.array)


def sample(array: Array) -> str:
    spacing = max(-(-array.size // SAMPLED), 1)
    elements = array.flat[::spacing].tolist()
    MAPPED_FILES.note_read(array.nbytes)
    return repr(elements)


class Deduplicator:
    """A rule that keeps equal values once, so that later rules can compare by identity."""

    def __init__(self) -> None:
        self._seen: defaultdict[Hashable, list[Value]] = defaultdict(list)

    def __call__(self, value: Value, uses: Uses) -> Value | None:
        # Each reader widens a narrow float for itself, or the wide copy would be stored.
        if value.op == "cast" and value.inputs[0].type in NARROW_FLOATS:
            return None
        contents = repr(value.options) if value.array is None else sample(value.array)
        alike = self._seen[value.op, value.type, value.shape, value.inputs, contents]
        if twin := next((each for each in alike if has_same_bits(each, value)), None):
            return twin
        alike.append(value)
        return None
