"""kiln.Runner, and the fields of a manifest that serve it."""

import os

import numpy as np
import pytest
from harness import assert_same, build, failure, no_device, write

import kiln

PIPELINE = """pipeline "job" {
  inputs = { "f32 x[rows, 3]", "f32 shift[...]" },
  outputs = { "sum", "first" },
  sizes = { "kept = 1" },
  params = { "f32 gain = 1" },
  body = function(op, x, shift, n)
    local sum = (x + shift) * n.gain
    return sum, op.slice(x, { axis = 0, start = 0, count = n.kept })
  end,
  %s
}"""
ROWS = np.arange(12, dtype=np.float32).reshape(4, 3)


@pytest.fixture
def runner():
    fields = 'input_aliases = { x = "é/x" }, metadata = { ["a b"] = "]]\\"\\n" }'
    build(PIPELINE % fields, "--source-only", env=no_device())
    return kiln.Runner(kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"]))


def test_it_describes_its_pipeline(runner):
    assert runner.inputs == {"é/x": ("f32", ("rows", 3)), "shift": ("f32", (...,))}
    assert runner.outputs == {"sum": "f32", "first": "f32"}
    assert runner.metadata == {"a b": ']]"\n'}


def test_it_takes_any_array_and_its_results_stay(runner):
    pinned = kiln.host_array(runner.context, (4, 3))
    pinned[:] = ROWS
    forms = [ROWS, np.asfortranarray(ROWS), ROWS.astype(">f4"), runner.context.tensor(ROWS), pinned]
    results = [runner.run({"shift": at, "é/x": x}, gain=2, kept=at) for at, x in enumerate(forms)]
    for at, result in enumerate(results):
        assert_same(result["sum"], (ROWS + at) * 2)
        assert_same(result["first"], ROWS[:at])


def test_a_mistake_is_named(runner):
    with pytest.raises(kiln.Error, match='no input "x"; it has é/x, shift'):
        runner.run({"x": ROWS, "shift": 1})
    with pytest.raises(kiln.Error, match="kep"):
        runner.run({"é/x": ROWS, "shift": 1}, kep=2)
    with pytest.raises(kiln.Error, match="cannot have the shape"):
        kiln.host_array(runner.context, (2, -1))


@pytest.mark.parametrize(
    "fields, cause",
    [
        ('input_aliases = { y = "z" }', '"y", which is none of x, shift'),
        ('input_aliases = { x = "shift" }', 'give two the name "shift"'),
        ('output_aliases = { first = "sum" }', 'give two the name "sum"'),
        ("metadata = { count = 3 }", "must be UTF-8 text"),
        ('metadata = { key = "a\\0b" }', "with no NUL"),
        ('metadata = "text"', "should be a table"),
    ],
)
def test_a_wrong_field_is_named(fields, cause):
    manifest = write("app.lua", PIPELINE % fields)
    assert cause in failure("build", manifest, "--source-only", "-o", "app.kiln", env=no_device())
