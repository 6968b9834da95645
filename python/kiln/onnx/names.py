"""Makes a model's names fit for manifests and messages."""

import re
from collections.abc import Container

MOST_NAME, MOST_SHOWN = 48, 100


def printable(text: object, most_bytes: int = MOST_SHOWN) -> str:
    """The end of a name from the model, which tells the most, on one line."""
    end = str(text)[-most_bytes:]
    if not end.isprintable():
        end = "".join(each if each.isprintable() else "_" for each in end)
    return end.encode()[-most_bytes:].decode(errors="ignore")


def storable(text: str | bytes) -> str:
    """A bundle's text is UTF-8 with no NUL. Protobuf gives bytes for what is not UTF-8."""
    decoded = text.decode(errors="replace") if isinstance(text, bytes) else text
    return decoded.replace("\0", "\ufffd")


def identifier(text: str) -> str:
    """The text as a name that a manifest can hold."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return (name if name[:1].isalpha() else f"m{name}")[:MOST_NAME]


def unused(name: str, taken: Container[str], most: int = MOST_NAME) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name[: most - 8]}_{number}"
    return candidate
