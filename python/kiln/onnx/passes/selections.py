"""Computes `y[mask] = f(x[mask])` on every row, and chooses by the mask, so that no run waits for
the count. That is right if f keeps its rows apart, and cheap if it has no products."""

from ..graph.data_sizes import mentioned
from ..graph.elementwise import where
from ..graph.generator import Size, current
from ..graph.values import Value, add_labels, in_order
from ..graph.views import along

ALONG_ONE_AXIS = ("slice", "concat", "cumsum", "gather")


def flags_behind(value: Value) -> Value | None:
    """The mask, if the value lists its true places."""
    listed = value.inputs[0] if value.op == "slice" else value
    is_list = listed is not value and listed.op == "further" and listed.inputs[0].op == "compact"
    return listed.inputs[0].inputs[1] if is_list else None


def keeps_rows_apart(value: Value, rows: set[Value]) -> bool:
    changes_rank = any(each in rows and each.rank != value.rank for each in value.inputs)
    if changes_rank and value.op not in ("reshape", "gather") and value.kind != "reduce":
        return False
    if value.op in ALONG_ONE_AXIS:
        is_indexed = value.op == "gather" and value.inputs[1] in rows
        return value.options["axis"] != 0 and not is_indexed
    if value.kind in ("reduce", "softmax"):
        return value.options["axes"] != "none" and 0 not in value.options["axes"]
    if value.op == "pad":
        return not value.options["before"][0] and not value.options["after"][0]
    if value.op == "transpose":
        return bool(value.options["axes"][0] == 0)
    if value.op == "reshape":
        return value.inputs[0] in rows
    if value.op == "gather_along":
        return value.rank > 1
    return value.op == "broadcast" or value.kind == "elementwise"


def takes_places(value: Value, places: Value) -> bool:
    if value.inputs[1:2] != (places,) or value.inputs[0].shape[:1] != places.inputs[0].shape:
        return False
    if value.op == "scatter":
        return value.options["combine"] == "last" and value.rank == 2
    return value.op == "gather" and value.options["axis"] == 0


def selected_rows(order: list[Value], places: Value, count: Size) -> set[Value] | None:
    """The values that have a row for each true place, if nothing else knows their count."""
    rows: set[Value] = set()
    for value in (each for each in order if each is not places):
        if takes_places(value, places):
            if value.inputs[0] in rows or value.op == "scatter" and value.inputs[2] not in rows:
                return None
            rows |= {value} if value.op == "gather" else set()
        elif places in value.inputs:
            return None
        elif not rows.isdisjoint(value.inputs) or mentioned(value, [count]):
            options = [each for name, each in value.options.items() if name != "shape"]
            if value.shape[:1] != (count,) or mentioned([value.shape[1:], options], [count]):
                return None
            if not keeps_rows_apart(value, rows):
                return None
            rows.add(value)
    return rows


def on_every_row(value: Value, inputs: list[Value], flags: Value) -> Value:
    if "shape" in value.options:
        return value.redone(*inputs, shape=(flags.shape[0], *value.shape[1:]))
    if value.op == "gather_along":  # Only a true row's index can be bad data.
        return value.redone(inputs[0], where(along(flags, 0, inputs[1].rank), inputs[1], 0))
    return value.redone(*inputs)


def without_selection(outputs: list[Value], count: Size) -> list[Value]:
    order = in_order(outputs)
    lists = [each for each in order if each.shape == (count,) and flags_behind(each)]
    if len(lists) != 1 or mentioned(list(current.get().frame.checks), [count]):
        return outputs
    places, flags = lists[0], flags_behind(lists[0])
    rows = selected_rows(order, places, count)
    if not flags or rows is None or any(each in rows or each is places for each in outputs):
        return outputs
    new: dict[Value, Value] = {}
    for old in order:
        inputs = [new[each] for each in old.inputs]
        if takes_places(old, places):
            value = where(along(flags, 0, 2), inputs[2], inputs[0]) if inputs[2:] else inputs[0]
        else:
            value = on_every_row(old, inputs, flags) if old in rows else old.redone(*inputs)
        new[old] = add_labels(value, old.label)
    return [new[each] for each in outputs]


def without_selections(outputs: list[Value]) -> list[Value]:
    counts = (each.shape[0] for each in in_order(outputs) if flags_behind(each))
    for count in [each for each in counts if isinstance(each, Size)]:
        outputs = without_selection(outputs, count)
    return outputs
