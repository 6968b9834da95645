"""Sizes, parameters, outputs and the arena, from Python and from the commands."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same, build, execute, failure, in_full, inspect, require, write
from harness import kiln as command
from planned import floats, open_lazily, pipeline

import kiln

NAME = 'a "b" \\n &amp; ]] é'
JOB = f"""
pipeline "job" {{
  inputs = {{ "f32 x[n, c]", "f32 y[c]" }},
  params = {{ "f32 gain = 1" }},
  sizes = {{ "keep = 2" }},
  help = "Shifts rows.",
  strategies = {{ "flat" }},
  body = function(op, x, y, named)
    local shifted = op.add(x, y, {{ label = [=[{NAME}]=] }})
    local kept = op.slice(shifted, {{ axis = 0, count = op.min_size(named.keep, named.n) }})
    return {{ shifted = shifted, head = kept * named.gain }}
  end,
}}
"""
X, Y = floats(5, 3), floats(3, seed=1)
RUN = ["run", "job", "x.npy", "y.npy", "--bundle", "app.kiln"]


@pytest.fixture
def built():
    build(JOB)
    np.save("x.npy", X)
    np.save("y.npy", Y)


def test_one_bundle_serves_any_size_and_stride(built):
    k = kiln.open("app.kiln")
    for x in (X, floats(300, 3)[::-2], floats(3, 1).T, floats(0, 3)):
        head, shifted = results = k.job(x, Y, gain=3, keep=4)
        assert results.shifted is shifted and results["head"] is head
        assert_same(np.asarray(shifted), x + Y)
        assert_same(np.asarray(head), (x + Y)[:4] * 3)
    assert_same(np.asarray(k.job(X, Y).head), (X + Y)[:2])
    assert all(
        text in k.job.__doc__ for text in ("Shifts rows.", "f32 x[n, c]", "gain = 1", "keep = 2")
    )
    assert k.manifest() == 'include "app.lua"\n'


def test_outputs_may_be_views_but_may_not_overlap(built):
    k = kiln.open("app.kiln")
    room, x = k.tensor(np.zeros((7, 6), np.float32)), k.tensor(X)
    k.job(x, Y, out=(room[:2, ::2], room[2:, 3:]))
    expected = np.zeros((7, 6), np.float32)
    expected[:2, ::2], expected[2:, 3:] = (X + Y)[:2], X + Y
    assert_same(np.asarray(room), expected)
    for out, words in [
        ((room[:2, :3], room[1:6, :3]), "another output"),
        ((room[:2, :3], x), "an input"),
    ]:
        with pytest.raises(kiln.Error, match=f"overlaps {words}"):
            k.job(x, Y, out=out)


def test_a_wrong_call_names_the_input_and_the_sizes(built):
    k = kiln.open("app.kiln")
    for inputs, keywords, words in [
        ((X, floats(4)), {}, "input 2 is f32 [4], but should be f32 y[c] (n = 5, c = 3, keep = 2)"),
        ((X.astype(np.float16), Y), {}, "input 1 is f16 [5, 3], but should be f32 x[n, c]"),
        ((X,), {}, "job has 2 inputs, not 1: x, y"),
        ((X, Y), {"keep": -1}, "keep takes one whole number"),
        ((X, Y), {"gian": 2}, 'no keyword "gian"; it has keep, gain'),
        ((X, Y), {"out": k.empty((2, 3))}, "job has 2 outputs, not 1: head, shifted"),
        (
            (X, Y),
            {"out": (k.empty((2, 3)), k.empty((4, 3)))},
            '"shifted" is f32 [4, 3], but should be f32 [5, 3]',
        ),
    ]:
        with pytest.raises(kiln.Error) as caught:
            k.job(*inputs, **keywords)
        assert words in str(caught.value)


def test_a_mismatch_inside_names_the_node_and_the_sizes():
    inner = pipeline("return -x", '"f32 x[4, c]"', name="inner")
    body = 'return op.concat({ x, y }, { label = "join" }),\nop.inner(x)'
    k = open_lazily(inner + pipeline(body, '"f32 x[n, c]", "f32 y[m, d]"'))
    with pytest.raises(kiln.Error) as caught:
        k.job(floats(4, 15), floats(2, 16))
    assert str(caught.value) == (
        'job, node "join" at app.lua:5: shapes [4, 15] and [2, 16] differ on axis 1'
        " (n = 4, c = 15, m = 2, d = 16)"
    )
    with pytest.raises(
        kiln.Error,
        match=r'node "inner/x" at app.lua:6: its shape is \[3, 2\], but should be \[4, 2\]',
    ):
        k.job(floats(3, 2), floats(2, 2))


def test_sizes_are_computed_as_lua_computes_integers():
    formulas = [
        "(n - 7) // 3 + 9",
        "(2 * n + c) % 5",
        "n * c // 2 - n // 2",
        "op.max_size(n, 2 * c) - n",
        "-n // -c",
    ]
    body = "local n, c = named.n, x.shape[-1]\nreturn " + ", ".join(
        f"op.broadcast(op.constant('u8', 1), {{ {each} }})" for each in formulas
    )
    k = open_lazily(pipeline(body, '"f32 x[..., n, c]"', "strategies = {},"))
    for n, c in [(1, 1), (2, 5), (13, 4), (8, 3)]:
        expected = [
            (n - 7) // 3 + 9,
            (2 * n + c) % 5,
            n * c // 2 - n // 2,
            max(n, 2 * c) - n,
            n // c,
        ]
        assert [len(each) for each in k.job(floats(2, n, c))] == expected


def test_temporaries_share_the_arena():
    body = "local skip = -x for i = 1, 300 do x = -x end return x - skip"
    k = open_lazily(pipeline(body, fields="fuse = false,"))
    call = k.job.bind(x := floats(32, 64))
    assert (call.info.launches, call.info.scratch_bytes) == (302, 3 * x.nbytes)
    assert_same(np.asarray(call()), x + x)


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
@pytest.mark.parametrize(("type", "dtype"), [("u8", np.uint8), *in_full(("f32", np.float32))])
def test_partial_indices_may_lie_behind_another_temporary(profile, type, dtype):
    body = "local y = x + x return op.argmax(y, { 0 }), y + x"
    inputs = f'"{type} x[n, c]"'
    alone = pipeline("return op.argmax(x, { 0 })", inputs, name="alone")
    k = open_lazily(pipeline(body, inputs, "fuse = false,") + alone, profile)
    for shape in (300_001, 1), (9001, 67):
        x = np.random.default_rng(0).integers(0, 80, shape).astype(dtype)
        x[np.arange(shape[1]) * 97 + shape[0] // 4, np.arange(shape[1])] = 81
        call = k.job.bind(x)
        assert call.info.launches > 3, "the reduction has one stage, so no partial results"
        live = x.nbytes + k.alone.bind(x).info.scratch_bytes
        assert x.nbytes < call.info.scratch_bytes <= 1.25 * live
        indices, tripled = call()
        assert_same(np.asarray(indices), x.argmax(0))
        assert_same(np.asarray(tripled), 3 * x)


def test_kiln_run_writes_each_output_and_a_trace(built):
    options = ["--param", "gain=2", "--keep", "1", "--trace", "--trace-file", "trace.json"]
    printed = command(*RUN, "-o", "first.npy", "-o", "second.npy", *options).stdout
    assert_same(np.load("first.npy"), (X + Y)[:1] * 2)
    assert_same(np.load("second.npy"), X + Y)
    assert "first.npy: head, f32 [1, 3]" in printed and "job: 2 launches" in printed
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert [(event["name"], event["ph"], event["args"]["line"]) for event in events] == [
        (NAME, "X", "app.lua:9"),
        ("mul", "X", "app.lua:11"),
    ]
    assert events[0]["dur"] > 0 and events[1]["ts"] >= events[0]["ts"] + events[0]["dur"] - 0.002
    assert [event["args"]["bytes"] for event in events] == [2 * X.nbytes + Y.nbytes, 24]


def test_kiln_run_refuses_before_it_writes(built):
    assert "job has 2 outputs, not 1: head, shifted" in failure(*RUN, "-o", "x.npy")
    assert "both name" in failure(*RUN, "-o", "a.npy", "-o", "./a.npy", status=2)
    assert "nowhere" in failure(*RUN, "-o", "x.npy", "-o", "nowhere/b.npy")
    assert "this command reads" in failure(*RUN, "-o", "a.npy", "-o", "app.kiln", status=2)
    assert 'no option "axes"' in failure(*RUN, "-o", "a.npy", "-o", "b.npy", "--axes", "1")
    assert_same(np.load("x.npy"), X)


def test_a_trace_says_why_a_launch_was_general(built):
    k = kiln.open("app.kiln")
    wide, flat = k.job.trace(floats(50, 300), floats(300))
    assert (wide.strategy, flat.strategy, flat.reason) == ("map.general", "map.flat", "")
    assert wide.reason.startswith("map.rows would fit, but the bundle lacks it") and wide.gbps > 0
    k = open_lazily(pipeline("return -x", '"f32 x"'))
    tangled = k.job.trace(k.tensor(floats(*[3] * 7))[(slice(0, 2),) * 7])
    assert "general, because no fast strategy fits; map.flat needs contiguous operands" in str(
        tangled
    )


def test_inspect_lists_a_pipeline_and_draws_it(built):
    assert inspect()["pipelines"][0]["outputs"] == [
        "f32 head[min(keep, n), c]",
        "f32 shifted[n, c]",
    ]
    assert [op["name"] for op in inspect()["ops"]] == ["add"]
    assert 'no pipeline "add"' in failure("inspect", "app.kiln", "--graph", "add")
    require("dot")
    drawn = json.loads(
        execute(
            "dot",
            "-Tjson",
            write("job.dot", command("inspect", "app.kiln", "--graph", "job").stdout),
        ).stdout
    )
    texts = [
        step["text"] for vertex in drawn["objects"] for step in vertex["_ldraw_"] if "text" in step
    ]
    assert NAME in texts and "f32 x[n, c]" in texts and len(drawn["edges"]) == 6


def test_a_size_must_fit_the_operand_that_it_stands_for():
    k = open_lazily(pipeline("return x + named.n", '"u8 x[n]"'))
    assert_same(k.job(np.zeros(255, np.uint8)).numpy(), np.full(255, 255, np.uint8))
    with pytest.raises(kiln.Error, match="256"):
        k.job(np.zeros(256, np.uint8))


def test_a_pipeline_says_that_it_cannot_work_in_place():
    k = open_lazily(pipeline("return -x"))
    x = k.tensor(floats(2, 3))
    with pytest.raises(kiln.Error, match="a pipeline cannot work in place"):
        k.job(x, out=x)


def test_a_call_with_many_inputs_and_outputs_keeps_its_plan(monkeypatch):
    count = 1024
    inputs = ", ".join(f'"f32 x{at}[a, b, c, d]"' for at in range(count))
    k = open_lazily(f"""
        pipeline "job" {{ inputs = {{ {inputs} }}, strategies = {{ "general" }},
          body = function(_, ...)
            local results = {{}}
            for at = 1, {count} do
              results[at] = -select(at, ...)
            end
            return results
          end }}""")
    arrays = [floats(1, 2, 3, 4, seed=at) for at in range(count)]
    tensors, out = [k.tensor(each) for each in arrays], [k.empty((1, 2, 3, 4)) for _ in arrays]
    k.job(*tensors, out=out)
    assert_same(np.stack(out), -np.stack(arrays))
    monkeypatch.delattr(kiln.Op, "_check_and_run")
    k.job(*tensors[::-1], out=tuple(out))
    assert_same(np.stack(out), -np.stack(arrays[::-1]))
    with pytest.raises(kiln.Error, match="overlaps another output"):
        k.job(*tensors, out=(*out[:-1], out[500]))
    results = kiln.Runner(k).run({f"x{at}": each for at, each in enumerate(arrays)})
    assert_same(np.stack(list(results.values())), -np.stack(arrays))


def test_a_fixed_extent_is_not_taken_for_the_parameter_of_that_number():
    scale = """map "scale" { inputs = { "f32 x[h, w]" }, params = { "f32 gain", "f32 offset" },
        over = "i < h, j < w", output = "f32", expr = "x(h - 1 - i, j) * gain + offset" }
    """
    body = "return op.scale(x, { gain = named.gain, offset = named.offset })"
    k = open_lazily(
        scale + pipeline(body, '"f32 x[2, w]"', 'params = { "f32 gain", "f32 offset" },')
    )
    assert_same(k.job([[1], [2]], gain=10, offset=5).numpy(), np.float32([[25], [15]]))


@pytest.mark.parametrize("type", ["i32", *in_full("i8", "i16", "i64", "u8", "u32")])
def test_the_extremes_of_no_integers_are_the_ends_of_their_range(type):
    body = ", ".join(f"op.{name}(x, {{ 1, allow_empty = true }})" for name in ("min", "max"))
    k = open_lazily(pipeline(f"return {body}", f'"{type} x[n, c]"', 'strategies = "general",'))
    limits = np.iinfo(f"{type[0]}{int(type[1:]) // 8}")
    least, most = k.job(np.zeros((2, 0), limits.dtype))
    assert_same(least.numpy(), np.full(2, limits.max, limits.dtype))
    assert_same(most.numpy(), np.full(2, limits.min, limits.dtype))


def test_an_empty_quantised_axis_has_no_maximum():
    k = open_lazily('max { types = { "qu8->f32" }, strategies = "general" }')
    with pytest.raises(kiln.Error, match="is empty"):
        k.max(k.empty((0,), "qu8", quant=(0.5, 0)), allow_empty=True, dtype="f32")


def test_a_parameter_hides_the_option_of_its_name():
    own = """reduce "shifted" { inputs = "f32 x", params = "f32 allow_empty", output = "f32",
      expr = "x + allow_empty", combine = "max", strategies = "general" }"""
    body = "return op.shifted(x, { 1, allow_empty = 2.5 })"
    k = open_lazily(own + pipeline(body, fields='strategies = "general",'))
    assert_same(k.job(X).numpy(), X.max(1) + np.float32(2.5))
    assert_same(k.shifted(X, axes=1, allow_empty=2.5).numpy(), X.max(1) + np.float32(2.5))


def test_an_empty_axis_has_a_maximum_only_on_request():
    manifest = "".join(
        pipeline(
            f"return op.max(x, {{ 1, {option} }})", fields='strategies = "general",', name=name
        )
        for name, option in [("strict", ""), ("lenient", "allow_empty = true")]
    )
    k, empty = open_lazily(manifest), floats(2, 0)
    assert_same(k.lenient(empty).numpy(), np.float32([-np.inf, -np.inf]))
    assert_same(k.lenient(X).numpy(), X.max(1))
    with pytest.raises(kiln.Error, match="empty"):
        k.strict(empty)


@pytest.mark.parametrize("name", ["step", "id", "options"])
def test_calls_that_differ_in_a_size_of_any_name_get_their_own_kernels(name):
    manifest = f"""map "skip" {{ inputs = {{ "f32 x[n]" }}, sizes = {{ "{name}" }}, over = "i < 2",
        output = "f32", expr = "x(i * {name})" }}
      pipeline "job" {{ inputs = {{ "f32 x[n]" }}, body = function(op, x)
        return op.skip(x, {{ {name} = 2 }}), op.skip(x, {{ {name} = 3 }}) end }}"""
    results = open_lazily(manifest).job(np.arange(4, dtype=np.float32))
    assert [each.numpy().tolist() for each in results] == [[0, 2], [0, 3]]
