"""What a decoder needs to generate: only its last logits, or its next token."""

from dataclasses import replace

from .._error import Error
from .causality import ROW_OPS
from .graph.elementwise import add, cast, mul, step, sub
from .graph.indexing import gather, iota
from .graph.sizes import less, require
from .graph.types import FLOATS
from .graph.values import Value, add_labels, call, in_order
from .graph.views import reshape, take_range
from .passes.masks import linear
from .state import caches, usual_state
from .translation import Graph

LOGITS, NEXT_TOKEN = "logits", "next_token"


def last_rows(x: Value, lengths: Value | None) -> Value:
    """Of [b, s, width]. With lengths, a row that is shorter than s ends early."""
    batch, length, width = x.shape
    last = take_range(x, 1, length - 1, 1)
    if not lengths:
        return last
    ends = step("maximum", step("minimum", cast(lengths, "i64"), length), 1)
    places = add(mul(iota(batch), length), sub(ends, 1))
    own = reshape(gather(reshape(x, [batch * length, width]), places, 0), last.shape)
    return call("pick", last, own, index=less(1, length))


def for_last_position(value: Value, lengths: Value | None) -> Value:
    """The final product, and the norm before it, then take one row."""
    steps: list[Value] = []
    while value.op in ROW_OPS or value.kind == "elementwise":
        x, *others = value.inputs
        most_axes = 2 if value.op.startswith("matmul") else 1
        if x.shape[:-1] != value.shape[:-1] or any(each.rank > most_axes for each in others):
            break
        steps.append(value)
        value = x
    value = last_rows(value, lengths)
    for each in reversed(steps):
        value = each.redone(value, *each.inputs[1:])
    return value


def with_last_position(graph: Graph, title: str) -> Graph:
    logits = graph.outputs.get(LOGITS)
    if not logits or logits.rank != 3 or logits.type not in FLOATS:
        raise Error(f'{title} has no output "{LOGITS}" of floats [batch, positions, tokens]')
    order = in_order([logits])
    lengths = next((each.inputs[3] for each in order if each.op == "cached_attention"), None)
    is_ragged = lengths and linear(lengths) is None and lengths.shape == logits.shape[:1]
    require(logits.shape[1] - 1, f'the output "{LOGITS}" has no last position')
    last = for_last_position(logits, lengths if is_ragged else None)
    return replace(graph, outputs=graph.outputs | {LOGITS: add_labels(last, LOGITS)})


def with_next_token(graph: Graph) -> Graph:
    """It takes the place of the last logits. Each length of the caches draws its own number."""
    extended = caches(replace(graph, state=graph.state or usual_state(graph)))
    grown = next(iter(extended.values()), None)
    position = grown.shape[grown.options.get("axis", 2)] if grown else 0
    token = add_labels(call("sample", graph.outputs[LOGITS], position=position), NEXT_TOKEN)
    pairs = graph.outputs.items()
    return replace(
        graph, outputs=dict((NEXT_TOKEN, token) if each[0] == LOGITS else each for each in pairs)
    )
