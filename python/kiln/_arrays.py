"""Turns what a caller passes into a NumPy array of stored elements, with no copy where possible."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._error import Error
from ._types import STORED, type_name

Array = npt.NDArray[Any]

# DLPack's host devices are the CPU and the pinned or managed memory of CUDA and ROCm.
HOST_DEVICES = {1, 3, 11, 13}
DLPACK_PREFIXES = {0: "i", 1: "u", 2: "f", 4: "bf", 5: "c"}


class Borrowed:
    """Shows NumPy the memory of a DLPack capsule, and keeps the capsule alive."""

    def __init__(self, exporter: Any) -> None:
        if exporter.__dlpack_device__()[0] not in HOST_DEVICES:
            raise Error("the array is not in host memory; move it to the CPU first", "unsupported")
        try:
            self.capsule = exporter.__dlpack__(max_version=(1, 0))
        except TypeError:  # DLPack's way to tell an exporter from before version 1.
            self.capsule = exporter.__dlpack__()
        address, (code, bits, lanes), shape, strides, read_only = _native.dlpack_describe(
            self.capsule
        )
        self.type = "bool" if code == 6 else f"{DLPACK_PREFIXES.get(code, '?')}{bits}"
        if self.type not in STORED or lanes != 1:
            raise Error(f"Kiln has no type for DLPack's code {code} of {bits} bits", "unsupported")
        dtype = STORED[self.type]
        self.__array_interface__ = {
            "version": 3,
            "data": (address or 1, read_only),  # An empty array may have no address.
            "typestr": dtype.str,
            "shape": shape,
            "strides": tuple(stride * dtype.itemsize for stride in strides) or None,
        }


def to_bf16(values: Array) -> Array:
    bits = np.asarray(values, np.float32).view(np.uint32).astype(np.int64)
    nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(values), 0x7FC0, nearest_even).astype(np.uint16)


def from_bf16(bits: Array) -> Array:
    return np.asarray(bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


def from_numbers(given: Any, wanted: str | None) -> Array:
    """NumPy makes floats or objects of some lists with large integers. This keeps them whole."""
    array = np.asarray(given)
    if array.dtype != object and not (array.dtype == float and (abs(array) >= 2**53).any()):
        return array
    items = [each.item() if hasattr(each, "item") else each for each in np.array(given, "O").flat]
    if not all(isinstance(item, Real) for item in items):
        return array
    name = wanted or ("u64" if all(isinstance(item, Integral) for item in items) else "f64")
    if name not in ("u64", "i64"):
        return array.astype(float)
    limits = np.iinfo(STORED[name])
    if not all(limits.min <= item <= limits.max and item == int(item) for item in items):
        raise Error(f"{name} cannot hold these values exactly; convert them first")
    return np.array([int(item) for item in items], STORED[name]).reshape(array.shape)


def stored_array(given: Any, wanted: str | None) -> tuple[Array, str]:
    """The elements as they are stored, and their type. Python's numbers may take `wanted`."""
    if hasattr(given, "__dlpack__") and not isinstance(given, np.ndarray):
        borrowed = Borrowed(given)
        return np.asarray(borrowed), borrowed.type
    is_typeless = isinstance(given, int | Sequence)
    array = from_numbers(given, wanted) if is_typeless else np.asarray(given)
    name = type_name(array.dtype)
    return array.view(np.uint16) if name == "bf16" else array, name


def converted(array: Array, source: str, target: str) -> Array:
    """An integer type refuses a value that it cannot hold exactly. A quantised one takes codes."""
    if source == target:
        return array
    values = from_bf16(array) if source == "bf16" else array
    if target == "bf16":
        return to_bf16(values)
    with np.errstate(all="ignore"):
        result = values.astype(STORED[target], copy=False)
    if result.dtype.kind in "biu" and not np.array_equal(result, values):
        raise Error(f"{target} cannot hold these values exactly; convert them first")
    return result


def can_be_shared(array: Array) -> bool:
    """Whether kernels can read the array where it lies."""
    whole_steps = all(stride % array.itemsize == 0 for stride in array.strides)
    is_aligned = array.ctypes.data % array.itemsize == 0
    return bool(array.size and array.dtype.isnative and whole_steps and is_aligned)


def dense_bytes(array: Array) -> Array:
    return np.ascontiguousarray(array, array.dtype.newbyteorder("=")).reshape(-1).view(np.uint8)
