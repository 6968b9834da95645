"""Arrays that a device copies at full speed."""

import math
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array
from ._error import Error
from ._queue import DeviceQueue
from ._types import STORED, Shape, extents, type_name


class HostMemory:
    """Shows NumPy the memory, and keeps it alive."""

    def __init__(self, context: DeviceQueue, size: int) -> None:
        self._owner, address = _native.host_allocate(context._handle, size)
        interface = {"version": 3, "data": (address, False), "typestr": "|u1", "shape": (size,)}
        self.__array_interface__ = interface


def host_array(context: DeviceQueue, shape: Shape, dtype: Any = "f32") -> Array:
    """An array that the device copies to and from at full speed. It is not cleared."""
    sizes, stored = extents(shape), STORED[type_name(dtype)]
    size = math.prod(sizes) * stored.itemsize
    if min(sizes, default=0) < 0 or size >= 1 << 62:
        raise Error(f"an array cannot have the shape {sizes}")
    return np.asarray(HostMemory(context, size)).view(stored).reshape(sizes)
