"""Tensors: arrays on the device."""

import math
from numbers import Number
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._arrays import Array, converted, dense_bytes, from_bf16, stored_array
from ._error import Error
from ._indexing import select
from ._queue import DeviceQueue
from ._types import STORED, Desc, Extents, Shape, extents


def one_shape(shape: tuple[Any, ...]) -> Extents:
    """NumPy takes a shape as one argument or as several."""
    return extents(shape[0] if len(shape) == 1 else shape)


def is_operand(given: Any) -> bool:
    """Anything else, such as None, is just unequal to a tensor."""
    is_array = any(hasattr(given, name) for name in ("__array__", "__dlpack__", "shape"))
    return is_array or isinstance(given, Number | list | tuple | range)


class Tensor:
    """An array on a context's device. Slices and the other views share its memory."""

    __slots__ = (
        "context",
        "_handle",
        "_desc",
        "_spares",
        "_base",
        "_is_writable",
        "__weakref__",
    )
    __array_ufunc__ = None  # So that `array + tensor` runs on the device too.

    def __init__(
        self,
        context: DeviceQueue,
        handle: object,
        desc: Desc,
        spares: list[object] | None = None,
        base: "Tensor | None" = None,
        is_writable: bool = True,
    ) -> None:
        """Ops and a context's `tensor` and `empty` make tensors."""
        self.context: Any = context  # Users may pass it on as the Context that it is.
        self._handle, self._desc = handle, desc
        self._spares, self._base, self._is_writable = spares, base, is_writable

    def __del__(self) -> None:
        if self._spares is not None:
            self._spares.append(self._handle)

    def __reduce__(self) -> Any:
        raise TypeError(
            "a tensor cannot be pickled or copied; use its context's copy, or np.asarray"
        )

    @property
    def type(self) -> str:
        """Kiln's name for the element type, such as "f32"."""
        return self._desc.type

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of `np.asarray(self)`: float32 for bf16, and the codes' for a quantised type."""
        return STORED["f32" if self.type == "bf16" else self.type]

    @property
    def quant(self) -> tuple[float, int] | None:
        """A quantised tensor's step and zero point."""
        return (self._desc.step, self._desc.zero_point) if self.type.startswith("q") else None

    @property
    def shape(self) -> Extents:
        return self._desc.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def strides(self) -> Extents:
        """In bytes, as NumPy's are."""
        return tuple(stride * STORED[self.type].itemsize for stride in self._steps())

    def _steps(self) -> Extents:
        return _native.tensor_describe(self._handle)[1]

    def _view(self, handle: object) -> "Tensor":
        desc = Desc(*_native.tensor_describe(handle)[0])
        base = self if self._base is None else self._base
        return Tensor(self.context, handle, desc, None, base, self._is_writable)

    def _strided(self, shape: Extents, steps: Extents, offset: int = 0) -> "Tensor":
        desc = self._desc._replace(shape=shape, strides=steps, before=(), after=())
        return self._view(_native.tensor_view(self._handle, desc, offset))

    def __getitem__(self, key: Any) -> "Tensor":
        return self._strided(*select(self.shape, self._steps(), key))

    def __setitem__(self, key: Any, values: Any) -> None:
        self[key].write(values)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor with no axes has no length")
        return self.shape[0]

    def reshape(self, *shape: Any) -> "Tensor":
        """A view. It fails if only a copy could have that shape."""
        return self._view(_native.tensor_reshape(self._handle, one_shape(shape)))

    def broadcast_to(self, shape: Shape) -> "Tensor":
        view = self._view(_native.tensor_broadcast(self._handle, extents(shape)))
        view._is_writable = False
        return view

    def windows(self, axis: int, size: int, step: int = 1) -> "Tensor":
        """A view in which `axis` counts windows, and a new last axis runs through each."""
        return self._view(_native.tensor_windows(self._handle, axis, *extents((size, step))))

    def transpose(self, *axes: Any) -> "Tensor":
        order = one_shape(axes) or tuple(reversed(range(self.ndim)))
        if sorted(axis + self.ndim * (axis < 0) for axis in order) != list(range(self.ndim)):
            raise Error(f"{list(order)} does not name each of {self.ndim} axes once")
        steps = self._steps()
        shape = tuple(self.shape[axis] for axis in order)
        return self._strided(shape, tuple(steps[axis] for axis in order))

    @property
    def T(self) -> "Tensor":
        return self.transpose()

    def with_padding(self) -> "Tensor":
        """A view that takes in the tensor's padding."""
        desc, steps = self._desc, self._steps()
        if not desc.before:
            return self
        shape = tuple(map(sum, zip(desc.before, desc.shape, desc.after, strict=True)))
        return self._strided(shape, steps, -_native.tensor_describe(self._handle)[2])

    def _check_writable(self) -> None:
        if not self._is_writable:
            raise Error("the tensor is read-only")

    def _place(self) -> tuple[Any, ...]:
        return _native.tensor_cl(self._handle), _native.tensor_describe(self._handle)

    def write(self, values: Any) -> None:
        """Sets the elements, broadcasting as NumPy does."""
        self._check_writable()
        if isinstance(values, Tensor):
            if values._place() != self._place():  # `t[key] += x` ends by writing a view to itself.
                self.context.copy(values, out=self)
            return
        array = converted(*stored_array(values, self.type), self.type)
        try:
            array = np.broadcast_to(array, self.shape)
        except ValueError:
            raise Error(
                f"shape {list(array.shape)} does not broadcast to {list(self.shape)}"
            ) from None
        _native.tensor_write(self._handle, self.context._queue, dense_bytes(array))

    def numpy(self, out: Array | None = None) -> Array:
        """Waits for the device, and copies the elements to a new array or to a dense `out`."""
        stored = STORED[self.type]
        if out is not None and (out.shape, out.dtype, out.flags.carray) != (
            self.shape,
            stored,
            True,
        ):
            raise Error(f"out must be a dense, writable {stored} array of shape {self.shape}")
        array = np.empty(self.shape, stored) if out is None else out
        _native.tensor_read(self._handle, self.context._queue, array.reshape(-1).view(np.uint8))
        return from_bf16(array) if self.type == "bf16" and out is None else array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a tensor's elements reach NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        if options.get("copy") is False:
            raise BufferError("a tensor's elements reach DLPack only as a copy")
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)  # The copy is the host's.

    def item(self, *index: SupportsIndex) -> Any:
        return self.numpy().item(*index)

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __repr__(self) -> str:
        return f"<kiln.Tensor {self.type} {list(self.shape)} on {self.context.device.name}>"

    @property
    def cl_buffer(self) -> tuple[int, int]:
        """The address of its cl_mem, and the byte in it of its first element."""
        # Other queues may use the memory from now on, so it must never serve another result.
        (self if self._base is None else self._base)._spares = None
        buffer, start = _native.tensor_cl(self._handle)
        return buffer, start + _native.tensor_describe(self._handle)[2] * STORED[self.type].itemsize

    def to_pyopencl(self) -> Any:
        """A pyopencl.array.Array over the same buffer, on the same queue."""
        import pyopencl.array

        buffer, offset = self.cl_buffer
        return pyopencl.array.Array(
            self.context.to_pyopencl(),
            self.shape,
            STORED[self.type],
            data=pyopencl.Buffer.from_int_ptr(buffer),
            offset=offset,
            strides=self.strides,
        )

    def __neg__(self) -> "Tensor":
        return self._apply("neg", self)

    def __abs__(self) -> "Tensor":
        return self._apply("abs", self)

    def _apply(self, name: str, *operands: Any) -> "Tensor":
        result: Tensor = self.context[name](*operands)
        return result

    def __add__(self, other: Any) -> "Tensor":
        return self._apply("add", self, other)

    def __radd__(self, other: Any) -> "Tensor":
        return self._apply("add", other, self)

    def __sub__(self, other: Any) -> "Tensor":
        return self._apply("sub", self, other)

    def __rsub__(self, other: Any) -> "Tensor":
        return self._apply("sub", other, self)

    def __mul__(self, other: Any) -> "Tensor":
        return self._apply("mul", self, other)

    def __rmul__(self, other: Any) -> "Tensor":
        return self._apply("mul", other, self)

    def __truediv__(self, other: Any) -> "Tensor":
        return self._apply("div", self, other)

    def __rtruediv__(self, other: Any) -> "Tensor":
        return self._apply("div", other, self)

    def __pow__(self, other: Any) -> "Tensor":
        return self._apply("pow", self, other)

    def __rpow__(self, other: Any) -> "Tensor":
        return self._apply("pow", other, self)

    def _update(self, name: str, other: Any) -> "Tensor":
        try:
            self.context[name](self, other, out=self)
        except Error as error:
            if "the output overlaps" not in str(error):
                raise
            # As in NumPy, all of `other` is read before anything is written.
            self.context[name](self, self.context.copy(other), out=self)
        return self

    def __iadd__(self, other: Any) -> "Tensor":
        return self._update("add", other)

    def __isub__(self, other: Any) -> "Tensor":
        return self._update("sub", other)

    def __imul__(self, other: Any) -> "Tensor":
        return self._update("mul", other)

    def __itruediv__(self, other: Any) -> "Tensor":
        return self._update("div", other)

    def __ipow__(self, other: Any) -> "Tensor":
        return self._update("pow", other)

    def __eq__(self, other: Any) -> Any:
        return self._apply("equal", self, other) if is_operand(other) else NotImplemented

    def __ne__(self, other: Any) -> Any:
        return self._apply("not_equal", self, other) if is_operand(other) else NotImplemented

    def __lt__(self, other: Any) -> "Tensor":
        return self._apply("less", self, other)

    def __le__(self, other: Any) -> "Tensor":
        return self._apply("less_equal", self, other)

    def __gt__(self, other: Any) -> "Tensor":
        return self._apply("greater", self, other)

    def __ge__(self, other: Any) -> "Tensor":
        return self._apply("greater_equal", self, other)

    def __contains__(self, value: Any) -> bool:
        return bool(np.asarray(self == value).any())
