"""Constants from safetensors files, included files, and bundles that hold pipelines."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import (
    MUL,
    assert_same,
    build,
    failure,
    full,
    inspect,
    run,
    run_failure,
    shim,
    square,
    write,
)
from harness import kiln as command
from planned import floats, mistake, pipeline, safetensors

BIAS, X = floats(4, seed=3), floats(2, 4)
ARRAYS = {"odd": np.arange(3, dtype=np.uint8), 'enc.0/"b"]]': BIAS, "none": floats(0, 2)}
JOB = 'local w = weights "w.safetensors"\n' + pipeline(
    """return x + w['enc.0/"b"]]']""", '"f32 x[n, 4]"', "strategies = {},"
)


def test_weights_travel_through_bake_and_merge():
    write("w.safetensors", safetensors(ARRAYS))
    build(JOB, "--source-only", "--depfile", "app.d", output="source.kiln")
    assert "w.safetensors" in Path("app.d").read_text()
    build(MUL, output="mul.kiln")
    Path("w.safetensors").unlink()
    command("bake", "source.kiln", "-o", "baked.kiln")
    command("merge", "mul.kiln", "baked.kiln", "source.kiln", "-o", "app.kiln")
    assert_same(run("job", [X], bundle="app.kiln"), X + BIAS)
    assert [job["weight_bytes"] for job in inspect()["pipelines"]] == [BIAS.nbytes]
    square()


def test_a_merge_refuses_another_pipeline_of_the_same_name():
    write("w.safetensors", safetensors(ARRAYS))
    build(JOB, "--source-only", output="first.kiln")
    build(JOB.replace("x +", "x -"), "--source-only", output="steps.kiln")
    write("w.safetensors", safetensors(ARRAYS | {'enc.0/"b"]]': -BIAS}))
    build(JOB, "--source-only", output="weights.kiln")
    for what in ("steps", "weights"):
        assert f'"job" has other {what} there' in failure(
            "merge", "first.kiln", f"{what}.kiln", "-o", "app.kiln"
        )


def test_damaged_weights_in_a_bundle_are_refused():
    write("w.safetensors", safetensors(ARRAYS))
    build(JOB)
    bundle = Path("app.kiln").read_bytes()
    write("app.kiln", bundle.replace(BIAS.tobytes(), (-BIAS).tobytes()))
    words = "app.kiln is damaged: the checksum of some weights"
    assert f"cannot load the weights of job: {words}" in run_failure("job", [X], bundle="app.kiln")
    assert words in failure("verify", "app.kiln")
    assert words in failure("merge", "app.kiln", "-o", "other.kiln")


@full
def test_a_constant_may_span_pieces():
    large = floats(5_000_001)
    write("w.safetensors", safetensors({"first": BIAS, "large": large}))
    body = "return (x + op.sum(w.first)) * 0 + w.large"
    build('local w = weights "w.safetensors"\n' + pipeline(body, '"f32 x[1]"', "strategies = {},"))
    assert_same(run("job", [floats(1)], bundle="app.kiln"), large)


def changed(**fields):
    return safetensors(ARRAYS, lambda header: header['enc.0/"b"]]'].update(fields))


WHOLE = safetensors(ARRAYS)


@pytest.mark.parametrize(
    "content, words",
    [
        (WHOLE[:-1], "it is truncated"),
        (WHOLE + b"\0", "it is damaged"),
        (WHOLE[:40], "more than the file has"),
        (b"", "not a safetensors file"),
        (b"PK\3\4" + bytes(100), "not a safetensors file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (struct.pack("<Q", 1 << 40) + b"{}", "past the limit"),
        (struct.pack("<Q", 60000) + b'{"a":' * 12000, "nested too deep"),
        (WHOLE.replace(b'"none"', b'"odd" '), 'names "odd" twice'),
        (changed(shape=[5]), "is f32 [5], but has 16 bytes"),
        (changed(shape=[-4]), "not a list of sizes"),
        (changed(data_offsets=[2, 18]), "does not start where"),
        (changed(data_offsets=[19, 3]), "two rising data_offsets"),
        (changed(dtype="F8_E4M3"), "has a type that Kiln lacks"),
        (changed(shape=[2, 2]), "do not broadcast"),
        (changed(dtype="I32"), "is i32 [4]"),
        (safetensors({'enc.0/"c"]]': BIAS}), "did you mean"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_mismatched_file_is_refused_by_name(content, words):
    write("w.safetensors", content)
    message = mistake(JOB)
    assert message.startswith("app.lua:") and "w.safetensors" in message and words in message


def test_included_files_run_once_and_find_files_beside_them():
    write("model/w.safetensors", safetensors(ARRAYS))
    write("model/job.lua", ("\ufeff" + JOB + "return 7").replace("\n", "\r\n"))
    build('assert(include "model/job.lua" == 7 and include "./model/../model/job.lua" == 7)')
    assert_same(run("job", [X], "--record used.lua", bundle="app.kiln"), X + BIAS)
    assert Path("used.lua").read_text() == 'include "model/job.lua"\n'
    assert "this command reads" in failure(
        "build", "used.lua", "-o", "model/w.safetensors", status=2
    )


def test_a_manifest_reads_only_in_or_below_its_folder(monkeypatch):
    write("secret.lua", MUL)
    write("inner/broken.lua", "\n\nmul { types = { 'u7' } }")
    write("inner/loop.lua", 'include "app.lua"')
    monkeypatch.chdir("inner")
    Path("link.lua").symlink_to("../secret.lua")
    for name in ("../secret.lua", "link.lua", Path("../secret.lua").resolve()):
        for reader in ("include", "weights"):
            assert f"app.lua:1: {name} is outside the manifest's folder" in mistake(
                f'{reader} "{name}"'
            )
    assert mistake('include "absent.lua"').startswith(
        "app.lua:1: cannot read absent.lua: No such file"
    )
    assert mistake('include "broken.lua"').startswith("broken.lua:3: unknown type")
    assert mistake('include "loop.lua"').startswith("loop.lua:1: app.lua includes itself")


def build_sum_of(arrays):
    """Adds the first three elements of each array. No step fuses, so all share one kernel."""
    write("w.safetensors", safetensors({f"w{at}": each for at, each in enumerate(arrays)}))
    body = f"""for at = 0, {len(arrays) - 1} do
        x = x + op.slice(w["w" .. at], {{ axis = 0, start = 0, count = 3 }})
      end
      return x"""
    job = pipeline(body, '"f32 x[3]"', 'fuse = false, strategies = "general",')
    build('local w = weights "w.safetensors"\n' + job)


def test_weights_take_several_buffers_and_equal_ones_share():
    arrays = [np.arange(10_000, dtype=np.float32) + 100 * (at % 5) for at in range(15)]
    build_sum_of(arrays)
    total = run("job", [np.zeros(3, np.float32)], bundle="app.kiln", env=shim("small-memory"))
    assert_same(total, sum(arrays)[:3])


@pytest.mark.parametrize(
    "lengths, cause",
    [
        ([10_000] * 8, "would take 320000 bytes, but .* has 300000"),
        ([3, 30_000], '"w1" has 120000 bytes, but .* allows 100000 in one buffer'),
    ],
)
def test_weights_that_cannot_fit_are_refused_with_both_sizes(lengths, cause):
    build_sum_of([floats(length, seed=at) for at, length in enumerate(lengths)])
    message = run_failure("job", [floats(3)], bundle="app.kiln", env=shim("small-memory"))
    assert re.search(cause, message)
