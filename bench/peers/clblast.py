"""CLBlast's f32 products, on Kiln's own queue and buffers."""

import ctypes
import math
from collections.abc import Iterator
from ctypes import byref, c_float, c_size_t, c_void_p
from typing import Any

import kiln

from ..arrays import Array, Arrays
from ..session import BenchError, Device
from ..workload import Workload
from .base import Form, Peer

ROW_MAJOR, NOT_TRANSPOSED = 101, 111


class CLBlast(Peer):
    version = "1"  # The library tells no more than its file's name does.

    def __init__(self, name: str, device: Device, arrays: Arrays) -> None:
        super().__init__(name, device, arrays)
        self._library = ctypes.CDLL("libclblast.so.1")
        self._context: kiln.Context | None = None

    def wait(self) -> None:
        if self._context:
            self._context.finish()

    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        yield from ()

    def product(self, a: kiln.Tensor, b: kiln.Tensor, out: kiln.Tensor) -> Form:
        """Of dense matrices, or of equal batches of them."""
        self._context, is_batched = out.context, out.ndim > 2
        library = self._library
        gemm = library.CLBlastSgemmStridedBatched if is_batched else library.CLBlastSgemm

        def matrix(tensor: kiln.Tensor) -> list[Any]:
            (buffer, offset), (rows, columns) = tensor.cl_buffer, tensor.shape[-2:]
            sizes = [offset // tensor.dtype.itemsize, columns] + [rows * columns] * is_batched
            return [c_void_p(buffer), *map(c_size_t, sizes)]

        arguments = [
            *(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED),
            *map(c_size_t, (*out.shape[-2:], a.shape[-1])),
            *(c_float(1), *matrix(a), *matrix(b), c_float(0), *matrix(out)),
            *[c_size_t(math.prod(out.shape[:-2]))] * is_batched,
            *(byref(c_void_p(out.context.cl_queue)), None),
        ]

        def form() -> kiln.Tensor:
            if status := gemm(*arguments):
                raise BenchError(f"CLBlast failed with status {status}")
            return out

        return form
