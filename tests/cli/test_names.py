"""Which op a name means, when bundles disagree."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    NEG,
    ROOT,
    assert_same,
    build,
    failure,
    kiln,
    no_device,
    run,
    run_failure,
    write,
)

VALUES = np.arange(5, dtype=np.uint8)


def plus_seven(name):
    fields = 'inputs = "u8 x", output = "u8", expr = "x + 7", strategies = "general"'
    return f'map "{name}" {{ {fields} }}'


def each_way_to_combine(first, second):
    """The bundle and the further options of a run: both orders, as a list and merged."""
    for a, b in (first, second), (second, first):
        yield a, f"--bundle {b}"
        kiln("merge", a, b, "-o", "merged.kiln")
        yield "merged.kiln", ""


@pytest.mark.parametrize("name", ["mul", "sum", "pad"])
def test_a_bundle_that_only_lists_a_name_gives_way_to_one_that_serves_it(name):
    build(plus_seven(name), output="own.kiln")
    build(NEG, output="other.kiln")
    for bundle, options in each_way_to_combine("own.kiln", "other.kiln"):
        assert_same(run(name.upper(), [VALUES], options, bundle), VALUES + 7)


def test_an_own_op_wins_over_a_built_in_one_with_kernels():
    build(plus_seven("neg"), output="own.kiln")
    build(NEG, output="other.kiln")
    for bundle, options in each_way_to_combine("own.kiln", "other.kiln"):
        assert_same(run("neg", [VALUES], options, bundle), VALUES + 7)
        assert "no kernel for neg on i32" in run_failure("neg", [np.int32([1])], options, bundle)


def test_a_pipeline_keeps_a_built_in_op_whose_name_an_own_op_takes():
    build(plus_seven("neg"), output="own.kiln")
    fields = 'inputs = "i32 x[n]", strategies = "general"'
    build(f'pipeline "minus" {{ {fields}, body = function(op, x) return op.neg(x) end }}')
    values = np.int32([1, -2])
    for first, second in ("own.kiln", "app.kiln"), ("app.kiln", "own.kiln"):
        assert_same(run("minus", [values], f"--bundle {second}", first), -values)
        message = failure("merge", first, second, "-o", "merged.kiln")
        assert 'your op "neg" would replace' in message and "app.lua:1" in message


def test_a_built_in_of_a_later_release_yields_to_an_own_op_in_any_bundle():
    table = (ROOT / "templates/map/ops.lua").read_text()
    row = '  twice = { inputs = unary, types = real, expr = "x + x" },\n'
    write("later/map/ops.lua", table.replace("  neg = {", row + "  neg = {"))
    build('twice { types = "u8", strategies = {} }', "--templates", "later", output="later.kiln")
    build(plus_seven("twice"), output="own.kiln")
    assert_same(run("twice", [VALUES], "", "later.kiln"), VALUES * 2)
    for bundle, options in each_way_to_combine("own.kiln", "later.kiln"):
        assert_same(run("twice", [VALUES], options, bundle), VALUES + 7)


def test_an_own_op_keeps_its_parameters_and_default_when_merged_over_a_listed_signature():
    own = """map "mul" { inputs = { "u8 a", "u8 b" }, params = "i16 bias = 5", output = "i16",
      expr = "a * b + bias", strategies = "general" }"""
    build(own, output="own.kiln")
    build(NEG, output="other.kiln")
    for bundle, options in each_way_to_combine("own.kiln", "other.kiln"):
        squares = VALUES.astype(np.int16) ** 2
        assert_same(run("mul", [VALUES] * 2, options, bundle), squares + 5)
        assert_same(run("mul", [VALUES] * 2, options + " --param bias=-1", bundle), squares - 1)


def test_a_manifests_pairs_has_one_order():
    manifest = """
    for name in pairs { u8 = 1, i16 = 1, f32 = 1, u32 = 1, f16 = 1, i64 = 1, u16 = 1 } do
      map "f" { inputs = "u8 x", output = name, expr = "x", strategies = {} }
    end
    local seen, mixed = {}, { "a", "b", [10] = "c", [-1] = "d", z = "e", y = "f", [true] = "g" }
    for key, value in pairs(mixed) do
      seen[#seen + 1], mixed[key] = value, nil
    end
    assert(table.concat(seen) == "dabcfeg" and next(mixed) == nil, table.concat(seen))
    """
    bundles = set()
    for _ in range(5):
        build(manifest, "--source-only", "--profile", "cpu", env=no_device())
        bundles.add(Path("app.kiln").read_bytes())
    assert len(bundles) == 1
    assert run("f", [VALUES], "--bake-folder baked", "app.kiln").dtype == np.float16
