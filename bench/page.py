"""Turns saved runs into Markdown tables, on standard output, and a bar chart."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import report
from .models import report as models

Run = dict[str, Any]

TITLES = {
    "core": "Core set",
    "wider": "Wider set",
    "vision": "Vision",
    "matrix": "Matrix",
    "border": "Border",
    "small": "Small tensors",
    "host": "Time on the host",
    "cold": "Cold start",
    "sweep": "Sweep: the worst cases",
}


def merged(runs: list[Run]) -> list[Run]:
    """One run for each device. A later run's set replaces an earlier one's."""
    devices: dict[str, Run] = {}
    for run in runs:
        first = devices.setdefault(run["device"]["name"], run)
        for key in ("sets", "peers"):
            first[key] |= run[key]
    return list(devices.values())


def table(rows: list[report.Row]) -> Iterator[str]:
    if rows:
        rule = ["---" if heading in report.TEXT_WIDTHS else "--:" for heading in rows[0]]
        for cells in (list(rows[0]), rule, *(list(row.values()) for row in rows)):
            yield f"| {' | '.join(cells)} |"
        yield ""


def bullets(lines: Iterable[str]) -> Iterator[str]:
    if text := "".join(f"- {line}\n" for line in lines):
        yield text


def model_tables(records: list[report.Record]) -> Iterator[str]:
    yield "### Models\n"
    yield from table(list(models.shape_rows(records, "f32")))
    yield from bullets(models.summary(records))
    yield from table(list(models.shape_rows(records, "f16")))
    yield from table(list(models.start_rows(records)))


def markdown(run: Run, model_records: list[report.Record]) -> Iterator[str]:
    device, peers = run["device"], list(run["peers"])
    versions = ", ".join(f"{name} {version}" for name, version in run["peers"].items())
    yield f"## {device['name']}\n"
    yield (
        f"{device['platform']}, driver {device['driver']}, {device['compute_units']} compute units."
        f" Peers: {versions or 'none'}.\n"
    )
    for set_name, title in TITLES.items():
        if not (records := run["sets"].get(set_name)):
            continue
        rows = [report.row(set_name, record, peers) for record in report.shown(set_name, records)]
        yield f"### {title}\n"
        yield from table(rows)
        yield from bullets(report.summary(set_name, records, peers))
    yield from model_tables(model_records) if model_records else ()
    if run["failures"]:
        yield f"Failed: {', '.join(run['failures'])}.\n"


def draw(runs: list[Run], path: Path) -> None:
    """One panel for each device: Kiln and the best peer, as shares of the copy limit."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5 * len(runs), 9), layout="constrained")
    for index, run in enumerate(runs):
        records = run["sets"].get("core", []) + run["sets"].get("wider", [])
        ours = [100 * report.share(r) for r in records]
        theirs = [100 * max(r["peers"].values(), default=0) / r["limit_gbps"] for r in records]
        places = range(len(records))
        panel = figure.add_subplot(1, len(runs), index + 1)
        panel.barh([y - 0.2 for y in places], ours, 0.4, color="#c8501e", label="Kiln")
        panel.barh([y + 0.2 for y in places], theirs, 0.4, color="#9aa5b1", label="Best peer")
        panel.axvline(100, color="black", linewidth=0.8, linestyle="--")
        panel.set_yticks(places, [r["name"] for r in records])
        panel.set_ylim(len(records) - 0.4, -0.6)
        panel.set_xlabel("Share of the copy limit (%)")
        panel.set_title(run["device"]["name"], fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(loc="lower left", bbox_to_anchor=(0, 1.03), ncol=2, frameon=False)
    # The same figures give the same small file.
    with rc_context({"svg.hashsalt": "kiln", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.page", description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="files written by --save")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="where to draw the chart")
    options = parser.parse_args()
    saved = [json.loads(path.read_text()) for path in options.runs]
    runs = merged([each for each in saved if "sets" in each])
    for run in runs:
        own = (each for each in saved if each["device"] == run["device"]["name"])
        print(*markdown(run, [record for each in own for record in each["models"]]), sep="\n")
    if options.chart:
        draw(runs, options.chart)


if __name__ == "__main__":
    main()
