"""Turns one workload into one record of figures."""

import statistics
from collections.abc import Sequence
from contextlib import ExitStack

from .limit import Limit
from .peers.base import Peer
from .report import Record
from .rig import Rig, plan_info
from .session import Task
from .timing import gbps
from .workload import Workload

SMALL_ROUNDS, SMALL_CALLS = 31, 100


def bandwidth(rig: Rig, limit: Limit, peers: Sequence[Peer], work: Workload) -> Record:
    reference = rig.reference(work)
    inputs, output = rig.operands(work)
    call = rig.bind(work, inputs, output)
    limit_gbps = limit.beside(work.traffic, work.bound_by)
    seconds = rig.seconds(call)
    rig.check(work, output, reference)
    info = plan_info(call)
    del call, output  # The peers need the memory.
    times = {peer.name: peer.seconds(work, rig.pools.values(work), reference) for peer in peers}
    return {
        "gbps": gbps(work.traffic, seconds),
        "limit_gbps": limit_gbps,
        "limit": work.bound_by if rig.device.is_cpu else "copy",
        "peers": {name: gbps(work.traffic, time) for name, time in times.items() if time},
        "seconds": seconds,
        "bytes": work.traffic,
        "input_bytes": work.input_bytes,
        **info,
    }


def border(rig: Rig, limit: Limit, work: Workload) -> Record:
    inputs, output = rig.operands(work)
    call = rig.bind(work, inputs, output)
    seconds = rig.seconds(call)
    rig.check(work, output)
    return {
        "seconds": seconds,
        "bytes": work.traffic,
        "image_copy_seconds": 2 * work.input_bytes / limit.copy_rate / 1e9,
        **plan_info(call),
    }


def small(rig: Rig, work: Workload) -> Record:
    with ExitStack() as scope:
        inputs, output = rig.operands(work)
        call = rig.bind(work, inputs, output)
        bare = rig.plain.kernel(scope, f"bare{len(inputs)}").bind([output, *inputs], 64, 64)
        tasks: dict[str, Task] = {"kiln": call, "bare": bare}

        # The two take turns, so that a noisy moment falls on both.
        samples: dict[str, list[tuple[float, float, float]]] = {"kiln": [], "bare": []}
        for _ in range(SMALL_ROUNDS):
            for name, task in tasks.items():
                enqueue, queued = task.time(SMALL_CALLS)
                samples[name].append((enqueue, queued, task.time(SMALL_CALLS, True)[1]))
        rig.check(work, output)
        return plan_info(call) | {
            name: {
                figure: statistics.median(sample[k] for sample in rounds) / SMALL_CALLS
                for k, figure in enumerate(("enqueue", "queued", "round_trip"))
            }
            for name, rounds in samples.items()
        }
