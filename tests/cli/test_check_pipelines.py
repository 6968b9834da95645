"""`kiln check` on pipelines: node by node, and against stored answers."""

import json
from pathlib import Path

import pytest
from harness import MUL, build, execute, failure, full, in_full, inspect, kernel_names, kiln
from test_check import BAKE, planted

# Each node is labelled with its engine.
EVERY_ENGINE = """pipeline "model" {
  inputs = { "f32 x[n, 16]", "f32 w[16, 16]", "u8 picture[h, columns, 1]" },
  strategies = { "blocks", "tiles", "rows", "flat", "transpose" },
  body = function(op, x, w, picture)
    local y = op.matmul(x, w, { label = "product" })
    y = op.rms_norm(y, op.slice(w, { axis = 0, start = 0, count = 1 }), { label = "norm" })
    y = op.attention(y, x, x, { label = "attention" })
    y = op.softmax(y, { axes = { 1 }, label = "softmax" })
    y = op.pad(y, { before = { 1, 20 }, after = { 2, 40 }, label = "pad" })
    return op.sum(y, { label = "reduce" }), op.exp(x, { label = "map" }),
      op.permute(y, { axes = { 1, 0 }, label = "move" }),
      op.resize(picture, { size = { 40, 500 }, label = "index" })
  end,
}"""
# How the names of each engine's kernels begin.
FAMILIES = {
    "product": "matmul",
    "norm": "rms_norm",
    "attention": "attention",
    "softmax": "softmax",
    "pad": "pad",
    "index": "indexed",
    "map": "exp",
    "reduce": "sum",
    "move": "move",
}

GROWTH = """pipeline "model" {
  inputs = { "f32 x[rows, columns]" },
  params = { "f32 gain = 1" },
  outputs = { "grown" },
  strategies = { "flat" },
  body = function(op, x, named) return op.exp(x * named.gain, { label = "growth" }) end,
}"""

PICKS = """pipeline "model" {
  inputs = { "i32 index[n]", "f32 table[3]", "f32 past[p]" },
  state = { past = "present" },
  outputs = { "present", "total" },
  strategies = { "general" },
  body = function(op, index, table, past)
    local present = op.concat({ past, op.gather(table, index, { checked = true }) })
    return present, op.sum(present)
  end,
}"""


def with_idle_work_item(condition):
    """Build options that spoil each kernel whose `name` meets the Lua condition."""
    skip = f"% if {condition} then\n    if (get_global_id(0) == 0) return;\n% end\n"
    return planted("lib/kernel.cl", "% body()", skip + "% body()")


def in_fast_kernels(family):
    return with_idle_work_item(
        f'name:find("^{family}") and not name:find("general") and not name:find("finish")'
    )


def model_in_report(*options, bundle="app.kiln", status=0):
    report = execute(BAKE, "check", bundle, "--json", *options, status=status).stdout
    return next(each for each in json.loads(report)["pipelines"] if each["pipeline"] == "model")


def model_in_bundle():
    return next(each for each in inspect()["pipelines"] if each["name"] == "model")


@full
@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_every_engine_passes_and_gives_another_profiles_answers(profile):
    build(EVERY_ENGINE, "--answers", "--source-only", output="source.kiln")
    execute(BAKE, "source.kiln", "--profile", profile, "-o", "app.kiln")
    model = model_in_report("--no-timing")
    assert (model["result"], model["calls"], model["gave_answers"]) == ("passed", 4, True)
    assert model["compared"] > len(FAMILIES)


@pytest.mark.parametrize("engine", in_full(*FAMILIES))
def test_the_first_wrong_node_is_named(engine):
    build(EVERY_ENGINE, "--answers", output="trusted.kiln")
    build(EVERY_ENGINE, *in_fast_kernels(FAMILIES[engine]))
    kiln("merge", "app.kiln", "trusted.kiln", "-o", "app.kiln")
    model = model_in_report("--no-timing", "--calls=8", status=1)
    assert f'model, node "{engine}" at app.lua:' in model["first_difference"]
    assert "does not give its stored answers" in model["cause"]


def test_a_build_leaves_out_the_kernel_and_then_gives_the_answers():
    build(GROWTH, "--answers", "--source-only", "--profile", "cpu", output="trusted.kiln")
    build(GROWTH, *with_idle_work_item('name:find("flat")'), "--source-only", "--profile", "cpu")
    kiln("merge", "app.kiln", "trusted.kiln", "-o", "source.kiln")
    assert "left out" in execute(BAKE, "source.kiln", "--check", "-o", "app.kiln").stderr
    assert not any("flat" in name for name in kernel_names())
    assert model_in_report("--no-timing")["gave_answers"]


def test_only_answers_find_a_fault_that_all_fused_kernels_share():
    build(GROWTH, "--answers", "--source-only", "--profile", "cpu", output="trusted.kiln")
    fault = planted("lib/kernel.cl", "% body()", "#define param1 (param1 * 1.01f)\n% body()")
    build(GROWTH, *fault, "--source-only", "--profile", "cpu", output="wrong.kiln")
    execute(BAKE, "wrong.kiln", "--check", "-o", "app.kiln")
    kiln("merge", "wrong.kiln", "trusted.kiln", "-o", "source.kiln")
    message = execute(BAKE, "source.kiln", "--check", "-o", "app.kiln", status=1).stderr
    assert "model does not give its stored answers" in message and "grown is off by" in message


def test_a_report_times_the_stored_probe_or_the_one_that_is_asked_for():
    printed = build(GROWTH, "--answers", "--probe", "rows=7", "--probe=columns=300").stdout
    assert "x f32 [7, 300]" in printed and "grown must agree to" in printed
    assert model_in_bundle()["answers"] == ["grown"]
    model = model_in_report("--calls=1")
    assert model["timed_call"] == "x f32 [7, 300]" and 0 < model["seconds"] < 1
    options = ["--probe=rows=2", "--probe=columns=5", "--probe=gain=0.5"]
    assert (
        "ms with x f32 [2, 5], gain 0.5" in kiln("check", "app.kiln", "--calls=1", *options).stdout
    )
    assert "seconds" not in model_in_report("--calls=1", "--no-timing")


def test_a_state_gets_a_second_run_and_indices_get_values_that_fit():
    assert "total, in a second run, must agree" in build(PICKS, "--answers").stdout
    model = model_in_report("--calls=1")
    assert model["gave_answers"] and model["step_seconds"] > 0
    message = build(PICKS, "--answers", "--probe=index=3", output="none.kiln", status=1).stderr
    assert "refused each call" in message and "index 3" in message
    assert not Path("none.kiln").exists()


def test_an_output_that_magnifies_rounding_is_left_out():
    manifest = """pipeline "model" { inputs = { "f32 x[n]" }, outputs = { "calm", "wild" },
      strategies = { "general" }, body = function(op, x)
        local y = op.softmax(x, { axes = { 0 } })
        return y, op.sin(op.softmax(y, { axes = { 0 } }) * 1e9)
      end }"""
    assert "wild depends too much on rounding" in build(manifest, "--answers").stdout
    assert model_in_bundle()["answers"] == ["calm"]


@pytest.mark.parametrize(
    "manifest, options, cause",
    [
        (MUL, ["--answers"], "is for pipelines"),
        (GROWTH, ["--answers", "--probe=row=1"], '"row" to probe'),
        (GROWTH, ["--answers", "--probe=rows"], "NAME=NUMBER"),
        (GROWTH, ["--answers", "--probe=rows=nan"], "NAME=NUMBER"),
        (GROWTH, ["--answers", "--probe=rows=2.5"], "whole number"),
        (GROWTH, ["--answers", "--probe=rows=-1"], "whole number"),
        (GROWTH, ["--answers", "--probe=rows=1e6", "--probe=columns=1e9"], "too large"),
    ],
)
def test_a_mistake_is_named(manifest, options, cause):
    result = build(manifest, *options, status=None)
    assert result.returncode in (1, 2) and cause in result.stderr


@pytest.mark.parametrize(
    "body",
    [
        'op.cast(op.sum(x * x, { 1 }) * 100, { output = "i32" })',
        *in_full(
            "op.sin(op.sum(x * x, { 1 }))",
            "op.sum(x - op.reshape(op.mean(x, { 1 }), { -1, 1 }), { 1 })",
            "op.sum(op.softmax(x), { 1 }) - 1",
        ),
    ],
)
def test_a_node_that_magnifies_rounding_is_no_fault(body):
    manifest = f"""pipeline "model" {{ inputs = {{ "f32 x[n, 4096]" }},
      body = function(op, x) return {body}, op.neg(x) end, strategies = {{ "rows" }} }}"""
    build(manifest, "--answers", "--probe=n=60", "--source-only", output="source.kiln")
    for profile in "cpu", "gpu":
        execute(BAKE, "source.kiln", "--profile", profile, "--check", "--strict", "-o", "app.kiln")


@full
def test_a_check_takes_the_chosen_probe_and_tries_each_replacement():
    manifest = """pipeline "model" { inputs = { "f32 x[n, 256]" },
      body = function(op, x) return op.sum(x, { 1 }) end }"""
    rare = "    if (in1[0] == 77) return;\n"
    condition = '% if name:find("^sum_f32") and not name:find("general") then\n'
    fault = planted("lib/kernel.cl", "% body()", f"{condition}{rare}% end\n% body()")
    assert "left out" not in build(manifest, *fault, "--check").stderr
    probe = ["--probe=x=77", "--probe=n=900"]
    assert build(manifest, *fault, "--check", *probe).stderr.count("left out") > 1
    assert model_in_report("--no-timing", *probe)["result"] != "failed"


def test_a_pipeline_that_never_ran_is_told_of():
    assert "model were not checked" in build(PICKS, "--check", "--probe=index=3").stderr
    assert "refuses what --probe chose" in failure("check", "app.kiln", "--probe=index=3")


def test_only_the_first_overload_has_answers():
    build(GROWTH.replace("flat", "general"), output="first.kiln")
    other = """pipeline "model" { inputs = { "i32 x[n]" }, strategies = { "general" },
      body = function(op, x) return -x end }"""
    build(other, "--answers")
    assert "left out" in kiln("merge", "first.kiln", "app.kiln", "-o", "app.kiln").stderr
    assert [each["answers"] for each in inspect()["pipelines"]] == [[], []]


def test_a_probe_with_a_vast_result_is_passed_over_at_once(monkeypatch):
    # Meson sets it, and malloc would then fill the outputs of each probe.
    monkeypatch.delenv("MALLOC_PERTURB_", raising=False)
    manifest = """pipeline "model" { inputs = { "i8 x[1]" }, strategies = { "general" },
      body = function(op, x)
        local function spread(rows) return op.neg(op.broadcast(x, { rows, 1 << 20 })) end
        return spread(700), spread(701), spread(702)
      end }"""
    build(manifest)
    model = model_in_report("--no-timing")
    assert model["result"] == "unreached" and "too large to compare" in model["cause"]


def test_a_check_refuses_a_name_that_no_pipeline_has():
    build(GROWTH)
    assert '"height" to probe' in failure("check", "app.kiln", "--probe=height=3")
