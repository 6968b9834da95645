"""Plain OpenCL work on a Kiln context's queue and buffers. plain.c has the timed loop."""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import byref, c_double, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import kiln

from .session import BenchError

KERNELS = Path(__file__).with_name("plain.cl")


class Work(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("queue", "kernel")),
        *((name, c_size_t) for name in ("items", "group", "buffer_count")),
        ("buffers", c_void_p * 3),
    )


class Plain:
    def __init__(self, build: Path, context: kiln.Context) -> None:
        self._library = ctypes.CDLL(str(build.resolve() / "bench" / "libplain.so"))
        self.context = context

    def call(self, name: str, *arguments: Any) -> None:
        if code := getattr(self._library, f"plain_{name}")(*arguments):
            raise BenchError(f"{name} failed with OpenCL error {code}")

    def compile(self, scope: ExitStack, source: Path, name: str, options: str = "") -> "PlainTask":
        task = PlainTask(self)
        texts = source.read_bytes(), f"-cl-std=CL1.2 {options}".encode(), name.encode()
        self.call("compile", byref(task.work), *texts)
        scope.callback(self.call, "release", byref(task.work))
        return task

    def kernel(self, scope: ExitStack, name: str, per_item: int = 0) -> "PlainTask":
        return self.compile(scope, KERNELS, name, f"-D{name.upper()} -DPER_ITEM={per_item}")

    def poison(self, tensor: kiln.Tensor) -> None:
        """Fills a dense tensor, padding included, with ones: NaN, -1 or 255."""
        whole = tensor.with_padding()
        buffer, offset = whole.cl_buffer
        size = c_size_t(whole.size * whole.dtype.itemsize)
        self.call(
            "poison", c_void_p(self.context.cl_queue), c_void_p(buffer), c_size_t(offset), size
        )


class PlainTask:
    """A compiled kernel or, if it has none, the driver's own copy."""

    def __init__(self, plain: Plain) -> None:
        self._plain, self.work = plain, Work(plain.context.cl_queue)

    def bind(self, tensors: Sequence[kiln.Tensor], items: int, group: int) -> "PlainTask":
        most = 1 << (self._plain.context.device.max_group_size.bit_length() - 1)
        self.work.items, self.work.group, self.work.buffer_count = (
            items,
            min(group, most),
            len(tensors),
        )
        self.work.buffers[: len(tensors)] = [tensor.cl_buffer[0] for tensor in tensors]
        if self.work.kernel:
            self._plain.call("bind", byref(self.work))
        return self

    def time(self, runs: int, waits_for_each: bool = False) -> tuple[float, float]:
        seconds = (c_double * 2)()
        self._plain.call("time", byref(self.work), runs, ctypes.c_bool(waits_for_each), seconds)
        return seconds[0], seconds[1]
