"""Turns one vision workload, at one batch size, into a record of figures."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from ..arrays import Array
from ..peers.base import Form, Peer
from ..plain import Plain
from ..report import Record
from ..rig import plan_info
from ..session import Device
from ..timing import seconds_per_run
from .case import Case, Expected

BATCH = 32
MOST_SECONDS = 1.0

# The peers that take part. Each one's module has `forms` and `fetch`.
MODULES = {"torch": "pytorch", "compile": "compiled", "opencv": "opencv"}


def larger_batch(device: Device, single: Record | None) -> int:
    """On a CPU, it is halved until the slowest of Kiln and the peers should take under a second."""
    if not device.is_cpu:
        return BATCH
    slowest = max([single["seconds"], *single["peers"].values()]) if single else MOST_SECONDS
    batch = BATCH
    while batch > 1 and batch * slowest >= MOST_SECONDS:
        batch //= 2
    return batch


def time_kiln(plain: Plain, case: Case, inputs: list[Array], expected: Expected) -> Record:
    context = plain.context
    call = context[case.op].bind(*(context.tensor(x, copy=True) for x in inputs), **case.options)
    outputs = call.output if isinstance(call.output, tuple) else (call.output,)
    for output in outputs:
        plain.poison(output)
    seconds = seconds_per_run(Device.of(context), lambda runs: call.time(runs)[1])
    expected.check(lambda index: [output[index].numpy() for output in outputs], case.tolerance)
    return {"seconds": seconds, **plan_info(call)}


def time_peer(peer: Peer, case: Case, inputs: list[Array], expected: Expected) -> float | None:
    module = import_module(f".{MODULES[peer.name]}", __package__)
    forms: Iterator[Form] = module.forms(case.name, inputs, peer.device)

    def check(result: Array) -> None:
        expected.check(partial(module.fetch, case.name, result), case.peer_tolerance)

    return peer.fastest(case.name, forms, check)


def measure(plain: Plain, peers: list[Peer], case: Case, batch: int) -> Record:
    inputs = case.draw(batch)
    expected = Expected(case, inputs, batch)
    ours = time_kiln(plain, case, inputs, expected)
    times = {p.name: time_peer(p, case, inputs, expected) for p in peers if p.name in MODULES}
    theirs = {name: seconds for name, seconds in times.items() if seconds}
    return {"name": case.name, "batch": batch, **ours, "peers": theirs}
