"""`kiln check`, and `--check`, against kernels with planted faults."""

import json
import os

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    ROOT,
    assert_same,
    build,
    execute,
    failure,
    full,
    in_full,
    in_private_mounts,
    kernel_names,
    kiln,
    run,
    write,
)

BAKE = os.environ["KILN_BAKE_COMMAND"]
NEG = 'neg { types = "i32", strategies = "flat" }\n'
GENERAL, FLAT = "neg_i32_to_i32_general", "neg_i32_to_i32_flat"
EDGE = 'out[i] = ${apply(step, 1, listed(inputs, "@[i]"))}'

FAULTS = {
    "wrong": (EDGE + " + (i % 7 == 3)", "elements are wrong"),
    "unwritten": ("if (i != job.count - 1) " + EDGE, "elements are wrong"),
    "overrun": (EDGE + "; out[job.count + 9] = 0", "outside its output"),
    "spoiled input": (EDGE + "; if (in1 != out) ((global int *)in1)[i] ^= 1", "of an input"),
    "crash": (EDGE + "; out[(long)job.count << 40] = 0", "crashed"),
}


def planted(template, old, new):
    """The options of a build in which the template has a fault."""
    text = (ROOT / "templates" / template).read_text()
    assert old in text
    write(f"planted/{template}", text.replace(old, new))
    return "--templates", "planted"


def results(*options, command=KILN, status=0):
    output = execute(command, "check", "app.kiln", "--json", *options, status=status).stdout
    return {each["kernel"]: each for each in json.loads(output)["kernels"]}


@pytest.mark.parametrize("profile", ["cpu", *in_full("gpu")])
def test_every_strategy_is_reached_and_passes(profile):
    kiln("build", os.environ["KILN_STRATEGIES"], "--profile", profile, "-o", "app.kiln")
    found = results("--no-timing", "--calls=4")
    assert found.keys() == kernel_names()
    for name, each in found.items():
        has_no_answers = name.startswith("own") and each["strategy"].endswith(("general", "finish"))
        assert each["result"] == ("ran" if has_no_answers else "passed"), each


def test_every_built_in_op_has_known_answers():
    calls = "--calls=16" if os.environ["KILN_TEST_FULL"] else "--calls=2"
    report = kiln("check", os.environ["KILN_OPS_BUNDLE"], "--json", "--no-timing", calls).stdout
    assert [each for each in json.loads(report)["kernels"] if each["result"] != "passed"] == []


def test_the_report_names_the_device_and_each_strategys_speed():
    build(NEG)
    report = json.loads(execute(BAKE, "check", "app.kiln", "--json", "--calls=1").stdout)
    assert report["device"]["driver_version"] in kiln("devices").stdout
    assert [each["strategy"] for each in report["speeds"]] == ["map.flat", "map.general"]
    assert all(each["share_of_copy"] > 0 and "neg of" in each["call"] for each in report["speeds"])
    assert "2 of 2 kernels passed" in kiln("check", "app.kiln", "--no-timing").stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_fast_kernel_is_found_and_left_out(fault):
    statement, symptom = FAULTS[fault]
    options = planted("map/flat.cl", EDGE, statement)
    build(NEG, *options)
    found = results("--no-timing", command=BAKE, status=1)
    assert (found[FLAT]["result"], found[GENERAL]["result"]) == ("failed", "passed")
    assert symptom in found[FLAT]["cause"] and "neg of i32 [" in found[FLAT]["cause"]

    assert f"left out the fast kernel {FLAT}" in build(NEG, *options, "--check").stderr
    assert kernel_names() == {GENERAL}
    values = np.arange(99, dtype=np.int32)
    assert_same(run("neg", [values], "", "app.kiln"), -values)


def test_the_report_on_a_source_bundle_tells_what_did_not_compile():
    build(NEG, *planted("map/flat.cl", EDGE, "nonsense"), "--source-only", "--profile", "cpu")
    report = json.loads(execute(BAKE, "check", "app.kiln", "--json", "--no-timing").stdout)
    assert f"left out the fast kernel {FLAT}" in report["notes"]
    assert [each["kernel"] for each in report["kernels"]] == [GENERAL]


def test_a_bake_checks_too_and_strictness_makes_it_fail():
    options = planted("map/flat.cl", EDGE, FAULTS["wrong"][0])
    build(NEG, *options, "--source-only", "--profile", "cpu", output="source.kiln")
    assert FLAT in failure("bake", "source.kiln", "-o", "app.kiln", "--check", "--strict")
    assert not os.path.exists("app.kiln")
    assert FLAT in execute(BAKE, "source.kiln", "-o", "app.kiln", "--check").stderr
    assert kernel_names() == {GENERAL}


def test_a_wrong_general_kernel_fails_the_build_and_alone_is_blamed():
    options = planted("map/general_cpu.cl", "out[out_at] = ", "out[out_at] = (i == 5) + ")
    assert f"{GENERAL} fails its check" in build(NEG, *options, "--check", status=1).stderr
    build(NEG, *options)
    found = results("--no-timing", status=1)
    assert (found[FLAT]["result"], found[GENERAL]["result"]) == ("passed", "failed")


def test_a_fault_that_all_kernels_share_is_found_by_known_answers():
    options = planted(
        "lib/encode_quantised.cl", "unrounded + 12582912.0f", "floor(unrounded) + 12582912.0f"
    )
    build('mul { types = "qu8", strategies = {} }', *options)
    assert (
        "FAILED mul_qu8_qu8_to_qu8_general"
        in kiln("check", "app.kiln", "--no-timing", status=1).stdout
    )


@full
@pytest.mark.parametrize("mount", ["noexec", "size=4k"])
def test_a_driver_cache_that_cannot_serve_is_found(mount):
    build(MUL)
    os.mkdir("cache")
    start = in_private_mounts('mount -t tmpfs -o "$1" none cache', mount)
    words = [*start, KILN, "check", "app.kiln", "--no-timing"]
    assert "cache folder" in execute(*words, env={"POCL_CACHE_DIR": "cache"}, status=1).stderr


def test_a_check_needs_a_device_and_bakes_a_source_bundle_itself():
    assert "--target" in build(MUL, "--check", "--target", "nvidia:sm_90", status=2).stderr
    assert "--check" in build(MUL, "--check", "--source-only", status=2).stderr
    build(MUL, "--source-only", output="check")
    assert "1 of 1 kernels passed" in kiln("check", "check", "--no-timing").stdout
    execute(BAKE, "check", "-o", "app.kiln")
    assert kernel_names() == {"mul_u8_u8_to_u8_general"}
