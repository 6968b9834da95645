"""The part of a context that a tensor needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from . import _native
from ._device import Device


class DeviceQueue(ABC):
    """A device and the queue of its work. Only `Context` is ever made."""

    def __init__(self, handle: object, cl_queue: int) -> None:
        """With a `cl_queue` of 0 it takes the context's default queue."""
        self._handle = handle
        self._queue = _native.context_queue(handle, cl_queue)
        self.device = Device(*_native.context_device(handle))

    @abstractmethod
    def __getitem__(self, name: str) -> Callable[..., Any]:
        """The op of that name, which a tensor's operators call."""

    @abstractmethod
    def __getattr__(self, name: str) -> Callable[..., Any]:
        """The same, as a method."""

    def finish(self) -> None:
        """Waits until all queued work is done."""
        _native.queue_finish(self._queue)

    @property
    def cl_queue(self) -> int:
        """The address of its cl_command_queue."""
        return _native.queue_cl(self._queue)

    def to_pyopencl(self) -> Any:
        """The same queue, as a pyopencl.CommandQueue."""
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self.cl_queue)
