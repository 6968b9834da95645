"""However a build ends, the bundle that it was to replace stays whole."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import KILN, MUL, NEG, build, kernel_names, kiln, shim, square, write


@pytest.fixture
def old_bundle_survives(in_empty_folder):
    build(MUL)
    old = Path("app.kiln").read_bytes()
    yield
    assert Path("app.kiln").read_bytes() == old
    square()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return "State:\tZ" in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return True


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_build_killed_while_compiling_takes_its_compiler_along(old_bundle_survives, how):
    temporary, compiler = Path("temporary").resolve(), write("compiler", "").resolve()
    temporary.mkdir()
    process = subprocess.Popen(
        [KILN, "build", write("new.lua", NEG), "-o", "app.kiln", "--no-cache"],
        env=os.environ | shim("hang") | {"KILN_SHIM_FILE": compiler, "TMPDIR": temporary},
        # A shell starts background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(compiler.read_text)
    process.send_signal(how)
    assert process.wait(30) == -how
    wait_until(lambda: has_ended(int(compiler.read_text())))
    assert how == signal.SIGKILL or not list(temporary.iterdir())


def test_a_build_killed_while_writing(old_bundle_survives):
    build(NEG, "--source-only", env=shim("die-writing"), status=-signal.SIGKILL)


def test_a_full_disk(old_bundle_survives):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    message = build(NEG, "--source-only", preexec_fn=limit_files, status=1).stderr
    assert "cannot write app.kiln: File too large" in message
    assert sorted(os.listdir()) == ["app.kiln", "app.lua"]


def test_a_compiler_that_crashes(old_bundle_survives):
    message = build(NEG, "--no-cache", env=shim("crash"), status=1).stderr
    assert "neg_i32" in message and "crashed" in message and "last words" in message


def test_a_manifest_with_a_mistake(old_bundle_survives):
    assert "app.lua:1" in build("mul {", status=1).stderr


def test_builds_to_one_path_leave_one_of_their_bundles():
    build(MUL, "--source-only")
    manifests = [write(f"{name}.lua", text) for name, text in (("mul", MUL), ("neg", NEG))] * 4
    builds = [
        subprocess.Popen([KILN, "build", manifest, "--source-only", "-o", "app.kiln"])
        for manifest in manifests
    ]
    while any(each.poll() is None for each in builds):
        kiln("verify", "app.kiln")
    assert [each.returncode for each in builds] == [0] * len(builds)
    assert kernel_names() in ({"mul_u8_u8_to_u8_general"}, {"neg_i32_to_i32_general"})
    assert not list(Path().glob("*.tmp"))
