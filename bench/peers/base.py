"""How any peer is checked and timed."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..arrays import Array, Arrays
from ..reference import Reference
from ..session import BenchError, Device
from ..timing import seconds_per_run
from ..workload import Workload

Form = Callable[[], Array]

SLACK = 20  # Peers promise less accuracy than Kiln does.


class Peer(ABC):
    version: str

    def __init__(self, name: str, device: Device, arrays: Arrays) -> None:
        self.name, self.device, self.arrays = name, device, arrays

    @abstractmethod
    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        """The ordinary ways to do the work, if any. Each returns its result."""

    @abstractmethod
    def wait(self) -> None:
        """Returns when the queued work is done."""

    def fetch(self, work: Workload, result: Array) -> Array:
        """A form's result as an array. A mere view of the input, which is not dense, is refused."""
        if not (result.flags.c_contiguous if hasattr(result, "flags") else result.is_contiguous()):
            raise BenchError("the result is a view")
        return result

    def seconds(self, work: Workload, inputs: list[Array], reference: Reference) -> float | None:
        def forms() -> Iterator[Form]:  # Lazy, so that a fault in setting up is forgiven too.
            yield from self.forms(work, inputs)

        def check(result: Array) -> None:
            if wrong := reference.count_wrong(self.fetch(work, result), SLACK):
                raise BenchError(f"{wrong} of {work.output.size} elements are wrong")

        return self.fastest(work.name, forms(), check)

    def fastest(
        self, title: str, forms: Iterator[Form], check: Callable[[Array], None]
    ) -> float | None:
        """The time of the fastest form that gives the right result."""
        times = []
        with self._forgiving(title):
            for form in forms:
                with self._forgiving(title):
                    result = form()
                    self.wait()
                    check(result)
                    times.append(self.time(form))
        return min(times, default=None)

    def time(self, form: Form) -> float:
        return seconds_per_run(self.device, partial(self._batch, form))

    def _batch(self, form: Form, runs: int) -> float:
        self.wait()
        start = time.perf_counter()
        for _ in range(runs):
            form()
        self.wait()
        return time.perf_counter() - start

    @contextmanager
    def _forgiving(self, title: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - a peer's fault must not end the run
            cause = " ".join(str(error).split())[:200]
            print(f"  {title}: a form of {self.name} is left out: {cause}")
