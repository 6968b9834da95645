"""Sets a workload up on the device, times it and checks what it wrote."""

from collections.abc import Iterable
from typing import Any

import kiln

from .arrays import Arrays
from .plain import Plain
from .pools import Pools
from .reference import Reference
from .session import BenchError, Device, Task
from .timing import seconds_per_run
from .workload import Workload


def plan_info(call: kiln.Call) -> dict[str, Any]:
    info = call.info
    return {
        "strategy": info.strategy,
        "kernels": [name for name in (info.kernel, info.finish_kernel) if name],
        "launches": info.launches,
        "scratch_bytes": info.scratch_bytes,
    }


class Rig:
    def __init__(self, plain: Plain, arrays: Arrays, workloads: Iterable[Workload]) -> None:
        self.plain, self.context, self.arrays = plain, plain.context, arrays
        self.device = Device.of(self.context)
        self.pools = Pools(self.context, arrays, workloads)

    def operands(self, work: Workload) -> tuple[list[kiln.Tensor], kiln.Tensor]:
        """Random inputs and a poisoned output."""
        if work.op != "fill_border":
            output = self.context.empty(work.output.shape, work.output.type)
            self.plain.poison(output)
            return self.pools.tensors(work), output
        (image,) = work.inputs
        output = self.context.empty(image.shape, image.type, padding=(work.widths, work.widths))
        self.plain.poison(output)
        output.write(self.arrays.to_host(self.pools.values(work)[0], image))
        return [], output

    def bind(self, work: Workload, inputs: list[kiln.Tensor], output: kiln.Tensor) -> kiln.Call:
        return self.context[work.op].bind(*inputs, out=output, **work.options)

    def seconds(self, task: Task) -> float:
        return seconds_per_run(self.device, lambda runs: task.time(runs)[1])

    def check(
        self, work: Workload, output: kiln.Tensor, reference: Reference | None = None
    ) -> None:
        result = self.arrays.staging(work.output)
        output.with_padding().numpy(out=result.view(output.dtype))
        if wrong := (reference or self.reference(work)).count_wrong(result):
            raise BenchError(f"{wrong} of {work.output.size} elements of {work.name} are wrong")

    def reference(self, work: Workload) -> Reference:
        return Reference(self.arrays, work, self.pools.values(work))
