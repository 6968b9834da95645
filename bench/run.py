"""One run: chooses the workloads, measures each set, and prints and saves as it goes."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from . import catalog, cold, host, measure, report, sweep
from .arrays import Arrays, arrays_for
from .limit import Limit, copy_workload
from .matrix import catalog as matrix_catalog
from .matrix import measure as matrix
from .peers import load_peers, usual_peers
from .plain import Plain
from .pools import Pools
from .report import SWEEP_PEER, Record
from .rig import Rig
from .session import FAILURES, Device
from .timing import gbps
from .vision import catalog as vision_catalog
from .vision import measure as vision
from .vision.case import Case
from .workload import MIB, Workload

FIXED = {
    "core": catalog.CORE,
    "wider": catalog.WIDER,
    "border": catalog.BORDER,
    "small": catalog.SMALL,
}
SETS = [*FIXED, "vision", "matrix", "host", "cold", "sweep"]
WORKLOADS = [work.name for works in FIXED.values() for work in works]
WORKLOADS += vision_catalog.NAMES + matrix_catalog.NAMES + sweep.NAMES

# The sets with a manifest of their own name, and what chooses a part of each.
OWN_BUNDLES = {"vision": vision_catalog.NAMES, "matrix": matrix_catalog.NAMES}


def bundles_for(names: list[str]) -> list[str]:
    """The manifests that the named sets and workloads need, without their suffix."""
    owners = {name: owner for owner, parts in OWN_BUNDLES.items() for name in (owner, *parts)}
    return sorted({owners.get(name, "bench") for name in names})


def choose(names: list[str], device: Device, seed: int) -> dict[str, list[Workload]]:
    """The sets that `names` touch, with their chosen workloads at the device's size."""
    names = [*names, *(name for name in bundles_for(names) if name in OWN_BUNDLES)]
    sets = FIXED | {
        "vision": [],
        "matrix": [],
        "host": [],
        "cold": [],
        "sweep": sweep.cases(seed) if any(name.startswith("sweep") for name in names) else [],
    }
    if device.is_cpu:
        sets |= {name: [w.shrunk(256 * MIB) for w in sets[name]] for name in ("core", "wider")}
    return {
        name: chosen
        for name, works in sets.items()
        if (chosen := [w for w in works if name in names or w.name in names]) or name in names
    }


class Run:
    def __init__(
        self,
        scope: ExitStack,
        plain: Plain,
        names: list[str],
        types: list[str],
        peers: list[str] | None,
        seed: int,
    ) -> None:
        device, self._plain = Device.of(plain.context), plain
        print(f"{device.name} ({device.platform}, driver {device.driver})")
        sets = choose(names, device, seed)
        self._device, self._sets = device, sets
        self._cases = [c for c in vision_catalog.CASES if "vision" in names or c.name in names]
        self._matrix_cases = matrix_catalog.choose(names, types, device)
        self.figures: dict[str, Any] = {
            "device": asdict(device),
            "limits": {},
            "peers": {},
            "sets": {},
            "failures": {},
        } | ({"seed": seed} if "sweep" in sets else {})
        workloads = [work for works in sets.values() for work in works]
        self._arrays = arrays = arrays_for(device) if workloads or self._matrix_cases else Arrays()
        if workloads or any(case.group == "streaming" for case in self._matrix_cases):
            self._rig = Rig(plain, arrays, [*workloads, copy_workload(device)])
            self._limit = Limit(scope, self._rig)
            self.figures["limits"] = self._limit.rates
            print("Limits, GB/s:", ", ".join(f"{k} {v:.1f}" for k, v in self._limit.rates.items()))
        peers = usual_peers(device) if peers is None else peers
        if not sets.keys() & {"core", "wider"}:
            taking_part = [*vision.MODULES] if self._cases else []
            taking_part += matrix.PEERS if self._matrix_cases else ()
            taking_part += [SWEEP_PEER] if "sweep" in sets else ()
            peers = [name for name in peers if name in taking_part]
        self._peers = load_peers(peers, device, arrays)
        self.figures["peers"] = {peer.name: peer.version for peer in self._peers}

    def _fail(self, name: str, cause: str) -> None:
        print(f"FAILED {name}: {cause}")
        self.figures["failures"][name] = cause

    def _measure(self, set_name: str, work: Workload) -> Record:
        if set_name == "small":
            return measure.small(self._rig, work)
        if set_name == "border":
            return measure.border(self._rig, self._limit, work)
        peers = [peer for peer in self._peers if set_name != "sweep" or peer.name == SWEEP_PEER]
        return measure.bandwidth(self._rig, self._limit, peers, work)

    def _vision(self, case: Case, batch: int) -> Record | None:
        try:
            return vision.measure(self._plain, self._peers, case, batch)
        except FAILURES as error:
            self._fail(f"{case.name} at batch {batch}", str(error))
            return None

    def _vision_records(self) -> Iterator[Record]:
        for case in self._cases:
            if single := self._vision(case, 1):
                yield single
            batch = vision.larger_batch(self._device, single)
            if batch > 1 and (record := self._vision(case, batch)):
                yield record

    def _matrix_records(self) -> Iterator[Record]:
        pools = Pools(self._plain.context, self._arrays, (c.workload for c in self._matrix_cases))
        for case in self._matrix_cases:
            try:
                limit = self._limit.beside(case.traffic) if case.group == "streaming" else None
                record = matrix.measure(self._plain, pools, self._peers, case)
                yield record | {"gbps": gbps(case.traffic, record["seconds"]), "limit_gbps": limit}
            except FAILURES as error:
                self._fail(case.title, str(error))

    def _records(self, set_name: str, build: Path, bundle: Path) -> Iterator[Record]:
        yield from self._vision_records() if set_name == "vision" else ()
        yield from self._matrix_records() if set_name == "matrix" else ()
        try:
            yield from cold.measure(build, bundle, self._device) if set_name == "cold" else ()
            yield from host.measure(self._plain.context) if set_name == "host" else ()
        except FAILURES as error:
            self._fail(set_name, str(error))
        for work in self._sets[set_name]:
            try:
                yield {"name": work.name, "case": str(work)} | self._measure(set_name, work)
            except FAILURES as error:
                self._fail(work.name, f"{work}: {error}")

    def measure_all(self, build: Path, bundle: Path, save: Path | None) -> None:
        peers = list(self.figures["peers"])

        def show(set_name: str, record: Record, first: bool) -> None:
            cells = report.row(set_name, record, peers)
            if first:
                print(report.line(cells, headings=True))
            print(report.line(cells))

        for set_name, works in self._sets.items():
            print(f"\n{set_name}")
            records: list[Record] = self.figures["sets"].setdefault(set_name, [])
            for record in self._records(set_name, build, bundle):
                records.append(record)
                self.save(save)  # So that a run that is cut short loses nothing.
                if set_name != "sweep":
                    show(set_name, record, len(records) == 1)
                elif len(records) % 25 == 0:
                    print(f"{len(records)} of {len(works)}")
            if set_name == "sweep":
                for index, record in enumerate(report.shown(set_name, records)):
                    show(set_name, record, index == 0)
            for line in report.summary(set_name, records, peers):
                print(line)
            self.save(save)

    def save(self, path: Path | None) -> None:
        if path:
            path.write_text(json.dumps(self.figures, indent=1) + "\n")
