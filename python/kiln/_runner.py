"""Runs a pipeline on inputs by name, and gives its outputs as arrays."""

import operator
from collections.abc import Callable, Mapping
from types import EllipsisType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _native
from ._arrays import Array
from ._context import Context
from ._error import Error
from ._op import TYPELESS
from ._tensor import Tensor
from ._trace import Trace
from ._types import NAMES, Desc, number, option_value

T = TypeVar("T")

# As kiln_input_kind numbers them.
KINDS = ("plain", "mask", "positions", "kept", "recurrent", "cache")
STATE_KINDS = KINDS[3:]
# Bytes. A small array is copied even where memory is shared, so a size in it needs no wait.
MOST_COPIED = 4096


class Input(NamedTuple):
    type: str
    shape: tuple[int | str | EllipsisType, ...]
    """A free extent is its name, and `...` stands for any leading axes."""
    kind: str = "plain"
    """A run may leave out any other kind."""


NO_INPUT = Input("", ())


def positive(name: str, given: Any) -> int:
    if not hasattr(given, "__index__") or not 1 <= operator.index(given) < 1 << 62:
        raise Error(f"{name} is {given!r}, and must be a whole number from 1 up")
    return operator.index(given)


class Runner:
    """It holds the pipeline's state, and keeps the plans of recent shapes. Threads take turns at
    the runners of one context.

    `inputs` and `state` give each one's type and shape by its name, and `outputs` each one's type.
    """

    def __init__(
        self,
        context: Context,
        pipeline: str | None = None,
        max_plans: int | None = None,
        *,
        capacity: int | None = None,
        piece: int | None = None,
        max_trips: int | None = None,
        ignores_state: bool = False,
    ) -> None:
        """With no name it takes the context's only pipeline."""
        self.context = context
        options = (
            0 if max_plans is None else positive("max_plans", max_plans),
            0 if capacity is None else positive("capacity", capacity),
            ignores_state,
            0 if piece is None else positive("piece", piece),
            0 if max_trips is None else positive("max_trips", max_trips),
        )
        self._handle = _native.runner_create(context._handle, context._queue, pipeline, options)
        description = _native.runner_describe(self._handle)
        self.pipeline, self.capacity, inputs, outputs, metadata = description
        self._ports = {
            name: Input(type, (..., *axes) if has_leading_axes else tuple(axes), KINDS[kind])
            for name, type, axes, has_leading_axes, kind in inputs
        }
        self.state = {name: each for name, each in self._ports.items() if each.kind in STATE_KINDS}
        self.inputs = {name: each for name, each in self._ports.items() if name not in self.state}
        self.outputs = {name: type for name, type, is_state in outputs if not is_state}
        self.metadata = dict(metadata)
        self._params = context[self.pipeline]._params

    def _input(self, name: str, given: Any) -> tuple[tuple[Any, ...], Any]:
        """What the runner takes, and what must live until it has run."""
        port, is_array = self._ports.get(name, NO_INPUT), type(given) is np.ndarray
        # An f16 build may have narrowed a state that another model gives in f32.
        is_narrowed = is_array and (port.type, given.dtype) == ("f16", "f4") and name in self.state
        converts = is_narrowed or type(given) in TYPELESS
        is_plain = is_array and given.dtype in NAMES and not converts
        is_shared = is_plain and self.context.device.shares_memory and given.nbytes > MOST_COPIED
        if is_plain and given.flags.c_contiguous and not is_shared:
            return (name, Desc(NAMES[given.dtype], given.shape), given.ctypes.data), given
        tensor = self.context.tensor(given, port.type if port.type and converts else None)
        return (name, tensor._handle), tensor

    def _read(self, name: str, is_state: bool) -> Array:
        handle, desc = _native.runner_tensor(self._handle, name, is_state)
        return Tensor(self.context, handle, Desc(*desc)).numpy()

    def _run(self, inputs: Mapping[str, Any], options: dict[str, Any], then: Callable[[], T]) -> T:
        given = [self._input(*each) for each in inputs.items()]
        params = tuple((key, number(key, options.pop(key))) for key in self._params & set(options))
        sizes = tuple((key, option_value(key, value)) for key, value in options.items())
        with self.context._run_lock:
            try:
                items = [item for item, _ in given]
                _native.runner_run(self._handle, items, (self.pipeline, "", sizes), params)
            except OverflowError as error:
                raise Error(f"{self.pipeline}: {error}") from None
            return then()

    def _read_outputs(self) -> dict[str, Array]:
        if not self.outputs:
            self.context.finish()
        return {name: self._read(name, False) for name in self.outputs}

    def run(self, inputs: Mapping[str, Any], /, **options: Any) -> dict[str, Array]:
        """Takes arrays or tensors, and waits. Sizes and parameters are keywords."""
        return self._run(inputs, options, self._read_outputs)

    def trace(self, inputs: Mapping[str, Any], /, **options: Any) -> Trace:
        """Makes one run, and times each launch as it repeats it. The state advances once."""
        return self._run(inputs, options, lambda: Trace(_native.runner_trace(self._handle)))

    @property
    def length(self) -> int:
        """The positions in the caches."""
        with self.context._run_lock:
            return _native.runner_length(self._handle)

    def reset(self) -> None:
        with self.context._run_lock:
            _native.runner_reset(self._handle)

    def rewind(self, length: int) -> None:
        """Keeps the first `length` positions of the caches."""
        if not hasattr(length, "__index__") or abs(operator.index(length)) >= 1 << 63:
            raise Error(f"{self.pipeline} cannot be rewound to {length!r} positions")
        with self.context._run_lock:
            _native.runner_rewind(self._handle, length)

    def read(self) -> dict[str, Array]:
        """A copy of the state, by its inputs' names."""
        with self.context._run_lock:
            return {name: self._read(name, True) for name in self.state}

    def write(self, state: Mapping[str, Any]) -> None:
        """Copies arrays or tensors into some or all of the state."""
        given = [self._input(*each) for each in state.items()]
        with self.context._run_lock:
            _native.runner_write(self._handle, [item for item, _ in given])
