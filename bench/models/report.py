"""The model set's figures, as text."""

import statistics
from collections.abc import Iterator

from ..report import Record, Row


def ratios(run: Record, type: str) -> dict[str, float]:
    """How many times faster Kiln is than each peer, timed in the same way."""
    own = run["host_seconds" if type == "f32" else "device_seconds"]
    return {name: time / own for name, time in run["peers"].items() if isinstance(time, float)}


def print_model(record: Record) -> None:
    verdict = " (WRONG)" if record["is_wrong"] else ""
    if "f32_layers" in record:
        verdict += f" ({record['mixed_error']:.1e} with {record['f32_layers']} layers in f32)"
    print(
        f"{record['name']} {record['type']}: built in {record['build_seconds']:.0f} s, "
        f"{record['bundle_bytes'] / 2**20:.0f} MiB, error {record['error']:.1e}{verdict}, "
        f"a new shape in {record['plan_seconds'] * 1e3:.2f} ms"
    )
    if "first_answer" in record:
        print(
            f"  first answer in {record['first_answer'] * 1e3:.0f} ms (reading and uploading takes "
            f"{record['upload'] * 1e3:.0f}), loaded in {record['load_bytes'] / 2**20:.0f} MiB"
        )
    for run in record["shapes"]:
        faster = ratios(run, record["type"])
        peers = (
            f"; {name} {time * 1e3:.3f} ms ({faster[name]:.2f}x)"
            if name in faster
            else f"; {name} {time}"
            for name, time in run["peers"].items()
        )
        print(
            f"  {run['shape']:<11} {run['launches']:>3} launches, arena "
            f"{run['arena_bytes'] / 2**20:.1f} MiB, device {run['device_seconds'] * 1e3:.3f} ms, "
            f"host to host {run['host_seconds'] * 1e3:.3f} ms "
            f"({run['pinned_seconds'] * 1e3:.3f} from pinned memory){''.join(peers)}",
            flush=True,
        )


def summary(records: list[Record]) -> Iterator[str]:
    runs = [run for record in records if record["type"] == "f32" for run in record["shapes"]]
    if best := [min(faster.values()) for run in runs if (faster := ratios(run, "f32"))]:
        yield (
            "f32 at batch 1, against the best portable peer: geometric mean "
            f"{statistics.geometric_mean(best):.2f}x over {len(best)}, least {min(best):.2f}x."
        )


def shape_rows(records: list[Record], type: str) -> Iterator[Row]:
    runs = [(r["name"], run) for r in records if r["type"] == type for run in r["shapes"]]
    peers = dict.fromkeys(peer for _, run in runs for peer in run["peers"])
    for name, run in runs:
        faster = ratios(run, type)
        yield {
            "Workload": f"{name} {type} {run['shape']}",
            "Launches": str(run["launches"]),
            "Arena MiB": f"{run['arena_bytes'] / 2**20:.1f}",
            "Device ms": f"{run['device_seconds'] * 1e3:.3g}",
            "Host to host ms": f"{run['host_seconds'] * 1e3:.3g}",
        } | {f"vs {peer}": f"{faster[peer]:.2f}x" if peer in faster else "-" for peer in peers}


def start_rows(records: list[Record]) -> Iterator[Row]:
    for record in (each for each in records if "first_answer" in each):
        yield {
            "Workload": f"{record['name']} {record['type']}",
            "Bundle MiB": f"{record['bundle_bytes'] / 2**20:.0f}",
            "Build s": f"{record['build_seconds']:.0f}",
            "First answer ms": f"{record['first_answer'] * 1e3:.0f}",
            "Upload ms": f"{record['upload'] * 1e3:.0f}",
            "Host MiB": f"{record['load_bytes'] / 2**20:.0f}",
            "New shape ms": f"{record['plan_seconds'] * 1e3:.2f}",
        }


def quantised_rows(records: list[Record]) -> Iterator[Row]:
    for record in records:
        for run in record["shapes"]:
            yield {
                "Workload": f"{record['name']} {run['shape']}",
                "Launches": str(run["launches"]),
                "ms": f"{run['seconds'] * 1e3:.3g}",
                "Error": f"{record['error']:.2f}x",
                "Weights": f"{record['weights']:.2f}x",
            } | {f"vs {peer}": f"{t / run['seconds']:.2f}x" for peer, t in run["peers"].items()}


def quantised_summary(figures: Record) -> Iterator[str]:
    runs = [run for record in figures["quantised"] for run in record["shapes"]]
    if ratios := [min(run["peers"].values()) / run["seconds"] for run in runs]:
        mean = statistics.geometric_mean(ratios)
        yield f"Over the peer: geometric mean {mean:.2f}x, least {min(ratios):.2f}x."
    yield f"A large product of bytes, over f32: {figures['product']:.2f}x."
