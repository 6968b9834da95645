"""Keeps the memory of dropped results for the next ones."""

import math
from typing import Any
from weakref import WeakValueDictionary

from . import _native
from ._error import Error
from ._types import STORED, Desc

MOST_SPARES = 16384


class Handles(list[object]):
    """The spares of one descriptor. A tensor puts its handle here when it is dropped."""


class Spares:
    """Allocating takes far longer than a call. Reuse is safe, as the one queue runs in order."""

    def __init__(self, context: object, most_bytes: int) -> None:
        self._context, self._most_bytes = context, most_bytes
        self._lists: WeakValueDictionary[Desc, Handles] = WeakValueDictionary()
        self.recent: dict[Desc, tuple[Desc, Handles]] = {}  # Those used since the last `free`.
        self._allocated = 0  # Since the spares were last freed, which bounds their size too.

    def take(self, fields: tuple[Any, ...]) -> tuple[object, Desc, Handles]:
        """A handle, its descriptor and the list that it returns to."""
        desc = Desc(*fields)
        handles = self._lists.setdefault(desc, Handles())
        self.recent[desc] = desc, handles
        try:
            return handles.pop(), desc, handles
        except IndexError:
            return self.allocate(desc), desc, handles

    def allocate(self, desc: Desc) -> object:
        size = math.prod(desc.shape) * STORED[desc.type].itemsize
        self._allocated += max(size, self._most_bytes // MOST_SPARES)
        if self._allocated > self._most_bytes:
            self.free()
        try:
            return _native.tensor_create(self._context, desc)
        except Error as error:
            if error.status != "out of memory":
                raise
        self.free()
        return _native.tensor_create(self._context, desc)

    def free(self) -> None:
        self._allocated = 0
        self.recent.clear()
        for handles in list(self._lists.values()):
            handles.clear()
