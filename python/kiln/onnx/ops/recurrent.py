"""LSTM, GRU and RNN.

One product gives the terms of every step's input. A usual cell with a small state then runs inside
one kernel, and any other is the body of a loop.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add, cast, mul, step, sub, where, widened
from ..graph.generator import Size, describe
from ..graph.indexing import checked_lengths, positions
from ..graph.layers import matmul
from ..graph.loops import Trip, at_trip, loop
from ..graph.quantised import dequantise
from ..graph.sizes import Extent, require, require_equal, require_shape
from ..graph.values import Value, call, fixed, further
from ..graph.views import (
    broadcast,
    concat,
    filled,
    flip,
    move_axis,
    reshape,
    take_range,
    transpose,
    unsqueeze,
)
from .quantised import dynamic_quantize, dynamic_quantize_matmul
from .table import TRANSLATIONS, translates

Maybe = Value | None
Activation = Callable[[Value], Value]

# The defaults of alpha and beta, for the activations that take them.
PARAMETERS: dict[str, tuple[float, ...]] = {
    "Relu": (),
    "Tanh": (),
    "Sigmoid": (),
    "Softsign": (),
    "Softplus": (),
    "LeakyRelu": (0.01,),
    "ThresholdedRelu": (1,),
    "Elu": (1,),
    "HardSigmoid": (0.2, 0.5),
    "Affine": (1, 0),
    "ScaledTanh": (1, 1),
}
SPELLINGS = {name.lower(): name for name in PARAMETERS}
OWN_ACTIVATIONS: dict[str, Callable[..., Any]] = {
    "Affine": lambda x, alpha, beta: add(mul(x, alpha), beta),
    "ScaledTanh": lambda x, alpha, beta: mul(step("tanh", mul(x, beta)), alpha),
}
USUAL = {"lstm": ["Sigmoid", "Tanh", "Tanh"], "gru": ["Sigmoid", "Tanh"], "rnn": ["Tanh"]}
GATES = {"lstm": 4, "gru": 3, "rnn": 1}


@dataclass
class Cell:
    """Its tensors serve all directions. The weights are [directions, hidden, gates * hidden]."""

    kind: str
    weights: Value
    states: list[Value]
    late_bias: Maybe = None
    """A GRU's, which it adds before its reset gate."""
    peepholes: Maybe = None
    couples_gates: bool = False
    quantises: bool = False


def settings(
    *,
    activation_alpha: Sequence[float] = (),
    activation_beta: Sequence[float] = (),
    activations: Sequence[str] = (),
    clip: float | None = None,
    direction: Literal["forward", "reverse", "bidirectional"] = "forward",
    hidden_size: int = 0,
    layout: Literal[0, 1] = 0,
) -> None:
    """The attributes that the recurrent ops share."""


def activations_of(names: Sequence[str], attributes: dict[str, Any]) -> list[Activation]:
    """Those that take an alpha or a beta use up the lists in order."""
    lists = [iter(attributes.get(f"activation_{each}", ())) for each in ("alpha", "beta")]
    functions: list[Activation] = []
    for name in names:
        usual = zip(("alpha", "beta"), lists, PARAMETERS[name], strict=False)
        given = {key: next(numbers, default) for key, numbers, default in usual}
        functions.append(partial(OWN_ACTIVATIONS.get(name) or TRANSLATIONS[name], **given))
    return functions


def of_direction(x: Value, direction: int) -> Value:
    return reshape(take_range(x, 0, direction, 1), x.shape[1:])


def one_step(
    cell: Cell, functions: list[Activation], clip: float | None, terms: Value, states: list[Value]
) -> list[Value]:
    """Here the cell's tensors are those of one direction."""
    h, hidden = states[0], cell.weights.shape[0]

    def gate(x: Value, at: int, count: int = 1) -> Value:
        return take_range(x, x.rank - 1, at * hidden, count * hidden)

    def apply(at: int, x: Value) -> Value:
        return functions[at](x if clip is None else step("clamp", x, min=-clip, max=clip))

    if cell.kind == "gru":
        sums = matmul(h, cell.weights if cell.late_bias else gate(cell.weights, 0, 2))
        stays, reset = (apply(0, add(gate(terms, at), gate(sums, at))) for at in (0, 1))
        if cell.late_bias:
            recalled = mul(reset, add(gate(sums, 2), cell.late_bias))
        else:
            recalled = matmul(mul(reset, h), gate(cell.weights, 2))
        return [add(mul(sub(1, stays), apply(1, add(gate(terms, 2), recalled))), mul(stays, h))]
    sums = add(
        matmul(dequantise(*dynamic_quantize(h), 0) if cell.quantises else h, cell.weights), terms
    )
    if cell.kind == "rnn":
        return [apply(0, sums)]

    def opening(at: int, memory: Value) -> Value:
        seen = cell.peepholes and mul(gate(cell.peepholes, at), memory)
        return apply(0, add(gate(sums, at), seen) if seen else gate(sums, at))

    admits = opening(0, states[1])
    keeps = sub(1, admits) if cell.couples_gates else opening(2, states[1])
    memory = add(mul(keeps, states[1]), mul(admits, apply(1, gate(sums, 3))))
    return [mul(opening(1, memory), functions[2](memory)), memory]


def looped(
    cell: Cell,
    direction: int,
    terms: Value,
    is_live: Maybe,
    advance: Callable[[Cell, Value, list[Value]], list[Value]],
) -> list[Value]:
    """One direction's last states, and then all of its first state. A dead step changes nothing."""
    tensors = [each and of_direction(each, direction) for each in (cell.late_bias, cell.peepholes)]
    weights = of_direction(cell.weights, direction)

    def make(trip: Size, states: list[Value], bring: Callable[[Value], Value]) -> Trip:
        late_bias, peepholes = (each and bring(each) for each in tensors)
        own = Cell(
            cell.kind, bring(weights), [], late_bias, peepholes, cell.couples_gates, cell.quantises
        )
        new = advance(own, at_trip(bring(terms), trip), states)
        if not is_live:
            return Trip(new, new[:1])
        flags = at_trip(bring(is_live), trip)
        return Trip(
            [where(flags, *pair) for pair in zip(new, states, strict=True)],
            [where(flags, new[0], 0)],
        )

    return loop(terms.shape[0], [of_direction(each, direction) for each in cell.states], make)


def by_loops(
    cell: Cell, terms: Value, lengths: Maybe, names: list[str], attributes: dict[str, Any]
) -> list[Value]:
    functions, each = activations_of(names, attributes), len(USUAL[cell.kind])
    ends = lengths and unsqueeze(lengths, 1)
    is_live = ends and step("less", positions((terms.shape[0], 1, 1), 0), ends)
    results = []
    for direction in range(len(names) // each):
        is_backward = direction == 1 or attributes.get("direction") == "reverse"
        order: Activation = (lambda x: flip(x, 0)) if is_backward else lambda x: x
        own = functions[direction * each :]

        def advance(
            cell: Cell, terms: Value, states: list[Value], own: list[Activation] = own
        ) -> list[Value]:
            return one_step(cell, own, attributes.get("clip"), terms, states)

        own_terms = order(of_direction(move_axis(terms, 2, 0), direction))
        *last, stack = looped(cell, direction, own_terms, is_live and order(is_live), advance)
        last = [where(step("greater", ends, 0), x, 0) if ends else x for x in last]
        results.append([unsqueeze(order(stack), 1), *(unsqueeze(x, 0) for x in last)])
    return [concat(parts, int(at == 0)) for at, parts in enumerate(zip(*results, strict=True))]


def kernel_cell(cell: Cell, names: list[str], attributes: dict[str, Any]) -> str | None:
    """The name of the kernel's cell, if it has one for this."""
    is_small = fixed(cell.weights.shape[1], "hidden size") <= (
        describe("recurrent").fast_extent or 0
    )
    is_plain = "clip" not in attributes and not cell.peepholes and not cell.couples_gates
    if not is_small or not is_plain or cell.weights.type != "f32":
        return None
    if cell.kind == "rnn":
        return names[0].lower() if set(names) in ({"Tanh"}, {"Relu"}) else None
    if names != USUAL[cell.kind] * (len(names) // len(USUAL[cell.kind])):
        return None
    return "linear_gru" if cell.late_bias else cell.kind


def recur(cell: Cell, terms: Value, lengths: Maybe, attributes: dict[str, Any]) -> list[Value]:
    """`terms` are [steps, rows, directions, gates * hidden]. Gives all states, then the last."""
    steps, rows, directions, _ = terms.shape
    usual = USUAL[cell.kind] * fixed(directions, "count of directions")
    given = attributes.get("activations") or usual
    if unknown := [each for each in given if each.lower() not in SPELLINGS]:
        raise Unsupported(f"with the activation {unknown[0]}")
    # An RNN's default lists two, even for one direction.
    names = [SPELLINGS[each.lower()] for each in given][: len(usual)]
    require(len(names) - len(usual), f"it needs {len(usual)} activations")
    if lengths:
        require_equal(lengths.shape[0], rows, "it needs a length for each row")
        lengths = checked_lengths(lengths, steps)
    if not (name := kernel_cell(cell, names, attributes)):
        return by_loops(cell, terms, lengths, names, attributes)
    others = filter(None, (cell.late_bias, lengths and cast(lengths, "i32")))
    options = {"reverse": attributes.get("direction") == "reverse", "quantises": cell.quantises}
    states = call("recurrent", terms, cell.weights, *cell.states, *others, cell=name, **options)
    return [states, *(of_direction(further(states, 1), at) for at in range(len(cell.states)))]


def fitted(x: Value, what: str, *shape: Extent) -> Value:
    require_shape(x.shape, shape, what)
    return widened(x)


def layer(
    kind: str,
    x: Value,
    project: Callable[[Value, Maybe], Value],
    weights: Value,
    bias: Maybe,
    lengths: Maybe,
    firsts: Sequence[Maybe],
    attributes: dict[str, Any],
    keeps_bias: bool = False,
    **more: Any,
) -> list[Value]:
    """`project` gives the product of the inputs, with a bias. The weights are as a Cell's."""
    is_batch_first = attributes.get("layout", 0)
    directions = 2 if attributes.get("direction") == "bidirectional" else 1
    if x.rank != 3 or weights.rank != 3:
        raise Invalid("its input and its weights need three axes")
    hidden = attributes.get("hidden_size") or fixed(weights.shape[1], "hidden size")
    rows, width = x.shape[1 - is_batch_first], GATES[kind] * hidden
    weights = fitted(weights, "recurrent weights", directions, hidden, width)
    states = [
        fitted(move_axis(each, is_batch_first, 0), "first state", directions, rows, hidden)
        if each
        else filled(0, weights.type, (directions, rows, hidden))
        for each in firsts
    ]
    late_bias = filled(0, weights.type, (directions, hidden)) if keeps_bias else None
    if bias:
        both = fitted(bias, "bias", directions, 2 * width)
        bias, recurrent = (take_range(both, 1, start, width) for start in (0, width))
        if late_bias:
            early = take_range(recurrent, 1, 0, 2 * hidden)
            recurrent, late_bias = (
                concat([early, late_bias], 1),
                take_range(both, 1, 5 * hidden, hidden),
            )
        bias = reshape(add(bias, recurrent), [directions * width])
    terms = reshape(project(widened(x), bias), (*x.shape[:2], directions, width))
    cell = Cell(kind, reshape(weights, (directions, hidden, width)), states, late_bias, **more)
    stack, *last = recur(cell, move_axis(terms, is_batch_first, 0), lengths, attributes)
    if is_batch_first:
        stack, last = move_axis(stack, 2, 0), [move_axis(each, 1, 0) for each in last]
    return [cast(each, x.type) for each in (stack, *last)]


def float_layer(kind: str, x: Value, w: Value, r: Value, *others: Any, **more: Any) -> list[Value]:
    def project(inputs: Value, bias: Maybe) -> Value:
        fitted(w, "weights", *r.shape[:2], x.shape[2])
        rows = reshape(widened(w), [w.shape[0] * w.shape[1], w.shape[2]])
        product = matmul(inputs, transpose(rows, (1, 0)))
        return add(product, bias) if bias else product

    return layer(kind, x, project, move_axis(r, -1, -2), *others, **more)


@translates("RNN", like=settings)
def rnn(
    x: Value,
    w: Value,
    r: Value,
    b: Maybe = None,
    lengths: Maybe = None,
    h: Maybe = None,
    **attributes: Any,
) -> list[Value]:
    return float_layer("rnn", x, w, r, b, lengths, [h], attributes)


@translates("GRU", like=settings)
def gru(
    x: Value,
    w: Value,
    r: Value,
    b: Maybe = None,
    lengths: Maybe = None,
    h: Maybe = None,
    *,
    linear_before_reset: int = 0,
    **attributes: Any,
) -> list[Value]:
    return float_layer("gru", x, w, r, b, lengths, [h], attributes, bool(linear_before_reset))


@translates("LSTM", like=settings)
def lstm(
    x: Value, w: Value, r: Value, *others: Maybe, input_forget: int = 0, **attributes: Any
) -> list[Value]:
    b, lengths, h, c, peepholes = (*others, *[None] * 5)[:5]
    more = {"peepholes": peepholes and widened(peepholes), "couples_gates": bool(input_forget)}
    return float_layer("lstm", x, w, r, b, lengths, [h, c], attributes, **more)


@translates("com.microsoft.DynamicQuantizeLSTM", like=settings)
def quantised_lstm(
    x: Value, w: Value, r: Value, *others: Any, input_forget: int = 0, **attributes: Any
) -> list[Value]:
    """Its weights are bytes [directions, inputs, gates * hidden], with a scale for each direction
    or column. The recurrent ones are widened, and each step's state is rounded to bytes."""
    b, lengths, h, c, peepholes, *scales = others
    directions, _, width = w.shape

    def by_column(parameter: Value) -> Value:
        spread = unsqueeze(parameter, 1) if parameter.rank == 1 else parameter
        return broadcast(spread, [directions, width])

    w_scale, w_zero, r_scale, r_zero = map(by_column, scales)

    def project(inputs: Value, bias: Maybe) -> Value:
        codes = reshape(move_axis(w, 0, 1), [w.shape[1], directions * width])
        scale, zero = (reshape(each, [directions * width]) for each in (w_scale, w_zero))
        return dynamic_quantize_matmul(inputs, codes, scale, zero, bias)

    centred = sub(cast(r, "f32"), unsqueeze(cast(r_zero, "f32"), 1))
    weights = mul(centred, unsqueeze(r_scale, 1))
    more = {"peepholes": peepholes, "couples_gates": bool(input_forget), "quantises": True}
    return layer("lstm", x, project, weights, b, lengths, [h, c], attributes, **more)
