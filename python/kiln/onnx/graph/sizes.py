"""Sizes that only a plan knows, as polynomials, so that equal ones mostly compare equal."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, field, replace

from ..errors import Invalid, Unsupported

MOST_TERMS, MOST_FACTORS = 256, 16


@dataclass(frozen=True, order=True)
class Atom:
    """A named size, or the `//`, `min` or `max` of two sizes."""

    key: str
    kind: str = field(compare=False)
    operands: tuple["Extent", ...] = field(compare=False, repr=False)
    names: frozenset[str] = field(compare=False, repr=False)
    low: float = field(compare=False, repr=False)
    high: float = field(compare=False, repr=False)


Terms = dict[tuple[Atom, ...], int]


@dataclass(frozen=True)
class Size:
    terms: tuple[tuple[tuple[Atom, ...], int], ...]
    is_extent: bool = field(default=False, compare=False, repr=False)

    def __add__(self, other: "Extent") -> "Extent":
        total = terms_of(self)
        for atoms, factor in terms_of(other).items():
            total[atoms] = total.get(atoms, 0) + factor
        return from_terms(total)

    def __mul__(self, other: "Extent") -> "Extent":
        product: Terms = {}
        for left, a in self.terms:
            for right, b in terms_of(other).items():
                atoms = tuple(sorted(left + right))
                product[atoms] = product.get(atoms, 0) + a * b
        return from_terms(product)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Extent":
        return self * -1

    def __sub__(self, other: "Extent") -> "Extent":
        return self + -other

    def __rsub__(self, other: "Extent") -> "Extent":
        return -self + other

    def __floordiv__(self, other: "Extent") -> "Extent":
        return divide(self, other)

    def __rfloordiv__(self, other: "Extent") -> "Extent":
        return divide(other, self)

    def __mod__(self, other: "Extent") -> "Extent":
        return self - self // other * other

    def __rmod__(self, other: "Extent") -> "Extent":
        return other - other // self * self


Extent = int | Size
Shape = tuple[Extent, ...]


def terms_of(size: Extent) -> Terms:
    return dict(size.terms) if isinstance(size, Size) else {(): size}


def from_terms(terms: Terms) -> Extent:
    kept = {atoms: factor for atoms, factor in terms.items() if factor}
    if not any(kept):
        return kept.get((), 0)
    too_long = len(kept) > MOST_TERMS or max(map(len, kept)) > MOST_FACTORS
    if too_long or max(map(abs, kept.values())) >= 1 << 63:
        raise Unsupported(f"on a size of more than {MOST_TERMS} terms, or past 64 bits")
    return Size(tuple(sorted(kept.items(), key=lambda term: (-len(term[0]), term[0]))))


def named(name: str) -> Extent:
    return from_terms({(Atom(name, "named", (), frozenset([name]), 0, math.inf),): 1})


def names_in(size: Extent) -> frozenset[str]:
    return frozenset().union(*(atom.names for atoms in terms_of(size) for atom in atoms))


def is_named(size: Extent) -> bool:
    return [size] == [named(name) for name in names_in(size)]


def as_extent(size: Extent) -> Extent:
    """The same size, known not to be negative."""
    return replace(size, is_extent=True) if isinstance(size, Size) else size


def bounds(size: Extent) -> tuple[float, float]:
    low: float = 0
    high: float = 0
    for atoms, factor in terms_of(size).items():
        ends: list[float] = [factor]
        for atom in atoms:
            ends = [
                a and b and a * b for a in (min(ends), max(ends)) for b in (atom.low, atom.high)
            ]
        low, high = low + min(ends), high + max(ends)
    return max(low, 0) if isinstance(size, Size) and size.is_extent else low, high


def operation(kind: str, operands: tuple[Extent, Extent], low: float, high: float) -> Extent:
    key = "#" + hashlib.sha256(repr((kind, operands)).encode()).hexdigest()[:24]
    names = names_in(operands[0]) | names_in(operands[1])
    return from_terms({(Atom(key, kind, operands, names, low, high),): 1})


def exact_quotient(dividend: Extent, divisor: Size) -> Extent | None:
    quotient: Extent = 0
    lead, lead_factor = divisor.terms[0]
    while dividend != 0:
        atoms, factor = next(iter(terms_of(dividend).items()))
        if Counter(lead) - Counter(atoms) or factor % lead_factor:
            return None
        rest = tuple(sorted((Counter(atoms) - Counter(lead)).elements()))
        part = from_terms({rest: factor // lead_factor})
        quotient, dividend = quotient + part, dividend - part * divisor
    return quotient


def divide(a: Extent, b: Extent) -> Extent:
    """Rounds down. Whole multiples come out, so (h - 1) // 2 + 1 is (h + 1) // 2."""
    if isinstance(b, Size):
        exact = exact_quotient(a, b)
        low = 0 if min(bounds(a)[0], bounds(b)[0]) >= 0 else -math.inf
        return operation("//", (a, b), low, math.inf) if exact is None else exact
    if b <= 0:
        if b == 0:
            raise Invalid("a size is divided by zero")
        return divide(-a, -b)
    terms = terms_of(a).items()
    whole = from_terms({atoms: n // b for atoms, n in terms if not atoms or n % b == 0})
    rest = a - whole * b
    if isinstance(rest, int):
        return whole
    low, high = (end if math.isinf(end) else end // b for end in bounds(rest))
    return whole + operation("//", (rest, b), low, high)


def is_at_most(a: Extent, b: Extent) -> bool:
    """Whether it is sure to be."""
    return bounds(a)[1] <= bounds(b)[0] or bounds(b - a)[0] >= 0


def extreme(kind: str, a: Extent, b: Extent) -> Extent:
    for small, large in ((a, b), (b, a)):
        if is_at_most(small, large):
            return small if kind == "min" else large
    low, high = map(min if kind == "min" else max, bounds(a), bounds(b))
    return operation(kind, (a, b) if repr(a) < repr(b) else (b, a), low, high)


def smaller(a: Extent, b: Extent) -> Extent:
    return extreme("min", a, b)


def larger(a: Extent, b: Extent) -> Extent:
    return extreme("max", a, b)


def less(a: Extent, b: Extent) -> Extent:
    """1 or 0."""
    if is_at_most(b, a):
        return 0
    return 1 if bounds(a)[1] < bounds(b)[0] else smaller(larger(b - a, 0), 1)


def ceil_divide(a: Extent, b: int) -> Extent:
    return (a + b - 1) // b if b > 0 else ceil_divide(-a, -b)


def count(shape: Shape) -> Extent:
    total: Extent = 1
    for extent in shape:
        total = total * extent
    return total
