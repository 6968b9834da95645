"""Builds one model, checks it against ONNX Runtime, and times it."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import kiln

from . import cold
from .catalog import Case, Feeds, Shape, feeds_for, spell
from .peers import PORTABLE, QUEUED_RUNS, eager_seconds, graph_seconds, in_f16, on_host
from .sources import torch_model
from .timing import median_seconds

Record = dict[str, Any]

# As shares of the output's range.
TOLERANCES = {"f32": 1e-4, "f16": 1e-2}
# It leaves room for the inputs that are not the sample.
SAMPLE_TOLERANCE = TOLERANCES["f16"] / 2
NEW_SHAPES = 5


@dataclass
class Settings:
    device: str
    folder: Path
    peers: list[str]
    most_batch: int
    traces: bool
    starts_cold: bool


def build(model: Path, bundle: Path, options: list[str], device: str) -> str:
    """Gives what the importer printed."""
    options = [*options, "--strict"] + ["--device", device] * bool(device)
    command: list[str | Path] = [sys.executable, "-m", "kiln.onnx", model, "-o", bundle, *options]
    return subprocess.check_output(command, text=True)


def error_of(actual: Any, expected: Any) -> float:
    if actual.shape != expected.shape:
        return float("inf")
    return float(np.abs(actual - expected).max() / np.ptp(expected))


def pinned(context: kiln.Context, feeds: Feeds) -> Feeds:
    copies = {
        name: kiln.host_array(context, each.shape, each.dtype) for name, each in feeds.items()
    }
    for name, array in feeds.items():
        copies[name][...] = array
    return copies


def planning_seconds(context: kiln.Context, op: kiln.Op, case: Case) -> float:
    samples = []
    for step in range(1, NEW_SHAPES + 1):
        shape = (1, *case.odd_shape[1:-1], case.odd_shape[-1] + 32 * step)
        inputs = [context.tensor(each, copy=True) for each in feeds_for(case, shape).values()]
        start = time.perf_counter()
        op.bind(*inputs)
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


class Measurement:
    def __init__(self, case: Case, model: Path, settings: Settings) -> None:
        self.case, self.model, self.settings = case, model, settings
        self.reference = on_host(model)
        self._expected: dict[Shape, Any] = {}

    def expected(self, shape: Shape) -> Any:
        if shape not in self._expected:
            self._expected[shape] = self.reference(feeds_for(self.case, shape))
        return self._expected[shape]

    def error_at_shapes(self, op: kiln.Op) -> float:
        """The worst over the shapes that have run so far."""
        outputs = (op(*feeds_for(self.case, shape).values()).numpy() for shape in self._expected)
        return float(np.max([*map(error_of, outputs, self._expected.values())]))

    def with_f32_layers(self) -> Record:
        """The importer picks them on one sample, and the error is the worst of all shapes."""
        device, bundle = self.settings.device, self.settings.folder / "mixed.kiln"
        sample = bundle.with_suffix(".npz")
        np.savez(sample, **feeds_for(self.case, self.case.shapes[0]))
        options = ["--f16", f"--sample={sample}", f"--tolerance={SAMPLE_TOLERANCE}"]
        report = build(self.model, bundle, options, device)
        error = self.error_at_shapes(kiln.open(bundle, device=device or None)[bundle.stem])
        return {"f32_layers": report.count("kept in f32"), "mixed_error": error}

    def portable_peers(self, shape: Shape, feeds: Feeds) -> Iterator[tuple[str, float | str]]:
        """A peer that fails is reported, and the others still run."""
        for name in filter(PORTABLE.__contains__, self.settings.peers):
            try:
                run = PORTABLE[name](self.model)
                seconds = median_seconds(partial(run, feeds), warm_ups=3)
                is_right = error_of(run(feeds), self.expected(shape)) <= TOLERANCES["f16"]
                yield name, seconds if is_right else "wrong"
            except Exception as error:
                yield name, f"fails: {str(error)[:60]}"

    def at_shape(self, context: kiln.Context, op: kiln.Op, type: str, shape: Shape) -> Record:
        feeds = feeds_for(self.case, shape)
        call = op.bind(*(context.tensor(each, copy=True) for each in feeds.values()))
        error = error_of(call().numpy(), self.expected(shape))
        runner = kiln.Runner(context)
        runs = 1 if context.device.kind == "cpu" else QUEUED_RUNS
        record: Record = {
            "shape": spell(shape),
            "error": error,
            "launches": call.info.launches,
            "arena_bytes": call.info.scratch_bytes,
            "device_seconds": median_seconds(partial(call.time, runs)) / runs,
            "host_seconds": median_seconds(partial(runner.run, feeds)),
            "pinned_seconds": median_seconds(partial(runner.run, pinned(context, feeds))),
            "peers": {},
        }
        if type == "f32" and shape[0] == 1:
            record["peers"] = dict(self.portable_peers(shape, feeds))
        elif type == "f16" and "pytorch" in self.settings.peers and not self.case.is_ocr:
            peer = in_f16(torch_model(self.case.name), feeds)
            record["peers"]["pytorch eager"] = eager_seconds(peer)
            record["peers"]["pytorch graph"] = graph_seconds(peer)
        if self.settings.traces:
            print(f"\n{self.case.name} {type} {spell(shape)}\n{call.trace()}\n")
        return record

    def of_type(self, type: str) -> Record:
        case, device = self.case, self.settings.device
        bundle = self.settings.folder / f"{case.name}_{type}.kiln"
        record: Record = {"name": case.name, "type": type, "source": self.model.name}
        start = time.perf_counter()
        build(self.model, bundle, ["--f16"] * (type == "f16"), device)
        record["build_seconds"] = time.perf_counter() - start
        record["bundle_bytes"] = bundle.stat().st_size
        # With no bake folder, this context cannot compile.
        context = kiln.open(bundle, device=device or None)
        op, shapes = (
            context[bundle.stem],
            [s for s in case.shapes if s[0] <= self.settings.most_batch],
        )
        record["shapes"] = [self.at_shape(context, op, type, shape) for shape in shapes]
        odd = op(*feeds_for(case, case.odd_shape).values()).numpy()
        errors = [error_of(odd, self.expected(case.odd_shape))]
        record["error"] = float(np.max(errors + [each["error"] for each in record["shapes"]]))
        record["agrees"] = record["error"] <= TOLERANCES[type]
        record["is_wrong"] = not record["agrees"]
        if type == "f16" and not record["agrees"]:
            record |= self.with_f32_layers()
            record["is_wrong"] = not record["mixed_error"] <= TOLERANCES[type]
        record["plan_seconds"] = planning_seconds(context, op, case)
        return record | (
            cold.measure(device, case.name, bundle) if self.settings.starts_cold else {}
        )
