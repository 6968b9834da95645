"""Keeps the memory of dropped results for the next ones."""

import math

from . import _native
from ._error import Error
from ._types import STORED, Desc


class Spares:
    """The memory of results that are gone, for later results of the same descriptor.

    Allocating takes far longer than a call. Reuse is safe because one queue runs all work in order.
    """

    def __init__(self, context: object, most_bytes: int) -> None:
        self._context, self._most_bytes = context, most_bytes
        self._handles: dict[Desc, list[object]] = {}
        self._bytes = 0

    @staticmethod
    def size_of(desc: Desc) -> int:
        """Small tensors count as a page, which bounds their number too."""
        return max(math.prod(desc.shape) * STORED[desc.type].itemsize, 4096)

    def take(self, desc: Desc, size: int) -> object:
        try:
            handle = self._handles[desc].pop()
        except (KeyError, IndexError):
            return self.allocate(desc)
        self._bytes -= size
        return handle

    def allocate(self, desc: Desc) -> object:
        try:
            return _native.tensor_create(self._context, desc)
        except Error as error:
            if error.status != "out of memory" or not self._handles:
                raise
        self.clear()
        return _native.tensor_create(self._context, desc)

    def give(self, desc: Desc, size: int, handle: object) -> None:
        if self._bytes + size > self._most_bytes:
            self.clear()
        if size <= self._most_bytes:
            self._bytes += size
            self._handles.setdefault(desc, []).append(handle)

    def clear(self) -> None:
        self._handles, self._bytes = {}, 0
