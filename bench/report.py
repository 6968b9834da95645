"""A set's records as table rows and summary lines, for the terminal and the manual alike."""

from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np

from .sweep import LARGE
from .workload import MIB

Record = dict[str, Any]
Row = dict[str, str]

WORST = 5
SWEEP_PEER = "torch"
TEXT_WIDTHS = {"Workload": 17, "Strategy": 12, "Case": 0}  # The other columns hold numbers.
VISION_PEERS = ("torch", "compile", "opencv")
VENDORS = ("torch", "numpy")  # They call the vendor's libraries.
MATRIX_ONLY = "clblast"


def share(record: Record) -> float:
    return float(record["gbps"] / record["limit_gbps"])


def large(records: list[Record]) -> list[Record]:
    return [record for record in records if record["bytes"] >= LARGE]


def raced(records: list[Record]) -> list[Record]:
    return [record for record in records if SWEEP_PEER in record["peers"]]


def lead(record: Record) -> float:
    """Kiln's speed over the sweep's peer's."""
    return float(record["gbps"] / record["peers"][SWEEP_PEER])


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:.2f}"


def speed_up(record: Record) -> float | None:
    """Over the best peer, of a record whose peers' figures are seconds."""
    return float(min(record["peers"].values()) / record["seconds"]) if record["peers"] else None


def vision_cells(record: Record, peers: list[str]) -> Row:
    cells = {
        "Batch": str(record["batch"]),
        "Kiln µs": micros(record["seconds"]),
        "Launches": str(record["launches"]),
    }
    for peer in (name for name in peers if name in VISION_PEERS):
        cells[f"{peer} µs"] = micros(seconds) if (seconds := record["peers"].get(peer)) else "-"
    return cells | {"Speed-up": f"{ratio:.2f}x" if (ratio := speed_up(record)) else "-"}


def vendor_share(record: Record) -> float | None:
    """Kiln's speed as a share of that of the vendor's best library."""
    times = [seconds for peer, seconds in record["peers"].items() if peer in VENDORS]
    return float(min(times) / record["seconds"]) if times else None


def matrix_cells(record: Record, peers: list[str]) -> Row:
    is_streaming = record["group"] == "streaming"
    cells = {
        "Type": record["type"],
        "Batch": str(record["batch"]),
        "Kiln µs": micros(record["seconds"]),
        "TFLOP/s": "-" if is_streaming else f"{record['flops'] / record['seconds'] / 1e12:.3g}",
        "Of a copy": f"{share(record):.0%}" if is_streaming else "-",
    }
    for peer in (name for name in peers if name in (*VENDORS, MATRIX_ONLY)):
        cells[f"{peer} µs"] = micros(seconds) if (seconds := record["peers"].get(peer)) else "-"
    return cells | {
        "Of the vendor": f"{ratio:.0%}" if (ratio := vendor_share(record)) else "-",
        "Launches": str(record["launches"]),
        "Strategy": record["strategy"],
    }


def row(set_name: str, record: Record, peers: list[str]) -> Row:
    """One record's cells, by column heading."""
    cells = {"Workload": record["name"]}
    if set_name == "vision":
        return cells | vision_cells(record, peers)
    if set_name == "matrix":
        return cells | matrix_cells(record, peers)
    if set_name == "host":
        return cells | {"Time µs": micros(record["seconds"]), "Case": record["note"]}
    if set_name == "cold":
        return cells | {
            "Kernels": str(len(record["kernels"])),
            "Process ms": f"{record['process'] * 1e3:.0f}",
            "Opening ms": f"{record['open'] * 1e3:.0f}",
            "Beyond opening ms": f"{record['beyond'] * 1e3:.1f}",
        }
    if set_name == "border":
        cells["Time µs"] = micros(record["seconds"])
        cells["Border MB"] = f"{record['bytes'] / 1e6:.2f}"
        cells["Image copy µs"] = micros(record["image_copy_seconds"])
    elif set_name == "small":
        for figure, seconds in record["kiln"].items():
            heading = f"{figure.replace('_', ' ').capitalize()} µs (bare)"
            cells[heading] = f"{micros(seconds)} ({micros(record['bare'][figure])})"
    else:
        cells["MiB"] = f"{record['bytes'] / MIB:.4g}"
        cells["GB/s"] = f"{record['gbps']:.1f}"
        cells["Limit"] = record["limit"]
        cells["Share"] = f"{share(record):.0%}"
        for peer in [SWEEP_PEER] if set_name == "sweep" else (p for p in peers if p != MATRIX_ONLY):
            rate = record["peers"].get(peer)
            cells[f"vs {peer}"] = f"{record['gbps'] / rate:.2f}x" if rate else "-"
        cells["Scratch"] = f"{record['scratch_bytes'] / record['input_bytes']:.2%}"
    cells["Strategy"] = record["strategy"]
    return cells | ({"Case": record["case"]} if set_name == "sweep" else {})


def shown(set_name: str, records: list[Record]) -> list[Record]:
    """The records that get a row. Of the sweep, those are the worst by each measure."""
    if set_name != "sweep":
        return records
    worst = sorted(large(records), key=share)[:WORST] + sorted(raced(records), key=lead)[:WORST]
    return list({record["name"]: record for record in worst}.values())


def mean_and_least(title: str, values: dict[str, float], style: str) -> str:
    worst = min(values, key=lambda name: values[name])
    mean, least = (style.format(v) for v in (geometric_mean(values.values()), values[worst]))
    return f"{title}: geometric mean {mean} over {len(values)}, least {least} ({worst})."


def bandwidth_summary(records: list[Record], peers: list[str]) -> Iterator[str]:
    yield mean_and_least("Share of the limit", {r["name"]: share(r) for r in records}, "{:.1%}")
    rivals = {"the best peer": peers} | {peer: [peer] for peer in peers}
    for title, names in rivals.items():
        ratios = {
            r["name"]: r["gbps"] / best
            for r in records
            if (best := max((r["peers"].get(name, 0) for name in names), default=0))
        }
        if ratios:
            yield mean_and_least(f"Against {title}", ratios, "{:.2f}x")
    over = [r["name"] for r in records if r["scratch_bytes"] > max(MIB, r["input_bytes"] / 100)]
    yield f"Scratch over both 1% of the input and 1 MiB: {', '.join(over) or 'none'}."


def distribution(title: str, values: list[float], style: str) -> Iterator[str]:
    if values:
        median, tenth, least = (style.format(v) for v in np.percentile(values, (50, 10, 0)))
        yield f"{title} ({len(values)}): median {median}, tenth percentile {tenth}, least {least}."


def sweep_summary(records: list[Record]) -> Iterator[str]:
    size = f"{LARGE // MIB} MiB or more"
    shares = [share(record) for record in large(records)]
    yield from distribution(f"Share of the limit, on cases of {size}", shares, "{:.0%}")
    for title, part in (("all cases", records), (f"cases of {size}", large(records))):
        leads = [lead(record) for record in raced(part)]
        yield from distribution(f"Against PyTorch, on {title}", leads, "{:.2f}x")


def vision_summary(records: list[Record]) -> Iterator[str]:
    titled = {f"{r['name']} at batch {r['batch']}": r for r in records}
    if ratios := {title: ratio for title, r in titled.items() if (ratio := speed_up(r))}:
        yield mean_and_least("Against the best peer", ratios, "{:.2f}x")
    for title, record in titled.items():
        if record["name"] == "letterbox":
            launches = f"{record['launches']} launch{'' if record['launches'] == 1 else 'es'}"
            lead = f", {ratios[title]:.2f}x as fast as the best peer" if title in ratios else ""
            yield f"The {title}: {micros(record['seconds'])} µs in {launches}{lead}."


def matrix_summary(records: list[Record]) -> Iterator[str]:
    kinds: dict[str, dict[str, Record]] = {}
    for record in records:
        kinds.setdefault(f"{record['type']} {record['group']}", {})[record["title"]] = record
    for kind, titled in kinds.items():
        if shares := {title: share(r) for title, r in titled.items() if r["limit_gbps"]}:
            yield mean_and_least(f"{kind}, as a share of a copy", shares, "{:.0%}")
        elif shares := {title: s for title, r in titled.items() if (s := vendor_share(r))}:
            yield mean_and_least(f"{kind}, as a share of the vendor's best", shares, "{:.0%}")
        leads = {
            title: r["peers"][MATRIX_ONLY] / r["seconds"]
            for title, r in titled.items()
            if MATRIX_ONLY in r["peers"]
        }
        if leads:
            yield mean_and_least(f"{kind}, against CLBlast", leads, "{:.2f}x")
    for record in records:
        if record["name"] == "square_large" and (ratio := vendor_share(record)):
            size = f"{record['shapes'][0][0]}³"
            yield f"{record['type']} matmul at {size}: {ratio:.0%} of the vendor's best."
    over = [r["title"] for r in records if r["scratch_bytes"] > max(16 * MIB, r["output_bytes"])]
    yield f"Scratch over both the output's size and 16 MiB: {', '.join(over) or 'none'}."


def summary(set_name: str, records: list[Record], peers: list[str]) -> Iterator[str]:
    if not records or set_name in ("border", "host"):
        return
    if set_name == "vision":
        yield from vision_summary(records)
    elif set_name == "matrix":
        yield from matrix_summary(records)
    elif set_name == "small":
        extra = [r["kiln"]["enqueue"] - r["bare"]["enqueue"] for r in records]
        typical, most = micros(float(np.median(extra))), micros(max(extra))
        yield f"Host time over a bare enqueue: median {typical} µs, most {most} µs."
    elif set_name == "cold":
        beyond = {r["name"]: r["beyond"] for r in records}
        if "source" in beyond:
            ratio = beyond["source"] / beyond["bundle"]
            yield (
                f"Beyond opening the device, the bundle is {ratio:.1f}x"
                " as fast as source. The bundle's kernels are run; those from source only created."
            )
    elif set_name == "sweep":
        yield from sweep_summary(records)
    else:
        yield from bandwidth_summary(records, peers)


def line(cells: Row, headings: bool = False) -> str:
    """A row for the terminal. Widths are fixed, so that each can be printed as it is measured."""
    parts = []
    for heading, cell in cells.items():
        text = heading if headings else cell
        parts.append(
            text.ljust(TEXT_WIDTHS[heading])
            if heading in TEXT_WIDTHS
            else text.rjust(max(9 if heading.endswith("µs") else 7, len(heading)))
        )
    return "  ".join(parts).rstrip()
