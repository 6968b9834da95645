"""Applies rules to each value of a graph, inputs first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..graph.large_arrays import MAPPED_FILES, have_same_bits
from ..graph.types import NARROW_FLOATS, Array
from ..graph.values import Value, add_labels, in_order
from ..graph.views import broadcast, reshape
from .selections import without_selections


class Uses(WeakKeyDictionary[Value, int]):
    """How many times each value is read. It does not keep weights that were replaced again."""

    def __getitem__(self, value: Value) -> int:
        return self.get(value, 0)


# Gives a value to take this one's place, or None.
Rule = Callable[[Value, Uses], Value | None]

# How many of a large constant's elements tell it from most others.
SAMPLED, MOST_HASHED = 64, 1 << 16


def shaped_like(value: Value, old: Value) -> Value:
    """A pattern's constants may have axes of extent 1, which its replacement would lack."""
    if value.rank < old.rank:
        value = reshape(value, (1,) * (old.rank - value.rank) + value.shape)
    return broadcast(value, old.shape)


def read_counts(order: list[Value], outputs: list[Value]) -> Counter[Value]:
    return Counter([*outputs, *(each for value in order for each in value.inputs)])


def rewritten(outputs: list[Value], rules: Sequence[Rule]) -> list[Value]:
    order = in_order(outputs)
    old_uses = read_counts(order, outputs)
    unread, uses = old_uses.copy(), Uses()
    new: dict[Value, Value] = {}
    for old in order:
        value = old.redone(*(new[each] for each in old.inputs))
        if replacement := next(filter(None, (rule(value, uses) for rule in rules)), None):
            value = shaped_like(replacement, value)
        new[old] = add_labels(value, old.label)
        uses[value] += old_uses[old]
        for each in old.inputs:
            unread[each] -= 1
            if not unread[each]:
                del new[each]
    return [new[output] for output in outputs]


def substituted(outputs: list[Value], replacements: Mapping[Value, Value]) -> list[Value]:
    """A replacement may read any value that comes before the one that it replaces."""
    new: dict[Value, Value] = {}
    for old in in_order(outputs) if replacements else ():
        replacement = replacements.get(old, old)
        for value in in_order([replacement], new):
            new[value] = value.redone(*(new[each] for each in value.inputs))
        new[old] = add_labels(new[replacement], old.label)
    return [new.get(output, output) for output in outputs]


def in_bodies(rewrite: Callable[[list[Value]], list[Value]]) -> Rule:
    """The rule that rewrites the body of each loop."""

    def rule(value: Value, _: Uses) -> Value | None:
        if value.op != "loop":
            return None
        body = value.options["body"].rewritten(without_selections).pruned()
        return value.redone(*value.inputs, body=body.rewritten(rewrite))

    return rule


def has_same_bits(a: Value, b: Value) -> bool:
    if a.array is None or b.array is None:
        return True
    if a.op == "sizes":
        return a.array.size <= SAMPLED or np.array_equal(a.array, b.array)
    return have_same_bits(a.array, b.array)


def fingerprint(array: Array) -> Hashable:
    MAPPED_FILES.note_read(array.nbytes)
    if array.size <= MOST_HASHED and array.dtype != object:
        return hash(array.tobytes())
    spacing = max(-(-array.size // SAMPLED), 1)
    return repr(array.flat[::spacing].tolist())


class Deduplicator:
    """A rule that keeps equal values once, so that later rules can compare by identity."""

    def __init__(self) -> None:
        self._seen: defaultdict[Hashable, list[Value]] = defaultdict(list)

    def __call__(self, value: Value, uses: Uses) -> Value | None:
        # Each reader widens a narrow float for itself, or the wide copy would be stored.
        if value.op == "cast" and value.inputs[0].type in NARROW_FLOATS:
            return None
        contents = repr(value.options) if value.array is None else fingerprint(value.array)
        alike = self._seen[value.op, value.type, value.shape, value.inputs, contents]
        if twin := next((each for each in alike if has_same_bits(each, value)), None):
            return twin
        alike.append(value)
        return None
