"""Calling ops, and the three ways to get a context."""

import os
import pty
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from harness import MUL, NEG, OPS_BUNDLE, assert_same, build, execute, write

import kiln

X = np.arange(-12, 12, dtype=np.float32).reshape(2, 4, 3)
BYTES = np.arange(250, dtype=np.uint8)


@pytest.fixture(scope="module")
def k():
    return kiln.open(OPS_BUNDLE)


@pytest.mark.parametrize("axes", [1, (1,), [1]])
def test_a_repeated_call_stays_in_c(k, monkeypatch, axes):
    x = k.tensor(X)
    k.sum(x, axes=axes, keep_dims=True)
    monkeypatch.delattr(kiln.Op, "_check_and_run")
    assert_same(np.asarray(k.sum(x, axes=axes, keep_dims=True)), X.sum(1, keepdims=True))


def test_a_repeated_number_stays_in_c_and_keeps_its_sign(k, monkeypatch):
    x, numbers = k.tensor(X), (2, 0.0, -0.0)
    for number in numbers:
        k.mul(x, number)
    monkeypatch.delattr(kiln.Op, "_check_and_run")
    for number in numbers:
        assert np.asarray(k.mul(x, number)).tobytes() == (X * number).tobytes()


def test_options_and_parameters_are_keywords(k):
    for axes in ((0, 1), [0, 1], np.array([0, 1]), range(2)):
        assert_same(np.asarray(k.sum(X, axes=axes, keep_dims=True)), X.sum((0, 1), keepdims=True))
    assert float(k.sum(X)) == float(k.sum(X, axes=None)) == X.sum()
    assert_same(np.asarray(k.clamp(X, min=np.float32(-1), max=2)), X.clip(-1, 2))
    assert_same(np.asarray(k.clamp(X, min=0.5, max=3)), X.clip(0.5, 3))
    assert_same(np.asarray(k.clamp(X, max=0)), X.clip(None, 0))
    product = k.mul(BYTES, 200, scale=Fraction(1, 255), round="zero")
    assert_same(np.asarray(product), (BYTES.astype(int) * 200 // 255).astype(np.uint8))
    assert_same(
        np.asarray(k.pad(BYTES, before=1, after=[2], mode="reflect")),
        np.pad(BYTES, (1, 2), "reflect"),
    )
    assert_same(np.asarray(k.argmax(X, axes=-1, dtype=np.int32)), X.argmax(-1).astype(np.int32))
    assert_same(np.asarray(k.where(X > 0, X, [1, 2, 3])), np.where(X > 0, X, np.float32([1, 2, 3])))
    assert_same(np.asarray(1 - X * k.tensor(X) / 2), 1 - X * X / 2)


def test_ops_with_no_input(k):
    for zero in (0.0, -0.0, 0.0):
        assert (
            np.asarray(k.fill(shape=(2, 3), value=zero)).tobytes()
            == np.full((2, 3), zero, "f4").tobytes()
        )
    image = k.empty(250, "u8", padding=([2], [1]))
    image.write(BYTES)
    k.fill_border(out=image, before=2, after=1, mode="replicate")
    assert_same(np.asarray(image.with_padding()), np.pad(BYTES, (2, 1), "edge"))


def test_help_comes_from_the_bundle(k):
    assert "half-even, half-up or zero" in k.mul.__doc__ and "u8,u8->u8" in k.mul.__doc__
    assert "alpha: f32 = 0.01" in k.leaky_relu.__doc__
    assert {"softmax", "tensor"} <= set(dir(k)) and k["mean"] is k.mean


@pytest.mark.parametrize(
    "call, status, words",
    [
        (lambda k: k.add(X, X[:, :3]), "invalid argument", "do not broadcast"),
        (lambda k: k.add(X), "invalid argument", "takes 2 inputs"),
        (lambda k: k.sum(X, axis=0), "invalid argument", 'no keyword "axis"; it has axes'),
        (lambda k: k.sum(X, axes=1.5), "invalid argument", "axes takes whole numbers"),
        (lambda k: k.sum(X, axes=(0, 1 << 63)), "invalid argument", "sum: "),
        (lambda k: k.clamp(X, min="low"), "invalid argument", "min takes a number"),
        (lambda k: k.add(BYTES, 0.5), "invalid argument", "u8 cannot hold"),
        (lambda k: k.neg(X, out=X), "invalid argument", "out takes tensors"),
        (lambda k: k.neg(np.ones([1] * 9, "f4")), "invalid argument", "the rank is 9"),
        (lambda k: k.exp(BYTES), "unsupported", "exp does not take u8"),
        (lambda k: k.sofmax(X), "missing kernel", "did you mean softmax"),
        (lambda k: kiln.open("absent.kiln"), "input/output error", "absent.kiln"),
        (lambda k: kiln.open(device="no such"), "no device", "no such"),
    ],
)
def test_a_failure_carries_the_status_and_the_cause(k, call, status, words):
    with pytest.raises(kiln.Error, match=words) as caught:
        call(k)
    assert caught.value.status == status


def test_threads_share_an_op_with_their_own_parameters(k):
    x = k.tensor(X, copy=True)

    def clamps_rightly(top):
        return all(np.asarray(k.clamp(x, max=top)).max() == top for _ in range(100))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(clamps_rightly, range(8)))


@pytest.mark.parametrize(
    "wait", [lambda k, y: k.finish(), lambda k, y: y.numpy(), lambda k, y: k.neg(X)]
)
def test_waiting_releases_the_gil(k, wait):
    """The queue is held up until another thread has run."""
    cl = pytest.importorskip("pyopencl")
    y, queue = k.neg(X), k.to_pyopencl()
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, wait_for=[gate])
    opener = threading.Timer(0.05, gate.set_status, [cl.command_execution_status.COMPLETE])
    opener.start()
    wait(k, y)
    assert gate.command_execution_status == cl.command_execution_status.COMPLETE


def test_open_builds_what_is_called_and_gives_the_manifest_to_ship():
    k = kiln.open()
    filled = k.fill(shape=3, dtype="u8", value=7)
    assert_same(np.asarray(k.pad(filled, after=1)), np.uint8([7, 7, 7, 0]))
    assert k.manifest() == 'fill { types = { "u8" } }\npad { types = { "u8->u8" } }\n'
    with pytest.raises(kiln.Error, match="exp does not take u8"):
        k.exp(filled)
    build(k.manifest())
    shipped = kiln.open("app.kiln")
    assert_same(np.asarray(shipped.pad(BYTES, before=1)), np.pad(BYTES, (1, 0)))
    with pytest.raises(kiln.Error, match="add to the manifest: neg"):
        shipped.neg(X)


def test_build_runs_the_generator_only_when_a_file_changes(monkeypatch):
    builds, real_run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *given, **options: builds.append(1) or real_run(*given, **options)
    )
    write("my app.lua", 'include "part #1.lua"')
    write("part #1.lua", MUL)
    assert [kiln.build("my app.lua").ops for _ in range(2)] == [["mul"]] * 2 and len(builds) == 1
    write("part #1.lua", NEG)
    assert kiln.build(Path("my app.lua")).ops == ["neg"] and len(builds) == 2
    write("part #1.lua", "\nneg { }")
    with pytest.raises(kiln.Error, match="part #1.lua:2: neg needs types"):
        kiln.build("my app.lua")


JOB = """pipeline "%s" { inputs = { "f32 x" }, strategies = { "general" },
  body = function(op, x) return %s end }
"""
OWN = 'map "own" { inputs = { "%s x" }, output = "%s", expr = "%s", strategies = { "general" } }\n'


@pytest.mark.parametrize(
    "edited",
    [JOB % ("own", "x + 2"), OWN % ("f32", "f32", "x + 2")],
    ids=["to a pipeline", "to an op"],
)
@pytest.mark.parametrize(
    "first",
    [JOB % ("own", "x + 1"), OWN % ("f32", "f32", "x + 1")],
    ids=["a pipeline", "an op"],
)
def test_a_context_refuses_an_edit_that_it_would_not_run(first, edited):
    write("app.lua", 'include "part.lua"')
    write("other.lua", 'include "part.lua"')
    write("part.lua", first)
    k = kiln.build("app.lua")
    write("part.lua", first)
    for manifest in ("app.lua", "app.lua", "other.lua"):
        k.build(manifest)
    write("part.lua", edited)
    for manifest in ("app.lua", "app.lua", "other.lua"):
        with pytest.raises(kiln.Error, match='part.lua has changed.*"own"; make a new context'):
            k.build(manifest)
    assert_same(np.asarray(k.own(X)), X + 1)
    assert_same(np.asarray(kiln.build("app.lua").own(X)), X + 2)


def test_an_edit_may_add_ops_and_types():
    first = OWN % ("f32", "f32", "x + 1")
    k = kiln.build(write("app.lua", first))
    k.build(write("app.lua", MUL + first + OWN % ("u8", "u8", "x + 2")))
    assert_same(np.asarray(k.own(BYTES)), BYTES + 2)
    with pytest.raises(kiln.Error, match="make a new context"):
        k.build(write("app.lua", OWN % ("f32", "u8", "x + 1")))


def test_a_context_refuses_a_rebuilt_bundle_that_it_would_not_run():
    build(JOB % ("job", "x + 1"))
    k = kiln.open("app.kiln")
    k.load("app.kiln")
    build(JOB % ("job", "x + 2"))
    with pytest.raises(kiln.Error, match="app.kiln has changed.*make a new context"):
        k.load("app.kiln")


def test_an_outputs_name_hides_a_method():
    names = ["count", "index", "keys", "names", "values"]
    table = ", ".join(f"{name} = x + {at + 1}" for at, name in enumerate(names))
    k = kiln.build(
        write(
            "app.lua", JOB % ("job", f"{{ {table} }}") + JOB % ("two", "{ a = x + 1, b = x + 2 }")
        )
    )
    x = k.tensor(X)
    for outputs in (k.job(x), k.job(x), k.job.bind(x)()):
        assert isinstance(outputs, kiln.Outputs)
        for at, name in enumerate(names):
            assert getattr(outputs, name) is outputs[name] is outputs[at]
            assert_same(np.asarray(outputs[name]), X + (at + 1))
    plain = k.two(x)
    assert list(dict(plain)) == plain.names == ["a", "b"] and not hasattr(plain, "values")


@pytest.mark.parametrize("bundles", [[], [OPS_BUNDLE]])
def test_the_manifest_includes_each_file_once(bundles):
    write("part.lua", JOB % ("b", "x + 1"))
    write("app.lua", JOB % ("a", "x + 1") + 'include "part.lua"\n' + JOB % ("c", "x + 1"))
    k = kiln.open(*bundles)
    k.build("app.lua")
    for name in "abc":
        k[name](X)
    lines = k.manifest().splitlines()
    assert lines and len(lines) == len(set(lines))


def test_compiling_shows_progress_only_on_a_terminal():
    script = "import kiln; kiln.build('app.lua')"
    write("app.lua", MUL)
    assert execute(sys.executable, "-c", script).stderr == ""
    reader, terminal = pty.openpty()
    cold = os.environ | {"XDG_CACHE_HOME": str(Path("cold").resolve())}
    subprocess.run([sys.executable, "-c", script], stderr=terminal, env=cold, check=True)
    shown = os.read(reader, 4096).decode()
    assert "kiln: building app.lua" in shown and "compiling [" in shown
