"""Prebuilt tensor kernels for OpenCL.

k = kiln.open()                 # builds and caches whatever you call
y = k.mean(x, axes=(0, 1))      # stays on the device
np.asarray(y)
"""

from typing import Any

from . import _native
from ._call import Call, Outputs, PlanInfo
from ._context import Context, FilePath
from ._device import Device, devices
from ._error import Error
from ._host_memory import host_array
from ._op import Op
from ._runner import Input, Runner
from ._tensor import Tensor
from ._trace import Launch, Trace

__all__ = [
    "Call",
    "Context",
    "Device",
    "Error",
    "Input",
    "Launch",
    "Op",
    "Outputs",
    "PlanInfo",
    "Runner",
    "Tensor",
    "Trace",
    "build",
    "devices",
    "host_array",
    "open",
]
__version__: str = _native.VERSION


def open(
    *bundles: FilePath,
    device: str | int | None = None,
    queue: Any = None,
    tag: str | None = None,
    bake_folder: FilePath | None = None,
    flush_every: int = 0,
) -> Context:
    """A context that runs prebuilt bundles or, with none, builds and caches whatever is called.

    device       "cpu", "gpu", an index or part of a name
    queue        a pyopencl.CommandQueue to work on, in place of a device
    tag          what the bundles' binaries were built with as --tag
    bake_folder  consent to compile a bundle's source, and where to keep the results
    flush_every  submits the work after this many launches, so that the screen can be drawn
    """
    return Context(
        bundles,
        device=device,
        queue=queue,
        tag=tag,
        bake_folder=bake_folder,
        flush_every=flush_every,
        builds_calls=not bundles,
    )


def build(
    manifest: FilePath,
    *,
    device: str | int | None = None,
    queue: Any = None,
    tag: str | None = None,
) -> Context:
    """A context that runs a manifest. It is built again only when a file that it reads changes."""
    context = Context(device=device, queue=queue, tag=tag)
    context.build(manifest)
    return context
