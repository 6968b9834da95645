"""What a bundle says of an op, and the help that is made of it."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from . import _native
from ._error import Error


class Part(NamedTuple):
    """A kiln_op_part."""

    kind: str
    name: str
    help: str
    usual: str
    values: str


@dataclass(frozen=True)
class Description:
    name: str
    help: str
    is_built_in: bool
    has_kernels: bool
    parts: tuple[Part, ...]

    def of_kind(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    @property
    def is_pipeline(self) -> bool:
        return bool(self.of_kind("output")[0].name)

    def entry_for(self, types: list[str], options: dict[str, Any]) -> str:
        """The manifest's line for one form of an image or selection op."""
        fields = [f'types = {{ "{",".join(types)}" }}']
        for part in self.of_kind("option"):
            if part.help.endswith("each choice has its own kernels"):
                words, _, usual = (
                    part.values.partition(": ")[2].rstrip(".").partition(", by default ")
                )
                value = options.get(part.name, usual)
                word = value.lower() if isinstance(value, str) else str(bool(value)).lower()
                if word not in words.split(" or "):
                    raise Error(f"{self.name}: {part.name} takes {words}")
                fields.append(
                    f"{part.name} = " + (word if words == "true or false" else f'"{word}"')
                )
        return f"{self.name} {{ {', '.join(fields)} }}\n"

    def joined(self, later: "Description") -> "Description":
        """What a context knows of a name once a later bundle has an op of that name too."""
        if self.is_built_in and not later.is_built_in or not self.has_kernels:
            return later
        if self.is_built_in != later.is_built_in:
            return self
        known = {(part.kind, part.name or part.values) for part in self.parts}
        added = [part for part in later.parts if (part.kind, part.name or part.values) not in known]
        return replace(self, parts=(*self.parts, *added))

    def may_hide(self, later: "Description") -> bool:
        """Whether a context could run this for a call that `later` defines in another way."""
        if not (self.has_kernels and later.has_kernels) or (self.is_built_in and later.is_built_in):
            return False
        old, new = self._declarations(), later._declarations()
        if self.is_pipeline or later.is_pipeline:
            return True  # A pipeline's description leaves out its body and its weights.
        return any(old[types] != new[types] for types in old.keys() & new.keys())

    def _declarations(self) -> dict[str, list[str]]:
        """By their inputs' types."""
        found: dict[str, list[str]] = {}
        for part in self.of_kind("signature"):
            found.setdefault(part.values.rpartition("->")[0], []).append(part.help)
        return found

    def input_names(self) -> list[str]:
        inputs = self.of_kind("input")
        return [part.name or f"x{at + 1}" for at, part in enumerate(inputs)]

    def input_types(self) -> list[list[str]]:
        """Each signature's, or a pipeline's own."""
        if signatures := self.of_kind("signature"):
            return [part.values.rpartition("->")[0].split(",") for part in signatures]
        return [[part.values.partition(" ")[0] for part in self.of_kind("input")]]

    def text(self) -> str:
        keywords = self.of_kind("option") + self.of_kind("param")
        arguments = [
            *self.input_names(),
            "*",
            *(part.name for part in keywords),
            "out, dtype, quant",
        ]
        lines = [f"{self.name}({', '.join(arguments)})"]
        lines += ["", self.help] if self.help else []
        for kind, heading in (("input", "Inputs"), ("output", "Outputs")):
            if named := [f"  {part.values}" for part in self.of_kind(kind) if part.name]:
                lines += ["", heading, *named]
        lines += ["", "Keywords"] if keywords else []
        for part in keywords:
            usual = f"By default, {part.usual}." if part.usual else ""
            about = f"{part.help[:1].upper()}{part.help[1:]}." if part.help else ""
            values = part.values if part.name not in part.values.split() else ""
            lines.append(
                f"  {f'{part.name}: {values}.' if values else part.values} {about} {usual}".rstrip()
            )
        if signatures := self.of_kind("signature"):
            types = " ".join(part.values for part in signatures)
            lines += ["", "Types", textwrap.indent(textwrap.fill(types, 78), "  ")]
        if signatures and not self.is_built_in:
            lines += ["", "Declared as", *(f"  {part.help} }}" for part in signatures)]
        return "\n".join(lines)


def describe(bundle: object) -> list[Description]:
    return [
        Description(name, about, is_built_in, has_kernels, tuple(Part(*part) for part in parts))
        for name, about, is_built_in, has_kernels, parts in _native.bundle_describe(bundle)
    ]
