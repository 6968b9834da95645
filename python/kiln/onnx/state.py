"""Finds a model's state: the inputs that a runner holds from run to run."""

import re
from collections.abc import Mapping
from dataclasses import replace

from .._error import Error
from .graph.caches import cache_behind
from .graph.elementwise import cast
from .graph.sizes import format_shape
from .graph.types import FLOATS
from .graph.values import Value, add_labels, in_order, readers_of
from .graph.views import differ
from .names import printable
from .passes.rewriting import Uses, rewritten
from .translation import Graph

# True goes by the usual names. Otherwise it has the output that feeds each input, or None for an
# input that is only kept.
Choice = bool | Mapping[str, str | None]

PAST = re.compile(r"past(_key_values)?")
OF_THE_ENCODER = re.compile(r"encoder|cross")
DEFAULTS = {"attention_mask": "mask", "position_ids": "positions", "cache_position": "positions"}


def inputs_by_name(graph: Graph) -> dict[str, Value]:
    return {each.options["name"]: each for each in graph.inputs}


def usual_state(graph: Graph) -> dict[str, str | None]:
    """An encoder's keys and values never change, so their outputs are missing or empty."""
    state: dict[str, str | None] = {}
    for name in filter(PAST.match, inputs_by_name(graph)):
        outputs = (PAST.sub("present", name, count=1), name.replace("past", "present", 1))
        output = next((each for each in outputs if each in graph.outputs), None)
        if OF_THE_ENCODER.search(name) and (not output or 0 in graph.outputs[output].shape):
            state[name] = None
        elif output:
            state[name] = output
    return state


def check_pair(graph: Graph, name: str, output: str | None) -> None:
    old = inputs_by_name(graph).get(name)
    if not old:
        raise Error(f'it has no input "{printable(name)}"')
    if output is None:
        return
    if output not in graph.outputs:
        raise Error(f'it has no output "{printable(output)}"')
    new = graph.outputs[output]
    pairs = zip(old.shape, new.shape, strict=False)
    if (old.type, old.rank) != (new.type, new.rank) or any(
        isinstance(a, int) and differ(a, b) for a, b in pairs
    ):
        raise Error(
            f'the output "{printable(output)}" is {new.type} {format_shape(new.shape)}, so it '
            f'cannot feed the input "{printable(name)}", which is {old.type} '
            f"{format_shape(old.shape)}"
        )


def with_state(graph: Graph, choice: Choice, title: str) -> Graph:
    state = dict(choice) if isinstance(choice, Mapping) else usual_state(graph) if choice else {}
    outputs = [each for each in state.values() if each is not None]
    try:
        if not isinstance(choice, bool | Mapping | None):
            raise Error("give True, or a dict of the output that feeds each input")
        if choice is True and not outputs:
            raise Error(
                'no input "past…" has an output "present…"; say which output feeds which input'
            )
        for name, output in state.items():
            check_pair(graph, name, output)
        if len(set(outputs)) < len(outputs):
            raise Error("one output feeds two inputs")
    except Error as error:
        raise Error(f"{title} cannot have that state: {error}") from None
    graph = replace(graph, state=state)
    return graph.rewritten(lambda values: rewritten(values, [growing])) if outputs else graph


def growing(value: Value, _: Uses) -> Value | None:
    """A runner's cache is never longer than its length, so each run adds its new positions."""
    has_room = value.op == "cached_attention" and "room" in value.options
    return value.redone(*value.inputs, room=None) if has_room else None


def caches(graph: Graph) -> dict[Value, Value]:
    """Each input that an output only extends, with that output."""
    pairs = ((each, graph.state.get(name)) for name, each in inputs_by_name(graph).items())
    tied = {each: graph.outputs[output] for each, output in pairs if output}
    return {
        old: new
        for old, new in tied.items()
        if cache_behind(new) is old or new.op == "concat" and new.inputs[0] is old
    }


def defaults(graph: Graph) -> dict[Value, str]:
    """The inputs that a runner can make, because they have the usual names and shapes."""
    inputs, extended = inputs_by_name(graph), caches(graph)
    if not extended:
        return {}
    old, new = next(iter(extended.items()))
    axis = new.options.get("axis", 2)
    growth = new.shape[axis] - old.shape[axis]
    others = {name: each for name, each in inputs.items() if name not in DEFAULTS}
    known = {n for name, each in others.items() if name not in graph.state for n in each.shape}
    taken = {n for each in others.values() for n in each.shape}

    def suits(input: Value, kind: str) -> bool:
        if input.type in FLOATS or not input.rank or kind == "mask" and input.rank > 2:
            return False
        *batch, last = input.shape
        is_own = not isinstance(last, int) and last not in taken
        is_known = all(isinstance(n, int) or n in known for n in (growth, *batch))
        return is_known and (is_own or kind == "positions" and last == growth)

    named = (
        (inputs[name], kind)
        for name, kind in DEFAULTS.items()
        if name in inputs.keys() - graph.state.keys()
    )
    return {input: kind for input, kind in named if suits(input, kind)}


def with_halved_state(graph: Graph) -> Graph:
    """Stores a cache or a kept input in f16, if that is all that the graph reads it as."""
    order = in_order(graph.roots())
    users = readers_of(order)
    extended, results = caches(graph), list(graph.outputs.values())
    new: dict[Value, Value] = {}
    narrowed: dict[Value, Value] = {}
    for name, old in inputs_by_name(graph).items():
        whole = extended.get(old, old)
        if old in extended:
            is_private = users[old] == [whole] and results.count(whole) == 1 and old not in results
        elif output := graph.state.get(name):
            widened = graph.outputs[output]
            narrow = cache_behind(widened.inputs[0]) if widened.op == "cast" else None
            is_private = (
                users[old] == [narrow] and results.count(widened) == 1 and old not in results
            )
            narrowed[old] = widened
        else:
            is_private = name in graph.state and old not in results
        reads = {(each.op, each.type) for each in users[whole]}
        if old.type == "f32" and is_private and reads == {("cast", "f16")}:
            new[old] = replace(old, type="f16")
    halved = set(new)
    left_narrow = {narrowed[each] for each in halved & narrowed.keys()}
    for old in order:
        inputs = [new[each] for each in old.inputs]
        if old.op == "concat" and old.inputs[0] in halved:
            inputs = [add_labels(cast(each, "f16"), old.label) for each in inputs]
        is_needless = old.op == "cast" and (inputs[0].type == old.type or old in left_narrow)
        new.setdefault(old, inputs[0] if is_needless else old.redone(*inputs))
    graph = graph.rewritten(lambda roots: [new[each] for each in roots])
    return replace(graph, inputs=[new.get(each, each) for each in graph.inputs])
