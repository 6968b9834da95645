"""Turns one workload into one record of figures."""

import statistics
from collections.abc import Sequence
from contextlib import ExitStack

from .limit import Limit
from .peers.base import Peer
from .report import Record
from .rig import Rig
from .timing import gbps
from .workload import Workload

SMALL_ROUNDS, SMALL_CALLS = 31, 100


def bandwidth(rig: Rig, limit: Limit, peers: Sequence[Peer], work: Workload) -> Record:
    reference = rig.reference(work)
    with ExitStack() as scope:
        inputs, output = rig.operands(scope, work)
        task = rig.native.plan(scope, work, inputs, output)
        limit_gbps = limit.beside(work)
        seconds = rig.seconds(task)
        rig.check(work, output, reference)
        info = rig.native.plan_info(task)
    times = {peer.name: peer.seconds(work, rig.pools.values(work), reference) for peer in peers}
    return {
        "gbps": gbps(work.traffic, seconds),
        "limit_gbps": limit_gbps,
        "peers": {name: gbps(work.traffic, time) for name, time in times.items() if time},
        "seconds": seconds,
        "bytes": work.traffic,
        "input_bytes": work.input_bytes,
        **info,
    }


def border(rig: Rig, limit: Limit, work: Workload) -> Record:
    with ExitStack() as scope:
        inputs, output = rig.operands(scope, work)
        task = rig.native.plan(scope, work, inputs, output)
        seconds = rig.seconds(task)
        rig.check(work, output)
        return {
            "seconds": seconds,
            "bytes": work.traffic,
            "image_copy_seconds": 2 * work.input_bytes / max(limit.rates.values()) / 1e9,
            **rig.native.plan_info(task),
        }


def small(rig: Rig, work: Workload) -> Record:
    native = rig.native
    with ExitStack() as scope:
        inputs, output = rig.operands(scope, work)
        plan = native.plan(scope, work, inputs, output)
        bare = native.plain_kernel(scope, f"bare{len(inputs)}")
        native.bind(bare, [output, *inputs], 64, 64)

        # The two take turns, so that a noisy moment falls on both.
        samples: dict[str, list[tuple[float, float, float]]] = {"kiln": [], "bare": []}
        for _ in range(SMALL_ROUNDS):
            for name, task in (("kiln", plan), ("bare", bare)):
                enqueue, queued = native.time(task, SMALL_CALLS)
                samples[name].append((enqueue, queued, native.time(task, SMALL_CALLS, True)[1]))
        rig.check(work, output)
        return native.plan_info(plan) | {
            name: {
                figure: statistics.median(sample[k] for sample in rounds) / SMALL_CALLS
                for k, figure in enumerate(("enqueue", "queued", "round_trip"))
            }
            for name, rounds in samples.items()
        }
