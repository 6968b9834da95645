"""The limit: the fastest plain copy that the device reaches in this run, or plain read or fill."""

from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from .plain import PlainTask
from .rig import Rig
from .session import BenchError, Device
from .timing import gbps
from .workload import MIB, Workload, operands


class Form(NamedTuple):
    """One way to copy, read or fill."""

    kind: str
    kernel: str  # Of plain.cl.
    per_item: int = 0  # Bytes for each work-item.
    group: int = 0

    def __str__(self) -> str:
        return f"{self.kernel} ({self.per_item} B x {self.group})" if self.group else self.kernel


DRIVER_COPY = Form("copy", "clEnqueueCopyBuffer")
GPU_FORMS = [
    Form("copy", "vectors", *size) for size in ((16, 256), (16, 512), (32, 256), (64, 128))
]
CPU_KERNELS = {
    "copy": ("runs", "streams"),
    "read": ("reads", "reads_abreast"),
    "fill": ("fills", "fills_streaming"),
}
CPU_FORMS = [
    Form(kind, kernel, per_item, 1)
    for kind, kernels in CPU_KERNELS.items()
    for kernel in kernels
    for per_item in (MIB // 16, MIB)
]


def copy_workload(device: Device) -> Workload:
    return Workload("copy", "copy", operands("u8", ((256 if device.is_cpu else 512) * MIB,)))


class Limit:
    def __init__(self, scope: ExitStack, rig: Rig) -> None:
        self._rig = rig
        self._work = work = copy_workload(rig.device)
        (self._source,), self._target = rig.operands(work)
        self._tasks = {DRIVER_COPY: PlainTask(rig.plain)}

        rates: dict[Form, float] = {}
        for form in (DRIVER_COPY, *(CPU_FORMS if rig.device.is_cpu else GPU_FORMS)):
            try:
                if form != DRIVER_COPY:
                    self._tasks[form] = rig.plain.kernel(scope, form.kernel, form.per_item)
                rig.plain.poison(self._target)
                rate = self._measure(form, work.traffic)
                self._check(form)
                rates[form] = rate
            except BenchError as error:
                print(f"The {form.kind} {form} is left out: {error}")
        self._by_speed = sorted(rates, key=lambda form: -rates[form])
        self.rates = {str(form): rate for form, rate in rates.items()}
        self.copy_rate = rates[self._fastest("copy")[0]]

    def _fastest(self, kind: str) -> list[Form]:
        if forms := [form for form in self._by_speed if form.kind == kind]:
            return forms[:2]
        raise BenchError(f"no plain {kind} works on this device")

    def _check(self, form: Form) -> None:
        if form.kind == "copy":
            self._rig.check(self._work, self._target)
            return
        result = self._target.numpy().view(np.uint32)
        if form.kind == "read":
            words = self._rig.pools.values(self._work)[0].view(np.uint32)
            expected = np.bitwise_xor.reduce(words.reshape(-1, form.per_item // 4), axis=1)
            result = result[: expected.size] ^ expected
        if result.any():
            raise BenchError("its result is wrong")

    def _measure(self, form: Form, traffic: int) -> float:
        sides = 2 if form.kind == "copy" else 1
        size = min(max(1, round(traffic / sides / MIB)) * MIB, self._work.output.bytes)
        buffers = [self._source, self._target]
        task = self._tasks[form].bind(buffers, size // (form.per_item or 1), form.group)
        return gbps(sides * size, self._rig.seconds(task))

    def beside(self, traffic: int, kind: str = "copy") -> float:
        """A CPU's limit depends on its neighbours and on the size, so it is measured anew."""
        if not self._rig.device.is_cpu:
            return self.copy_rate
        return max(self._measure(form, traffic) for form in self._fastest(kind))
