"""Sizes from the device, branches and loops, in hand-written pipelines."""

import numpy as np
import pytest
from harness import assert_same, build, full, in_full, no_device, run
from harness import kiln as command
from planned import floats, mistake, open_lazily, pipeline

import kiln

POSITIVE = """local values, _, count = op.compact(x, op.greater(x, 0))
local found = op.read_size(count, { label = "found" })
return op.slice(values, { axis = 0, start = 0, count = found }) * 2"""
HALVE = """local left, sums = op.loop({ x }, { label = "halve", body = function(trip, old)
  local new = old / 2
  return { new }, { op.sum(new) + trip }, op.greater(op.max(new), 1)
end })
return left, sums"""
TWO = 'outputs = { "left", "sums" },'


def runner_of(body, inputs='"f32 x[n]"', fields="", **options):
    return kiln.Runner(open_lazily(pipeline(body, inputs, fields)), **options)


def test_a_run_waits_only_where_it_reads_a_size():
    runner = runner_of(POSITIVE, max_plans=1)
    for x in (floats(50), floats(50, seed=1), -abs(floats(3)), floats(0)):
        assert_same(runner.run({"x": x})["output"], 2 * x[x > 0])
    trace = runner.trace({"x": floats(9)})
    assert [each.node for each in trace if each.strategy == "wait"] == ["found"]
    assert [*trace][-1].strategy != "wait" and "1 wait" in str(trace)


def test_a_plan_refuses_it_and_the_command_runs_it():
    context, x = open_lazily(pipeline(POSITIVE, '"f32 x[n]"')), floats(9)
    with pytest.raises(kiln.Error, match='"found" reads a size from the device.*use a runner'):
        context.job.bind(x)
    assert_same(run("job", [x], "--bake-folder baked", bundle="app.kiln"), 2 * x[x > 0])


def test_a_loop_carries_and_stacks_until_its_condition_fails():
    runner = runner_of(HALVE, fields=TWO, max_trips=9)
    with pytest.raises(kiln.Error, match='"halve".*more than 9 trips'):
        runner.run({"x": np.float32([np.inf])})
    left, sums = runner.run({"x": np.float32([8, 4])}).values()
    assert (left.tolist(), sums.tolist()) == ([1, 0.5], [6, 4, 3.5])


def test_a_run_that_fails_after_a_wait_leaves_the_state():
    body = """local count = op.read_size(op.abs(y))
    return x + op.sum(op.slice(x, { axis = 0, start = 0, count = count }))"""
    runner = runner_of(body, '"f32 x[3]", "i32 y[]"', 'state = { x = "output" },')
    runner.run({"x": np.float32([1, 2, 3]), "y": 1})
    with pytest.raises(kiln.Error, match="the data gave 7"):
        runner.run({"y": -7})
    runner.run({"y": 2})
    assert runner.read()["x"].tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    "body, expected",
    [
        ("return op.read_size(x)", "integers or bools of a fixed shape"),
        ("op.read_size(op.argmax(x), { index = 1 })", "has no element 1"),
        ("return op.loop({ x }, { body = function() end })", "must return a list of the 1"),
        *in_full(
            ("return op.loop({ x }, { grows = { 0 }, body = type })", "a list of axes for each"),
            ("return op.loop(x, {})", "a list of the tensors that it carries"),
            (
                "return op.loop({ x }, { body = function(_, a) return { op.sum(a) } end })",
                "carried value 1 is",
            ),
            (
                "op.loop({ x }, { body = function(_, a) x = -a return { x } end }) return -x",
                "a tensor of another pipeline",
            ),
        ),
    ],
)
def test_a_mistake_is_named(body, expected):
    assert expected in mistake(pipeline(body, '"f32 x[n]"'))


@full
def test_a_check_reaches_each_form_of_a_merged_pipeline():
    for type in "f32", "i32":
        manifest = pipeline(POSITIVE, f'"{type} x[n]"')
        build(manifest, "--source-only", output=f"{type}.kiln", env=no_device())
    command("merge", "f32.kiln", "i32.kiln", "-o", "app.kiln")
    assert command("check", "app.kiln").stdout.count("job: its fast kernels agreed") == 2
