"""Lua's form of text, numbers and sizes."""

import math
import re
from typing import Any

from .graph.generator import Handle, ask
from .graph.size_steps import Real


def quoted(text: str) -> str:
    """Whatever it holds, it stays text."""
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\{ord(found[0]):03}", text)
    return f'"{escaped}"'


def number(value: float) -> str:
    if math.isfinite(value):
        return repr(value) if value != -(1 << 63) else "math.mininteger"
    return "0 / 0" if math.isnan(value) else "math.huge" if value > 0 else "-math.huge"


class Code(str):
    """Lua that the importer itself wrote."""


class Formatter:
    """Formats options. A size that is more than a sum gets a line of its own in `lines`."""

    def __init__(self, lines: list[str]) -> None:
        self._lines, self._sizes = lines, ask("new_formatter")

    def __call__(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{ {', '.join(f'{key} = {self(each)}' for key, each in value.items())} }}"
        if isinstance(value, tuple | list):
            return f"{{ {', '.join(map(self, value))} }}" if value else "{}"
        if isinstance(value, Handle | Real):
            text, lines = ask("format", self._sizes, value)
            self._lines += lines
            return str(text)
        if isinstance(value, str):
            return value if isinstance(value, Code) else quoted(value)
        return str(value).lower() if isinstance(value, bool) else number(value)
