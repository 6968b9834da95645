"""Mistakes in users' indexed ops, and the library's ops through the commands."""

import numpy as np
import pytest
from harness import assert_same, build, failure, full, run, write

import kiln

FIELDS = {"inputs": '{ "f32 x[h, w]" }', "over": '"i < h"', "output": '"f32"', "expr": '"x(i, 0)"'}


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("expr", '"x(i)"', "read with 2 indices"),
        ("expr", '"x + 1"', "read with 2 indices"),
        ("expr", '"x(x(x(x(x(i, 0), 0), 0), 0), 0)"', "nested more than 4"),
        ("inputs", '{ "f32 x" }', "needs up to 6 axes"),
        ("inputs", '{ "qu8 x[h, w]" }', "cannot take or give qu8"),
        ("over", '"i h"', "a coordinate and its extent"),
        ("over", '"i < h + depth"', "is no extent"),
        ("border", '{ x = "mirror" }', "replicate, reflect"),
        ("border", '{ y = "wrap" }', "keys are inputs"),
        ("interpolate", '{ x = "linear(d)" }', "no axis"),
        ("let", '{ "number v = 1" }', "no type of OpenCL C"),
        ("round", '"half-even"', "for an integer output"),
    ],
)
def test_a_mistake_is_named_at_its_line(field, value, cause):
    others = "".join(f"{key} = {text}, " for key, text in FIELDS.items() if key != field)
    manifest = write("app.lua", f'map "own" {{ {others}\n{field} = {value} }}\n')
    message = failure("build", manifest, "--source-only", "--profile", "cpu", "-o", "app.kiln")
    assert "app.lua:2:" in message and cause in message


def test_the_compilers_complaint_names_the_lets_line():
    fields = "".join(f"{key} = {text}, " for key, text in (FIELDS | {"expr": '"v"'}).items())
    manifest = write("app.lua", f'map "own" {{ {fields}\nlet = {{ "float v = nothing(i)" }} }}')
    message = failure("build", manifest, "-o", "app.kiln")
    assert "app.lua:2" in message and "nothing" in message


def test_kiln_run_takes_a_library_ops_options():
    build('resize { types = { "f32" }, filter = "linear", antialias = false, layout = "chw" }')
    options = "--size 1,5 --coordinates align_corners --layout chw"
    assert_same(
        run("resize", [np.float32([[0, 12]])], options, "app.kiln"), np.float32([[0, 3, 6, 9, 12]])
    )


@full
def test_python_builds_only_the_form_that_is_called():
    k = kiln.open()
    result = k.resize(np.uint8([[0, 10, 20, 30, 40]]), size=(1, 3), filter="nearest", layout="chw")
    assert np.asarray(result).tolist() == [[0, 20, 40]]
    assert 'filter = "nearest"' in k.manifest()
