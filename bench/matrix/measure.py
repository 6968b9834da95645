"""Turns one workload of the matrix set into a record of figures."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import kiln

from ..arrays import Array
from ..peers.base import Form, Peer
from ..peers.clblast import CLBlast
from ..plain import Plain
from ..pools import Pools
from ..report import Record
from ..rig import plan_info
from ..session import Device
from ..timing import seconds_per_run
from .case import Case
from .reference import Sample

PEERS = ("torch", "numpy", "clblast")
PEER_SLACK = 3  # cuDNN may choose Winograd's algorithm or an FFT, which round more.


def poisoned_output(plain: Plain, case: Case) -> kiln.Tensor:
    output = plain.context.empty(case.output.shape, case.type)
    plain.poison(output)
    return output


def time_kiln(plain: Plain, case: Case, inputs: list[kiln.Tensor], sample: Sample) -> Record:
    options: dict[str, Any] = {}
    if case.window:
        options = {"layout": "nhwc", "stride": case.stride, "padding": case.padding}
        options |= {"window": case.window} if case.op == "max_pool" else {"groups": case.groups}
        inputs = [inputs[0], *(filters.transpose(case.filter_axes) for filters in inputs[1:])]
    call = plain.context[case.op].bind(*inputs, out=poisoned_output(plain, case), **options)
    seconds = seconds_per_run(Device.of(plain.context), lambda runs: call.time(runs)[1])
    sample.check(call.output)
    return {"seconds": seconds, **plan_info(call)}


def time_peer(peer: Peer, plain: Plain, pools: Pools, case: Case, sample: Sample) -> float | None:
    values = pools.values(case.workload)
    check = partial(sample.check, slack=PEER_SLACK)
    if peer.name == "torch":
        from . import pytorch

        forms = pytorch.forms(case, values, peer.device)
        return peer.fastest(case.title, forms, lambda y: check(pytorch.channels_last(case, y)))

    def products() -> Iterator[Form]:
        if not isinstance(peer, CLBlast):
            out: Array = np.zeros(case.output.shape, case.output.dtype)
            yield lambda: np.matmul(values[0], values[1], out=out)
        elif case.type == "f32" and case.group == "matmul":
            a, b = pools.tensors(case.workload)
            yield peer.product(a, b, poisoned_output(plain, case))

    return peer.fastest(case.title, products(), check) if case.op == "matmul" else None


def measure(plain: Plain, pools: Pools, peers: list[Peer], case: Case) -> Record:
    sample = Sample(case, pools.values(case.workload))
    ours = time_kiln(plain, case, pools.tensors(case.workload), sample)
    times = {p.name: time_peer(p, plain, pools, case, sample) for p in peers if p.name in PEERS}
    return {
        "name": case.name,
        "title": case.title,
        "group": case.group,
        "type": case.type,
        "batch": case.batch,
        "shapes": case.shapes,
        "flops": case.flops,
        "bytes": case.traffic,
        "output_bytes": case.output.bytes,
        **ours,
        "peers": {name: seconds for name, seconds in times.items() if seconds},
    }
