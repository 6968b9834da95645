"""A mistake's message shows the way out."""

import numpy as np
import pytest
from harness import (
    MUL,
    assert_same,
    build,
    failure,
    inspect,
    kiln,
    no_device,
    run,
    run_failure,
    write,
)

SOURCE = ["--source-only", "--profile", "cpu"]


def own(expression, inputs='"f32 x"', more=""):
    return f"""map "f" {{ inputs = {{ {inputs} }}, output = "f32", strategies = {{}}, {more}
      expr = "{expression}" }}"""


@pytest.mark.parametrize(
    ("expression", "warning"),
    [
        ("x * 0,5", "comma"),
        ("fabs((x * 0,5))", "comma"),
        ("x + get_global_id(0)", "get_global_id is no element index"),
        ("x + get_local_size(0)", "get_local_size"),
        ("fmax(x, 0.5f) + length((float2)(x, 1))", ""),
    ],
)
def test_a_trap_in_an_expression_gets_a_warning_and_still_builds(expression, warning):
    printed = build(own(expression), *SOURCE, env=no_device()).stderr
    assert (
        printed.startswith("app.lua:2: warning: ") and warning in printed
        if warning
        else not printed
    )


def test_a_source_bundles_mistake_is_named_at_its_line():
    assert build(own("x + typo"), *SOURCE, env=no_device()).stderr == ""
    message = failure("bake", "app.kiln", "-o", "baked.kiln")
    assert message.startswith("app.lua:2: ") and "typo" in message
    assert build(own("x + typo"), *SOURCE).stderr.startswith("warning: app.lua:2: ")
    assert build(own("x + typo"), *SOURCE, "--strict", status=1).stderr.startswith("app.lua:2: ")


def test_an_input_may_have_the_name_of_a_macro_or_a_type():
    names = '"f32 M_PI", "f32 uint", "f32 GROUP", "c64 x", "f32 e1"'
    build(own("M_PI + uint + GROUP + x.x * 1.e1 + e1", names))
    one = np.float32([1])
    assert_same(run("f", [one, one, one, np.complex64([2]), one], "", "app.kiln"), one * 24)


def test_a_tables_numbers_may_be_computed():
    write(
        "table.lua", 'return { match = { kind = "gpu" }, default = { group = 2^8, run = 4 / 2 } }'
    )
    build(MUL, "--source-only", "--profile", "table.lua")
    assert inspect()["targets"][0]["kernels"][0]["group"] == 256


def test_merging_overloads_with_other_parameters_warns():
    for name, kind in ("gain", "u8"), ("level", "i8"):
        manifest = own(f"x * {name}", f'"{kind} x"', f'params = "f32 {name}",')
        build(manifest, *SOURCE, output=name, env=no_device())
    assert "(gain) for some types, and (level)" in kiln("merge", "gain", "level", "-o", "a").stderr
    assert kiln("merge", "gain", "gain", "-o", "a").stderr == ""


@pytest.mark.parametrize(
    ("name", "nearest"), [("sofmax", "softmax"), ("reverce", "reverse"), ("multiply", "mul")]
)
def test_an_unknown_op_gets_the_nearest_names(name, nearest):
    assert f"did you mean {nearest}?" in build(name + ' { types = "f32" }', status=1).stderr


def test_mixed_types_are_sent_to_cast():
    assert "cast" in run_failure("sub", [np.uint8([1]), np.float32([1])])
