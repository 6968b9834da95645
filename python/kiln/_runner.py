"""Runs a pipeline on inputs by name, and gives its outputs as arrays."""

from collections.abc import Mapping
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array
from ._context import Context
from ._error import Error
from ._op import TYPELESS
from ._tensor import Tensor
from ._types import NAMES, Desc, number, option_value


class Input(NamedTuple):
    type: str
    shape: tuple[int | str | EllipsisType, ...]
    """A free extent is its name, and `...` stands for any leading axes."""


class Runner:
    """It keeps the plans of recent shapes. Threads take turns at the runners of one context.

    `inputs` gives each one's type and shape by its name, and `outputs` each one's type.
    """

    def __init__(self, context: Context, pipeline: str | None = None, max_plans: int = 64) -> None:
        """With no name it takes the context's only pipeline."""
        if max_plans < 1:
            raise Error(f"max_plans is {max_plans}, and must be at least 1")
        self.context = context
        self._handle = _native.runner_create(context._handle, context._queue, pipeline, max_plans)
        self.pipeline, inputs, outputs, metadata = _native.runner_describe(self._handle)
        self.inputs = {
            name: Input(type, (..., *axes) if has_leading_axes else tuple(axes))
            for name, type, axes, has_leading_axes in inputs
        }
        self.outputs, self.metadata = dict(outputs), dict(metadata)
        self._params = context[self.pipeline]._params

    def _input(self, name: str, given: Any) -> tuple[tuple[Any, ...], Any]:
        """What the runner takes, and what must live until it has run."""
        is_plain = type(given) is np.ndarray and given.dtype in NAMES
        if is_plain and given.flags.c_contiguous and not self.context.device.shares_memory:
            return (name, Desc(NAMES[given.dtype], given.shape), given.ctypes.data), given
        is_typeless = type(given) in TYPELESS and name in self.inputs
        tensor = self.context.tensor(given, self.inputs[name].type if is_typeless else None)
        return (name, tensor._handle), tensor

    def _read(self, name: str) -> Array:
        handle, type, shape = _native.runner_output(self._handle, name)
        return Tensor(self.context, handle, Desc(type, shape)).numpy()

    def run(self, inputs: Mapping[str, Any], /, **options: Any) -> dict[str, Array]:
        """Takes arrays or tensors, and waits. Sizes and parameters are keywords."""
        given = [self._input(*each) for each in inputs.items()]
        params = tuple(
            (key, number(key, options.pop(key))) for key in self._params & options.keys()
        )
        sizes = tuple((key, option_value(key, value)) for key, value in options.items())
        with self.context._run_lock:
            try:
                items = [item for item, _ in given]
                _native.runner_run(self._handle, items, (self.pipeline, "", sizes), params)
            except OverflowError as error:
                raise Error(f"{self.pipeline}: {error}") from None
            return {name: self._read(name) for name in self.outputs}
