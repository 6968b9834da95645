"""kiln.Runner, and the fields of a manifest that serve it."""

import os

import numpy as np
import pytest
from harness import assert_same, build, failure, no_device, write
from harness import kiln as command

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
    assert runner.inputs == {
        "é/x": ("f32", ("rows", 3), "plain"),
        "shift": ("f32", (...,), "plain"),
    }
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


def difference(type, first="a", second="b", fields=""):
    inputs = f'{{ "{type} {first}[n]", "{type} {second}[n]" }}'
    body = "function(op, x, y) return x - y end"
    return f'pipeline "job" {{ inputs = {inputs}, body = {body}, {fields} }}'


def bundles(*manifests):
    paths = [f"{at}.kiln" for at in range(len(manifests))]
    for manifest, path in zip(manifests, paths, strict=True):
        build(manifest, "--source-only", output=path, env=no_device())
    return paths


def test_a_merged_pipeline_runs_in_each_form_that_has_its_names():
    forms = difference("f32"), difference("i32"), difference("u32", "b", "a")
    command("merge", *bundles(*forms), "-o", "app.kiln")
    runner = kiln.Runner(kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"]))
    for type in np.float32, np.int32:
        assert_same(runner.run({"a": type([5]), "b": type([2])})["output"], type([3]))
    with pytest.raises(kiln.Error, match='has "b" in place of "a"'):
        runner.run({"a": np.uint32([5]), "b": np.uint32([2])})


def test_it_does_not_run_an_op_of_its_pipelines_name():
    op = 'map "job" { inputs = { "i32 a", "i32 b" }, output = "i32", expr = "a + b" }'
    paths = bundles(op, difference("i32"))
    runner = kiln.Runner(kiln.Context(paths, bake_folder=os.environ["KILN_BAKE_FOLDER"]))
    with pytest.raises(kiln.Error, match="op hides the pipeline job"):
        runner.run({"a": [5], "b": [2]})


@pytest.mark.parametrize("fields", ['metadata = { k = "v" }', 'input_aliases = { a = "c" }'])
def test_a_merge_names_the_texts_that_differ(fields):
    paths = bundles(difference("f32"), difference("f32", fields=fields))
    assert "has other aliases or metadata" in failure("merge", *paths, "-o", "app.kiln")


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
