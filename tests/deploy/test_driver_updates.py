"""After a driver update, a bundle with source is baked again, if the application allows it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    assert_same,
    build,
    execute,
    full,
    require,
    run_arguments,
    shim,
    square,
    square_failure,
)

FOLDER = Path("baked")


@pytest.fixture(autouse=True)
def bundle(in_empty_folder):
    build(MUL, "--with-source")


def report_after_update(**options):
    return square(arguments=f"--bake-folder {FOLDER}", env=shim("new-driver"), **options).stderr


def obeying_permissions():
    """The `kiln` command, without root's right to write anywhere."""
    if os.geteuid() != 0:
        return [KILN]
    require("setpriv")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", KILN]


def test_nothing_is_baked_while_the_binaries_serve():
    assert square(arguments=f"--bake-folder {FOLDER}").stderr == ""
    assert not FOLDER.exists()


def test_without_consent_it_is_refused():
    message = square_failure(env=shim("new-driver"))
    assert "driver_version" in message and "name a bake folder" in message


def test_consent_is_no_use_without_source():
    build(MUL)
    message = square_failure(arguments=f"--bake-folder {FOLDER}", env=shim("new-driver"))
    assert "--with-source" in message


def test_it_bakes_once_and_says_why():
    report = report_after_update()
    assert "baked program mul_u8" in report and '"99.0" here' in report and "kept in" in report
    assert report_after_update() == ""


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda kept: kept[:-9], lambda kept: bytes([kept[0] ^ 1]) + kept[1:]],
    ids=["emptied", "truncated", "altered"],
)
def test_a_damaged_entry_is_replaced(damage):
    report_after_update()
    (entry,) = FOLDER.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert "baked program" in report_after_update()
    assert report_after_update() == ""


def test_a_read_only_folder_still_works():
    command = obeying_permissions()
    FOLDER.mkdir(0o555)
    assert "not kept" in report_after_update(command=command)
    assert not list(FOLDER.iterdir())
    FOLDER.chmod(0o755)
    report_after_update()
    FOLDER.chmod(0o555)
    assert report_after_update(command=command) == ""


@full
def test_many_processes_share_a_folder():
    values = np.arange(20, dtype=np.uint8)
    words = run_arguments("mul", [values, values], f"--bake-folder {FOLDER}", "app.kiln")
    processes = [
        subprocess.Popen(
            [KILN, *(f"out{number}.npy" if word == "out.npy" else word for word in words)],
            env=os.environ
            | shim("new-driver")
            | {"POCL_CACHE_DIR": Path(f"pocl{number}").resolve()},
        )
        for number in range(4)
    ]
    for number, process in enumerate(processes):
        assert process.wait(200) == 0
        assert_same(np.load(f"out{number}.npy"), values * values)
    assert len(list(FOLDER.iterdir())) == 1
    assert report_after_update() == ""


def test_the_least_recently_used_program_makes_room():
    def report(op, limit):
        return execute(os.environ["KILN_BOUNDED"], "app.kiln", FOLDER, limit, op).stdout

    def size():
        return sum(entry.stat().st_size for entry in FOLDER.glob("*.kiln-program"))

    entry = '{ types = "i32", strategies = "general" }'
    own = 'map "%s" { inputs = "i32 x", output = "i32", expr = "x + 1", strategies = "general" }'
    build(f"neg {entry}" + own % "up" + own % "on", "--source-only")
    assert "not kept" in report("neg", 100)
    assert "kept in" in report("neg", 0)
    room_for_two = size() * 5 // 2
    (FOLDER / "notes.txt").write_bytes(bytes(room_for_two))
    reports = [report(op, room_for_two) for op in ("up", "neg", "on", "neg", "up")]
    assert ["baked" in each for each in reports] == [True, False, True, False, True]
    assert size() <= room_for_two and (FOLDER / "notes.txt").exists()
