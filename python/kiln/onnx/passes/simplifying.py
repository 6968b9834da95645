"""Small identities, which give the other rules fewer spellings to know."""

from ..graph.sizes import count
from ..graph.types import FLOATS
from ..graph.values import Value
from ..graph.views import reshape, transpose
from .matching import MOST_STEPS, Affine, one_step
from .rewriting import Uses


def simpler(value: Value, uses: Uses) -> Value | None:
    """Drops `x * 1`, and factors that undo each other. `x + 0` stays, as it makes -0 into 0."""
    form = one_step(value) if value.op in ("mul", "div") else None
    inner = form and form.base.op in ("mul", "div") and one_step(form.base)
    if form and inner and form.scale * inner.scale == 1:
        return inner.base
    return form.base if form and form == Affine(form.base) else None


def one_view(value: Value, uses: Uses) -> Value | None:
    """Another rule may have put a reshape or a transpose before one of its kind."""
    if value.op not in ("reshape", "transpose") or value.inputs[0].op != value.op:
        return None
    (x,) = value.inputs
    return reshape(x, value.shape) if value.op == "reshape" else transpose(x, value.options["axes"])


def swapped_axes(value: Value, uses: Uses) -> Value | None:
    """PyTorch swaps the last two axes between a reshape to three axes and one back."""
    if value.op != "reshape" or value.inputs[0].options.get("axes") != (0, 2, 1):
        return None
    swap = value.inputs[0]
    if swap.op != "transpose" or value.rank < 3 or value.shape[-2:] != swap.shape[1:]:
        return None
    if count(value.shape[:-2]) != swap.shape[0]:
        return None
    before = reshape(swap.inputs[0], (*value.shape[:-2], value.shape[-1], value.shape[-2]))
    return transpose(before, (*range(value.rank - 2), -1, -2))


def before_transpose(value: Value, uses: Uses) -> Value | None:
    """Steps on a layer's transposed result can share its launch, if they come before the view."""
    moved = [each for each in value.inputs if each.array is None or count(each.shape) != 1]
    if value.kind != "elementwise" or not moved or any(each.op != "transpose" for each in moved):
        return None
    if any(each.options != moved[0].options or each.shape != value.shape for each in moved):
        return None
    source = moved[0].inputs[0]
    for _ in range(MOST_STEPS):
        source = source.inputs[0] if source.kind == "elementwise" else source
    inputs = (each.inputs[0] if each in moved else each for each in value.inputs)
    return moved[0].redone(value.redone(*inputs)) if source.kind == "layer" else None


def in_own_rank(value: Value, uses: Uses) -> Value | None:
    """A product and its bias need no reshape to a matrix and back, which would end their launch."""
    sums = value.inputs[0] if value.op == "reshape" else value
    has_bias = sums.op == "add" and sums.inputs[1].op == "constant" and sums.inputs[1].rank <= 1
    product = sums.inputs[0] if has_bias else sums
    if (
        sums is value
        or product.op != "matmul"
        or product.inputs[0].op != "reshape"
        or len(product.inputs) > 2
    ):
        return None
    rows, *weights = product.inputs
    fits = product.rank == 2 and sums.shape == product.shape and value.shape[-1:] == sums.shape[1:]
    if not fits or max(uses[sums], uses[product]) > 1 or count(value.shape[:-1]) != rows.shape[0]:
        return None
    product = product.redone(reshape(rows, (*value.shape[:-1], rows.shape[1])), *weights)
    return sums.redone(product, sums.inputs[1]) if has_bias else product


def for_few_rows(value: Value, uses: Uses) -> Value | None:
    """A decoder mostly takes one token at a time."""
    is_plain = value.op == "matmul" and value.inputs[1].rank == 2 and value.type in FLOATS
    return value.redone(*value.inputs, few_rows=True) if is_plain else None


def padded_conv(value: Value, uses: Uses) -> Value | None:
    """A convolution pads with zeros at no cost."""
    if (
        value.op != "conv"
        or len(value.inputs) > 2
        or value.inputs[0].op != "pad"
        or "same" in value.options
    ):
        return None
    pad, weights = value.inputs
    before, after = pad.options["before"], pad.options["after"]
    widths = before[2:] + after[2:]
    is_zeros = (pad.options["mode"], pad.options["value"]) == ("constant", 0)
    if not is_zeros or any(before[:2] + after[:2]) or not all(isinstance(n, int) for n in widths):
        return None
    own = value.options.get("padding", [0] * len(widths))
    padding = tuple(a + b for a, b in zip(own, widths, strict=True))
    return value.redone(pad.inputs[0], weights, padding=padding)
