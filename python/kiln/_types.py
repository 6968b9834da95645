"""Element types, descriptors and the values of options."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from ._error import Error

Extents = tuple[int, ...]
Shape = SupportsIndex | Iterable[SupportsIndex]
Value = int | float | complex | str | tuple[int | float, ...]

# NumPy has no bf16 and no quantised types, so those are stored as their bits or codes.
STORED: dict[str, np.dtype[Any]] = {
    name: np.dtype(code)
    for name, code in zip(
        "bf16 qu8 qi8 qi16 bool u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64 c64".split(),
        "u2 u1 i1 i2 ? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 c8".split(),
        strict=True,
    )
}
NAMES = {dtype: name for name, dtype in STORED.items()}


class Desc(NamedTuple):
    """A kiln_desc. An empty list means dense, or no padding."""

    type: str
    shape: Extents
    strides: Extents = ()
    before: Extents = ()
    after: Extents = ()
    step: float = 0.0
    zero_point: int = 0


def type_name(dtype: Any) -> str:
    """Kiln's name for one of its own types or of NumPy's. "u8" is Kiln's: one byte."""
    if isinstance(dtype, str) and dtype.lower() in STORED:
        return dtype.lower()
    try:
        found = np.dtype(dtype)
    except TypeError:
        raise Error(f"unknown type {dtype!r}; the types are {', '.join(STORED)}") from None
    name = "bf16" if found.name == "bfloat16" else NAMES.get(found.newbyteorder("="))
    if not name:
        raise Error(f"Kiln has no type for NumPy's {found}", "unsupported")
    return name


def extents(shape: Shape) -> Extents:
    sizes = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    if any(abs(size) >= 1 << 63 for size in sizes):
        raise Error(f"the size of a tensor of shape {list(sizes)} overflows")
    return sizes


def quantised(desc: Desc, quant: tuple[float, int] | None) -> Desc:
    """The descriptor with that step and zero point."""
    if quant is None:
        return desc
    if not desc.type.startswith("q"):
        raise Error(f"quant is for qu8, qi8 and qi16, not {desc.type}")
    return desc._replace(step=float(np.float32(quant[0])), zero_point=operator.index(quant[1]))


def number(name: str, given: Any) -> int | float | complex:
    value = (
        given.item() if isinstance(given, np.generic | np.ndarray) and given.ndim == 0 else given
    )
    if not isinstance(value, int | float | complex):
        raise Error(f"{name} takes a number, not {type(given).__name__}")
    if isinstance(value, int):
        return int(value) if -(1 << 63) <= value < 1 << 64 else float(value)
    return float(value) if isinstance(value, float) else complex(value)


def option_value(name: str, given: Any) -> Value:
    if isinstance(given, str):
        return str(given)
    if hasattr(given, "denominator") and given.denominator != 1:
        return (given.numerator, given.denominator)
    if isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0:
        return tuple(number(name, item).real for item in given)
    return number(name, given)
