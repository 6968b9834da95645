"""The limit: the fastest plain copy that the device reaches in this run."""

from contextlib import ExitStack

from .plain import PlainTask
from .rig import Rig
from .session import BenchError, Device
from .timing import gbps
from .workload import MIB, Workload, operands

# A kernel of plain.cl, the bytes that each work-item copies, and the size of a work-group.
GPU_COPIES = [
    ("vectors", 16, 256),
    ("vectors", 16, 512),
    ("vectors", 32, 256),
    ("vectors", 64, 128),
]
CPU_COPIES = [(name, run, 1) for name in ("runs", "streams") for run in (MIB // 16, MIB)]
DRIVER_COPY = ("clEnqueueCopyBuffer", 0, 0)

Copy = tuple[str, int, int]


def copy_workload(device: Device) -> Workload:
    return Workload("copy", "copy", operands("u8", ((128 if device.is_cpu else 512) * MIB,)))


class Limit:
    def __init__(self, scope: ExitStack, rig: Rig) -> None:
        self._rig = rig
        self._work = work = copy_workload(rig.device)
        (self._source,), self._target = rig.operands(work)
        self._tasks = {DRIVER_COPY: PlainTask(rig.plain)}

        rates: dict[Copy, float] = {}
        for copy in (DRIVER_COPY, *(CPU_COPIES if rig.device.is_cpu else GPU_COPIES)):
            try:
                if copy != DRIVER_COPY:
                    self._tasks[copy] = rig.plain.kernel(scope, copy[0], copy[1])
                rig.plain.poison(self._target)
                rate = self._measure(copy, work.output.bytes)
                rig.check(work, self._target)
                rates[copy] = rate
            except BenchError as error:
                print(f"The copy {copy[0]} is left out: {error}")
        if not rates:
            raise BenchError("no copy works on this device")
        self._fastest = sorted(rates, key=lambda copy: -rates[copy])[:2]
        self.rates = {
            f"{name} ({per_item} B x {group})" if group else name: rate
            for (name, per_item, group), rate in rates.items()
        }

    def _measure(self, copy: Copy, size: int) -> float:
        task = self._tasks[copy].bind([self._source, self._target], size // (copy[1] or 1), copy[2])
        return gbps(2 * size, self._rig.seconds(task))

    def beside(self, traffic: int) -> float:
        """A CPU's limit depends on its neighbours and on the size, so it is measured anew."""
        if not self._rig.device.is_cpu:
            return max(self.rates.values())
        size = min(max(1, round(traffic / 2 / MIB)) * MIB, self._work.output.bytes)
        return max(self._measure(copy, size) for copy in self._fastest)
