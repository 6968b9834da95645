"""pip installs the package into a new environment, from a wheel and from a git URL."""

import sys
from pathlib import Path

import pytest
from harness import ROOT, execute, full, require, write

USE = """
import kiln, numpy as np
assert np.asarray(kiln.open().fill(shape=2, dtype="u8", value=5)).tolist() == [5, 5]
print(kiln.__file__)
"""
ELSEWHERE = {"PYTHONPATH": ""}


@full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_it(source):
    require("git")
    execute(sys.executable, "-m", "venv", "env")
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        execute("env/bin/pip", "wheel", "--no-deps", ROOT, env=ELSEWHERE)
        (wanted,) = Path().glob("kiln-*-cp311-abi3-*.whl")
    execute("env/bin/pip", "install", wanted, env=ELSEWHERE)
    installed = Path(execute("env/bin/python", write("use.py", USE), env=ELSEWHERE).stdout.strip())
    assert (
        installed.is_relative_to(Path("env").resolve()) and installed.with_name("py.typed").exists()
    )
    assert execute("env/bin/kiln", "--version", env=ELSEWHERE).stdout.startswith("kiln 0.")
