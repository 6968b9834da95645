"""`kiln tune`, and how a build chooses among tuning tables."""

import re
from pathlib import Path

import pytest
from harness import MUL, ROOT, build, full, inspect, kiln, write

FLAT = 'neg { types = { "f32" }, strategies = { "flat" } }'


def table(name, match, parameters):
    fields = ", ".join(f'{key} = "{value}"' for key, value in match.items())
    write(f"{name}.lua", f"return {{ match = {{ {fields} }}, default = {{ {parameters} }} }}")
    return ["--tuning", f"{name}.lua"]


def emitted(*options):
    """The profile's name, and the source of FLAT's kernel."""
    summary = kiln("emit", write("app.lua", FLAT), "-o", "sources", *options).stdout
    return summary.split()[-1], Path("sources/neg_f32_to_f32_flat.cl").read_text()


def this_device():
    listing = kiln("devices").stdout
    name, kind, vendor = re.search(
        r": (.*) \((.*), default\)\n.*\n.*, from ([^;\n]*)", listing
    ).groups()
    return {"kind": kind, "vendor": vendor, "device": name}


def test_the_search_rejects_a_wrong_variant_and_writes_a_table_that_builds():
    # Only 64-byte vectors give the right answer. The others skip their work, so they would win.
    flat = (ROOT / "templates/map/flat.cl").read_text()
    start = "    uint i = first;\n"
    assert start in flat
    write("mine/map/flat.cl", flat.replace(start, "    uint i = ${lanes} == 16 ? first : end;\n"))
    options = ["-o", "tuned.lua", "--templates", "mine", "--budget", "3600"]
    result = kiln("tune", write("app.lua", FLAT), *options)
    assert "rejected map.flat with vector_bytes = 32" in result.stderr
    assert re.search(r'\["map.flat"\] = \{ .*vector_bytes = 64', Path("tuned.lua").read_text())
    assert "profile tuned" in build(FLAT, "--tuning", "tuned.lua").stdout
    assert inspect()["targets"][0]["profile"] == "tuned"


PIPELINE = """pipeline "job" { inputs = { "f32 x[n]" }, strategies = "flat",
  body = function(op, x) return op.neg(x) * x end }"""


def test_a_pipeline_is_checked_and_timed_on_its_probe():
    flat = (ROOT / "templates/map/flat.cl").read_text()
    wrong = flat.replace("    uint i = first;\n", "    uint i = ${lanes} == 16 ? first : end;\n")
    write("mine/map/flat.cl", wrong)
    options = ["-o", "tuned.lua", "--templates", "mine", "--budget", "3600", "--probe", "n=90000"]
    result = kiln("tune", write("app.lua", PIPELINE), *options)
    assert 'rejected map.flat with vector_bytes = 32: job, node "' in result.stderr
    assert "x f32 [90000]" in result.stderr
    assert re.search(r'\["map.flat"\] = \{ .*vector_bytes = 64', Path("tuned.lua").read_text())


@full
def test_a_kernel_that_has_no_general_one_is_checked_too():
    template = (ROOT / "templates/matvec/columns_gpu.cl").read_text()
    write(
        "mine/matvec/columns_gpu.cl",
        template.replace("factor = ", "factor = ${columns} != 4 ? 0 : "),
    )
    manifest = """pipeline "job" { inputs = { "f32 x[1, 128]" }, body = function(op, x)
      local w = op.reshape(op.constant("f32", { WEIGHTS }), { 128, 16 })
      return op.matmul(x, w, { few_rows = true })
    end }""".replace("WEIGHTS", "1, 2, 3, 4, " * 512)
    options = ["-o", "tuned.lua", "--templates", "mine", "--budget", "3600", "--profile", "mali"]
    result = kiln("tune", write("app.lua", manifest), *options)
    assert "rejected product.matvec with unroll = 8" in result.stderr
    assert '["product.matvec"] = { unroll = 4' in Path("tuned.lua").read_text()


def test_a_model_is_pointed_to_its_importer():
    result = kiln("tune", write("model.ONNX", b"\x08\x09\0"), "-o", "tuned.lua", status=1)
    assert "kiln-onnx makes a manifest" in result.stderr


def test_a_manifest_with_nothing_to_tune_says_so():
    result = kiln("tune", write("app.lua", MUL), "-o", "tuned.lua", status=1)
    assert "no kernel with anything to tune" in result.stderr
    assert not Path("tuned.lua").exists()


def test_lookup_falls_back_from_device_to_vendor_to_kind():
    here = this_device()
    kind = {"kind": here["kind"]}
    by_device = table("device", here, "vector_bytes = 8")
    by_vendor = table("vendor", kind | {"vendor": here["vendor"]}, "vector_bytes = 16")
    by_kind = table("kind", kind, "vector_bytes = 32")
    foreign = table("foreign", here | {"device": "another"}, "vector_bytes = 4")
    for options, name, vector in [
        (by_device + by_vendor + by_kind + foreign, "device", "float2 x"),
        (by_vendor + by_kind + foreign, "vendor", "float4 x"),
        (by_kind + foreign, "kind", "float8 x"),
    ]:
        profile, source = emitted(*options)
        assert profile == name and vector in source


def test_a_table_that_no_device_matches_is_pointed_out():
    here = this_device()
    used = table("kind", {"kind": here["kind"]}, "") + table("device", here, "")
    foreign = table("foreign", here | {"device": "another"}, "")
    assert build(MUL, *used).stderr == ""
    assert "matches foreign.lua;" in build(MUL, *used, *foreign).stderr
    assert build(MUL, *foreign, "--source-only").stderr == ""


def test_a_table_inherits_what_it_leaves_out():
    here = this_device()
    wide = table("kind", {"kind": here["kind"]}, "vector_bytes = 8")
    profile, source = emitted(*wide, *table("device", here, "waves = 3"))
    assert profile == "device" and "float2 x" in source


@pytest.mark.parametrize(
    ("match", "parameters", "cause"),
    [
        ({"kind": "npu"}, "", '"cpu" or "gpu"'),
        ({"kind": "cpu"}, "group = 3", "power of two"),
        ({"kind": "cpu"}, "speed = 11", 'waves; it holds "speed"'),
        ({"kind": "cpu"}, "run = = 1", "bad.lua:1: "),
    ],
)
def test_a_mistake_in_a_table_is_named(match, parameters, cause):
    message = build(MUL, *table("bad", match, parameters), status=1).stderr
    assert message.startswith("bad.lua:") and cause in message


def test_an_unknown_profile_lists_the_known_ones():
    assert "cpu, gpu" in build(MUL, "--profile", "fast", status=1).stderr


def test_source_for_one_device_takes_its_table():
    here = this_device()
    tables = table("device", here, "") + table("foreign", here | {"device": "another"}, "")
    build(MUL, "--source-only", "--device", "0", *tables)
    assert [target["profile"] for target in inspect()["targets"]] == ["device"]
    for devices, cause in [(["0", "0"], "takes one --device"), (["no such"], "no such")]:
        options = [f"--device={device}" for device in devices]
        assert cause in build(MUL, "--source-only", *options, status=1).stderr


def test_a_table_can_start_from_a_built_in_one():
    text = 'local tuning = built_in "mali" tuning.default.group = 32 return tuning'
    own, mali = (emitted("--profile", each)[1] for each in (write("mine.lua", text), "mali"))
    assert own == mali.replace("GROUP 64", "GROUP 32") != mali
    options = ["--profile", write("mine.lua", 'return built_in "absent"'), "-o", "sources"]
    assert 'no built-in table "absent"' in kiln("emit", "app.lua", *options, status=1).stderr


def test_each_profile_of_a_bundle_has_the_source_that_it_has_alone():
    def sizes_by_profile(*options):
        manifest = 'softmax { types = { "f32", "f64" }, strategies = "short" }'
        build(manifest, "--source-only", *options)
        targets = inspect()["targets"]
        return {each["profile"]: [it["bytes"] for it in each["programs"]] for each in targets}

    for profile, sizes in sizes_by_profile().items():
        assert sizes_by_profile("--profile", profile) == {profile: sizes}
