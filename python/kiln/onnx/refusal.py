"""Collects what a model needs and Kiln lacks, for one message."""

from .._error import Error
from .errors import Unsupported
from .graph.values import NotKnown
from .names import printable

OPTIMISED = "ONNX Runtime's optimiser writes such ops; the file from before it may import."


class Refusal(Error):
    """`unknown_inputs` would have to be constants, since they decide a shape or an option."""

    def __init__(self, message: str, unknown_inputs: frozenset[str] = frozenset()) -> None:
        super().__init__(message, "unsupported")
        self.unknown_inputs = unknown_inputs


class Lacks:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}
        self._unknown_inputs: set[str] = set()

    def add(self, what: str, why: Unsupported | str, place: str) -> None:
        self._places.setdefault(f"{printable(what)} {printable(why)}".strip(), []).append(place)
        if isinstance(why, NotKnown):
            self._unknown_inputs |= why.inputs

    def reasons(self) -> list[str]:
        return list(self._places)

    def lines(self) -> list[str]:
        return [
            f"  {what}: {first}" + (f" and {len(others)} more" if others else "")
            for what, (first, *others) in self._places.items()
        ]

    def refuse_if_any(self, source: str) -> None:
        if not self._places:
            return
        lines = [f"{source} needs what Kiln lacks:", *self.lines()]
        if self._unknown_inputs:
            names = ", ".join(sorted(map(printable, self._unknown_inputs)))
            lines.append(f"The data comes from {names}. If that never changes, use --constant.")
        if any(what.startswith("com.microsoft.") for what in self._places):
            lines.append(OPTIMISED)
        raise Refusal("\n".join(lines), frozenset(self._unknown_inputs))
