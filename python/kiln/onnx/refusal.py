"""Collects what a model needs and Kiln lacks, for one message."""

from .._error import Error
from .errors import Unsupported
from .graph.values import NotKnown, in_order

MOST_SHOWN = 100


def printable(text: object, most_bytes: int = MOST_SHOWN) -> str:
    """The end of a name from the model, which tells the most, on one line."""
    end = "".join(each if each.isprintable() else "_" for each in str(text)[-most_bytes:])
    return end.encode()[-most_bytes:].decode(errors="ignore")


class Refusal(Error):
    """`unknown_inputs` would have to be constants, since they decide a shape or an option."""

    def __init__(self, message: str, unknown_inputs: frozenset[str] = frozenset()) -> None:
        super().__init__(message, "unsupported")
        self.unknown_inputs = unknown_inputs


class Lacks:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}
        self._unknown: list[NotKnown] = []

    def add(self, what: str, why: Unsupported | str, place: str) -> None:
        self._places.setdefault(f"{printable(what)} {printable(why)}".strip(), []).append(place)
        if isinstance(why, NotKnown):
            self._unknown.append(why)

    def refuse_if_any(self, source: str) -> None:
        if not self._places:
            return
        lines = [f"{source} needs what Kiln lacks:"]
        for what, (first, *others) in self._places.items():
            lines.append(f"  {what}: {first}" + (f" and {len(others)} more" if others else ""))
        behind = in_order([each.value for each in self._unknown])
        names = frozenset(value.options["name"] for value in behind if value.op == "input")
        raise Refusal("\n".join(lines), names)
