"""PyTorch, eager and through torch.compile."""

import math
from collections.abc import Callable, Iterator

import torch
from torch.nn import functional

from ..arrays import Array, Arrays, torch_place
from ..session import Device
from ..workload import BORDER_VALUE, BRIGHTENING, Workload
from .base import Form, Peer

# A graph holds several runs of a short form, so that its own launch does not count.
GRAPH_SECONDS, GRAPH_RUNS = 5e-4, 20


def expression(work: Workload) -> Callable[..., Array]:
    """The workload as a plain function of its inputs, which allocates its result."""
    axes, divisor, dtype = work.axes, work.divisor, getattr(torch, work.output.dtype)
    pads = [width for width in work.widths[min(axes, default=0) :][::-1] for _ in range(2)]
    value = BORDER_VALUE if work.mode == "constant" else None
    if divisor != 1:
        return lambda x, y: ((x.int() * y + divisor // 2) // divisor).to(dtype)
    expressions: dict[str, Callable[..., Array]] = {
        "reverse": lambda x: x.flip(axes),
        "permute": lambda x: x.permute(axes).clone(memory_format=torch.contiguous_format),
        "pad": lambda x: functional.pad(x, pads, work.mode, value),
        "mul": lambda x, y: x * y,
        "relu": functional.relu,
        "sigmoid": torch.sigmoid,
        "gelu": functional.gelu,
        "silu": functional.silu,
        "brighten": lambda x: (x * BRIGHTENING).round_().clamp_(max=255).to(dtype),
        "normalize": lambda x, mean, scale: ((x - mean) * scale).to(dtype),
        "sum": lambda x: x.sum(axes),
        "mean": lambda x: x.mean(axes, dtype=dtype),
        "sum_square": lambda x: x.to(dtype).square().sum(axes),
        "squared_distance": lambda x, y: (x - y).square().sum(axes),
        "prod": lambda x: x.prod(axes[0]),
        "max": lambda x: x.amax(axes),
        "argmax": lambda x: x.argmax(axes[0]),
        "softmax": lambda x: x.softmax(axes[0]),
    }
    # A result keeps the order in memory of a transposed input.
    if any(operand.order for operand in work.inputs):
        return lambda *inputs: expressions[work.op](*inputs).contiguous()
    return expressions[work.op]


def tuned_forms(work: Workload, inputs: list[Array], out: Array) -> Iterator[Form]:
    """Eager forms that allocate less or fuse more than the plain expression."""
    x, y, axes = inputs[0], inputs[-1], work.axes
    norm = torch.linalg.vector_norm
    match work.op:
        case "reverse" if len(axes) == 1:
            backwards = torch.arange(x.shape[axes[0]] - 1, -1, -1, device=x.device)
            yield lambda: torch.index_select(x, axes[0], backwards, out=out)
        case "permute":
            yield lambda: out.copy_(x.permute(axes))
        case "mul" if work.divisor != 1:
            half = torch.full((1,), 0.5, device=x.device)
            wide = torch.empty(out.shape, device=x.device)
            yield lambda: out.copy_(torch.addcmul(half, x, y, value=1 / work.divisor, out=wide))
        case "mul":
            yield lambda: torch.mul(x, y, out=out)
        case "relu":
            yield lambda: torch.clamp_min(x, 0, out=out)
        case "sigmoid":
            yield lambda: torch.sigmoid(x, out=out)
        case "gelu":
            yield lambda: functional.gelu(x, out=out)
        case "silu":
            yield lambda: torch.ops.aten.silu.out(x, out=out)
        case "normalize":
            centred = torch.empty(out.shape, device=x.device)
            yield lambda: torch.mul(torch.sub(x, inputs[1], out=centred), y, out=out)
            yield lambda: torch.addcmul(-inputs[1] * y, x, y, out=out)
        case "sum":
            yield lambda: torch.sum(x, axes, out=out)
        case "sum_square":
            yield lambda: norm(x, dim=axes, dtype=out.dtype, out=out).square_()
        case "squared_distance":
            gap = torch.empty(work.shape, device=x.device)
            yield lambda: norm(torch.sub(x, y, out=gap), dim=axes, out=out).square_()
            direct = "donot_use_mm_for_euclid_dist"
            if (x.ndim, y.ndim) == (2, 1):
                yield lambda: torch.cdist(x, y[None], compute_mode=direct).square_()
        case "argmax":
            yield lambda: x.max(axes[0]).indices
        case "softmax":
            yield lambda: torch.softmax(x, axes[0], out=out)


class Eager(Peer):
    version = str(torch.__version__)

    def __init__(self, name: str, device: Device, arrays: Arrays) -> None:
        super().__init__(name, device, arrays)
        self._place = torch_place(device)
        if device.is_cpu:
            torch.set_num_threads(device.compute_units)

    def wait(self) -> None:
        if self._place == "cuda":
            torch.cuda.synchronize()

    def time(self, form: Form) -> float:
        """On a GPU also in a CUDA graph, which leaves out PyTorch's dispatch."""
        eager = super().time(form)
        if self._place != "cuda":
            return eager
        graph, runs = torch.cuda.CUDAGraph(), min(math.ceil(GRAPH_SECONDS / eager), GRAPH_RUNS)
        try:
            with torch.cuda.graph(graph):
                for _ in range(runs):
                    form()
        except RuntimeError:  # A form that reads a result on the host cannot be recorded.
            return eager
        return min(eager, super().time(graph.replay) / runs)

    def forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        tensors = [torch.as_tensor(values, device=self._place) for values in inputs]
        return self._tensor_forms(work, tensors)

    def _tensor_forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        plain = expression(work)
        yield lambda: plain(*inputs)
        dtype = getattr(torch, work.output.dtype)
        out = torch.zeros(work.output.shape, dtype=dtype, device=self._place)
        yield from tuned_forms(work, inputs, out)


class Compiled(Eager):
    def _tensor_forms(self, work: Workload, inputs: list[Array]) -> Iterator[Form]:
        # Without a reset, a function that has seen many shapes falls back to eager.
        torch.compiler.reset()
        compiled = torch.compile(expression(work), dynamic=False, fullgraph=True)
        # The compiler would otherwise trace the pools that the inputs are views of.
        own = [tensor.clone() for tensor in inputs]
        yield lambda: compiled(*own)
