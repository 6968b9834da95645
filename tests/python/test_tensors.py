"""Tensors: arrays in and out, views, and memory that is shared."""

import gc
import operator
import random
import weakref

import numpy as np
import pytest
from harness import MUL, OPS_BUNDLE, assert_same, write

import kiln

CUBE = np.arange(4 * 5 * 6, dtype=np.float32).reshape(4, 5, 6)


@pytest.fixture(scope="module")
def k():
    return kiln.open(OPS_BUNDLE)


class OnlyDLPack:
    """Hides that the array is NumPy's."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def draw_index(rng, extent):
    def end():
        return rng.choice([None, rng.randint(-extent - 2, extent + 2)])

    return rng.choice(
        [rng.randrange(-extent, extent), slice(end(), end(), rng.choice([None, 2, -1, -3, 99]))]
    )


def test_tensors_slice_like_numpys(k):
    rng, tensor = random.Random(1), k.tensor(CUBE, copy=True)
    for _ in range(400):
        key = [draw_index(rng, extent) for extent in CUBE.shape]
        cut = rng.randrange(4)
        key[cut : cut + rng.randrange(3)] = [...]
        key.insert(rng.randrange(len(key) + 1), None)
        assert_same(np.asarray(tensor[tuple(key)]), CUBE[tuple(key)])
    assert [float(row[0, 0]) for row in tensor] == [0, 30, 60, 90]
    for key in (4, (0, 0, 0, 0), [0, 1], CUBE > 0, True, 1.0, (..., ...)):
        with pytest.raises(IndexError):
            tensor[key]


def test_views_share_memory_and_a_reshape_never_copies(k):
    tensor, expected = k.tensor(CUBE, copy=True), CUBE.copy()
    tensor.reshape(20, -1).T[1::2] = expected.reshape(20, -1).T[1::2] = np.arange(20)
    tensor[0] = tensor[1, 0]
    expected[0] = expected[1, 0]
    assert_same(np.asarray(tensor), expected)
    assert_same(np.asarray(tensor[0, 0].windows(0, 3, 2)), expected[0, 0, [[0, 1, 2], [2, 3, 4]]])
    assert_same(
        np.asarray(tensor[0, :, :1].broadcast_to((2, 5, 3))),
        np.broadcast_to(expected[0, :, :1], (2, 5, 3)),
    )
    with pytest.raises(kiln.Error, match="needs a copy"):
        tensor.T.reshape(-1)


@pytest.mark.parametrize("name", ["iadd", "isub", "imul", "itruediv", "ipow"])
def test_augmented_assignment_writes_through_a_view(k, name):
    update, expected = getattr(operator, name), np.float32([[1, 2, 1], [2, 1, 2], [2, 2, 1]])
    tensor = k.tensor(expected, copy=True)
    for each in (tensor, expected):
        view = each[1:, ::-2]
        assert update(view, 2) is view
        each[0] = update(each[0], [1, 2, 1])
        update(each[1:], each[:-1])
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-5)
    with pytest.raises(kiln.Error, match="read-only"):
        update(tensor.broadcast_to((2, 3, 3)), 1)
    with pytest.raises(kiln.Error, match="shape"):
        update(tensor[0], tensor)


def test_augmented_assignment_reads_an_array_that_it_shares_first(k):
    array = np.arange(5000, dtype=np.float32)
    expected, tensor = array.copy(), k.tensor(array)
    expected[1:] += expected[:-1]
    tensor[1:] += array[:-1]
    assert_same(tensor.numpy(), expected)


def test_augmented_assignment_to_a_slice_needs_no_copy_kernel():
    k = kiln.build(write("app.lua", MUL))
    tensor = k.tensor([1, 2, 3], "u8")
    tensor[1:] *= 2
    assert tensor.numpy().tolist() == [1, 4, 6]


def test_comparisons_are_elementwise(k):
    tensor, row = k.tensor(CUBE, copy=True), CUBE[1, 2]
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        compare = getattr(operator, name)
        for ours, theirs in ((42, 42), (row, row), (row.tolist(), row), (tensor[1, 2], row)):
            assert_same(compare(tensor, ours).numpy(), compare(CUBE, theirs))
            assert_same(compare(ours, tensor).numpy(), compare(theirs, CUBE))
    assert_same(abs(tensor - 60).numpy(), abs(CUBE - 60))
    assert 42 in tensor and row in tensor and 0.5 not in tensor and None not in tensor
    assert tensor not in (None, "auto")
    with pytest.raises(TypeError, match="unhashable"):
        hash(tensor)


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, 1:, ::2], np.s_[2, 3, 4, ...], np.s_[:0]])
def test_host_arrays_are_used_where_they_lie(k, wrap, view):
    array = CUBE.copy().transpose(1, 0, 2)[view]
    tensor, before = k.tensor(wrap(array)), array.copy()
    k.add(tensor, tensor, out=tensor)
    assert_same(np.asarray(tensor), np.asarray(before + before))
    assert k.device.shares_memory
    assert_same(array, np.asarray(before + before))


def test_awkward_arrays_give_the_same_results(k):
    misaligned = np.frombuffer(b"\0" + CUBE.tobytes(), np.float32, offset=1).reshape(CUBE.shape)
    records = np.zeros(CUBE.shape, [("value", "f4"), ("flag", "u1")])
    records["value"] = CUBE
    read_only = np.frombuffer(CUBE.tobytes(), np.float32).reshape(CUBE.shape)
    for array in (
        CUBE.astype(">f4"),
        np.asfortranarray(CUBE),
        misaligned,
        records["value"],
        read_only,
    ):
        assert_same(np.asarray(k.add(array, CUBE)), 2 * CUBE)
    with pytest.raises(kiln.Error, match="read-only"):
        k.add(CUBE, CUBE, out=k.tensor(read_only))
    with pytest.raises(kiln.Error, match="no type for NumPy's complex128"):
        k.tensor(np.ones(2, complex))
    with pytest.raises(kiln.Error, match="u8 cannot hold"):
        k.tensor([1, 256], "u8")


def test_lists_keep_every_bit_of_their_integers(k):
    large = [2**63 + 1, 1]
    for given in (large, (np.uint64(large[0]), 1), [large[0], 1.0]):
        assert k.tensor(given, "u64").numpy().tolist() == large
    assert k.tensor([large]).numpy().tolist() == [large]
    assert k.tensor([-(2**53) - 1, 1.0], "i64").numpy().tolist() == [-(2**53) - 1, 1]
    assert_same(k.tensor([2**70, 1], "f32").numpy(), np.float32([2.0**70, 1]))
    tensor = k.empty(2, "u64")
    tensor[:] = large
    assert tensor.numpy().tolist() == large
    added = kiln.open().add(np.uint64([1, 1]), [2**64 - 5000, 1])
    assert added.numpy().tolist() == [2**64 - 4999, 2]
    for given in ([2**63, -1], [2**64, 1], [2**63, 0.5], [2**63, np.nan], 2**64):
        with pytest.raises(kiln.Error, match="u64 cannot hold"):
            k.tensor(given, "u64")


def test_types_that_numpy_lacks(k):
    assert_same(
        np.asarray(k.tensor([1.00390625, 1.01171875, np.nan], "bf16")),
        np.float32([1, 1.015625, np.nan]),
    )
    assert np.asarray(k.tensor(1.5, "bf16")) == 1.5
    codes = k.tensor(np.uint8([10, 14]), quant=(0.5, 10))
    assert (codes.type, codes[1:].quant) == ("qu8", (0.5, 10))
    assert_same(np.asarray(k.dequantize(codes)), np.float32([0, 2]))
    assert_same(np.from_dlpack(codes), np.uint8([10, 14]))


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("old", [None, (2, 1)])
def test_quant_applies_to_a_tensors_codes(k, old, copy):
    source = k.tensor(np.uint8([0, 14, 0, 10]), quant=old)[::-2]
    codes = k.tensor(source, quant=(0.5, 10), copy=copy)
    assert (codes.type, codes.quant, source.quant) == ("qu8", (0.5, 10), old)
    assert_same(np.asarray(k.dequantize(codes)), np.float32([0, 2]))
    assert k.tensor(codes, copy=copy).quant == (0.5, 10)
    assert k.tensor(codes, "u8", copy=copy).quant is None
    source[0] = 12
    assert codes.item(0) == (10 if copy else 12)
    with pytest.raises(kiln.Error, match="qf32"):
        k.tensor(k.tensor(CUBE), quant=(0.5, 10), copy=copy)


def test_an_array_lives_as_long_as_a_view_of_it(k):
    array = CUBE.copy()
    alive, view = weakref.ref(array), k.tensor(array)[1]
    del array
    gc.collect()
    assert_same(np.asarray(view), CUBE[1])
    del view
    assert alive() is None


def test_a_results_memory_is_reused_only_when_nothing_holds_it(k):
    x = k.tensor(CUBE, copy=True)
    view = (x + 1)[2]
    others = [x + 2 for _ in range(3)]
    assert_same(np.asarray(view), CUBE[2] + 1)
    handle = others.pop()._handle
    assert (x + 2)._handle is handle


def test_buffers_and_queues_are_shared_with_pyopencl():
    cl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    k = kiln.open(OPS_BUNDLE, queue=queue)
    theirs = arrays.to_device(queue, CUBE)
    k.neg(theirs[1:, ::-1], out=k.tensor(theirs)[1:, ::-1])
    assert_same(theirs.get(), np.concatenate([CUBE[:1], -CUBE[1:]]))
    ours = k.neg(CUBE)[2].to_pyopencl()
    k.neg(2 * CUBE)
    assert ours.queue == queue == k.to_pyopencl()
    assert_same(ours.get(), -CUBE[2])
    with pytest.raises(kiln.Error, match="not a buffer of the tensor's context"):
        kiln.open(OPS_BUNDLE).neg(theirs)


def test_dlpack_refuses_to_promise_no_copy(k):
    with pytest.raises(BufferError, match="only as a copy"):
        k.tensor(np.ones(3, np.float32)).__dlpack__(copy=False)
