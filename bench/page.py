"""Puts saved runs into the manual's data files, prints their summaries, and draws the chart."""

import argparse
import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import report
from .chart import draw
from .models import report as models
from .report import Row
from .zoo import report as zoo

Run = dict[str, Any]


def device_of(run: Run) -> str:
    return str(run["device"] if isinstance(run["device"], str) else run["device"]["name"])


def tables_of(run: Run) -> Iterator[tuple[str, list[Row]]]:
    if "models" in run:
        for type in ("f32", "f16"):
            yield f"models-{type}", list(models.shape_rows(run["models"], type))
        yield "models-start", list(models.start_rows(run["models"]))
    yield "models-quantised", list(models.quantised_rows(run.get("quantised", [])))
    yield "models-dynamic", run.get("dynamic", [])
    yield "zoo", list(map(zoo.row, run.get("zoo", [])))
    yield "decoding", run.get("decoding", [])
    for name, records in run.get("sets", {}).items():
        yield name, [report.row(name, record, list(run["peers"])) for record in records]


def summaries_of(run: Run) -> Iterator[str]:
    yield from models.summary(run.get("models", []))
    yield from zoo.summary(run.get("zoo", []))
    if "quantised" in run:
        yield from models.quantised_summary(run)
    for name, records in run.get("sets", {}).items():
        yield from (f"{name}: {line}" for line in report.summary(name, records, list(run["peers"])))
    if run["failures"]:
        yield f"Failed: {', '.join(run['failures'])}."


def read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def replace_rows(path: Path, device: str, new: list[Row]) -> None:
    """A run replaces all that the file has of its device."""
    rows = [row for row in read(path) if row["Device"] != device]
    rows += [{"Device": device} | row for row in new]
    with path.open("w", newline="", encoding="utf-8") as file:
        headings = dict.fromkeys(heading for row in rows for heading in row)
        writer = csv.DictWriter(file, headings, restval="-", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.page", description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="files written by --save")
    parser.add_argument("--into", type=Path, default=Path("docs/figures"), metavar="DIR")
    options = parser.parse_args()
    options.into.mkdir(parents=True, exist_ok=True)
    for run in (json.loads(path.read_text()) for path in options.runs):
        print(device_of(run), *summaries_of(run), sep="\n  ")
        for name, rows in tables_of(run):
            if rows:
                replace_rows(options.into / f"{name}.csv", device_of(run), rows)
    if sweep := read(options.into / "sweep.csv"):
        draw(sweep, options.into / "sweep.svg")


if __name__ == "__main__":
    main()
