"""Each op's symbolic shape rule, in Lua, agrees with its concrete rule, in the runtime.

A rule gives a list of each result's type and shape, or a Refusal. No kernel is compiled.
"""

import os
import random
from types import SimpleNamespace

import pytest
from harness import kiln, no_device, write
from random_calls import Fixed, MayBeFree, draw

from kiln import Error, _context, _native
from kiln._description import describe
from kiln._types import Desc
from kiln.onnx.graph import generator
from kiln.onnx.graph.generator import ask

SEED = int(os.environ.get("KILN_TEST_SEED", "1"))
SCALE = 10 if os.environ["KILN_TEST_FULL"] else 1
# The elementwise ops share one rule, and so do the reductions.
DRAWS = {"elementwise": 6, "reduce": 15, "layer": 120}
USUAL_DRAWS = 40
MOST_REFUSED = 4

LIBRARY = """
for _, op in ipairs { resize, letterbox, warp, remap, crop_resize } do
  op { types = { "f32" }, filter = "linear" }
end
for _, op in ipairs { filter, separable_filter, histogram, gather, compact, cumsum, nms } do
  op { types = { "f32" } }
end
top_k { types = { "f32", "i64" } }
yuv_to_rgb { types = { "u8" }, format = "nv12" }
"""

# The build tries each pipeline with `trial` above 0, and would stop at a call that is always wrong.
PIPELINE = """
pipeline "call%d" {
  inputs = %s,
  sizes = { "trial = 0" },
  strategies = { "general" },
  body = function(op, ...)
    local inputs = { ... }
    op.require(-table.remove(inputs).trial, "it is not for trials")
    return op.%s(%s, %s)
  end,
}
"""

SIZE_FUNCTIONS = SimpleNamespace(
    gate_size=lambda flag, size: flag and size,
    min_size=min,
    max_size=max,
    broadcast_size=lambda a, b: b if a == 1 else a,
)

with generator.session():
    NAMES = ask("names")


class Refusal(str):
    """Its message."""


class FreeSizes:
    """Turns numbers into formulas of named sizes, and back."""

    def __init__(self, rng, share):
        self.rng, self.share, self.values = rng, share, {}

    def named(self, value):
        """Equal extents have one name only some of the time."""
        name = f"{self.rng.choice('ab')}{value}"
        self.values[name] = value
        return ask("named", name)

    def hide(self, number):
        if number < 0 or isinstance(number, Fixed) or self.rng.random() >= self.share:
            return int(number)
        factor, offset = self.rng.choice([(1, 0), (1, 0), (1, 0), (1, 1), (1, -1), (2, 0), (2, 1)])
        if number < offset or (number - offset) % factor:
            return self.named(int(number))
        return self.named((number - offset) // factor) * factor + offset

    def hide_option(self, value):
        if isinstance(value, list):
            return [self.hide_option(each) for each in value]
        return self.hide(value) if isinstance(value, MayBeFree) else value

    def evaluate(self, size):
        """The Lua that spells a size is Python too."""
        text, lines = ask("format", ask("new_formatter"), size)
        scope = {"n": SimpleNamespace(**self.values), "s": {}, "op": SIZE_FUNCTIONS}
        exec("\n".join(lines), scope)
        return eval(text, scope)


def with_leading_axes(extents):
    return {"leading": {}} | dict(enumerate(extents, 1))


def symbolic(name, call, sizes, shape_of=list):
    shapes = [shape_of([sizes.hide(extent) for extent in shape]) for shape in call.shapes]
    options = {key: sizes.hide_option(value) for key, value in call.options.items()}
    try:
        results = ask("infer", name, list(zip(call.types, shapes, strict=True)), options)
        return [(type, tuple(map(sizes.evaluate, shape))) for type, shape in results]
    except (ValueError, ZeroDivisionError) as error:
        return Refusal(error)


def concrete(bundle, name, call, options, output_count):
    given = {key: tuple(value) if type(value) is list else value for key, value in options.items()}
    op = (name, given.pop("output", ""), tuple(given.items()))
    inputs = tuple(
        Desc(type, tuple(shape), step=float(type.startswith("q")))
        for type, shape in zip(call.types, call.shapes, strict=True)
    )
    try:
        return [desc[:2] for desc in _native.infer(bundle, True, op, inputs, output_count)]
    except Error as error:
        assert error.status == "invalid argument", (name, call)
        return Refusal(error)


def spell(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {spell(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "{ " + ", ".join(map(spell, value)) + " }"
    return repr(value).lower()


def pipeline_of(number, name, call, has_ranks):
    """Its text and its count of outputs, or None if Lua refuses the call for any extents."""
    declared, inputs, operands = [], [], []
    for at, (type, shape) in enumerate(zip(call.types, call.shapes, strict=True), 1):
        axes = [int(n) if isinstance(n, Fixed) else f"x{at}_{i}" for i, n in enumerate(shape)]
        declared.append(
            f"{type} x{at}[{', '.join(map(str, axes))}]" if has_ranks else f"{type} x{at}"
        )
        named = [ask("named", axis) if isinstance(axis, str) else axis for axis in axes]
        inputs.append((type, named if has_ranks else with_leading_axes([])))
        operands.append(f"inputs[{at}]")
    try:
        output_count = len(ask("infer", name, inputs, call.options))
    except ValueError:
        return None
    arguments = "inputs" if name in ("concat", "pick") else ", ".join(operands)
    return PIPELINE % (number, spell(declared), name, arguments, spell(call.options)), output_count


def source_bundle(folder, manifest):
    bundle, manifest = folder / "rules.kiln", write(folder / "rules.lua", manifest)
    kiln("build", manifest, "--source-only", "--profile", "cpu", "-o", bundle, env=no_device())
    return _native.bundle_open(bytes(bundle))


@pytest.fixture(scope="module")
def direct_ops(tmp_path_factory):
    """The bundle and the description of each op that can be called directly."""
    bundles = [_native.bundle_open(bytes(path)) for path in (_context.BUILT_INS, _context.LIBRARY)]
    bundles.append(source_bundle(tmp_path_factory.mktemp("library"), LIBRARY))
    return {
        about.name: (bundle, about)
        for bundle in bundles
        for about in describe(bundle)
        if about.has_kernels
    }


@pytest.fixture(autouse=True)
def session():
    with generator.session():
        yield


def direct_results(calls, name, bundle, about):
    output_count = len(about.of_kind("output"))
    return [(call, concrete(bundle, name, call, call.options, output_count)) for call in calls]


def pipeline_results(calls, name, folder):
    """Where it can, a view's pipeline states no axes, so that only the runtime can refuse it."""
    is_view, pipelines = generator.describe(name).kind == "view", {}
    for number, call in enumerate(calls):
        blind = is_view and pipeline_of(number, name, call, has_ranks=False)
        if found := blind or pipeline_of(number, name, call, has_ranks=True):
            pipelines[number] = found
    bundle = pipelines and source_bundle(folder, "".join(text for text, _ in pipelines.values()))
    return [
        (calls[number], concrete(bundle, f"call{number}", calls[number], {}, output_count))
        for number, (_, output_count) in pipelines.items()
    ]


def check_taken(rng, name, call, expected):
    # In a pipeline, letterbox has only its first output.
    expected = expected[:1] if name == "letterbox" else expected
    for share in (0, 0.5, 1):
        assert symbolic(name, call, FreeSizes(rng, share)) == expected, (call, share)

    def partly_known(extents):
        return with_leading_axes(extents[rng.randint(0, len(extents)) :])

    # compact tells its two forms apart by the axes that are stated.
    results = symbolic(name, call, FreeSizes(rng, 0.5), list if name == "compact" else partly_known)
    if not isinstance(results, Refusal):
        for (_, last_axes), (_, whole) in zip(results, expected, strict=True):
            assert whole[len(whole) - len(last_axes) :] == last_axes, call


def check_refused(rng, name, calls, folder):
    """What Lua lets pass, even with numbers, the plan of a pipeline must refuse."""
    numbers = FreeSizes(rng, 0)
    passed = [call for call in calls if not isinstance(symbolic(name, call, numbers), Refusal)]
    for call, result in pipeline_results(passed[: SCALE * MOST_REFUSED], name, folder):
        assert isinstance(result, Refusal), call


@pytest.mark.parametrize("name", NAMES)
def test_the_rules_agree(name, direct_ops, tmp_path):
    rng = random.Random(f"{SEED} {name}")
    count = SCALE * DRAWS.get(generator.describe(name).kind, USUAL_DRAWS)
    if name in direct_ops:
        bundle, about = direct_ops[name]
        calls = [draw(rng, name, len(about.of_kind("input"))) for _ in range(count)]
        results = direct_results(calls, name, bundle, about)
        refused = [call for call, result in results if isinstance(result, Refusal)]
        check_refused(rng, name, refused, tmp_path)
    else:
        results = pipeline_results([draw(rng, name, None) for _ in range(count)], name, tmp_path)
    taken = [(call, result) for call, result in results if not isinstance(result, Refusal)]
    assert len(taken) > count // 10
    for call, expected in taken:
        check_taken(rng, name, call, expected)


@pytest.mark.parametrize("key", [None, float("nan")])
def test_a_key_that_lua_cannot_hold_is_refused(key):
    with generator.session(), pytest.raises(TypeError, match="key"):
        ask("infer", "sum", [("f32", (1,))], {key: 1})
