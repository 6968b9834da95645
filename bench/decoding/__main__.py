"""Times language and speech models a token at a time, beside their peers.

On a CPU: SmolLM2 in 4 bits, and Whisper. On a GPU: decoders of 1 and 8 billion random weights.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import kiln

from ..report import Row
from ..session import empty_caches
from .exports import SMOLLM2, from_genai
from .shapes import SHAPES, write_random
from .timing import PROMPT, TOKENS, Rates, in_turn, own_rates, timed

LONG_PROMPT, BATCH = 8192, 4
SAMPLING: dict[str, Any] = {"temperature": 0.8, "top_k": 50, "top_p": 0.9}


def row(workload: str, own: float, unit: str, **peers: float) -> Row:
    """A peer has the same unit, and its ratio is above 1 where Kiln is better."""
    ratios = {name: own / peer if "/" in unit else peer / own for name, peer in peers.items()}
    compared = {f"vs {name}": f"{ratio:.2f}x" for name, ratio in ratios.items()}
    figure = f"{own:.0f}" if own >= 100 else f"{own:.3g}"
    return {"Workload": workload, "Kiln": figure, "Unit": unit} | compared


def build(model: Path, bundle: Path, device: str) -> float:
    """Gives its seconds, with no cache of Kiln's or of the driver's."""
    options = ["--state", "--next-token", "--strict"] + ["--device", device] * bool(device)
    command = [sys.executable, "-m", "kiln.onnx", str(model), "-o", str(bundle), *options]
    with empty_caches() as env:
        return timed(lambda: subprocess.check_output(command, env=env))


def start_row(name: str, bundle: Path, device: str) -> Row:
    command = [sys.executable, "-m", f"{__package__}.start", str(bundle), device]
    env = os.environ | {"CUDA_CACHE_DISABLE": "1"}
    runs = [subprocess.check_output(command, env=env).split() for _ in range(3)]
    own, upload = np.median(np.array(runs, float), 0) * 1e3
    return row(f"{name}, the first token", own, "ms", upload=upload)


def new_runner(
    context: kiln.Context, options: argparse.Namespace, length: int = PROMPT
) -> kiln.Runner:
    talk = kiln.Runner(context, capacity=length + 8 * TOKENS)
    if options.trace:
        for count in (PROMPT, 1):
            print(talk.trace({"input_ids": np.ones((1, count), np.int64)}))
    return talk


def smollm2(options: argparse.Namespace) -> Iterator[Row]:
    from .cpu_peers import GenAi, llama_rates, write_gguf

    folder, bundle = from_genai(SMOLLM2, "int4", "cpu"), options.folder / "smollm2.kiln"
    yield row("smollm2, a build", build(folder / "model.onnx", bundle, options.device), "s")
    yield start_row("smollm2", bundle, options.device)
    write_gguf(gguf := options.folder / "smollm2.gguf", SHAPES["135m"])
    context = kiln.open(bundle, device=options.device or None)
    runs = partial(own_rates, new_runner(context, options)), GenAi(folder).rates
    own, genai, llama = in_turn(5, *runs, partial(llama_rates, gguf))
    for at, what in enumerate(Rates._fields):
        peers = {"genai": genai[at], "llama.cpp": llama[at]}
        yield row(f"smollm2, {what}", own[at], "tokens/s", **peers)


def whisper(options: argparse.Namespace) -> Iterator[Row]:
    from .speech import seconds_and_peers

    own, peer, agree = seconds_and_peers(options.folder, options.device)
    if not agree:
        sys.exit("bench: Whisper's tokens differ from ONNX Runtime's")
    yield row("whisper-tiny, a clip", own * 1e3, "ms", onnxruntime=peer * 1e3)


def random_decoder(name: str, options: argparse.Namespace) -> Iterator[Row]:
    from .pytorch import copy_bandwidth, decoding_rate

    shape, model = SHAPES[name], options.folder / f"{name}.onnx"
    bundle = options.folder / f"decoder_{name}.kiln"
    write_random(model, shape, np.float16)
    yield row(f"{name}, a build", build(model, bundle, options.device), "s")
    yield start_row(name, bundle, options.device)
    context = kiln.open(bundle, device=options.device or None)

    def rates(length: int = PROMPT, batch: int = 1, **sampling: Any) -> Rates:
        talk = new_runner(context, options, length)
        return in_turn(5, partial(own_rates, talk, length, batch, **sampling))[0]

    usual, long = rates(), rates(LONG_PROMPT)
    batched, sampled = rates(batch=BATCH), rates(**SAMPLING)
    peers = {"pytorch": decoding_rate(shape)} if name == "1b" else {}
    yield row(f"{name}, prompt", usual.prompt, "tokens/s")
    yield row(f"{name}, prompt of {LONG_PROMPT}", long.prompt, "tokens/s")
    yield row(f"{name}, decoding", usual.decoding, "tokens/s", **peers)
    yield row(f"{name}, decoding after {LONG_PROMPT}", long.decoding, "tokens/s")
    yield row(f"{name}, decoding {BATCH} rows", batched.decoding, "tokens/s")
    yield row(f"{name}, decoding with top k and top p", sampled.decoding, "tokens/s")
    read = usual.decoding * shape.read_bytes
    yield row(f"{name}, weights read", read / 1e9, "GB/s", copy=copy_bandwidth() / 1e9)


Workloads = dict[str, Callable[[argparse.Namespace], Iterator[Row]]]
FOR_CPU: Workloads = {"smollm2": smollm2, "whisper": whisper}
FOR_GPU: Workloads = {name: partial(random_decoder, name) for name in ("1b", "8b")}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.decoding", description=__doc__)
    add, workloads = parser.add_argument, FOR_CPU | FOR_GPU
    add("names", nargs="*", metavar="MODEL", help=", ".join(workloads))
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--folder", type=Path, default=Path("build/models"), help="keeps models and bundles")
    add("--trace", action="store_true", help="print each launch's time")
    add("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    options = parser.parse_args()
    if unknown := set(options.names) - workloads.keys():
        parser.error(f'"{min(unknown)}" is none of {", ".join(workloads)}')
    device, rows = kiln.Context(device=options.device or None).device, []
    options.folder.mkdir(parents=True, exist_ok=True)
    print(device.name)
    for name in options.names or (FOR_GPU if device.kind == "gpu" else FOR_CPU):
        for each in workloads[name](options):
            rows.append(each)
            print(", ".join(f"{key} {text}" for key, text in each.items()), flush=True)
    if options.save:
        figures = {"device": device.name, "decoding": rows, "failures": []}
        options.save.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
