"""torch.compile, where it may beat eager PyTorch."""

from collections.abc import Iterator

import torch

from ..arrays import Array
from ..peers.base import Form
from ..session import Device
from .expressions import expression
from .pytorch import fetch, tensors

__all__ = ["fetch", "forms"]

# Compiling takes seconds, and these would still spend their time in the kernels of eager PyTorch.
LEFT_OUT = {"classify_in", "histogram", "top_k", "detections"}


def forms(name: str, inputs: list[Array], device: Device) -> Iterator[Form]:
    if name in LEFT_OUT:
        return
    own = tensors(inputs, device)
    # Without a reset, a function that has seen many shapes falls back to eager.
    torch.compiler.reset()
    compiled = torch.compile(expression(name, own), dynamic=False, fullgraph=True)
    yield lambda: compiled(*own)
