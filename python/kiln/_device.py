"""The OpenCL devices of this machine."""

from typing import NamedTuple

from . import _native
from ._error import Error


class Device(NamedTuple):
    name: str
    kind: str
    """One of "cpu", "gpu" and "other"."""
    vendor: str
    driver: str
    platform: str
    platform_version: str
    compute_units: int
    max_group_size: int
    memory_bytes: int
    max_tensor_bytes: int
    has_f64: bool
    shares_memory: bool


def devices() -> list[Device]:
    """In the order that a `device` index counts them."""
    return [Device(*fields) for fields in _native.devices()]


def device_filter(device: str | int | None) -> tuple[int, int, str | None]:
    """The kind, the index and the name of kiln_context_options."""
    text = "" if device is None else str(device)
    if text.lstrip("-").isdecimal():
        if not 0 <= int(text) < 1 << 31:
            raise Error(f"there is no device number {text}", "no device")
        return 0, int(text), None
    kind = {"cpu": 1, "gpu": 2}.get(text.lower(), 0)
    return kind, -1, text if text and not kind else None
