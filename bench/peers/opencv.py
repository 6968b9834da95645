"""OpenCV: its CPU code on a CPU, and its OpenCL path on any other device."""

import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..arrays import Array, Arrays
from ..session import Device
from ..workload import Shape, Workload
from .base import Form, Peer

MAX_CHANNELS = 4
STAND_INS = {"f16": "uint16", "c64": "float32"}  # The types under which OpenCV takes these bits.


def around(work: Workload) -> tuple[int, int, int] | None:
    """The sizes before, of and after the workload's axes, if those are one run."""
    axes, shape = work.axes, work.shape
    if not axes or axes != tuple(range(axes[0], axes[-1] + 1)):
        return None
    return math.prod(shape[: axes[0]]), work.reduced, math.prod(shape[axes[-1] + 1 :])


class OpenCV(Peer):
    version = cv2.__version__

    def __init__(self, name: str, device: Device, arrays: Arrays) -> None:
        super().__init__(name, device, arrays)
        if device.is_cpu:
            cv2.setNumThreads(device.compute_units)
            return
        # OpenCV would otherwise open libOpenCL.so, which may be another loader than Kiln's.
        os.environ.setdefault("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1")
        os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":GPU:{device.name}")
        cv2.ocl.setUseOpenCL(True)
        if not cv2.ocl.useOpenCL() or cv2.ocl.Device.getDefault().name() != device.name:
            raise LookupError(f"its OpenCL path does not run on {device.name}")

    def wait(self) -> None:
        if not self.device.is_cpu:
            cv2.ocl.finish()

    def fetch(self, work: Workload, result: Array) -> Array:
        values = result.get() if isinstance(result, cv2.UMat) else np.asarray(result)
        if work.output.type in STAND_INS:
            return values.view(work.output.dtype)
        return values.astype(work.output.dtype, copy=False)

    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        yield from self._matrix_forms(work, inputs)
        if self.device.is_cpu:
            yield from cpu_forms(work, inputs[0])

    def _matrix_forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        """Single calls that have an OpenCL path."""
        source = work.inputs[0]

        def matrix(index: int, shape: Shape) -> Array:
            host = self.arrays.to_host(inputs[index], work.inputs[index])
            host = host.view(STAND_INS.get(source.type, source.dtype)).reshape(shape)
            return host if self.device.is_cpu else cv2.UMat(host)

        def reusing(function: Callable[..., Array], *arguments: Any, **options: Any) -> Form:
            """The first call allocates the result that all later ones write to."""
            name = "c" if function is cv2.mulSpectrums else "dst"
            options[name] = function(*arguments, **options)
            return partial(function, *arguments, **options)

        outer, middle, inner = around(work) or (0, 0, 0)
        rows = math.prod(source.shape[:2])
        alike = source == work.inputs[-1]
        match work.op:
            case "reverse" if (middle, inner) == (3, 1):
                yield reusing(cv2.cvtColor, matrix(0, (rows, -1, 3)), cv2.COLOR_BGR2RGB)
            case "reverse" if (outer, inner) == (1, 1):
                yield reusing(cv2.flip, matrix(0, (rows, -1)), -1)
            case "reverse" if outer == 1:
                yield reusing(cv2.flip, matrix(0, (middle, inner)), 0)
            case "reverse" if outer and inner <= MAX_CHANNELS:
                yield reusing(cv2.flip, matrix(0, (outer, middle, inner)), 1)
            case "permute" if work.axes == (1, 0):
                yield reusing(cv2.transpose, matrix(0, source.shape))
            case "mul" if alike and source.type == "c64":
                yield reusing(cv2.mulSpectrums, *(matrix(k, (rows, -1, 2)) for k in (0, 1)), 0)
            case "mul" if alike and source.type != "f16":
                a, b = (matrix(k, (rows, -1)) for k in (0, 1))
                yield reusing(cv2.multiply, a, b, scale=1 / work.divisor)
            case "sum" if (outer, inner) == (1, 1):
                x = matrix(0, (rows, -1))
                yield lambda: cv2.sumElems(x)[0]
            case "sum" if len(source.shape) == 2:
                yield reusing(cv2.reduce, matrix(0, source.shape), work.axes[0], cv2.REDUCE_SUM)
            case "max" if (outer, inner) == (1, 1) and source.type == "u8":
                x = matrix(0, (rows, -1))
                yield lambda: cv2.norm(x, cv2.NORM_INF)
                yield lambda: cv2.minMaxLoc(x)[1]


def cpu_forms(work: Workload, x: Array) -> Iterator[Form]:
    """Loops over the images of a batch, and calls that have no OpenCL path."""
    out = np.zeros(work.output.shape, work.output.dtype)
    pixels = x.ndim == 4 and x.shape[3] <= MAX_CHANNELS

    def each(call: Callable[[Array, Array], object], rank: int) -> Form:
        images, results = (a.reshape(-1, *a.shape[-rank:]) for a in (x, out))

        def form() -> Array:
            for image, result in zip(images, results, strict=True):
                call(image, result)
            return out

        return form

    match work.op:
        case "mean" if pixels and work.axes == (1, 2):
            yield lambda: [cv2.mean(image)[: x.shape[3]] for image in x]
        case "permute" if pixels and work.axes == (0, 3, 1, 2):
            yield each(lambda image, planes: cv2.split(image, list(planes)), 3)
        case "pad":
            border = *[work.border] * 4, cv2.BORDER_REPLICATE
            yield each(lambda plane, result: cv2.copyMakeBorder(plane, *border, result), 2)
        case "argmax" if x.dtype == np.float32:
            yield lambda: cv2.reduceArgMax(x, work.axes[0])
