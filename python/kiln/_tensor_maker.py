"""The part of a context that makes tensors, for users and for ops."""

import sys
from typing import Any

from . import _native
from ._arrays import can_be_shared, converted, dense_bytes, stored_array
from ._error import Error
from ._queue import DeviceQueue
from ._spares import Spares
from ._tensor import Tensor
from ._types import Desc, Shape, extents, quantised, type_name


def is_pyopencl_array(given: Any) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(given, module.Array)


class TensorMaker(DeviceQueue):
    def __init__(self, handle: object, cl_queue: int) -> None:
        super().__init__(handle, cl_queue)
        self._spares = Spares(handle, self.device.memory_bytes // 8)

    def empty(
        self,
        shape: Shape,
        dtype: Any = "f32",
        *,
        quant: tuple[float, int] | None = None,
        padding: tuple[Shape, Shape] | None = None,
    ) -> Tensor:
        """It is not cleared. `padding` lists spare elements before and after each axis."""
        sizes = extents(shape)
        before, after = map(extents, padding or ((), ()))
        if padding and not len(before) == len(after) == len(sizes):
            raise Error(f"padding takes two lists of {len(sizes)} widths")
        desc = quantised(Desc(type_name(dtype), sizes, (), before, after), quant)
        return Tensor(self, self._spares.allocate(desc), desc)

    def tensor(
        self,
        values: Any,
        dtype: Any = None,
        *,
        quant: tuple[float, int] | None = None,
        copy: bool = False,
    ) -> Tensor:
        """A tensor of a NumPy, DLPack or PyOpenCL array, or of anything that NumPy takes.

        Unless `copy` is set, it uses the array's own memory where the device can. Then change the
        array only through the tensor, or after `finish` on a CPU.
        """
        wanted = None if dtype is None else type_name(dtype)
        if is_pyopencl_array(values):
            values = self._adopt(values)
        if isinstance(values, Tensor):
            wanted = wanted or (f"q{values.type}" if quant and not values.quant else values.type)
            quant = quant or (values.quant if wanted.startswith("q") else None)
            if not copy and values.context is self:
                if wanted == values.type and quant in (None, values.quant):
                    return values
                if wanted in (values.type, f"q{values.type}"):
                    desc = quantised(values._desc._replace(type=type_name(wanted)), quant)
                    return values._view(_native.tensor_view(values._handle, desc, 0))
            values = values.numpy()
        array, source = stored_array(values, wanted)
        name = wanted or (f"q{source}" if quant else source)
        array = converted(array, source, type_name(name))
        desc = quantised(Desc(name, array.shape), quant)
        # A GPU's driver pins the pages for writing, which fails for a read-only mapping.
        may_share = (
            self.device.shares_memory if array.flags.writeable else self.device.kind == "cpu"
        )
        if copy or not may_share or not can_be_shared(array):
            tensor = self._new_result(desc)
            _native.tensor_write(tensor._handle, self._queue, dense_bytes(array))
            return tensor
        if not array.flags.c_contiguous:
            desc = desc._replace(
                strides=tuple(stride // array.itemsize for stride in array.strides)
            )
        handle = _native.tensor_import(self._handle, desc, 0, array.ctypes.data, array)
        return Tensor(self, handle, desc, is_writable=array.flags.writeable)

    def _adopt(self, array: Any) -> Tensor:
        if array.queue is None or array.queue.int_ptr != self.cl_queue:
            array.finish()
        steps = tuple(stride // array.dtype.itemsize for stride in array.strides)
        desc = Desc(type_name(array.dtype), tuple(array.shape), steps)
        if not array.size:
            return self.empty(desc.shape, desc.type)
        handle = _native.tensor_import(
            self._handle, desc, array.base_data.int_ptr, array.offset, array
        )
        return Tensor(self, handle, desc)

    def _new_result(self, desc: tuple[Any, ...]) -> Tensor:
        return Tensor(self, *self._spares.take(desc))

    def _constant(self, values: Any, name: str | None) -> Tensor:
        """A tensor of a Python number or list."""
        if name and name.startswith("q"):
            raise Error(f"a number cannot stand for {name}, which has a step; make a tensor of it")
        return self.tensor(values, name, copy=True)
