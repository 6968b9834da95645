"""Devices with small limits or odd answers, which the shim makes of this machine's."""

import os
import platform
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    ROOT,
    assert_same,
    build,
    execute,
    failure,
    full,
    in_private_mounts,
    inspect,
    kernel_names,
    kiln,
    run,
    run_arguments,
    shim,
    square,
    square_failure,
    write,
)

PERMUTE = 'permute { types = "u16", strategies = "transpose" }'
MATRIX = np.arange(104 * 136, dtype=np.uint16).reshape(104, 136)


def test_a_fast_kernel_that_does_not_fit_is_left_out():
    small = shim("small-local-memory")
    note = build(PERMUTE, "--profile", "gpu", "--no-cache", env=small).stderr
    assert "left out the fast kernel move2_transpose" in note and "has 4096" in note
    assert kernel_names() == {"move2_general"}
    assert_same(run("permute", [MATRIX], "", "app.kiln"), MATRIX.T)


@full
def test_powervrs_table_fits_its_local_memory():
    manifest = PERMUTE + 'reduce { ops = "sum", types = "u8", strategies = "short" }'
    build(
        manifest, "--profile", "powervr", "--strict", "--no-cache", env=shim("small-local-memory")
    )
    assert {"move2_transpose", "sum_u8_short"} <= kernel_names()


@pytest.mark.parametrize("tile_bytes", [1024, 4096, 16384])
def test_a_transpose_is_right_and_within_its_tile(tile_bytes):
    tile = f'["move.transpose"] = {{ tile_bytes = {tile_bytes} }}'
    table = write("table.lua", f'return {{ match = {{ kind = "gpu" }}, {tile} }}')
    build(PERMUTE, "--profile", table, "--strict")
    assert_same(run("permute", [MATRIX], "", "app.kiln"), MATRIX.T)
    kiln("emit", "app.lua", "--profile", table, "-o", "source")
    declaration = Path("source/move2_transpose.cl").read_text().split("local ushort tile[")[1]
    rows, pitch = declaration.partition("]")[0].split(" * ")
    assert tile_bytes // 8 < int(rows) * int(pitch) * 2 <= tile_bytes


def test_a_bake_folder_leaves_out_a_fast_kernel_once():
    write("broken/map/flat.cl", "// It does not compile.\n% takes()\nnonsense\n")
    manifest = 'mul { types = "u8", strategies = "flat" }'
    note = build(manifest, "--templates", "broken", "--with-source").stderr
    assert "left out the fast kernel mul_u8_u8_to_u8_flat" in note and "nonsense" in note
    assert "flat.cl:3" in build(manifest, "--templates", "broken", "--strict", status=1).stderr

    options = "--bake-folder baked --tag new"
    assert "left out the fast program mul_u8_u8_to_u8_flat" in square(arguments=options).stderr
    assert square(arguments=options).stderr == ""


def test_a_kernel_that_cannot_be_created_is_tried_with_a_smaller_group():
    build(MUL, "--profile", "gpu", "--no-cache", env=shim("refuse-large-groups"))
    assert [each["group"] for each in inspect()["targets"][0]["kernels"]] == [32]
    square()


def test_a_device_with_no_long_integers_is_refused():
    build(MUL)
    for message in (
        build(MUL, env=shim("no-long"), status=1).stderr,
        square_failure(env=shim("no-long")),
        failure("devices", env=shim("no-long")),
    ):
        assert "Kiln cannot use" in message and "no 64-bit integers" in message


def test_an_op_with_too_many_arguments_is_named():
    def listed(name):
        return ", ".join(f'"f32 {name}{number}"' for number in range(8))

    fields = f'inputs = {{ {listed("x")} }}, params = {{ {listed("p")} }}, output = "f32"'
    build(f'map "wide" {{ {fields}, expr = "x0", strategies = {{}} }}', "--source-only", output="s")
    message = failure("bake", "s", "-o", "app.kiln", "--no-cache", env=shim("few-arguments"))
    assert "the op wide takes 1040 bytes of arguments" in message and "1024" in message


def test_a_long_driver_version_still_identifies_the_driver():
    build(MUL, env=shim("long-version") | {"KILN_SHIM_FILE": "first"})
    square(env=shim("long-version") | {"KILN_SHIM_FILE": "first"})
    assert "driver_version" in square_failure(env=shim("long-version") | {"KILN_SHIM_FILE": "next"})


def launches_and_flags(behaviour, op, values, options):
    """The grid of each launch, and the flags of each buffer."""
    execute(
        KILN,
        *run_arguments(op, [values], options, "app.kiln"),
        env=shim(behaviour) | {"KILN_SHIM_LOG": behaviour},
    )
    records = [line.split() for line in Path(behaviour).read_text().splitlines()]
    return (
        [int(value) for kind, value in records if kind == wanted] for wanted in ("launch", "buffer")
    )


def test_an_integrated_gpu_gets_short_launches_and_memory_that_maps():
    alloc_host_pointer = 16
    build('neg { types = "u8", strategies = "flat" }', "--profile", "cpu")
    values = np.ones(3 << 24, np.uint8)
    launches, flags = launches_and_flags("integrated-gpu", "neg", values, "")
    assert len(launches) >= 3 and all(each & alloc_host_pointer for each in flags)
    assert_same(np.load("out.npy"), -values)
    launches, flags = launches_and_flags("as-it-is", "neg", values, "")
    assert len(launches) == 1 and not any(each & alloc_host_pointer for each in flags)


@full
def test_a_made_up_count_of_compute_units_does_not_shred_a_reduction():
    build('reduce { ops = "sum", types = "u8", strategies = {} }', "--profile", "gpu")
    launches, _ = launches_and_flags("9999-units", "sum", np.ones(1 << 22, np.uint8), "")
    assert launches[0] <= 256 * 128 and np.load("out.npy") == 1 << 22


@full
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it sets an x86 rounding mode")
def test_an_embedded_device_that_rounds_toward_zero_gives_the_nearest_codes():
    kernel = (ROOT / "templates/lib/kernel.cl").read_text()
    toward_zero = 'uint mode = 0x7f80; __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");'
    write("embedded/lib/kernel.cl", kernel.replace("\n{\n", f"\n{{\n{toward_zero}\n"))
    manifest = """quantize { types = "f32->qi8", strategies = {} }
      softmax { types = "f32", strategies = {} }"""
    values = np.float32([0.9, 1.6, -0.001])

    build(manifest, "--templates", "embedded")
    assert_same(
        run("quantize", [values], "--out-type qi8 --out-quant 1", "app.kiln"), np.int8([0, 1, -1])
    )

    prelude = (ROOT / "templates/lib/prelude.cl").read_text()
    write("embedded/lib/prelude.cl", "#define __EMBEDDED_PROFILE__ 1\n" + prelude)
    build(manifest, "--templates", "embedded")
    assert_same(
        run("quantize", [values], "--out-type qi8 --out-quant 1", "app.kiln"), np.int8([1, 2, 0])
    )
    logits = np.linspace(-9, 9, 999, dtype=np.float32).reshape(-1, 111)
    exact = np.exp(np.float64(logits)) / np.exp(np.float64(logits)).sum(1, keepdims=True)
    np.testing.assert_allclose(run("softmax", [logits], "", "app.kiln"), exact, rtol=2e-5)


def test_a_platform_with_no_device_is_named_with_its_cache_folder():
    message = failure(
        "devices", env={"POCL_CACHE_DIR": "/proc/none", "OCL_ICD_VENDORS": "pocl.icd"}
    )
    assert "Portable Computing Language" in message and "/proc/none" in message


@full
def test_a_full_temporary_folder_is_named():
    os.mkdir("small")
    start = in_private_mounts("mount -t tmpfs -o size=16k none small")
    words = [*start, KILN, "build", write("app.lua", MUL), "-o", "app.kiln", "--no-cache"]
    folder = Path("small").resolve()
    assert f"{folder} is full" in execute(*words, env={"TMPDIR": folder}, status=1).stderr


def test_a_bake_takes_a_profile_by_name():
    build(MUL, "--source-only", output="source.kiln")
    assert (
        "profile mali" in kiln("bake", "source.kiln", "--profile", "Mali", "-o", "app.kiln").stdout
    )
    square()
    assert "adreno" in failure("bake", "source.kiln", "--profile", "apple", "-o", "app.kiln")
    message = square_failure(arguments="--tag updated --bake-folder baked")
    assert "holds no source" in message and "--with-source" in message
