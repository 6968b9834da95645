"""NumPy, and CuPy, which shares its API."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arrays import Array, Arrays
from ..session import Device
from ..workload import Workload
from .base import Form, Peer


def shared_forms(xp: Any, work: Workload, inputs: list[Array], out: Array) -> Iterator[Form]:
    x, y, axes = inputs[0], inputs[-1], work.axes

    def store(values: Array) -> Array:
        xp.copyto(out, values, casting="unsafe")
        return out

    match work.op:
        case "reverse":
            yield lambda: store(xp.flip(x, axes))
        case "permute":
            yield lambda: store(x.transpose(axes))
        case "pad":
            yield lambda: xp.pad(x, [(width, width) for width in work.widths], mode="edge")
        case "mul" if work.divisor != 1:
            wide = xp.empty(out.shape, "uint16")

            def scaled() -> Array:
                xp.multiply(x, y, out=wide, dtype="uint16")
                xp.add(wide, work.divisor // 2, out=wide)
                return store(xp.floor_divide(wide, work.divisor, out=wide))

            yield scaled
        case "mul":
            yield lambda: xp.multiply(x, y, out=out)
        case "normalize":
            centred = xp.empty(out.shape, "float32")
            yield lambda: xp.multiply(xp.subtract(x, inputs[1], out=centred), y, out=out)
        case "mean" if work.inputs[0].type == "u8":
            # A running sum in f32 would lose too much.
            yield lambda: store(x.sum(axes, dtype="uint32") / work.reduced)
        case "mean":
            yield lambda: store(x.mean(axes, dtype="float32"))
        case "sum" | "prod" | "max":
            yield lambda: getattr(x, work.op)(axis=axes, out=out)
        case "argmax":
            yield lambda: x.argmax(axis=axes[0], out=out)
        case "softmax":
            powers = xp.empty(out.shape, "float32")

            def softmax() -> Array:
                xp.copyto(powers, x)
                xp.subtract(powers, powers.max(axes, keepdims=True), out=powers)
                xp.exp(powers, out=powers)
                return xp.divide(powers, powers.sum(axes, keepdims=True), out=out)

            yield softmax


class NumPy(Peer):
    version = np.__version__

    def wait(self) -> None:
        pass

    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        out = np.zeros(work.output.shape, work.output.dtype)
        yield from shared_forms(np, work, inputs, out)

        x: Array = inputs[0]
        every = list(range(x.ndim))
        kept = [axis for axis in every if axis not in work.axes]
        einsum: Any = np.einsum
        match work.op:
            case "sum":
                yield lambda: einsum(x, every, kept, out=out)
            case "sum_square":
                yield lambda: einsum(x, every, x, every, kept, out=out, dtype=out.dtype)
            case "squared_distance":
                gap = np.empty_like(x)
                yield lambda: einsum(
                    np.subtract(x, inputs[1], out=gap), every, gap, every, kept, out=out
                )


class CuPy(Peer):
    def __init__(self, name: str, device: Device, arrays: Arrays) -> None:
        import cupy

        super().__init__(name, device, arrays)
        self._cupy, self.version = cupy, cupy.__version__
        if cupy.cuda.runtime.getDeviceProperties(0)["name"].decode() != device.name:
            raise LookupError(f"its default device is not {device.name}")

    def wait(self) -> None:
        self._cupy.cuda.runtime.deviceSynchronize()

    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        cupy = self._cupy
        inputs = [cupy.asarray(values) for values in inputs]
        out = cupy.zeros(work.output.shape, work.output.dtype)

        # CuPy's ordinary way to fuse is a one-line kernel.
        def mapped(parameters: str, result: str, body: str) -> Form:
            kernel = cupy.ElementwiseKernel(parameters, result, body, f"bench_{work.op}")
            return lambda: kernel(*inputs, out)

        def summed(parameters: str, term: str) -> Form:
            name = f"bench_{work.op}"
            kernel = cupy.ReductionKernel(
                parameters, "float32 r", term, "a + b", "r = a", "0", name
            )
            return lambda: kernel(*inputs, out, axis=work.axes)

        match work.op:
            case "mul" if work.divisor != 1:
                body = f"r = (x * y + {work.divisor // 2}) / {work.divisor}"
                yield mapped("uint8 x, uint8 y", "uint8 r", body)
            case "normalize":
                yield mapped("uint8 x, float32 m, float32 s", "float16 r", "r = (x - m) * s")
            case "sum_square":
                yield summed("float16 x", "float(x) * float(x)")
                yield lambda: cupy.square(inputs[0], dtype="float32").sum(work.axes, out=out)
            case "squared_distance":
                yield summed("float32 x, float32 y", "(x - y) * (x - y)")
                yield lambda: cupy.square(inputs[0] - inputs[1]).sum(work.axes, out=out)
            case _:
                yield from shared_forms(cupy, work, inputs, out)
                if work.op == "mean" and work.output.type == "f16":
                    yield lambda: inputs[0].mean(work.axes, out=out)
