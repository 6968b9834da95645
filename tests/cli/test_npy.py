"""`kiln run` reads .npy files as NumPy writes them, and names what is wrong with others."""

import io
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same, run, run_failure, write

CUBE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def archived(array):
    file = io.BytesIO()
    np.savez(file, array)
    return file.getvalue()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_version(version):
    write("in.npy", saved(CUBE, (version, 0)))
    assert_same(run("copy", ["in.npy"]), CUBE)


@pytest.mark.parametrize(
    "code",
    ["?", "u1", "i1", "<u2", ">i2", ">u4", "<i4", "<u8", ">i8", ">f2", ">f4", ">f8", "<c8", ">c8"],
)
def test_type_and_byte_order(code):
    array = (CUBE * (1 + 2j) if "c" in code else CUBE).astype(code)
    assert_same(run("reverse", [array]), np.flip(array).astype(array.dtype.newbyteorder("<")))


def test_fortran_order_mixes_with_c_order():
    assert_same(run("add", [np.asfortranarray(CUBE), CUBE]), CUBE + CUBE)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (2,) * 8])
def test_shape(shape):
    array = np.full(shape, 3, np.float32)
    assert_same(run("neg", [array]), -array)


def test_an_empty_array_has_a_sum_but_no_maximum():
    empty = np.zeros((0, 2), np.float32)
    assert_same(run("sum", [empty], "--axes 0"), np.float32([0, 0]))
    assert "max" in run_failure("max", [empty])


def test_the_output_has_the_bytes_that_numpy_writes():
    run("copy", [CUBE])
    assert Path("out.npy").read_bytes() == saved(CUBE)


BAD_FILES = {
    "object array": saved(np.array([None, 1])),
    "record array": saved(np.zeros(2, [("x", "f4"), ("y", "u1")])),
    "'<U2'": saved(np.array(["ab"])),
    "'<c16'": saved(np.zeros(2, np.complex128)),
    "more than 8 axes": saved(np.zeros((1,) * 9)),
    "it is empty": b"",
    "not a .npy file": b"1,2,3\n",
    ".npz": archived(CUBE),
    "version 4": saved(CUBE).replace(b"NUMPY\1", b"NUMPY\4"),
    "truncated in its header": saved(CUBE)[:40],
    "needs 96 bytes of data, but there are 95": saved(CUBE)[:-1],
    "more than one array": saved(CUBE) * 2,
    "malformed": saved(CUBE).replace(b"(2, 3", b"(2,-3"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused(cause):
    write("bad.npy", BAD_FILES[cause])
    message = run_failure("copy", ["bad.npy"])
    assert "bad.npy" in message and cause in message


def test_a_path_that_is_no_file_is_refused():
    assert "missing.npy: No such file" in run_failure("copy", ["missing.npy"])
    assert "not a regular file" in run_failure("copy", ["."])
