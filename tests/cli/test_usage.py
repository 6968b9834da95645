"""Help, wrong usage, and `kiln devices`."""

import re

import pytest
from harness import MUL, failure, inspect, kiln, no_device, write

COMMANDS = [
    "devices",
    "build",
    "check",
    "bake",
    "merge",
    "emit",
    "inspect",
    "verify",
    "tune",
    "run",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command):
    assert f"kiln {command}" in kiln("--help").stdout
    assert kiln(command, "--help").stdout.startswith(f"usage: kiln {command}")


def test_version():
    assert re.fullmatch(r"kiln \d+\.\d+\.\d+\n", kiln("--version").stdout)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "kiln build"),
        ("compile", "compile"),
        ("devices all", "no arguments"),
        ("build app.lua", "MANIFEST -o app.kiln"),
        ("build app.lua -o", "-o needs a value"),
        ("build app.lua -o a -o b", "1 time at most"),
        ("build app.lua -o a --fast", "--fast"),
        ("build app.lua -o a --source", "unknown option --source"),
        ("build app.lua -o a -xyz", "unknown option -x"),
        ("build app.lua -o a --no-cache=1", "--no-cache=1"),
        ("build app.lua -o a -j 0", "--jobs"),
        ("build app.lua -o a --source-only --with-source", "does not go with --with-source"),
        ("inspect a.kiln -j 2", "no option --jobs"),
        ("tune app.lua -o a --budget soon", "--budget"),
    ],
)
def test_wrong_usage_exits_with_2(words, cause):
    assert cause in failure(*words.split(), status=2)


def test_values_may_be_attached_and_options_may_be_ended():
    write("-app.lua", MUL)
    kiln("build", "-oapp.kiln", "--profile=cpu", "-j1", "--source-only", "--", "-app.lua")
    assert [target["profile"] for target in inspect()["targets"]] == ["cpu"]


def test_devices_are_numbered_and_one_is_the_default():
    listing = kiln("devices").stdout
    assert listing.startswith("0: ") and listing.count(", default)") == 1


def test_having_no_device_is_said_plainly():
    assert "no OpenCL device" in failure("devices", env=no_device())
