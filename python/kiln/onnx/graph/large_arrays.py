"""Works on weights with little memory beside them."""

import mmap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

import numpy as np

from .types import Array

BLOCK_ELEMENTS = 1 << 20
MOST_RESIDENT_BYTES = 64 << 20


class MappedFiles:
    """Pages that were read count as the process's memory, so they are given back now and then."""

    def __init__(self) -> None:
        self._maps: WeakSet[mmap.mmap] = WeakSet()
        self._bytes_read = 0

    def open(self, path: Path) -> Array:
        if not path.stat().st_size:
            return np.zeros(0, np.uint8)
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._maps.add(mapped)
        return np.frombuffer(mapped, np.uint8)

    def note_read(self, size: int) -> None:
        self._bytes_read += size
        if self._bytes_read > MOST_RESIDENT_BYTES:
            self._bytes_read = 0
            for mapped in list(self._maps):
                mapped.madvise(mmap.MADV_DONTNEED)


MAPPED_FILES = MappedFiles()


def blocks(*arrays: Array, order: Literal["C", "K"] = "K") -> Iterator[Any]:
    """The elements in flat blocks, by default as they lie in memory. Several arrays broadcast, and
    give tuples. A block lasts only until the next."""
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    yield from np.nditer(arrays, flags, order=order, buffersize=BLOCK_ELEMENTS)


def by_blocks(function: Callable[..., Any], arrays: list[Array], dtype: np.dtype[Any]) -> Any:
    """An elementwise function's result. That of large arrays is rounded to `dtype` as it comes."""
    largest = max(arrays, key=np.size)
    if largest.size <= BLOCK_ELEMENTS:
        return function(*arrays)
    result = np.empty_like(largest, dtype, shape=np.broadcast_shapes(*map(np.shape, arrays)))
    flags: Any = ["external_loop", "buffered"]
    uses: Any = [["writeonly"]] + [["readonly"]] * len(arrays)
    each_block = np.nditer([result, *arrays], flags, uses, buffersize=BLOCK_ELEMENTS)
    with each_block, np.errstate(all="ignore"):
        for block, *operands in each_block:
            block[...] = function(*operands)
    return result


def have_same_bits(a: Array, b: Array) -> bool:
    if a.size <= BLOCK_ELEMENTS:
        return a.tobytes() == b.tobytes()
    bits = f"u{a.itemsize}"
    return all(np.array_equal(*pair) for pair in blocks(a.view(bits), b.view(bits)))
