"""Plans, and calls that are bound to their tensors."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._spares import Spares
from ._tensor import Tensor
from ._trace import Trace
from ._types import Desc, number

if TYPE_CHECKING:
    from ._context import Context


class Outputs(tuple[Tensor, ...]):
    """Several results. Unpack them, or take one by its name, as an attribute or as a key."""

    names: Sequence[str]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"there is no output {key!r}; there are {', '.join(self.names)}")
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)

    def __getattr__(self, name: str) -> Tensor:
        if name not in self.__dict__.get("names", ()):
            raise AttributeError(name)
        return super().__getitem__(self.names.index(name))

    def keys(self) -> Sequence[str]:
        return self.names


def named(tensors: list[Tensor], names: Sequence[str]) -> Any:
    if len(tensors) == 1:
        return tensors[0]
    outputs = Outputs(tensors)
    outputs.names = names
    return outputs


class Plan:
    """A kiln_plan, which serves one thread at a time."""

    def __init__(self, handle: object, outputs: Sequence[Desc]) -> None:
        self.handle, self.lock = handle, threading.Lock()
        self._outputs = [(desc, Spares.size_of(desc)) for desc in outputs]

    def new_outputs(self, context: "Context") -> list[Tensor]:
        take = context._spares.take
        return [Tensor(context, take(desc, size), desc, size) for desc, size in self._outputs]

    def set_params(self, params: dict[str, Any]) -> None:
        for name, value in params.items():
            plain = value if type(value) is float else number(name, value)
            _native.plan_set_param(self.handle, name, plain)


class PlanInfo(NamedTuple):
    kernel: str
    strategy: str
    finish_kernel: str
    launches: int
    scratch_bytes: int


class Call:
    """An op with its plan and its tensors. Call it to run it again, maybe with new parameters."""

    def __init__(
        self, plan: Plan, inputs: list[Tensor], outputs: list[Tensor], names: Sequence[str]
    ) -> None:
        self._plan, self.inputs, self.output = plan, inputs, named(outputs, names)
        handles = [tensor._handle for tensor in inputs], [tensor._handle for tensor in outputs]
        self._run = (plan.handle, outputs[0].context._queue, *handles)
        self._kept = (*inputs, *outputs)

    def __call__(self, **params: Any) -> Any:
        with self._plan.lock:
            self._plan.set_params(params)
            _native.plan_run(*self._run)
        return self.output

    @property
    def info(self) -> PlanInfo:
        return PlanInfo(*_native.plan_info(self._plan.handle))

    def trace(self) -> Trace:
        """Runs it once more, and times each launch."""
        with self._plan.lock:
            return Trace(_native.plan_trace(*self._run))

    def time(self, runs: int, waits_for_each: bool = False) -> tuple[float, float]:
        """Runs it from a loop in C: the seconds until the last run was queued, and until it ended."""
        with self._plan.lock:
            return _native.plan_time(*self._run, runs, waits_for_each)
