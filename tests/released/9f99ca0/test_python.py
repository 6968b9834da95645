"""The calls of docs/python.md at commit 9f99ca0."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import OPS_BUNDLE, write

import kiln

MANIFEST = """
pipeline "halves" {
  inputs = { "f32 x[n]" },
  params = { "f32 gain = 1" },
  sizes = { "at = 1" },
  outputs = { "head", "tail" },
  strategies = {},
  body = function(op, x, named)
    local head = op.slice(x, { axis = 0, count = named.at })
    return head * named.gain, op.neg(op.slice(x, { axis = 0, start = named.at }))
  end,
}
"""
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(scope="module")
def k():
    return kiln.open(OPS_BUNDLE, device="cpu")


def listed(tensor):
    return np.asarray(tensor).tolist()


def test_a_context_builds_what_it_is_asked_for():
    k = kiln.open()
    photo = np.full((480, 640, 3), 7, np.uint8)
    assert listed(k.mean(photo[::2], axes=(0, 1))) == [7, 7, 7]
    assert "mean" in k.manifest() and kiln.devices()


def test_a_manifest_is_built_and_its_pipeline_called():
    k = kiln.build(write("app.lua", MANIFEST))
    k.load(OPS_BUNDLE)
    k.build(write("more.lua", 'neg { types = "i32", strategies = {} }'))
    x = k.tensor(np.float32([1, 2, 3]))
    head, tail = result = k.halves(x, at=2, gain=2)
    assert (listed(head), listed(tail)) == ([2, 4], [-3])
    assert result.head is head and result["tail"] is tail

    call = k["halves"].bind(x)
    assert listed(call(gain=5).head) == [5]
    assert call.info.launches == 2 and call.info.scratch_bytes == 0 and call.time(2)

    trace = k.halves.trace(x)
    for launch in trace:
        assert launch.node in str(trace) and launch.strategy == "map.general" and launch.reason
        assert launch.seconds >= 0 and launch.gbps >= 0 and launch.gflops == 0
    trace.save("trace.json")
    assert json.loads(Path("trace.json").read_text())


def test_keywords(k):
    out = k.empty((3,), np.float32)
    assert k.sum(MATRIX, axes=0, out=out) is out and listed(out) == [3, 5, 7]
    assert listed(k.sum(MATRIX)) == 15
    assert np.asarray(k.cast(MATRIX, dtype="f16")).dtype == np.float16
    assert listed(k.quantize(MATRIX[0], quant=(0.5, 1))) == [1, 3, 5]
    assert listed(k.fill(shape=(2,), dtype=np.float32, value=4)) == [4, 4]
    assert "mul" in k.mul.__doc__
    with pytest.raises(kiln.Error, match="axis") as raised:
        k.sum(MATRIX, axes=2)
    assert raised.value.status


def test_operators(k):
    t = k.tensor(MATRIX[1], copy=True)
    assert listed(abs(1 - t) * 2 + t / 2) == [5.5, 8, 10.5]
    t[1:] *= 2
    assert listed(t) == [3, 8, 10] and listed(t > 3) == [False, True, True] and 8 in t


def test_tensors(k):
    t = k.tensor(MATRIX, copy=True)
    assert listed(t[1:, ::-1, None]) == [[[5], [4], [3]]]
    assert listed(t.T) == listed(t.transpose((1, 0))) == MATRIX.T.tolist()
    assert listed(t.reshape((6,))) == [0, 1, 2, 3, 4, 5]
    assert listed(t[0].broadcast_to((2, 3))) == [[0, 1, 2]] * 2
    assert listed(t[0].windows(0, 2)) == [[0, 1], [1, 2]]
    t.write(MATRIX + 1)
    t[0] = np.float32([7, 8, 9])
    k.finish()
    assert t.numpy().tolist() == np.from_dlpack(t).tolist() == [[7, 8, 9], [4, 5, 6]]
    codes = k.tensor(np.uint8([1, 3]), quant=(0.5, 1))
    assert listed(k.dequantize(codes)) == [0, 1]


def test_pyopencl(k):
    pytest.importorskip("pyopencl.array")
    shared = kiln.open(OPS_BUNDLE, queue=k.to_pyopencl())
    array = k.tensor(MATRIX, copy=True).to_pyopencl()
    assert listed(shared.sum(shared.tensor(array))) == 15
