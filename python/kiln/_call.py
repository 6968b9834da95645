"""Calls that are bound to their tensors, and results of several outputs."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._tensor import Tensor
from ._trace import Trace
from ._types import number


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


def named(tensors: Sequence[Tensor], names: Sequence[str]) -> Any:
    if len(tensors) == 1:
        return tensors[0]
    outputs = Outputs(tensors)
    outputs.names = names
    return outputs


class PlanInfo(NamedTuple):
    kernel: str
    strategy: str
    finish_kernel: str
    launches: int
    scratch_bytes: int


class Call:
    """An op with its plan and its tensors. Call it to run it again, maybe with new parameters."""

    def __init__(
        self,
        plan: object,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        names: Sequence[str],
    ) -> None:
        self._plan, self._lock = plan, threading.Lock()
        self.inputs, self.output = inputs, named(outputs, names)
        read, written = ([tensor._handle for tensor in each] for each in (inputs, outputs))
        self._run: tuple[object, object, list[object], list[object]] = (
            plan,
            outputs[0].context._queue,
            read,
            written,
        )

    def set(self, /, **params: Any) -> None:
        """Sets parameters for later runs."""
        with self._lock:
            for name, value in params.items():
                _native.plan_set_param(self._plan, name, number(name, value))

    def __call__(self, /, **params: Any) -> Any:
        if params:
            self.set(**params)
        with self._lock:
            _native.plan_run(*self._run)
        return self.output

    @property
    def info(self) -> PlanInfo:
        return PlanInfo(*_native.plan_info(self._plan))

    def trace(self) -> Trace:
        """Runs it once more, and times each launch."""
        with self._lock:
            return Trace(_native.plan_trace(*self._run))

    def time(self, runs: int, waits_for_each: bool = False) -> tuple[float, float]:
        """Loops in C. Gives the seconds until the last run was queued, and until it ended."""
        with self._lock:
            return _native.plan_time(*self._run, runs, waits_for_each)
