"""What a manifest may say, and where its mistakes are reported."""

import os
from pathlib import Path

import pytest
from harness import MUL, NEG, build, failure, in_full, kernel_names, kiln, write


def source_of(manifest):
    build(manifest, "--source-only")
    return Path("app.kiln").read_bytes()


def refusal(manifest):
    message = build(manifest, "--source-only", status=1, timeout=30).stderr
    assert not Path("app.kiln").exists()
    return message


@pytest.mark.parametrize(
    "variant",
    [
        (MUL + NEG).replace("\n", "\r\n"),
        "\ufeff" + MUL + NEG,
        (MUL + NEG).replace("u8", "U8").replace("general", "General"),
        (MUL + NEG).replace('{ "u8" }', '"u8"').rstrip(),
        MUL + NEG + MUL,
    ],
    ids=["crlf", "bom", "letter case", "one string", "repeated"],
)
def test_another_spelling_gives_the_same_bundle(variant):
    assert source_of(variant) == source_of(MUL + NEG)


def test_max_axes_limits_the_fast_reversals():
    source_of('reverse { types = { "u8" }, max_axes = 2 }')
    assert sorted(name[-5:] for name in kernel_names() if "rows" in name) == ["rows1", "rows2"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ('mul { types = { "flaot32" } }', 'unknown type "flaot32"; the types are bool, u8'),
        ('mul { type = { "u8" } }', 'no field "type"'),
        ("mul { types = { u8 } }", "strings need quotes"),
        ('mul { types = { "u8" } } }', "unexpected symbol"),
        ('Mul { types = { "u8" } }', "lower case"),
        ('summ { types = { "u8" } }', "did you mean sum"),
        ('reduce { ops = { "median" }, types = { "u8" } }', 'unknown reduction "median"'),
        ('exp { types = { "u8" } }', 'exp does not take "u8"'),
        ('mul { types = { "u8" }, strategies = { "fast" } }', 'no strategy "fast"'),
        ('reverse { types = { "u8" }, max_axes = 5 }', "from 1 to 4"),
        (
            'map "add" { inputs = "u8 x", output = "u8", expr = "x" } add { types = "u8" }',
            "both as a built-in op and as your own",
        ),
        ('map "f" { inputs = { "u8 x", "u8 x" }, output = "u8", expr = "x" }', "used twice"),
        ('map "f" { inputs = { "u8 x" }, output = "u8", expr = " " }', "expression is empty"),
    ],
)
def test_a_mistake_names_its_file_and_line(mistake, cause):
    message = refusal(MUL + "\n" + mistake + "\n")
    assert message.startswith("app.lua:3: ") and cause in message


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_mistake_inside_an_entry_names_its_own_line(ending):
    lines = ["mul {", "  types = {", '    "u8",', '    "f33",', "  },", "}"]
    assert refusal(ending.join(lines)).startswith("app.lua:4: ")


@pytest.mark.parametrize(
    "name", ["io", "os", "require", "load", "dofile", "debug", "package", "getmetatable", "_G"]
)
def test_a_manifest_cannot_reach_the_system(name):
    assert f'app.lua:1: unknown name "{name}"' in refusal(f"local it = {name}")


REFUSED = {
    "loops": ("while true do end", "limit of 2 s"),
    "backtracks": ('string.find(("a"):rep(99), ("a*"):rep(30) .. "b")', "limit of 2 s"),
    "eats memory": ('local t = {} for i = 1, 1e9 do t[i] = ("x"):rep(1e6) .. i end', "64 MiB"),
    "recurses": ("local function f() return 1 + f() end f()", "app.lua"),
    "asks for a million kernels": (
        'for i = 1, 1e6 do map("op" .. i) { inputs = "u8 x", output = "u8", expr = "x" } end',
        "more than 10000 kernels",
    ),
    "is empty": ("", "names no kernels"),
    "is UTF-16": (MUL.encode("utf-16"), "save it as UTF-8"),
}


@pytest.mark.parametrize(
    "fault", [*sorted(REFUSED.keys() - {"backtracks"}), *in_full("backtracks")]
)
def test_a_manifest_is_refused_if_it(fault):
    manifest, cause = REFUSED[fault]
    assert cause in refusal(manifest)


def test_a_manifest_that_is_too_long_is_refused():
    os.truncate(write("app.lua", MUL), 2**27 + 1)
    assert "the limit is 134217728" in failure("build", "app.lua", "-o", "app.kiln")


def test_a_missing_manifest_is_named():
    assert "gone.lua: No such file" in failure("build", "gone.lua", "-o", "app.kiln")


@pytest.mark.parametrize(
    "command",
    [
        "build -o ./app.lua",
        "build -o table.lua",
        "build -o a --depfile app.lua",
        "tune -o table.lua",
    ],
)
def test_an_output_may_not_replace_an_input(command):
    text = 'return { match = { kind = "cpu" } }'
    manifest, table = write("app.lua", MUL), write("table.lua", text)
    words = [*command.split(), manifest, "--tuning", table]
    assert "would replace" in failure(*words, status=2)
    assert (manifest.read_text(), table.read_text()) == (MUL, text)


def test_ops_that_share_kernels_may_name_each_others_strategies():
    # A recorded manifest lists what the whole family used.
    manifest = """
        reverse { types = { "u8" }, strategies = { "general", "transpose" } }
        permute { types = { "u16" }, strategies = { "general", "dynamic" } }
        fill_border { types = { "u8" }, strategies = { "general", "rows" } }
    """
    kiln("emit", write("app.lua", manifest), "-o", "sources", "--profile", "cpu")
    names = {path.stem for path in Path("sources").iterdir()}
    assert {"move1_transpose", "move2_dynamic", "pad1_rows"} <= names
