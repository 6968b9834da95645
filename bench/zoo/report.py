"""The zoo's figures, as text."""

import statistics
from collections.abc import Iterator

from ..report import Record, Row


def speed_up(run: Record) -> float:
    return float(run["peer_seconds"] / run["seconds"])


def row(run: Record) -> Row:
    return {
        "Workload": f"{run['name']} {run['type']}",
        "Task": run["task"],
        "Batch": str(run["batch"]),
        "Launches": str(run["launches"]),
        "ms": f"{run['seconds'] * 1e3:.3g}",
        "General": f"{run['general_share']:.1%}",
        "Error": f"{run['error']:.0e}",
        f"vs {run['peer']}": f"{speed_up(run):.2f}x",
    }


def summary(runs: list[Record]) -> Iterator[str]:
    for batch in sorted({run["batch"] for run in runs}):
        own = [run for run in runs if run["batch"] == batch]
        worst, general = min(own, key=speed_up), max(own, key=lambda run: run["general_share"])
        yield (
            f"Batch {batch}, over {worst['peer']}: geometric mean "
            f"{statistics.geometric_mean(map(speed_up, own)):.2f}x over {len(own)}, "
            f"least {speed_up(worst):.2f}x ({worst['name']}). "
            f"Most time in general kernels: {general['general_share']:.1%} ({general['name']})."
        )
