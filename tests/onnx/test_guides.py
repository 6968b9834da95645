"""The guides that start from a model. A device is a folder, whose programs run under QEMU."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import drivers
import onnx
import pytest
from harness import ROOT, execute, inspect, write
from manual import block, shell
from models import normal, parse

COPY = """for last; do :; done
case $last in
  .) cp "device/${1#*:}" . ;;
  *) for file; do [ "$file" = "$last" ] || cp "$file" device; done
     mv device/kiln-bake device/program && cp emulator device/kiln-bake ;;
esac"""


def script(path, text):
    write(path, f"#!/bin/sh -e\n{text}\n").chmod(0o755)


@pytest.fixture(scope="module")
def arm_build(tmp_path_factory):
    return drivers.cross_compile(tmp_path_factory.mktemp("arm")).parents[1]


@pytest.fixture
def follow():
    """Runs one of a guide's blocks, with stand-ins for the commands that reach a device."""
    layer = "(float[n, 8] x) => (float[n, 4] y) { z = MatMul(x, w) \n y = Relu(z) }"
    onnx.save(parse(layer, w=normal(8, 4)), "model.onnx")
    Path("device").mkdir()
    Path("cross").symlink_to(ROOT / "cross")
    driver = drivers.pocl_on_arm(Path("device/program").resolve())
    settings = [f"{name}={value}" for name, value in driver.env.items()]
    script("emulator", f'exec env {shlex.join([*settings, *map(str, driver.command)])} "$@"')
    root = drivers.root_cross_file(Path.cwd())
    meson = f'{shutil.which("meson")} setup "$build" {ROOT}'
    script("bin/meson", f'build=$2; shift 2; exec {meson} "$@" --cross-file {root}')
    script("bin/kiln-onnx", f'exec {sys.executable} -m kiln.onnx "$@"')
    script("bin/scp", COPY)
    script("bin/ssh", 'cd device && exec sh -c "$2"')
    script(
        "bin/adb",
        """action=$1; shift
        case $action in
          push) scp "$@" ;;
          pull) cp "device/${1##*/}" . ;;
          *) ssh phone "$(echo "$1" | sed 's|/data/local/tmp|.|')" ;;
        esac""",
    )
    env = {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    return lambda page, having: execute(
        "sh", "-ec", block(page, "sh", having), env=env, timeout=drivers.HOURS
    )


def assert_proved(bundle):
    report = json.loads(Path("report.json").read_text())
    (model,) = report["pipelines"]
    assert "aarch64" in report["device"]["device_version"]
    assert model["result"] == "passed" and model["gave_answers"] and model["compared"] > 0
    assert model["seconds"] > 0
    (target,) = inspect(bundle)["targets"]
    assert target["identity"]["device_name"] == report["device"]["device_name"]


def test_the_guide_for_boards(follow):
    for words in "kiln-onnx", "report.json", "board.kiln":
        follow("docs/boards.md", words)
    assert_proved("board.kiln")


def test_the_guide_for_android_but_for_the_ndk(follow, arm_build):
    Path("build-android").symlink_to(arm_build)
    for words in "kiln-onnx", "report.json", "phone.kiln":
        follow("docs/android.md", words)
    assert_proved("phone.kiln")


def test_a_model_is_tuned():
    layer = "(float[1, 16, height, width] x) => (float[1, 32, h, w] y) { y = Conv(x, filters) }"
    onnx.save(parse(layer, filters=normal(32, 16, 3, 3)), "model.onnx")
    commands = block("docs/tuning.md", "sh", "kiln-onnx")
    shell(commands.replace("kiln-onnx", f"{sys.executable} -m kiln.onnx"))
    assert '["product.winograd"] = { tile_bytes = ' in Path("my-gpu.lua").read_text()
