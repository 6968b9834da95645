"""Keeps tensors in their codes: moves the marks of graph/quantised.py, and replaces them."""

from ..graph.elementwise import add, cast, div, mul, step
from ..graph.generator import current
from ..graph.indexing import are_inside, gather, pad
from ..graph.quantised import (
    argument,
    block_operands,
    integer_matmul,
    quotient,
    to_codes,
    to_reals,
    zero_points,
)
from ..graph.sizes import count, require
from ..graph.types import BYTES
from ..graph.values import MARKS, Value, call, in_order, readers_of, scalar
from ..graph.views import along, concat, reshape, take_range, transpose, with_extent
from .matching import MOST_STEPS, either_order
from .ranges import is_small
from .rewriting import Uses, rewritten
from .weights import PRODUCTS

# No sum of this many products of nine bits passes i32.
LONGEST_SUM = 1 << 15


def is_uniform(marked: Value) -> bool:
    """Whether it has one scale and one zero point."""
    return marked.inputs[1].rank == marked.inputs[2].rank == 0


def make_unsigned(outputs: list[Value]) -> None:
    """Signed codes that are only dequantised become unsigned. The zero point after a ReLU is then
    0, which costs a product nothing."""
    readers = readers_of(in_order(outputs))
    for codes in readers.keys() - outputs:
        is_own = all(
            each.op == "dequantise" and each.inputs[2] is not codes for each in readers[codes]
        )
        if (codes.op, codes.options) == ("quantise", {"output": "i8"}) and is_own:
            codes.type = codes.options["output"] = "u8"
            for marked in (codes, *readers[codes]):
                x, scale, zero = marked.inputs
                marked.inputs = x, scale, cast(add(cast(zero, "i32"), 128), "u8")


def transposed_mark(marked: Value, axes: tuple[int, ...]) -> Value:
    inputs = (transpose(each, axes) if each.rank else each for each in marked.inputs)
    moved = {"axis": axes.index(marked.options["axis"])} if "block" in marked.options else {}
    return marked.redone(*inputs, **moved)


def picked_mark(value: Value, marked: Value) -> Value | None:
    """A slice of its codes, or a gather from a table of them."""
    axis, options = value.options["axis"], value.options

    def picked(x: Value) -> Value:
        if not x.rank:
            return x
        if x is not marked.inputs[0] and x.shape[axis] == 1:
            return reshape(x, with_extent(x.shape, axis, *[1] * (value.rank - marked.rank + 1)))
        if value.op == "slice":
            return take_range(x, axis, options["start"], options["count"], options.get("step", 1))
        return gather(x, value.inputs[1], axis, "checked" in options)

    is_table = marked.inputs[0].op == "constant"
    if "block" in marked.options or value.op == "gather" and not is_table:
        return None
    return marked.redone(*map(picked, marked.inputs))


def sees_the_input(pool: Value) -> bool:
    """Whether no window lies wholly in the padding."""
    padding, window = pool.options.get("padding", [0]), pool.options["window"]
    return "dilation" not in pool.options and max(padding) < min(window)


def on_codes(value: Value, marked: Value) -> Value | None:
    """The same op on the codes of a uniform mark, where that gives the same result."""
    codes, scale, zero = marked.inputs
    options = value.options
    if value.op == "reshape":
        return reshape(codes, value.shape)
    if value.op == "pad" and scalar(zero) is not None and options["value"] == 0:
        return pad(codes, options["before"], options["after"], options["mode"], scalar(zero))
    if value.op == "max_pool" and codes.type in BYTES and (scalar(scale) or 0) > 0:
        return value.redone(codes) if sees_the_input(value) else None
    return None


def dequantised_later(value: Value, _: Uses) -> Value | None:
    marked = value.inputs[0] if value.inputs else value
    if marked is value or marked.op != "dequantise":
        return None
    if value.op == "transpose":
        return transposed_mark(marked, value.options["axes"])
    if value.op in ("slice", "gather"):
        return picked_mark(value, marked)
    if not is_uniform(marked):
        return None
    codes, *parameters = marked.inputs
    is_padded = "count_padding" in value.options and value.options.keys() & {"padding", "same"}
    if value.op == "avg_pool" and codes.type in BYTES and not is_padded and sees_the_input(value):
        return to_reals(value.redone(codes), marked)
    moved = on_codes(value, marked)
    return moved and marked.redone(moved, *parameters)


def undoes(marked: Value, inner: Value) -> bool:
    """Whether a "quantise" gives back the codes of a "dequantise"."""
    pairs = list(zip(marked.inputs[1:], inner.inputs[1:], strict=True))
    is_alike = all(
        a.type == b.type and scalar(a) is not None and scalar(a) == scalar(b) for a, b in pairs
    )
    is_exact = inner.type == "f32" and marked.type in BYTES and marked.options.keys() == {"output"}
    return is_alike and is_exact and 1e-30 < abs(scalar(marked.inputs[1])) < 1e30


def quantised_sooner(value: Value, uses: Uses, depth: int = 0) -> Value | None:
    """A launch that computes a value can quantise it too, but not through a view."""
    if value.op != "quantise" or not is_uniform(value):
        return None
    x, *parameters = value.inputs
    if x.op == "dequantise":
        return x.inputs[0] if is_uniform(x) and undoes(value, x) else None
    if x.op not in ("reshape", "transpose", "concat") or uses[x] > 1 or depth > MOST_STEPS:
        return None
    parts = [value.redone(each, *parameters) for each in x.inputs]
    parts = [quantised_sooner(each, uses, depth + 1) or each for each in parts]
    return concat(parts, x.options["axis"]) if x.op == "concat" else x.redone(*parts)


def varies_only_along(marked: Value, axis: int | None) -> bool:
    extents = (enumerate(each.shape) for each in marked.inputs[1:])
    return all(n == 1 or at == axis for each in extents for at, n in each)


def has_bytes(marked: Value) -> bool:
    is_plain = marked.op == "dequantise" and "block" not in marked.options
    return is_plain and marked.inputs[0].type in BYTES


def integer_product(value: Value, _: Uses) -> Value | None:
    if value.op not in PRODUCTS or not all(map(has_bytes, value.inputs)):
        return None
    x, w = value.inputs
    is_matmul, is_grouped = value.op == "matmul", value.options.get("groups", 1) != 1
    column = {"matmul": w.rank - 1, "conv": 0}.get(value.op, None if is_grouped else 1)
    length = x.shape[-1] if is_matmul else count(w.shape) // (value.shape[1] or 1)
    if not varies_only_along(x, x.rank - 2 if is_matmul else None) or not varies_only_along(
        w, column
    ):
        return None
    if isinstance(length, int) and length > LONGEST_SUM:
        return None
    current.get().place = f'node "{value.label}"'
    require(LONGEST_SUM - length, f"a quantised product sums {LONGEST_SUM} terms at most")
    (codes, x_scale, x_zero), (weights, w_scale, w_zero) = x.inputs, w.inputs
    if is_matmul:
        sums = integer_matmul(codes, weights, x_zero, w_zero)
    else:
        w_scale, w_zero = (along(each, 1, value.rank) for each in (w_scale, w_zero))
        sums = value.redone(codes, weights, *zero_points(codes, x_zero, w_zero), output=None)
    scale = mul(cast(x_scale, "f32"), cast(w_scale, "f32"))
    return cast(mul(cast(sums, "f32"), argument(scale)), value.type)


def block_reader(value: Value, _: Uses) -> Value | None:
    """A product or a gather of floats that leaves its weights quantised."""
    is_gather = value.op == "gather" and value.options["axis"] == 0
    weights = value.inputs[not is_gather] if is_gather or value.op == "matmul" else value
    if weights is value or weights.op != "dequantise" or weights.inputs[0].op != "constant":
        return None
    if is_small(weights) or not (found := block_operands(weights, int(is_gather))):
        return None
    (codes, *parameters), options = found
    codes.label = weights.inputs[0].label
    if not is_gather:
        output = value.options.get("output")
        return call("matmul_nbits", value.inputs[0], codes, *parameters, output=output, **options)
    checked = not are_inside(value.inputs[1], weights.shape[0]) or None
    rows = call("gather_nbits", codes, value.inputs[1], *parameters, checked=checked, **options)
    return take_range(rows, rows.rank - 1, 0, weights.shape[1])


def scale_as_argument(value: Value, _: Uses) -> Value | None:
    """That of some weights, which meets a dynamic one."""
    pairs = either_order(value, "mul")
    found = (value.redone(a, argument(b)) for a, b in pairs if a.op == "further" and scalar(b))
    return next(found, None)


def divided(x: Value, scale: Value, uses: Uses, depth: int = 0) -> Value | None:
    """x / scale, where the factor and the terms after a product of bytes can take the division."""
    if uses[x] > 1 or x.type != "f32" or depth > MOST_STEPS:
        return None
    if x.op == "relu":
        inner = divided(x.inputs[0], scale, uses, depth + 1)
        return inner and step("relu", inner)
    for inner, operand in either_order(x, "add") + either_order(x, "mul"):
        if operand.op != "constant":
            continue
        is_sums = x.op == "mul" and inner.op == "cast" and inner.inputs[0].type == "i32"
        rest = inner if is_sums else x.op == "add" and divided(inner, scale, uses, depth + 1)
        if rest:
            return step(x.op, rest, argument(div(operand, scale)))
    return None


def quantised_in_steps(value: Value, uses: Uses) -> Value | None:
    if value.op != "quantise":
        return None
    x, scale, _ = value.inputs
    is_plain = scale.type == "f32" and (scalar(scale) or 0) > 0 and "precision" not in value.options
    return to_codes(is_plain and divided(x, reshape(scale, []), uses) or quotient(value), value)


def dequantised_in_steps(marked: Value) -> Value:
    """Large weights stay codes in the bundle, and a run widens them."""
    codes = marked.inputs[0]
    is_large = codes.op == "constant" and not is_small(codes)
    return to_reals(call("cast", codes, output="f32") if is_large else cast(codes, "f32"), marked)


def without_marks(outputs: list[Value]) -> list[Value]:
    """Each step or reduction dequantises for itself, or the floats would be stored."""
    if not has_marks(outputs):
        return outputs
    stored: dict[Value, Value] = {}

    def real(value: Value, is_own: bool) -> Value:
        if value.op != "dequantise":
            return value
        if not is_own and value not in stored:
            stored[value] = dequantised_in_steps(value)
        return dequantised_in_steps(value) if is_own else stored[value]

    def reads_steps(value: Value, _: Uses) -> Value | None:
        if all(each.op != "dequantise" for each in value.inputs):
            return None
        is_own = value.kind in ("elementwise", "reduce")
        reals = {each: real(each, is_own) for each in value.inputs}
        return value.redone(*(reals[each] for each in value.inputs))

    outputs = rewritten(rewritten(outputs, [quantised_in_steps]), [reads_steps])
    return [real(each, False) for each in outputs]


def has_marks(outputs: list[Value]) -> bool:
    return any(value.op in MARKS for value in in_order(outputs))


def with_codes_kept(outputs: list[Value]) -> list[Value]:
    if not has_marks(outputs):
        return outputs
    make_unsigned(outputs)
    return rewritten(outputs, [integer_product, block_reader, dequantised_later, quantised_sooner])
