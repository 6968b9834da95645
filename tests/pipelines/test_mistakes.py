"""A mistake in a pipeline is reported at its line."""

import pytest
from harness import build, in_full
from planned import mistake, pipeline


@pytest.mark.parametrize(
    "line, words",
    [
        ("return op.reul(x)", "did you mean relu?"),
        ("return op.add(x)", "add: it takes 2 inputs"),
        ("return op.relu(x, x)", "an operand too many"),
        ("return op.sum(x, { axis = 0 })", 'no option "axis"; it has axes, keep_dims'),
        ("return op.sum(x, { 2 })", "axis 2 is out of range for shape [n, 3]"),
        ("return op.reverse(x, { 2 })", "axis 2 is out of range for shape [n, 3]"),
        ("return op.sum(x, { keep_dims = 'yes' })", "keep_dims takes true or false"),
        ("return op.softmax(x, { 0, 1 })", "it needs exactly one axis"),
        ("return op.pad(x, { before = { 1 } })", "1 widths for shape [n, 3]"),
        ("return op.pad(x, { mode = 'wrap' })", "mode takes constant or replicate"),
        ("return op.permute(x, { 0, 0 })", "must name each axis"),
        ("return x + { 1, 2 }", "shapes [n, 3] and [2] do not broadcast"),
        ("return x + { { 1 }, { 2, 3 } }", "equally long"),
        ("return x + op.cast(x, { output = 'f16' })", "does not take f32,f16"),
        ("return op.cast(x, { output = 'u8' }) * 0.5", "u8 cannot hold 0.5"),
        ("return op.cast(x)", "needs an output type"),
        ("return op.cast(x, { output = 'float' })", 'unknown type "float"'),
        ("return op.mul(x, 2, { scale = -1 })", "negative or not finite"),
        ("return op.reshape(op.sum(x, { 0 }), { 2, 2 })", "[3] cannot become [2, 2]"),
        (
            "return op.concat({ x, op.slice(x, { axis = 1, count = 2 }) })",
            "differ off the joined axis",
        ),
        ("return op.slice(x, { axis = 1, start = 2, count = 2 })", "do not lie in axis 1"),
        ("return op.reshape(x, { named.n / 2, 6 })", "sizes are whole numbers"),
        ("return named.n > 4 and x or -x", "cannot be compared"),
        ("return x * named.gain", 'no size or parameter "gain"; it has n'),
        ("return x == -x and x or -x", "does not take ==; use op.equal"),
        ("return op.where(x == 0, x, x)", "Lua's false"),
        ("return op.where(x, x, x)", "condition must be bool, but is f32"),
        ("return x < 1", "use op.less"),
        ("return x % 2", "does not take %"),
        ("return op.add(x, nil)", "input 2 is nil"),
        ("return op.reshape(x, { 1.5, -1 })", "whole numbers"),
        ("return op.reshape(x, { -1, -1 })", "only one size may be -1"),
        ("return x[1]", "use op.slice"),
        ("return op.reshape(x, { x.shape[0] })", "they count from 1"),
        ("return op.relu(x, { label = 'a\\nb' })", "a label is UTF-8 text on one line"),
        ("return op.fill(x)", "fill has no input"),
        ("return op.job(x)", 'no op "job"'),
        ("return op.relu(y)", 'unknown name "y"'),
        *in_full(
            ("while true do x = -x end", "more than 100000 nodes"),
            ("for i = 1, 50000 do x = -x end while true do end", "limit of 2 s"),
        ),
    ],
)
def test_in_a_body(line, words):
    message = mistake(pipeline(f"x = -x\n{line}", '"f32 x[n, 3]"'))
    assert message.startswith("app.lua:3: ") and words in message


@pytest.mark.parametrize(
    "manifest, words",
    [
        (pipeline("return x", '"f32 x[n + 1]"'), "is no axis"),
        (pipeline("return x", '"f32 x[1, 2, 3, 4, 5, 6, 7, 8, 9]"'), "the limit is 8"),
        (pipeline("return x", fields='params = { "f32 n" },'), "names both a size and a parameter"),
        (pipeline("return x", fields='sizes = { "k = -1" },'), "should be a name"),
        (
            pipeline("return x", fields='outputs = { "a", "b" },'),
            "returns 1 tensors, but outputs names 2",
        ),
        (
            pipeline("return { a = x }", fields='outputs = { "b" },'),
            'no tensor of its own for the output "b"',
        ),
        (pipeline("return 3"), "returns no tensor"),
        (pipeline(""), "returns 0 tensors"),
        (pipeline("return x", fields='strategies = { "fast" },'), 'no strategy "fast"'),
        (pipeline("return -x", name="neg"), "both as a built-in op and as your own"),
        ('pipeline "job" { inputs = { "f32 x" } }', "needs body = function"),
        ('pipeline "job"', "needs a table of fields"),
        ("pipeline { }", "needs a name"),
    ],
)
def test_in_a_declaration(manifest, words):
    message = mistake(manifest)
    assert message.startswith("app.lua:1: ") and words in message


def test_between_pipelines():
    first = pipeline("kept = x return -x", '"f32 x[n, 4]"', name="first")
    assert mistake(first + pipeline("return x + kept")).startswith(
        "app.lua:5: add: it got a tensor of another pipeline"
    )
    assert "should be f32 x[n, 4], but is f32 [n, 3]" in mistake(
        first + pipeline("return op.first(x)", '"f32 x[n, 3]"')
    )
    assert '"first" was declared before' in mistake(first * 2)
    nested = "".join(pipeline(f"return op.p{at}(x)", name=f"p{at + 1}") for at in range(33))
    assert "nested more than 32 deep" in mistake(pipeline("return -x", name="p0") + nested)


def test_a_pipeline_that_needs_rare_sizes_still_builds():
    result = build(
        pipeline("return op.reshape(-x, { 77, 13 })", fields="strategies = {},"),
        "--source-only",
        "--profile",
        "cpu",
    )
    assert "warning: job fails at each size that was tried, as in app.lua:2" in result.stderr


def test_a_parameter_is_not_narrowed():
    manifest = pipeline("return x + named.offset", '"u8 x[n]"', 'params = { "i32 offset" },')
    assert "a scalar of i32 cannot stand for u8" in mistake(manifest)
