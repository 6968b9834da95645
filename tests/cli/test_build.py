"""`kiln build` and `kiln emit`."""

import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    NEG,
    OPS_BUNDLE,
    ROOT,
    assert_same,
    build,
    execute,
    in_full,
    inspect,
    kernel_names,
    kiln,
    no_device,
    require,
    run,
    run_failure,
    shim,
    square,
    write,
)

F64 = 'neg { types = { "f64" }, strategies = { "general" }%s }\n'
GENERAL = (ROOT / "templates/map/general_cpu.cl").read_text()


def emitted(folder, *options, manifest=ROOT / "tests/released/0.1/manifests/strategies.lua"):
    kiln("emit", manifest, "-o", folder, *options)
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def test_only_what_changed_is_compiled():
    assert "1 programs compiled, 0 cached" in build(MUL, "--cache", "kept").stdout
    first = Path("app.kiln").read_bytes()
    # A compiler that was called would crash.
    again = build("-- A remark.\n" + MUL, "--cache", "kept", env=shim("crash"))
    assert "0 programs compiled, 1 cached" in again.stdout
    assert Path("app.kiln").read_bytes() == first
    assert "1 programs compiled, 1 cached" in build(NEG + MUL, "--cache", "kept").stdout
    square()


def test_the_cache_is_not_used_for_another_driver_or_when_declined():
    build(MUL, "--cache", "kept")
    assert "1 programs compiled" in build(MUL, "--cache", "kept", env=shim("new-driver")).stdout
    assert "crashed" in build(MUL, "--no-cache", env=shim("crash"), status=1).stderr


def test_the_same_inputs_give_the_same_sources():
    sources = emitted("first")
    assert emitted("second") == sources
    assert emitted("gpu", "--profile", "gpu") != emitted("cpu", "--profile", "cpu")


def test_emit_writes_a_file_for_each_kernel_and_needs_no_device():
    build('mul { types = { "u8" } }', "--source-only")
    kiln("emit", "app.lua", "-o", "sources", env=no_device())
    assert {path.stem for path in Path("sources").iterdir()} == kernel_names()
    assert all(f" {path.stem}(" in path.read_text() for path in Path("sources").iterdir())


def test_progress_shows_only_on_a_terminal():
    # Progress is drawn before the compiler answers, so it need not finish.
    arguments = ["build", write("app.lua", MUL), "-o", "app.kiln", "--no-cache"]
    assert "compiling" not in kiln(*arguments, env=shim("crash"), status=1).stderr
    screen, terminal = pty.openpty()
    subprocess.run([KILN, *arguments], env=os.environ | shim("crash"), stderr=terminal, check=False)
    assert b"compiling [" in os.read(screen, 4096)


def test_a_build_in_a_pipe_prints_only_its_summary():
    result = build(MUL)
    assert (result.stdout.count("\n"), result.stderr) == (1, "")


def test_the_depfile_lists_what_was_read():
    write("my templates/map/general_cpu.cl", GENERAL)
    write("table.lua", 'return { match = { kind = "cpu" } }')
    options = ["--templates", "my templates", "--tuning", "table.lua", "--depfile", "app.d"]
    build(MUL, "--source-only", *options)
    target, *inputs = Path("app.d").read_text().replace("\\ ", "~").split()
    assert target == "app.kiln:"
    assert set(inputs) == {"app.lua", "table.lua", "my~templates/map/general_cpu.cl"}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("${no_such_value}", "no_such_value"),
        ("% if then", "near 'then'"),
        ('% include("gone.cl")', "gone.cl"),
        ("no_such_type value;", "no_such_type"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_and_line(mistake, cause):
    write("mine/map/general_cpu.cl", f"// One.\n// Two.\n{mistake}\n{GENERAL}")
    message = build(MUL, "--templates", "mine", status=1).stderr
    assert message.startswith("mine/map/general_cpu.cl:3: ") and cause in message


def test_a_type_that_the_device_lacks_is_an_error_if_asked_for():
    message = build(MUL + F64 % "", env=shim("no-f64"), status=1).stderr
    assert message.startswith("app.lua:2: ") and "no f64" in message


def test_an_optional_type_is_left_out_with_a_note():
    result = build(MUL + F64 % ", optional = true", env=shim("no-f64"))
    assert result.stderr.startswith("note: ") and "no f64" in result.stderr
    assert kernel_names() == {"mul_u8_u8_to_u8_general"}
    assert "no f64" in run_failure("neg", [np.ones(2)], bundle="app.kiln", env=shim("no-f64"))


def test_a_relative_path_in_the_environment_holds_for_the_workers():
    write("icd/pocl.icd", Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    arguments = ["emit", write("app.lua", MUL), "-o", "sources"]
    assert "profile cpu" in kiln(*arguments, env={"OCL_ICD_VENDORS": "./icd"}).stdout


@pytest.mark.parametrize("how", ["bake folder", *in_full("build")])
def test_a_kernel_that_allows_a_smaller_group_than_the_device_is_lowered(how):
    manifest = 'reduce { ops = "sum", types = "f32", strategies = "rows" }'
    options = ["--no-cache"] if how == "build" else ["--source-only"]
    build(manifest, "--profile", "gpu", *options, env=shim("small-kernels"))
    if how == "build":
        assert {kernel["group"] for kernel in inspect()["targets"][0]["kernels"]} == {32}
    values = (np.arange(7 * 9000) % 13).astype(np.float32).reshape(7, 9000)
    sums = run("sum", [values], "--axes 1 --bake-folder b", "app.kiln", env=shim("small-kernels"))
    assert_same(sums, values.sum(1))


def test_a_tile_that_is_too_large_is_left_out_for_its_local_memory():
    require("oclgrind")
    manifest = write("app.lua", 'matmul { types = "f16" }')
    building = [KILN, "build", manifest, "--profile", "nvidia", "--no-cache", "-o", "app.kiln"]
    printed = execute("oclgrind", "--local-mem-size", 32768, *building).stderr.splitlines()
    notes = [line for line in printed if line.startswith("note: left out")]
    assert notes and all("bytes of local memory" in note and "32768" in note for note in notes)


def test_a_device_that_cannot_be_described_hides_no_other():
    write("two/a.icd", Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    broken = shim("broken-device") | {"OCL_ICD_VENDORS": "two", "POCL_DEVICES": "basic pthread"}
    listing = kiln("devices", env=broken).stdout
    assert "0: cannot be used: clGetDeviceInfo" in listing and "1: pthread" in listing
    build(MUL, env=broken)
    square(env=broken)
    assert "device 0 cannot be used" in build(MUL, "--device", "0", env=broken, status=1).stderr


def test_a_build_with_no_device_says_so():
    assert "no OpenCL device" in build(MUL, env=no_device(), status=1).stderr


def test_a_recorded_manifest_builds_a_smaller_bundle_for_the_same_call():
    values = np.arange(4000, dtype=np.float32)
    assert_same(run("neg", [values], "--record used.lua"), -values)
    kiln("build", "used.lua", "-o", "app.kiln")
    assert kernel_names() == {"neg_f32_to_f32_general", "neg_f32_to_f32_flat"}
    assert kernel_names() < kernel_names(OPS_BUNDLE)
    assert_same(run("neg", [values], "--record again.lua", "app.kiln"), -values)
    assert Path("again.lua").read_text() == Path("used.lua").read_text()


@pytest.mark.parametrize("command", ["build app.lua", "tune app.lua", "bake source.kiln"])
def test_an_output_that_cannot_be_written_is_refused_before_compiling(command):
    build('neg { types = { "i32" } }', "--source-only", output="source.kiln")
    result = kiln(*command.split(), "-o", "gone/out", "--no-cache", env=shim("crash"), status=1)
    assert result.stderr == "cannot write gone/out: No such file or directory\n"


@pytest.mark.parametrize("command", ["build app.lua", "bake source.kiln", "merge source.kiln"])
def test_c_source_is_replaced_only_if_kiln_wrote_it(command):
    build(MUL, "--source-only", output="source.kiln")
    program = write("app.c", "int main(void) {}")
    assert "not a file that Kiln wrote" in kiln(*command.split(), "-o", program, status=1).stderr
    assert program.read_text() == "int main(void) {}"
    write("ops.c", "// Generated by Kiln. Stale.")
    kiln(*command.split(), "-o", "ops.c")
    assert "ops_kiln_size" in Path("ops.c").read_text()
