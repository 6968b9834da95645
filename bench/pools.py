"""Random inputs. Each is a slice of a pool that is drawn, and sent to the device, only once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import kiln

from .arrays import Array, Arrays
from .workload import MIB, Operand, Workload

ALIGNMENT = 4096  # In elements, so that a slice is aligned as a fresh allocation is.
CHUNK = 2 * MIB
FLOAT_SPREAD = 0.5


@dataclass(frozen=True)
class Bell:
    """A normal distribution. Its extremes are rare, so max and argmax must read everything."""

    type: str
    mean: float
    spread: float


BELLS = {
    bell.type: bell
    for bell in (
        Bell("u8", 128, 20),
        Bell("i16", 0, 2**12),
        Bell("i32", 0, 2**28),
        Bell("f16", 0, FLOAT_SPREAD),
        Bell("f32", 0, FLOAT_SPREAD),
        Bell("c64", 0, FLOAT_SPREAD),
    )
}


def slices(work: Workload) -> Iterator[tuple[Operand, Bell, int]]:
    """Each input, with its pool and its offset there. No two inputs overlap."""
    ends: dict[Bell, int] = {}
    for operand in work.inputs:
        # Factors near 1 keep a long product from vanishing.
        bell = Bell(operand.type, 1, 1 / 16) if work.op == "prod" else BELLS[operand.type]
        start = ends.get(bell, 0)
        ends[bell] = start + operand.stored.size + -operand.stored.size % ALIGNMENT
        yield operand, bell, start


class Pools:
    """Holds the same values twice: as arrays for references and peers, and as Kiln tensors."""

    def __init__(
        self, context: kiln.Context, arrays: Arrays, workloads: Iterable[Workload]
    ) -> None:
        sizes: dict[Bell, int] = {}
        for work in workloads:
            for operand, bell, start in slices(work):
                sizes[bell] = max(sizes.get(bell, 0), start + operand.stored.size)

        self._values: dict[Bell, Array] = {}
        self._tensors: dict[Bell, kiln.Tensor] = {}
        for bell, size in sizes.items():
            pool = Operand(bell.type, (size,))
            values = self._values[bell] = arrays.empty(pool)
            for start in range(0, size, CHUNK):
                count = min(CHUNK, size - start)
                drawn = arrays.normal(count)
                if bell.type == "c64":
                    drawn = drawn + 1j * arrays.normal(count)
                values[start : start + count] = drawn * bell.spread + bell.mean
            self._tensors[bell] = context.empty(size, bell.type)
            self._tensors[bell].write(arrays.to_host(values, pool))

    def values(self, work: Workload) -> list[Array]:
        return [
            operand.view_of(self._values[bell][start : start + operand.stored.size])
            for operand, bell, start in slices(work)
        ]

    def tensors(self, work: Workload) -> list[kiln.Tensor]:
        return [
            operand.view_of(self._tensors[bell][start : start + operand.stored.size])
            for operand, bell, start in slices(work)
        ]
