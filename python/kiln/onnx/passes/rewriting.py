"""Applies rules to each value of a graph, inputs first."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from ..graph.values import Value, add_labels, in_order

# How many times each value is read.
Uses = Counter[Value]
# Gives a value to take this one's place, or None.
Rule = Callable[[Value, Uses], Value | None]

MOST_COMPARED = 64


def rewritten(outputs: list[Value], rules: Sequence[Rule]) -> list[Value]:
    order = in_order(outputs)
    old_uses = Counter([*outputs, *(each for value in order for each in value.inputs)])
    uses: Uses = Counter()
    new: dict[Value, Value] = {}
    for old in order:
        inputs = tuple(new[each] for each in old.inputs)
        value = old if inputs == old.inputs else replace(old, inputs=inputs)
        value = next(filter(None, (rule(value, uses) for rule in rules)), value)
        add_labels(value, old.label)
        new[old] = value
        uses[value] += old_uses[old]
    return [new[output] for output in outputs]


class Deduplicator:
    """A rule that computes equal values once, so that later rules can compare by identity."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Value] = {}

    def __call__(self, value: Value, uses: Uses) -> Value | None:
        if value.op == "input" or value.array is not None and value.array.size > MOST_COMPARED:
            return None
        contents = repr(value.options if value.array is None else value.array.tolist())
        key = (value.op, value.type, value.shape, value.inputs, contents)
        return self._seen.setdefault(key, value)
