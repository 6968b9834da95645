"""The peers. A portable one runs f32 from host to host, and PyTorch runs f16 on the device."""

import copy
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from .catalog import Feeds
from .timing import median_seconds

Runner = Callable[[Feeds], Any]

QUEUED_RUNS = 10


def session_runner(path: Path, options: Any, output: int = 0) -> Runner:
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options)
    return lambda feeds: session.run(None, feeds)[output]


def on_provider(path: Path, library: Path, name: str, settings: dict[str, str]) -> Runner:
    onnxruntime.register_execution_provider_library(name, str(library.resolve()))
    options = onnxruntime.SessionOptions()
    devices = [each for each in onnxruntime.get_ep_devices() if each.ep_name == name]
    options.add_provider_for_devices(devices, settings)
    return session_runner(path, options)


def host_options() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    # Its idle threads would otherwise take the cores from whatever is timed next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def on_host(path: Path, output: int = 0) -> Runner:
    return session_runner(path, host_options(), output)


@cache
def webgpu_device() -> Any:
    import onnxruntime_ep_webgpu as provider

    onnxruntime.register_execution_provider_library("webgpu", provider.get_library_path())
    for device in onnxruntime.get_ep_devices():
        if device.ep_name == provider.get_ep_name():
            return device
    raise LookupError("WebGPU finds no device")


def on_webgpu(path: Path) -> Runner:
    options = onnxruntime.SessionOptions()
    options.add_provider_for_devices([webgpu_device()], {})
    return session_runner(path, options)


def on_tinygrad(path: Path) -> Runner:
    os.environ["DEV"] = "CL"
    from tinygrad import Tensor, TinyJit
    from tinygrad.nn.onnx import OnnxRunner

    model = OnnxRunner(path)
    jits: dict[object, Any] = {}

    def run(feeds: Feeds) -> Any:
        jit = jits.setdefault(
            next(iter(feeds.values())).shape,
            TinyJit(lambda **inputs: next(iter(model(inputs).values())).realize()),
        )
        return jit(**{name: Tensor(array).realize() for name, array in feeds.items()}).numpy()

    return run


PORTABLE: dict[str, Callable[[Path], Runner]] = {
    "onnxruntime": on_host,
    "webgpu": on_webgpu,
    "tinygrad": on_tinygrad,
}
MODULES = {
    "onnxruntime": "onnxruntime",
    "webgpu": "onnxruntime_ep_webgpu",
    "tinygrad": "tinygrad",
    "pytorch": "torch",
}


def installed_peers(is_gpu: bool) -> list[str]:
    return [
        name for name in MODULES if find_spec(MODULES[name]) and (is_gpu or name == "onnxruntime")
    ]


def in_f16(model: Any, feeds: Feeds) -> Callable[[], Any]:
    """A run of a copy of PyTorch's model on the GPU, with cuDNN's tuning and channels last."""
    import torch

    torch.backends.cudnn.benchmark = True
    model = copy.deepcopy(model).cuda().half().to(memory_format=torch.channels_last)
    inputs = [torch.from_numpy(array).cuda() for array in feeds.values()]
    inputs = [x.half() if x.is_floating_point() else x for x in inputs]
    inputs = [x.to(memory_format=torch.channels_last) if x.ndim == 4 else x for x in inputs]
    return torch.inference_mode()(lambda: model(*inputs))  # type: ignore[no-any-return]


def eager_seconds(run: Callable[[], object]) -> float:
    import torch

    def batch() -> None:
        for _ in range(QUEUED_RUNS):
            run()
        torch.cuda.synchronize()

    return median_seconds(batch) / QUEUED_RUNS


def graph_seconds(run: Callable[[], object]) -> float:
    """In a CUDA graph, which leaves out PyTorch's dispatch. It must have run before."""
    import torch

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    return eager_seconds(graph.replay)
