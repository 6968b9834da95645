"""Sets a workload up on the device, times it and checks what it wrote."""

from collections.abc import Iterable
from contextlib import ExitStack

from .arrays import Arrays
from .native import BenchError, Native, Task, Tensor
from .pools import Pools
from .reference import Reference
from .timing import seconds_per_run
from .workload import Workload


class Rig:
    def __init__(
        self, scope: ExitStack, native: Native, arrays: Arrays, workloads: Iterable[Workload]
    ) -> None:
        self.native, self.device, self.arrays = native, native.device, arrays
        self.pools = Pools(scope, native, arrays, workloads)

    def operands(self, scope: ExitStack, work: Workload) -> tuple[list[Tensor], Tensor]:
        """Random inputs and a poisoned output."""
        if work.op != "fill_border":
            output = self.native.tensor(scope, work.output)
            self.native.poison(output)
            return self.pools.tensors(scope, work), output
        (image,) = work.inputs
        output = self.native.tensor(scope, image, work.widths)
        self.native.poison(output)
        self.native.write(output, self.arrays.to_host(self.pools.values(work)[0], image))
        return [], output

    def seconds(self, task: Task) -> float:
        return seconds_per_run(self.device, lambda runs: self.native.time(task, runs)[1])

    def reference(self, work: Workload) -> Reference:
        return Reference(self.arrays, work, self.pools.values(work))

    def check(self, work: Workload, output: Tensor, reference: Reference | None = None) -> None:
        result = self.arrays.staging(work.output)
        self.native.read(output, result)
        if wrong := (reference or self.reference(work)).count_wrong(result):
            raise BenchError(f"{wrong} of {work.output.size} elements of {work.name} are wrong")
