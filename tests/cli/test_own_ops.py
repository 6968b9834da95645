"""Users' own ops, from the manifest to `kiln run`."""

import numpy as np
import pytest
from harness import DEFAULT_BUNDLE, NEG, assert_same, build, kiln, run, run_failure, write

MANIFEST = """
map "threshold" {
  inputs = { "u8 x", "f32 gain" },
  params = { "f32 level = 100", "u8 high" },
  output = "u8",
  expr   = "x * gain > level ? high : 0",
  strategies = { "general" },
}
reduce "squared_distance" {
  inputs  = { "f32 a", "f32 b" },
  output  = "f32",
  expr    = "(a - b) * (a - b)",
  combine = "sum",
  strategies = { "general" },
}
"""
PIXELS = [np.uint8([[10, 60], [120, 40]]), np.float32([1, 2])]


def with_expression(expression):
    return f"""map "f" {{
      inputs = "f32 x", output = "f32",
      strategies = "general",
      expr = [[{expression}]],
    }}"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--param high=255", [[0, 255], [255, 0]]),
        ("--param high=1 --param level=79.5", [[0, 1], [1, 1]]),
    ],
)
def test_a_map_takes_parameters(options, expected):
    build(MANIFEST)
    assert_same(run("threshold", PIXELS, options, "app.kiln"), np.uint8(expected))


@pytest.mark.parametrize("options", ["", "--param high=256", "--param high=0.5"])
def test_a_parameter_must_be_set_and_fit(options):
    build(MANIFEST)
    assert "high" in run_failure("threshold", PIXELS, options, "app.kiln")


def test_a_reduction_is_found_in_a_second_bundle():
    build(MANIFEST)
    points = [np.float32([[1, 2], [4, 6]]), np.float32([1, 2])]
    distances = run("squared_distance", points, "--axes 1 --bundle app.kiln", DEFAULT_BUNDLE)
    assert_same(distances, np.float32([0, 25]))


@pytest.mark.parametrize(("expression", "cause"), [("x + y", "'y'"), ("x +", "expected")])
def test_the_compilers_complaint_names_the_expressions_line(expression, cause):
    message = build(with_expression(expression), status=1).stderr
    assert message.startswith("app.lua:4: ") and cause in message


@pytest.mark.parametrize(
    "expression",
    [
        "x; } float g() { return 0",
        "x) + (x",
        "x // rest",
        "x /* rest",
        "x\n#define A",
        "x \\",
        '"text"',
        "x <% %>",
        "x ??> ",
        "%:include",
        "_Pragma(x)",
        "__builtin_trap()",
        "(" * 65 + "x" + ")" * 65,
        "x+" * 2048 + "x",
    ],
    ids=lambda expression: expression[:20],
)
def test_an_expression_cannot_leave_its_function(expression):
    message = build(with_expression(expression), "--source-only", status=1).stderr
    assert message.startswith("app.lua:4: ") and "expression" in message


def test_an_op_may_take_the_name_of_an_unused_built_in():
    entry = 'map "add" { inputs = "u8 x", output = "u8", expr = "x + 7", strategies = "general" }'
    kiln("build", write("own.lua", entry), "-o", "own.kiln")
    kiln(
        "build", write("other.lua", 'neg { types = "u8", strategies = "general" }'), "-o", "b.kiln"
    )
    kiln("merge", "b.kiln", "own.kiln", "-o", "both.kiln")
    values = np.arange(5, dtype=np.uint8)
    assert_same(run("add", [values], "", "both.kiln"), values + 7)


@pytest.mark.parametrize("name", ["mul", "sum", "pad"])
def test_a_bundle_that_only_lists_a_name_gives_way_to_one_that_serves_it(name):
    fields = 'inputs = "u8 x", output = "u8", expr = "x + 7", strategies = "general"'
    build(f'map "{name}" {{ {fields} }}', output="own.kiln")
    build(NEG, output="other.kiln")
    values = np.arange(5, dtype=np.uint8)
    for first, second in ("own.kiln", "other.kiln"), ("other.kiln", "own.kiln"):
        assert_same(run(name.upper(), [values], f"--bundle {second}", first), values + 7)
