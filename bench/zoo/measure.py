"""Builds one architecture, checks it, and times it beside the device's peer."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

import kiln

from ..models.catalog import Feeds
from ..models.measure import TOLERANCES, build, error_of
from ..models.peers import QUEUED_RUNS, graph_seconds, in_f16, on_host
from ..models.timing import median_seconds, medians_in_turn
from ..report import Record
from . import networks
from .catalog import BY_NAME, TASK_OF


@dataclass
class Settings:
    device: str
    is_gpu: bool
    folder: Path
    seed: int
    batches: list[int]
    traces: bool

    def file(self, name: str, suffix: str) -> Path:
        return self.folder / f"{name.replace('-', '_')}_{self.seed}{suffix}"


def prepare(settings: Settings, name: str) -> None:
    """A model that is in the folder already is used as it is."""
    model = settings.file(name, ".onnx")
    if not model.exists():
        torch.set_num_threads(2)
        network = networks.make(BY_NAME[name], settings.seed)
        networks.export(BY_NAME[name], network, model.with_suffix(".part"))
        model.with_suffix(".part").replace(model)
    # Each core has a build, and each of its jobs opens the device.
    options = ["--f16"] * settings.is_gpu + ["-j", "2"]
    build(model, settings.file(name, ".kiln"), options, settings.device)


class GpuPeer:
    """PyTorch at one batch. Random weights can amplify f16's rounding, so Kiln may also stray twice
    as far from f32 as PyTorch's f16 does."""

    def __init__(self, network: Any, feeds: Feeds) -> None:
        torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.benchmark = False
        with torch.inference_mode():
            inputs = [torch.from_numpy(array).cuda() for array in feeds.values()]
            # Some models keep tensors from one run for the next.
            self.expected = copy.deepcopy(network)(*inputs).cpu().numpy()
        self._run = in_f16(network, feeds)
        own_error = error_of(self.run().float().cpu().numpy(), self.expected)
        self.tolerance = max(TOLERANCES["f16"], 2 * own_error)

    def run(self) -> Any:
        # Some models make their positions on the default device, and a graph cannot copy them over.
        with torch.device("cuda"):
            return self._run()


def gpu_peers(settings: Settings, name: str) -> dict[int, GpuPeer]:
    """cuDNN takes seconds to tune each, so they are made while the bundles build."""
    network = networks.make(BY_NAME[name], settings.seed).cuda()
    return {batch: GpuPeer(network, BY_NAME[name].feeds(batch)) for batch in settings.batches}


def on_gpu(peer: GpuPeer, call: kiln.Call) -> Record:
    """From device to device."""
    return {
        "type": "f16",
        "error": error_of(call().numpy(), peer.expected),
        "tolerance": peer.tolerance,
        "seconds": median_seconds(partial(call.time, QUEUED_RUNS)) / QUEUED_RUNS,
        "peer": "pytorch graph",
        "peer_seconds": graph_seconds(peer.run),
    }


def on_cpu(peer: Any, runner: kiln.Runner, feeds: Feeds) -> Record:
    """From host to host."""
    (output,) = runner.run(feeds).values()
    error = error_of(output, peer(feeds))
    seconds, peer_seconds = medians_in_turn([partial(runner.run, feeds), partial(peer, feeds)])
    return {
        "type": "f32",
        "error": error,
        "tolerance": 10 * TOLERANCES["f32"],
        "seconds": seconds,
        "peer": "onnxruntime",
        "peer_seconds": peer_seconds,
    }


def measure(settings: Settings, name: str, peers: dict[int, GpuPeer]) -> Iterator[Record]:
    # With no bake folder, this context cannot compile.
    context = kiln.open(settings.file(name, ".kiln"), device=settings.device or None)
    runner = kiln.Runner(context)
    for batch in settings.batches:
        feeds = BY_NAME[name].feeds(batch)
        if settings.is_gpu:
            op = context[settings.file(name, ".kiln").stem]
            call = op.bind(*(context.tensor(each, copy=True) for each in feeds.values()))
            record = on_gpu(peers[batch], call)
        else:
            record = on_cpu(on_host(settings.file(name, ".onnx")), runner, feeds)
        trace = runner.trace(feeds)
        if settings.traces:
            print(f"\n{name} at batch {batch}\n{trace}\n")
        general = sum(launch.seconds for launch in trace if launch.reason)
        yield record | {
            "name": name,
            "task": TASK_OF[name],
            "batch": batch,
            "launches": len(trace),
            "general_share": general / sum(launch.seconds for launch in trace),
        }
