"""Matrix products."""

from collections import Counter

from ..errors import Invalid
from ..graph.elementwise import add, cast, mul, step, where, widened
from ..graph.indexing import positions
from ..graph.layers import matmul
from ..graph.reductions import reduce
from ..graph.sizes import count, joint_shape, require_broadcast, require_equal
from ..graph.types import FLOATS, NARROW_FLOATS
from ..graph.values import Value
from ..graph.views import broadcast, move_axis, reshape, transpose
from .table import TRANSLATIONS, translates

# A tensor, and a letter for each of its axes.
Term = tuple[Value, str]

TRANSLATIONS["MatMul"] = lambda a, b: matmul(a, b)


def scaled(x: Value, factor: float) -> Value:
    if x.type in FLOATS or factor == int(factor):
        return x if factor == 1 else mul(x, factor)
    return mul(cast(x, "f64"), factor)


@translates("Gemm")
def gemm(
    a: Value,
    b: Value,
    c: Value | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    left = move_axis(a, -1, -2) if transA and a.rank > 1 else a
    right = move_axis(b, -1, -2) if transB else b
    has_term = c is not None and beta != 0
    product = matmul(left, right, rounds=alpha == 1 and not has_term)
    terms = [scaled(product, alpha)]
    if c and has_term:
        require_broadcast(c.shape, product.shape, "C does not broadcast to the product")
        terms.append(scaled(widened(c) if c.type in NARROW_FLOATS else c, beta))
    type = "f64" if any(term.type == "f64" for term in terms) else product.type
    terms = [cast(term, type) for term in terms]
    return cast(add(*terms) if len(terms) == 2 else terms[0], a.type)


def arranged(term: Term, letters: str) -> Value:
    return transpose(term[0], [term[1].index(letter) for letter in letters])


def keeping(term: Term, wanted: str) -> Term:
    """Takes the diagonal of each repeated letter, and sums over the letters that are not wanted."""
    x, letters = term
    dropped = [at for at, c in enumerate(letters) if c not in wanted or letters.index(c) < at]
    for at, letter in enumerate(letters):
        if (first := letters.index(letter)) < at:
            require_equal(x.shape[first], x.shape[at], "the axes of a diagonal differ")
            x = where(step("equal", positions(x.shape, first), positions(x.shape, at)), x, 0)
    kept = "".join(letter for at, letter in enumerate(letters) if at not in dropped)
    return reduce("sum", x, dropped, keeps=False), kept


def contracted(a: Term, b: Term, wanted: str) -> Term:
    a, b = keeping(a, wanted + b[1]), keeping(b, wanted + a[1])
    batch = "".join(c for c in a[1] if c in b[1] and c in wanted)
    inner = "".join(c for c in a[1] if c not in wanted)
    rows, columns = ("".join(c for c in x[1] if c not in batch + inner) for x in (a, b))
    left, right = arranged(a, batch + rows + inner), arranged(b, batch + columns + inner)
    start, ends = len(batch), (left.rank - len(inner), right.rank - len(inner))
    summed = joint_shape(left.shape[ends[0] :], right.shape[ends[1] :])
    outer = left.shape[start : ends[0]] + right.shape[start : ends[1]]
    left, right = (
        reshape(
            broadcast(x, x.shape[:end] + summed),
            (*x.shape[:start], count(x.shape[start:end]), count(summed)),
        )
        for x, end in zip((left, right), ends, strict=True)
    )
    product = matmul(left, transpose(right, (*range(start), -1, -2)))
    return reshape(product, product.shape[:start] + outer), batch + rows + columns


@translates("Einsum")
def einsum(*inputs: Value, equation: str) -> Value:
    given, arrow, result = equation.replace(" ", "").partition("->")
    type, terms = inputs[0].type, list[Term]()
    # Only a single product keeps what it has summed in f32 by itself.
    mentions = Counter(filter(str.isalpha, equation))
    if type in NARROW_FLOATS and (len(inputs) > 2 or arrow and 1 in mentions.values()):
        inputs = tuple(map(widened, inputs))
    for x, text in zip(inputs, given.split(","), strict=True):
        # Digits name the axes that the dots stand for, counting from the last.
        dots = "76543210"[8 - (x.rank - len(text.replace("...", ""))) :]
        terms.append((x, text.replace("...", dots)))
        if len(terms[-1][1]) != x.rank:
            raise Invalid(f"the equation does not fit an input of {x.rank} axes")
    uses = Counter("".join(letters for _, letters in terms))
    dots = "".join(sorted(filter(str.isdigit, uses), reverse=True))
    once = "".join(sorted(c for c in uses if uses[c] == 1 and c.isalpha()))
    result = result.replace("...", dots) if arrow else dots + once
    total = terms[0]
    for at in range(1, len(terms)):
        total = contracted(total, terms[at], result + "".join(t[1] for t in terms[at + 1 :]))
    return cast(arranged(keeping(total, result), result), type)
