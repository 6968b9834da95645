"""The binding to native/bench.h, which documents these calls."""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import (
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NewType

import numpy.typing as npt

from .workload import BORDER_VALUE, Operand, Shape, Workload

Tensor = NewType("Tensor", int)
Task = NewType("Task", int)

MAX_RANK = 8
KINDS = {"cpu": 1, "gpu": 2}
MODES = {"constant": 0, "replicate": 1}

TEXT, POINTER, INT, SIZE = c_char_p, c_void_p, c_int32, c_size_t
SIGNATURES: dict[str, list[Any]] = {  # The result, then the arguments.
    "open": [c_bool, TEXT, INT, INT, TEXT],
    "load": [c_bool, TEXT],
    "device": [c_bool, POINTER, SIZE],
    "tensor": [POINTER, TEXT, INT, POINTER, POINTER, POINTER, c_int64],
    "tensor_destroy": [c_bool, POINTER],
    "write": [c_bool, POINTER, POINTER, SIZE],
    "poison": [c_bool, POINTER],
    "read": [c_bool, POINTER, POINTER, SIZE],
    "plan": [POINTER, TEXT, POINTER, SIZE, INT, POINTER, INT, c_int64, POINTER, SIZE, POINTER],
    "plan_info": [c_bool, POINTER, POINTER, SIZE],
    "compile": [POINTER, TEXT, TEXT, TEXT],
    "bind": [c_bool, POINTER, POINTER, SIZE, SIZE, SIZE],
    "driver_copy": [POINTER, POINTER, POINTER, SIZE],
    "time": [c_bool, POINTER, INT, c_bool, POINTER],
    "task_destroy": [c_bool, POINTER],
}


class BenchError(Exception):
    """A call failed, or a result was wrong."""


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("kind", "compute_units", "max_group_size", "has_f64")),
        *((name, c_uint64) for name in ("memory_bytes", "max_tensor_bytes")),
        *((name, c_char * 256) for name in ("name", "vendor", "version", "driver", "platform")),
        ("platform_version", c_char * 256),
    )


class PlanInfo(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("kernel", "strategy", "finish_kernel")),
        *((name, c_uint64) for name in ("launches", "scratch_bytes")),
    )


@dataclass(frozen=True)
class Device:
    name: str
    platform: str
    driver: str
    is_cpu: bool
    compute_units: int
    max_group_size: int


def array(element: Any, values: Sequence[int]) -> Any:
    """A C array, followed by zeros up to the largest rank."""
    return (element * MAX_RANK)(*values)


class Native:
    """One open device. Each tensor and task lives until the `scope` that it was made in ends."""

    def __init__(self, build: Path, device: str, bundle: Path | None) -> None:
        self._library = ctypes.CDLL(str(build.resolve() / "bench" / "libkilnbench.so"))
        self._library.bench_error.restype = c_char_p
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(self._library, f"bench_{name}")
            function.restype, function.argtypes = result, arguments

        index = int(device) if device.isdecimal() else -1
        part = device if device and index < 0 and device not in KINDS else None
        self._call("open", bundle and bytes(bundle), KINDS.get(device, 0), index, part)
        info = DeviceInfo()
        self._call("device", ctypes.byref(info), ctypes.sizeof(info))
        self.device = Device(
            info.name.decode(),
            info.platform.decode(),
            info.driver.decode(),
            info.kind == KINDS["cpu"],
            info.compute_units,
            info.max_group_size,
        )

    def _call(self, name: str, *arguments: Any) -> Any:
        encoded = (value.encode() if isinstance(value, str) else value for value in arguments)
        result = getattr(self._library, f"bench_{name}")(*encoded)
        if not result:
            raise BenchError(self._library.bench_error().decode(errors="replace"))
        return result

    def _task(self, scope: ExitStack, name: str, *arguments: Any) -> Task:
        task = Task(self._call(name, *arguments))
        scope.callback(self._call, "task_destroy", task)
        return task

    def load(self, bundle: Path) -> None:
        self._call("load", bytes(bundle))

    def tensor(
        self,
        scope: ExitStack,
        operand: Operand,
        padding: Shape = (),
        parent: Tensor | None = None,
        offset: int = 0,
    ) -> Tensor:
        layout = len(operand.shape), array(c_int64, operand.shape), array(c_int64, padding)
        tensor = Tensor(self._call("tensor", operand.type, *layout, parent, offset))
        scope.callback(self._call, "tensor_destroy", tensor)
        return tensor

    def write(self, tensor: Tensor, elements: npt.NDArray[Any]) -> None:
        self._call("write", tensor, elements.ctypes.data, elements.nbytes)

    def poison(self, tensor: Tensor) -> None:
        self._call("poison", tensor)

    def read(self, tensor: Tensor, storage: npt.NDArray[Any]) -> None:
        self._call("read", tensor, storage.ctypes.data, storage.nbytes)

    def plan(self, scope: ExitStack, work: Workload, inputs: list[Tensor], output: Tensor) -> Task:
        axes = array(c_int32, work.axes), len(work.axes)
        widths = array(c_int64, work.widths) if work.border else None
        border = widths, MODES[work.mode], BORDER_VALUE if work.mode == "constant" else 0
        tensors = array(c_void_p, inputs), len(inputs), output
        return self._task(scope, "plan", work.op, *axes, work.divisor, *border, *tensors)

    def plan_info(self, task: Task) -> dict[str, Any]:
        info = PlanInfo()
        self._call("plan_info", task, ctypes.byref(info), ctypes.sizeof(info))
        return {
            "strategy": info.strategy.decode(),
            "kernels": [name.decode() for name in (info.kernel, info.finish_kernel) if name],
            "launches": info.launches,
            "scratch_bytes": info.scratch_bytes,
        }

    def compile(self, scope: ExitStack, source: Path, name: str, options: str = "") -> Task:
        return self._task(scope, "compile", source.read_bytes(), f"-cl-std=CL1.2 {options}", name)

    def plain_kernel(self, scope: ExitStack, name: str, per_item: int = 0) -> Task:
        source = Path(__file__).with_name("plain.cl")
        return self.compile(scope, source, name, f"-D{name.upper()} -DPER_ITEM={per_item}")

    def bind(self, task: Task, tensors: list[Tensor], items: int, group: int) -> None:
        group = min(group, 1 << (self.device.max_group_size.bit_length() - 1))
        self._call("bind", task, array(c_void_p, tensors), len(tensors), items, group)

    def driver_copy(self, scope: ExitStack, source: Tensor, target: Tensor, size: int) -> Task:
        return self._task(scope, "driver_copy", source, target, size)

    def time(self, task: Task, runs: int, wait_each: bool = False) -> tuple[float, float]:
        """The seconds until the last call returned, and until the work was done."""
        seconds = (c_double * 2)()
        self._call("time", task, runs, wait_each, seconds)
        return seconds[0], seconds[1]
