"""Baking on the target, building for absent devices, and joining the results."""

import ctypes
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import (
    MUL,
    NEG,
    assert_same,
    build,
    execute,
    failure,
    full,
    inspect,
    kernel_names,
    kiln,
    no_device,
    require,
    run,
    square,
    square_failure,
    write,
)

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
LIBCLC = Path(os.environ.get("KILN_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc"))
STRATEGIES = os.environ["KILN_STRATEGIES"]


def binaries(bundle="app.kiln"):
    return [target for target in inspect(bundle)["targets"] if target["kind"] == "binary"]


def kinds(bundle):
    return {target["kind"] for target in inspect(bundle)["targets"]}


@pytest.fixture
def source(in_empty_folder):
    build(MUL, "--source-only", output="source.kiln", env=no_device())
    return "source.kiln"


def test_source_alone_is_refused_with_the_way_out(source):
    assert "kiln bake" in square_failure(source)
    assert "only source" in kiln("verify", source, env=no_device()).stdout


def test_baking_gives_what_a_build_gives(source):
    kiln("bake", source, "-o", "baked.kiln")
    build(MUL)
    assert Path("baked.kiln").read_bytes() == Path("app.kiln").read_bytes()
    assert kinds("baked.kiln") == {"binary"}
    square("baked.kiln")


def test_kiln_bake_stands_alone(source):
    command = os.environ["KILN_BAKE_COMMAND"]
    execute(command, source, "-o", "app.kiln", "--with-source", "--no-cache")
    assert kinds("app.kiln") == {"binary", "source"}
    assert b"lua_" not in Path(command).read_bytes()
    square()


def test_baking_in_place_loses_nothing(source):
    kiln("bake", source, "-o", source)
    kiln("bake", source, "-o", source, "--tag", "second")
    assert kinds(source) == {"binary", "source"} and len(binaries(source)) == 2


def test_binaries_cannot_be_baked():
    build(MUL)
    assert "--source-only or --with-source" in failure("bake", "app.kiln", "-o", "again.kiln")


def test_a_tag_must_match():
    build(MUL, "--tag", "build-7")
    square(arguments="--tag build-7")
    assert '(tag is "build-7" in the bundle but "" here)' in square_failure()
    assert '"build-7" in the bundle but "build-8"' in square_failure(arguments="--tag build-8")


def test_a_driver_that_ignores_line_marks_still_names_the_manifests_line():
    if not OCLGRIND.exists():
        pytest.skip("this needs Oclgrind")
    driver = {"OCL_ICD_VENDORS": write("only/it.icd", f"{OCLGRIND}\n").parent.resolve()}
    manifest = 'map "f" { inputs = "f32 x", output = "f32",\n\n expr = "x + y" }'
    assert build(manifest, env=driver, status=1).stderr.startswith("app.lua:3: use of undeclared")


def test_merged_drivers_each_find_their_own():
    if not (OCLGRIND.exists() and POCL.exists()):
        pytest.skip("this needs both PoCL and Oclgrind")
    drivers = {"pocl": POCL.read_text(), "oclgrind": f"{OCLGRIND}\n"}
    only = {}
    for name, library in drivers.items():
        write(f"both/{name}.icd", library)
        only[name] = {"OCL_ICD_VENDORS": write(f"{name}/it.icd", library).parent.resolve()}
        build(MUL, output=f"{name}.kiln", env=only[name])
    assert "device_name is" in square_failure("pocl.kiln", env=only["oclgrind"])
    kiln("merge", "pocl.kiln", "oclgrind.kiln", "-o", "app.kiln")
    for name in drivers:
        square(env=only[name])
    # Oclgrind is a GPU, and so is preferred, unless the bundle does not serve it.
    both = {"OCL_ICD_VENDORS": Path("both").resolve()}
    assert "on Oclgrind" in kiln("verify", "app.kiln", env=both).stdout
    assert "on Oclgrind" not in kiln("verify", "pocl.kiln", env=both).stdout
    build(MUL, "--device", "cpu", "--device", "oclgrind", output="together.kiln", env=both)
    assert Path("together.kiln").read_bytes() == Path("app.kiln").read_bytes()


def test_equal_blobs_are_stored_once():
    # A table that changes no parameter gives another target with the CPU's very source.
    write("twin.lua", 'return { match = { kind = "cpu", vendor = "Twin" } }')
    build(MUL, "--source-only", output="plain.kiln")
    build(MUL, "--source-only", "--tuning", "twin.lua", output="twin.kiln")
    kiln("merge", "plain.kiln", "twin.kiln", "-o", "app.kiln")
    programs = {target["profile"]: target["programs"] for target in inspect()["targets"]}
    assert programs["twin"] == programs["cpu"] != programs["gpu"]
    added = Path("app.kiln").stat().st_size - Path("plain.kiln").stat().st_size
    assert 0 < added < programs["twin"][0]["stored_bytes"]


def test_merging_for_one_device_adds_up_the_ops():
    build(MUL, output="mul.kiln")
    build(NEG, output="neg.kiln")
    kiln("merge", "mul.kiln", "neg.kiln", "-o", "app.kiln")
    assert len(binaries()) == 1 and len(kernel_names()) == 2
    square()


def negate(bundle, arguments=""):
    assert_same(run("neg", [np.int32([1, -2])], arguments, bundle), np.int32([-1, 2]))


def test_a_merge_with_a_more_specific_target_hides_no_op():
    build(MUL, output="binaries.kiln")
    device = binaries("binaries.kiln")[0]["identity"]["device_name"]
    write("mine.lua", f'return {{ match = {{ kind = "cpu", device = "{device}" }} }}')
    build(MUL, "--source-only", output="plain.kiln")
    build(NEG, "--source-only", "--tuning", "mine.lua", output="tuned.kiln")
    kiln("merge", "plain.kiln", "tuned.kiln", "-o", "source.kiln")
    kiln("bake", "source.kiln", "-o", "app.kiln")
    for bundle, arguments in ("source.kiln", "--bake-folder baked"), ("app.kiln", ""):
        square(bundle, arguments)
        negate(bundle, arguments)


def test_an_op_that_a_merged_bundle_holds_only_as_source_is_baked():
    build(MUL, output="mul.kiln")
    build(NEG, "--source-only", output="neg.kiln")
    kiln("merge", "mul.kiln", "neg.kiln", "-o", "app.kiln")
    assert square(arguments="--bake-folder baked").stderr == ""
    negate("app.kiln", "--bake-folder baked")


def test_offline_binaries_are_built_again_for_another_libclc():
    require("clang-15", "ptxas")
    Path("tools").mkdir()
    Path("tools/cc").symlink_to(shutil.which("clang-15"))
    shutil.copy(LIBCLC, "libclc.bc")
    relative = {"KILN_LIBCLC": "./libclc.bc", "KILN_CLANG": "tools/cc"}
    options = ["--target", "nvidia:sm_90", "--cache", "kept"]
    assert "1 programs compiled" in build(MUL, *options, env=relative).stdout
    assert "1 cached" in build(MUL, *options, env=relative).stdout
    write("libclc.bc", LIBCLC.read_bytes() + bytes(4))
    assert "1 programs compiled" in build(MUL, *options, env=relative).stdout


def test_two_meanings_of_one_name_cannot_be_merged():
    for name, expression in ("a", "x + 1"), ("b", "x + 2"):
        manifest = f'map "step" {{ inputs = "u8 x", output = "u8", expr = "{expression}" }}'
        build(manifest, "--source-only", output=name)
    message = failure("merge", "a", "b", "-o", "app.kiln")
    assert "cannot merge b" in message and "step" in message


@full
def test_an_absent_device_gets_machine_code():
    target = "nvidia:sm_90"
    require("clang-15", "ptxas")
    if not LIBCLC.exists():
        pytest.skip("libclc is not installed")
    kiln("build", STRATEGIES, "--target", target, "--strict", "-o", "app.kiln", env=no_device())
    (built,) = binaries()
    assert built["identity"]["architecture"] == target
    assert {program["content"] for program in built["programs"]} == {"machine code"}
    assert f'architecture is "{target}"' in square_failure(arguments="--device cpu")


@pytest.mark.parametrize(
    ("target", "cause"),
    [("amd:gfx90a", "nvidia:"), ("nvidia:hopper", "sm_90"), ("intel:a;touch b", "a;touch b")],
)
def test_a_wrong_target_is_named(target, cause):
    assert cause in build(MUL, "--target", target, status=1).stderr


def test_a_missing_tool_is_named():
    message = build(MUL, "--target", "intel:tgllp", env={"PATH": Path.cwd()}, status=1).stderr
    assert "cannot run ocloc" in message


def with_an_unknown_table(bundle):
    """The bundle as a later release might write it, with one more table in its index."""
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.restype, checksum.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]
    end = 40 + int.from_bytes(bundle[12:16], "little")
    index = bundle[40:end] + struct.pack("<3I", 99, 4, 0)
    sizes = struct.pack("<IQQ", len(index), len(bundle) + 12, checksum(index, len(index)))
    header = bundle[:12] + sizes
    return header + struct.pack("<Q", checksum(header, 32)) + index + bundle[end:]


def test_a_later_releases_additions_are_skipped_to_run_but_never_dropped():
    build(MUL, "--with-source")
    write("later.kiln", with_an_unknown_table(Path("app.kiln").read_bytes()))
    square("later.kiln")
    for command in "bake", "merge":
        assert "use a newer Kiln" in failure(command, "later.kiln", "-o", "again.kiln")
