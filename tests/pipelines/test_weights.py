"""Constants from safetensors files, included files, and bundles that hold pipelines."""

import json
import os
import re
import resource
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KILN,
    MUL,
    assert_same,
    build,
    failure,
    full,
    inspect,
    no_device,
    run,
    run_failure,
    shim,
    square,
    write,
)
from harness import kiln as command
from planned import floats, mistake, open_lazily, pipeline, safetensors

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


WEIGHTS = 'local w = weights "w.safetensors"\n'
SOURCE = ("--source-only", "--profile", "cpu")


def write_zeros(*shape):
    """A sparse file that holds the f32 tensor `a`."""
    size = 4 * int(np.prod(shape))
    text = json.dumps({"a": {"dtype": "F32", "shape": shape, "data_offsets": [0, size]}}).encode()
    os.truncate(write("w.safetensors", struct.pack("<Q", len(text)) + text), 8 + len(text) + size)


def test_commands_need_less_memory_than_the_weights():
    if b"__asan_init" in Path(KILN).read_bytes():
        pytest.skip("a sanitizer needs more memory")
    limit = 64 << 20
    options = {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        "env": no_device(),
    }
    write_zeros(4096, 4099)
    build(WEIGHTS + pipeline("return op.matmul(x, w.a)", '"f32 x[n, 4096]"'), *SOURCE, **options)
    command("merge", "app.kiln", "-o", "app.kiln", **options)
    assert inspect()["pipelines"][0]["weight_bytes"] > limit


def test_weights_past_the_limit_are_refused():
    write_zeros((1 << 38) + 1)
    assert "1099511627780 bytes of weights" in mistake(WEIGHTS + pipeline("return x + w.a"))


def test_weights_that_change_during_a_build_fail_it():
    """The build waits on a pipe, after it has read the weights for their checksums."""
    write("w.safetensors", safetensors({"first": floats(1 << 19), "second": BIAS}))
    write("app.lua", WEIGHTS + pipeline("return w.first, w.second", fields="strategies = {},"))
    words = [KILN, "build", "app.lua", *SOURCE, "-o", "-"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        write("w.safetensors", safetensors({"first": floats(1 << 19), "second": -BIAS}))
        message = process.communicate()[1].decode()
    assert process.returncode == 1 and "w.safetensors changed while" in message


@full
@pytest.mark.parametrize("is_transposed", [False, True])
def test_packed_weights_may_span_pieces(is_transposed):
    """Their rows are padded, and a piece ends inside one."""
    matrix = floats(1501, 3001)
    write("w.safetensors", safetensors({"a": matrix.T.copy() if is_transposed else matrix}))
    weights = "op.transpose(w.a, { 1, 0 })" if is_transposed else "w.a"
    job = open_lazily(WEIGHTS + pipeline(f"return op.matmul(x, {weights})", '"f32 x[n, 1501]"')).job
    assert_same(np.asarray(job(np.eye(1501, dtype=np.float32))), matrix)


def test_a_tied_table_is_stored_once():
    write("w.safetensors", safetensors({"table": floats(100, 16)}))
    body = "return op.matmul(op.gather(w.table, x), op.transpose(w.table, { 1, 0 }))"
    build(WEIGHTS + pipeline(body, '"i32 x[n]"', "strategies = {},"), *SOURCE)
    assert inspect()["pipelines"][0]["weight_bytes"] == 104 * 16 * 4
