"""The pytest plugin of every Python suite. Meson names the programs in the environment."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ["KILN_COMMAND"]
# It has every built-in op. In the full suite it is the default bundle.
OPS_BUNDLE = os.environ["KILN_OPS_BUNDLE"]

full = pytest.mark.skipif(not os.environ["KILN_TEST_FULL"], reason="it is in the full suite")

# The quickest bundle to compile: one program of one kernel.
MUL = 'mul { types = { "u8" }, strategies = { "general" } }\n'
NEG = 'neg { types = { "i32" }, strategies = { "general" } }\n'


def in_full(*cases):
    """Cases of a parametrised test that only the full suite runs. A tuple holds several values."""
    return [
        pytest.param(*(case if isinstance(case, tuple) else [case]), marks=full) for case in cases
    ]


def execute(*command, env=None, status=0, timeout=300, **options):
    """Runs a command, and checks its exit status if one is given. `env` adds to the environment."""
    result = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )
    assert status in (result.returncode, None), result.stdout + result.stderr
    return result


def kiln(*arguments, **options):
    return execute(KILN, *arguments, **options)


def failure(*arguments, status=1, **options):
    """The message of a `kiln` command that must fail."""
    return kiln(*arguments, status=status, **options).stderr


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def build(manifest, *arguments, output="app.kiln", **options):
    """Writes the manifest's text to app.lua, and builds it."""
    return kiln("build", write("app.lua", manifest), "-o", output, *arguments, **options)


def inspect(bundle="app.kiln"):
    return json.loads(kiln("inspect", bundle, "--json").stdout)


def kernel_names(bundle="app.kiln"):
    return {kernel["name"] for target in inspect(bundle)["targets"] for kernel in target["kernels"]}


def run_arguments(op, inputs, arguments="", bundle=OPS_BUNDLE):
    """The words of a `kiln run`. An input is a file's name, or an array to save."""
    files = []
    for number, each in enumerate(inputs):
        files.append(each if isinstance(each, str) else f"in{number}.npy")
        if not isinstance(each, str):
            np.save(files[-1], each)
    Path("out.npy").unlink(missing_ok=True)
    return ["run", op, *files, "-o", "out.npy", "--bundle", bundle, *arguments.split()]


def run(op, inputs, arguments="", bundle=OPS_BUNDLE, **options):
    kiln(*run_arguments(op, inputs, arguments, bundle), **options)
    return np.load("out.npy")


def run_failure(op, inputs, arguments="", bundle=OPS_BUNDLE, **options):
    message = failure(*run_arguments(op, inputs, arguments, bundle), **options)
    assert not Path("out.npy").exists()
    return message


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


def square(bundle="app.kiln", arguments="", command=(KILN,), **options):
    """Checks that a bundle made from MUL serves a call, and returns the command's result."""
    values = np.arange(20, dtype=np.uint8)
    words = run_arguments("mul", [values, values], arguments, bundle)
    result = execute(*command, *words, **options)
    assert_same(np.load("out.npy"), values * values)
    return result


def square_failure(bundle="app.kiln", arguments="", **options):
    return run_failure("mul", [np.ones(3, np.uint8)] * 2, arguments, bundle, **options)


def shim(behaviour):
    """The environment that makes the system misbehave in one of the ways that shim.c lists."""
    return {"LD_PRELOAD": os.environ["KILN_SHIM"], "KILN_SHIM_BEHAVIOUR": behaviour}


def no_device():
    """The loader looks for drivers in a folder that lists none."""
    return {"OCL_ICD_VENDORS": str(Path(__file__).parent)}


def in_private_mounts(script, *arguments):
    """The start of a command that runs the script first, with mounts of its own."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode:
        pytest.skip("this system allows no user namespaces")
    shift = f"shift {len(arguments)}"
    return ["unshare", "-rm", "sh", "-c", f'{script} && {shift} && exec "$@"', "sh", *arguments]


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def pytest_configure(config):
    config.addinivalue_line("markers", "large: too large for a simulator")


def pytest_terminal_summary(terminalreporter):
    """Reports each skip as Criterion does, for support/summary.py."""
    for report in terminalreporter.stats.get("skipped", []):
        test = Path(report.nodeid.partition("[")[0]).name
        terminalreporter.line(f"[SKIP] {test}: {report.longrepr[2].removeprefix('Skipped: ')}")


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Compiled programs are shared with the build. A test of the cache names its own."""
    cache = tmp_path_factory.mktemp("cache")
    Path(os.environ["KILN_PREBUILT"]).mkdir(parents=True, exist_ok=True)
    (cache / "kiln").symlink_to(os.environ["KILN_PREBUILT"])
    os.environ["XDG_CACHE_HOME"] = str(cache)
    os.environ["POCL_CACHE_DIR"] = str(tmp_path_factory.mktemp("pocl"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_simulator_reports(request):
    """Oclgrind reports a stray access or a race on standard error, and carries on."""
    captured = request.getfixturevalue("capfd") if os.environ.get("KILN_TEST_ELEMENTS") else None
    yield
    printed = captured.readouterr().err if captured else ""
    # attention.mma refuses to compile without tensor cores, and is then left out.
    is_attention = re.search("attention|test_guards", request.node.nodeid)
    refuses = os.environ.get("KILN_TEST_PROFILE") == "nvidia" and is_attention
    counted = r"(warnings? and \d+ )?(warning|error)" if refuses else "warning"
    assert not re.sub(rf"\d+ {counted}s? generated\.\n", "", printed)
