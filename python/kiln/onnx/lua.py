"""Lua's spelling of text, numbers and sizes."""

import math
import re
from typing import Any

from .graph.sizes import Atom, Extent, Size, terms_of

KEYWORDS = frozenset(
    """and break do else elseif end false for function goto if in local nil not or repeat return
    then true until while""".split()
)
FORMULAS = {"//": "({}) // ({})", "min": "op.min_size({}, {})", "max": "op.max_size({}, {})"}


def quoted(text: str) -> str:
    """Whatever it holds, it stays text."""
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\{ord(found[0]):03}", text)
    return f'"{escaped}"'


def field(table: str, key: str) -> str:
    is_name = key.isascii() and key.isidentifier() and key not in KEYWORDS
    return f"{table}.{key}" if is_name else f"{table}[{quoted(key)}]"


def number(value: float) -> str:
    if math.isfinite(value):
        return repr(value) if value != -(1 << 63) else "math.mininteger"
    return "0 / 0" if math.isnan(value) else "math.huge" if value > 0 else "-math.huge"


class Spelling:
    """Spells options. A size that is more than a sum gets a line of its own in `lines`."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._atoms: dict[Atom, str] = {}
        self._sources: dict[Atom, str] = {}

    def learn(self, extent: Extent, source: str) -> None:
        """A tensor's own extent is surer to compare equal in the generator than a formula."""
        terms = terms_of(extent)
        rest = terms.pop((), 0)
        if list(terms.values()) == [1] and len(atoms := next(iter(terms))) == 1:
            self._sources.setdefault(atoms[0], source + f" - {rest}" * bool(rest))

    def _define(self, wanted: Atom) -> None:
        pending = [wanted]
        while pending:
            atom = pending[-1]
            operands = () if atom in self._sources else atom.operands
            inner = [each for size in operands for atoms in terms_of(size) for each in atoms]
            if undefined := [each for each in inner if each not in self._atoms]:
                pending += undefined
            elif pending.pop() not in self._atoms:
                self._atoms[atom] = self._name(atom)

    def _name(self, atom: Atom) -> str:
        if atom.kind == "named":
            return field("n", atom.key)
        formula = self._sources.get(atom) or FORMULAS[atom.kind].format(
            *map(self.of, atom.operands)
        )
        name = f"s[{len(self._atoms) + 1}]"
        self._lines.append(f"{name} = {formula}")
        return name

    def _size(self, size: Size) -> str:
        parts = []
        for atoms, factor in size.terms:
            for atom in atoms:
                self._define(atom)
            factors = [str(factor)] * (factor != 1 or not atoms) + [self._atoms[a] for a in atoms]
            parts.append(" * ".join(factors))
        return " + ".join(parts).replace("+ -", "- ")

    def of(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{ {', '.join(f'{key} = {self.of(each)}' for key, each in value.items())} }}"
        if isinstance(value, tuple | list):
            return f"{{ {', '.join(map(self.of, value))} }}" if value else "{}"
        if isinstance(value, Size):
            return self._size(value)
        if isinstance(value, str):
            return quoted(value)
        return str(value).lower() if isinstance(value, bool) else number(value)
