"""Makes a pipeline's inputs, with the dimensions and the constants that the user chose."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from .._error import Error
from .errors import Invalid, Unsupported
from .graph.generator import current
from .graph.sizes import Extent, format_shape, named
from .graph.types import DTYPES, FLOATS, stored_type
from .graph.values import Value, constant
from .names import identifier, printable, unused

# By a dimension's name, or by "INPUT:AXIS": its extent, or its new name.
Dims = Mapping[str, int | str]

UNNAMED = ("", "?", "-1", "None")


def checked_choice(key: str, choice: Any) -> int | str:
    if isinstance(choice, str) and choice:
        return choice
    if hasattr(choice, "__index__") and 0 <= operator.index(choice) < 1 << 59:
        return operator.index(choice)
    raise Error(f'the dimension "{key}" takes a whole number from 0 up or a name, not {choice!r}')


class Inputs:
    """Dimensions of one name share a size."""

    def __init__(self, dims: Dims, pins: Mapping[Extent, int]) -> None:
        self._pins = pins
        self._choices = {key: checked_choice(key, choice) for key, choice in dims.items()}
        self._unused_keys = set(dims)
        self._free: dict[str, None] = {}
        self._taken: set[str] = set()
        self._sizes: dict[str, Extent] = {}

    def _claim(self, text: str) -> str:
        name = unused(identifier(text), self._taken)
        self._taken.add(name)
        return name

    def _choice(self, *keys: str) -> int | str | None:
        """The first key wins."""
        self._unused_keys.difference_update(keys)
        return next((self._choices[key] for key in keys if key in self._choices), None)

    def _extent(self, info: onnx.ValueInfoProto, name: str, axis: int) -> Extent:
        dimensions = info.type.tensor_type.shape.dim
        dimension, usual = dimensions[axis], f"{name}_{axis}"
        # A plan's messages spell names as identifiers.
        keys = [
            f"{each}:{at}" for each in (info.name, name) for at in (axis, axis - len(dimensions))
        ]
        if dimension.HasField("dim_value") and dimension.dim_value >= 0:
            if self._choice(*keys) not in (None, dimension.dim_value):
                raise Invalid(f"its axis {axis} is fixed at {dimension.dim_value} by the model")
            return int(dimension.dim_value)
        text = "" if dimension.dim_param in UNNAMED else str(dimension.dim_param)
        self._free[text or keys[0]] = None
        choice = self._choice(*keys, *([text, identifier(text)] if text else [usual]))
        if isinstance(choice, int):
            return choice
        if not (text := choice or text):
            return named(self._claim(usual))
        if text not in self._sizes:
            self._sizes[text] = named(self._claim(text))
        return self._sizes[text]

    def add(self, info: onnx.ValueInfoProto) -> Value:
        if not info.type.HasField("tensor_type"):
            raise Unsupported("that is no tensor")
        tensor = info.type.tensor_type
        type, bits = stored_type(tensor.elem_type)
        if not tensor.HasField("shape"):
            raise Unsupported("of unknown rank")
        name = self._claim(str(info.name))
        extents = (self._extent(info, name, axis) for axis in range(len(tensor.shape.dim)))
        shape = tuple(self._pins.get(each, each) for each in extents)
        current.get().dimensions.update(each for each in shape if not isinstance(each, int))
        return Value("input", type, shape, options={"name": info.name}, label=name, bits=bits)

    def check_all_used(self, source: str) -> None:
        if self._unused_keys:
            known = ", ".join(map(printable, self._free)) or "none"
            key = printable(min(self._unused_keys))
            raise Error(f'{source} has no free dimension "{key}"; it has {known}')


def bound(input: Value, given: Any, role: str = "constant") -> Value:
    """What is given for an input, in its type. It must lose nothing but a float's last bits."""
    array = np.asarray(given)
    if array.dtype.kind not in "biuf" and array.dtype != DTYPES["bf16"]:
        raise Invalid(f"its {role} must hold real numbers, not {array.dtype}")
    extents = zip(input.shape, array.shape, strict=False)
    if array.ndim != input.rank or any(isinstance(a, int) and a != b for a, b in extents):
        wanted, found = format_shape(input.shape), format_shape(array.shape)
        raise Invalid(f"its shape is {wanted}, but its {role}'s is {found}")
    value = constant(array.copy(), input.type)
    held = np.asarray(value.array)
    is_lost = np.isinf(held) != np.isinf(array) if input.type in FLOATS else held != array
    if is_lost.any():
        raise Invalid(f"it is {input.type}, which cannot hold its {role}'s {array[is_lost][0]}")
    return replace(value, bits=input.bits)
