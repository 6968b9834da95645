"""No command loses a file, and streams work as files do."""

import io
import os
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from harness import KILN, MUL, OPS_BUNDLE, assert_same, build, failure, kiln, write

VALUES = np.float32([1, -2, 3])
NEGATE = ["run", "neg", "in.npy", "--bundle", OPS_BUNDLE]
SOURCE = ["build", "app.lua", "--source-only", "--profile", "cpu"]


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    np.save("in.npy", VALUES)
    write("app.lua", MUL)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        [*NEGATE, "-o", "out.npy", "--record", "in.npy"],
        [*NEGATE, "-o", "out.npy", "--record", "./link-to-in"],
        [*NEGATE, "-o", "out.npy", "--record", "./out.npy"],
        [*NEGATE, "-o", "out.npy", "--record", "link-to-out"],
        [*NEGATE, "-o", "-", "--record", "/dev/stdout"],
        [*NEGATE, "--bundle", "app.kiln", "-o", "app.kiln"],
        [*NEGATE, "--bundle", "app.kiln", "-o", "out.npy", "--record", "app.kiln"],
        [*SOURCE, "-o", "app.lua"],
        [*SOURCE, "-o", "new.kiln", "--depfile", "new.kiln"],
        [*SOURCE, "-o", "new.kiln", "--depfile", "app.lua"],
        ["tune", "app.lua", "-o", "app.lua"],
        ["emit", "mul_u8_u8_to_u8_general.cl", "-o", "."],
    ],
    ids=lambda words: " ".join(words[-4:]),
)
def test_a_collision_is_refused(words):
    kiln(*SOURCE, "-o", "app.kiln")
    write("mul_u8_u8_to_u8_general.cl", MUL)
    os.symlink("in.npy", "link-to-in")
    os.symlink("out.npy", "link-to-out")
    before = contents()
    message = failure(*words, status=2)
    assert ("would replace" in message or "both name" in message) and contents() == before


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "link"])
def test_the_standard_output_is_appended_to_and_holds_only_the_file(name):
    os.symlink("/dev/stdout", "link")
    kiln("build", "app.lua", "-o", "app.kiln")
    with open(write("log", "earlier\n"), "ab") as log:
        subprocess.run([KILN, "build", "app.lua", "-o", name], stdout=log, check=True)
    assert Path("log").read_bytes() == b"earlier\n" + Path("app.kiln").read_bytes()
    assert Path("link").is_symlink() and not Path("-").exists()


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_arrays_stream_through_pipes(name):
    np.save("in.npy", np.arange(100_000, dtype=np.float32))
    words = [KILN, "run", "neg", name, "--bundle", OPS_BUNDLE, "-o", "-"]
    sent = Path("in.npy").read_bytes()
    received = subprocess.run(words, input=sent, capture_output=True, check=True).stdout
    assert_same(np.load(io.BytesIO(received)), -np.load("in.npy"))


def test_an_endless_stream_that_is_no_array_is_refused():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        words = ["run", "neg", "-", "--bundle", OPS_BUNDLE, "-o", "out.npy"]
        assert "not a .npy file" in failure(*words, stdin=endless.stdout)


def test_a_named_pipe_is_written_to():
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_bytes()))
    reader.start()
    kiln(*NEGATE, "-o", "pipe")
    reader.join()
    assert_same(np.load(io.BytesIO(received[0])), -VALUES)


def test_a_dangling_link_is_followed():
    os.mkdir("links")
    os.symlink("../made.npy", "links/out.npy")
    kiln(*NEGATE, "-o", "links/out.npy")
    assert Path("links/out.npy").is_symlink()
    assert_same(np.load("made.npy"), -VALUES)
    os.symlink("loop", "loop")
    assert "symbolic links" in failure(*NEGATE, "-o", "loop")


@pytest.mark.parametrize("words", [NEGATE, SOURCE], ids=["run", "build"])
def test_a_read_only_file_is_refused(words):
    write("kept", "precious").chmod(0o444)
    assert "kept: it is read-only" in failure(*words, "-o", "kept")
    assert Path("kept").read_text() == "precious"


def test_an_embedded_bundle_gets_a_header_unless_the_user_has_one():
    kiln(*SOURCE, "-o", "my-ops.c")
    assert "extern const size_t my_ops_kiln_size;" in Path("my-ops.h").read_text()
    write("my-ops.h", "// Mine.\n")
    assert "no header was written" in kiln(*SOURCE, "-o", "my-ops.c").stderr
    assert Path("my-ops.h").read_text() == "// Mine.\n"


def test_a_bundle_does_not_depend_on_its_manifests_folder():
    build(MUL, "--source-only")
    kiln("build", Path("app.lua").resolve(), "--source-only", "-o", "absolute.kiln")
    assert Path("app.kiln").read_bytes() == Path("absolute.kiln").read_bytes()


def test_a_redirected_stream_counts_as_its_file():
    before = contents()
    with open("in.npy") as source, open("app.lua", "a") as manifest:
        words = ["run", "neg", "-", "--bundle", OPS_BUNDLE, "-o", "o.npy", "--record", "in.npy"]
        assert "would replace" in failure(*words, stdin=source, status=2)
        appending = subprocess.run([KILN, *SOURCE, "-o", "-"], stdout=manifest, check=False)
    assert appending.returncode == 2 and contents() == before
