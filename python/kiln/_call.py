"""Calls that are bound to their tensors, and results of several outputs."""

import threading
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._tensor import Tensor
from ._trace import Trace
from ._types import number


class Outputs(tuple[Tensor, ...]):
    """Several results. Unpack them, or take one by its name, as an attribute or as a key."""

    _names: tuple[str, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self._names:
            raise KeyError(f"there is no output {key!r}; there are {', '.join(self._names)}")
        return super().__getitem__(self._names.index(key) if isinstance(key, str) else key)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Tensor: ...

    @property
    def names(self) -> Sequence[str]:
        return list(self._names)

    def keys(self) -> Sequence[str]:
        return list(self._names)


@cache
def outputs_class(names: tuple[str, ...]) -> type[Outputs]:
    """A subclass, so that an output's name hides a method such as `count`."""
    getters = {
        name: property(itemgetter(at))
        for at, name in enumerate(names)
        if not name.startswith("__")  # Those would change how the tuple works.
    }
    return type("Outputs", (Outputs,), {**getters, "_names": names})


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
        named: type[Outputs],
    ) -> None:
        self._plan, self._lock = plan, threading.Lock()
        self.inputs = inputs
        self.output: Any = outputs[0] if len(outputs) == 1 else named(outputs)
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
