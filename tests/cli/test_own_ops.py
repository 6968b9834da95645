"""Users' own ops, from the manifest to `kiln run`."""

import numpy as np
import pytest
from harness import OPS_BUNDLE, assert_same, build, in_full, run, run_failure, shim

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
    distances = run("squared_distance", points, "--axes 1 --bundle app.kiln", OPS_BUNDLE)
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


def reduction(expression, combine, inputs, output, strategy="general"):
    return f"""reduce "f" {{ inputs = {{ {inputs} }}, output = "{output}",
      expr = "{expression}", combine = {combine}, strategies = "{strategy}" }}"""


BYTES = np.uint8([[10, 200, 30] * 7, [0, 0, 1] * 7, [0] * 21])
HUGE = np.uint64([[1, 2**63 + 1, 2**63] * 7, [2**64 - 1, 5, 0] * 7])


@pytest.mark.parametrize(
    ("expression", "combine", "values", "expected"),
    [
        ("x / 255.0", "argmax", BYTES, np.int64([1, 2, 0])),
        ("x / 255.0", "any", BYTES, np.bool_([1, 1, 0])),
        ("x - 20", "l1", BYTES, np.uint32([1400, 413, 420])),
        ("x * 1.5", "max", BYTES, np.uint8([255, 1, 0])),
        *in_full(
            ("x / -255.0", "argmin", BYTES, np.int64([1, 2, 0])),
            ("(x - 0.5) * 0", "argmax", BYTES, np.int64([0, 0, 0])),
            ("sqrt(20.0 - x)", "argmax", BYTES, np.int64([1, 0, 0])),
            ("sqrt(20.0 - x)", "argmin", BYTES, np.int64([1, 2, 0])),
            ("20 - x", "argmin", BYTES, np.int64([1, 2, 0])),
            ("x", "argmax", HUGE, np.int64([1, 0])),
            ("x / 255.0", "all", BYTES, np.bool_([1, 0, 0])),
            ("x", "l1", np.uint64([[2**64 - 1, 0], [2**63, 1]]), np.uint64([2**64 - 1, 2**63 + 1])),
            ("x - 20", "l1", BYTES, np.uint64([1400, 413, 420])),
            ("x - 20", "mean", BYTES, np.uint8([60, 256 - 19, 256 - 20])),
            ("(int)(x * 0.5)", "sum", BYTES, np.int32([840, 0, 0])),
        ),
    ],
)
def test_a_reduction_sees_the_values_that_its_expression_gives(
    expression, combine, values, expected
):
    names = {"uint8": "u8", "uint32": "u32", "uint64": "u64", "int32": "i32", "int64": "i64"}
    output = names.get(expected.dtype.name, "bool")
    build(reduction(expression, f'"{combine}"', f'"{names[values.dtype.name]} x"', output, "rows"))
    assert_same(run("f", [values], "--axes 1", "app.kiln"), expected)


@pytest.mark.parametrize("combine", ['"sum"', '"mean"', '{ identity = "0", expr = "a + b" }'])
@pytest.mark.parametrize("inputs", ['"u8 x"', *in_full('"f64 x"')])
def test_float_terms_are_not_truncated_into_an_integer_total(combine, inputs):
    message = build(reduction("x * 0.5", combine, inputs, "i32"), status=1).stderr
    assert message.startswith("app.lua:2: the expression gives a float")


def test_a_bool_reduction_takes_whatever_is_not_zero_as_true():
    build(reduction("x / 255.0", '{ identity = "0", expr = "a ^ b" }', '"u8 x"', "bool"))
    assert_same(run("f", [BYTES[:, 1:]], "--axes 1", "app.kiln"), np.bool_([0, 1, 0]))
    message = build(reduction("x", '"max"', '"f32 x"', "bool"), "--source-only", status=1).stderr
    assert "max cannot give bool" in message


@pytest.mark.parametrize(
    ("identity", "join", "output", "expected"),
    [
        ("-math.huge", "fmax(a, b)", "f32", np.float32(-np.inf)),
        ("math.mininteger", "max(a, b)", "i64", np.int64(-(2**63))),
        *in_full(
            ("math.huge", "min(a, b)", "i32", np.int32(2**31 - 1)),
            ("2^53 - 1", "min(a, b)", "i64", np.int64(2**53 - 1)),
            ("1e15", "min(a, b)", "i64", np.int64(10**15)),
            ("1 / 3", "fmin(a, b)", "f64", np.float64(1 / 3)),
        ),
    ],
)
def test_a_number_as_the_identity_keeps_its_value(identity, join, output, expected):
    build(reduction("x", f'{{ identity = {identity}, expr = "{join}" }}', '"u8 x"', output))
    assert_same(run("f", [np.uint8([])], "", "app.kiln"), expected)


@pytest.mark.parametrize("options", ["", "--bake-folder baked"])
def test_an_f64_parameter_on_a_device_without_f64_is_named(options):
    entry = """map "f" { inputs = "f32 x", params = "f64 k = 2", output = "f32", expr = "x * k",
      strategies = {}, optional = true } neg { types = "i32", strategies = {} }"""
    build(entry, "--with-source", env=shim("no-f64"))
    message = run_failure("f", [np.float32([1])], options, "app.kiln", env=shim("no-f64"))
    assert "has no f64 arithmetic" in message


def test_a_call_with_mixed_types_is_explained():
    assert "max(x, 0.0f)" in build(with_expression("max(x, 0)"), status=1).stderr


def with_parameter(parameter):
    return f"""map "f" {{ inputs = "u8 x", params = "{parameter}",
      output = "{parameter.split()[0]}", expr = "p", strategies = "general" }}"""


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        ("f32 p = -inf", np.float32(-np.inf)),
        ("f32 p = INFINITY", np.float32(np.inf)),
        ("f32 p = NaN", np.float32(np.nan)),
        ("f32 p = 0.5f", np.float32(0.5)),
        ("f32 p = -1 / 255", np.float32(-1 / 255)),
        ("f32 p = 3.4028235e38", np.finfo(np.float32).max),
        ("u8 p = 0x1f", np.uint8(31)),
        ("i8 p = -128", np.int8(-128)),
        ("i32 p = 1e3", np.int32(1000)),
        ("u64 p = 18446744073709551615", np.uint64(2**64 - 1)),
        ("i64 p = -9223372036854775808", np.int64(-(2**63))),
        ("i64 p = 9007199254740993.0", np.int64(2**53 + 1)),
        ("bool p = True", np.True_),
    ],
)
def test_a_default_is_read_as_people_write_numbers(parameter, expected):
    build(with_parameter(parameter))
    assert_same(run("f", [np.uint8([0])], "", "app.kiln"), np.array([expected]))


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("f32 p = pi", "not a number"),
        ("f32 p = 1/0", "not a number"),
        ("i32 p = 1 2", "not a number"),
        ("i64 p = 9007199254740993.5", "cannot hold"),
        ("f64 p = 1e999", "cannot hold"),
        ("f32 p = 1e39", "cannot hold"),
        ("u8 p = 256", "cannot hold"),
        ("u8 p = -1", "cannot hold"),
        ("i8 p = 128", "cannot hold"),
        ("i32 p = 0.5", "cannot hold"),
        ("i32 p = inf", "cannot hold"),
        ("bool p = 2", "cannot hold"),
        ("u64 p = 18446744073709551616", "cannot hold"),
        ("u8 p = 0x10000000000000001", "cannot hold"),
        ("f32 half", "keyword"),
    ],
)
def test_a_bad_parameter_is_named(parameter, cause):
    message = build(with_parameter(parameter), "--source-only", status=1).stderr
    assert message.startswith("app.lua:1: ") and cause in message
