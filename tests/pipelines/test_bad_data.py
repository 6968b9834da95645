"""A checked index that is out of range fails a wait. tests/api/bad_data.c has the other waits."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import assert_same, in_full, no_device, run_failure, write
from harness import kiln as command
from planned import floats, mistake, pipeline

import kiln

TABLE = '"f32 x[n, c]", "i64 y[count]"'
JOBS = {
    "rows": ('op.gather(x, y, { checked = true, label = "look-up" })', TABLE),
    "columns": ("-op.gather(x, y, { checked = true, axis = 1 })", TABLE),
    "pixels": ("op.gather(x, y, { checked = true })", '"f32 x[n, 3]", "u8 y[count]"'),
    "padded": (
        "op.pad(op.gather(x, y, { checked = true }), { before = { 1, 1 } })",
        '"f32 x[n, c]", "i32 y[count]"',
    ),
    "lenient": ("op.gather(x, y)", TABLE),
    "positions": ("op.check_index(y, { extent = named.n })", '"f32 x[n, c]", "i32 y[h, w]"'),
    "position": ("op.check_index(y, { extent = named.n })", '"f32 x[n, c]", "i64 y[]"'),
}
X = floats(5, 3)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked")
    text = "".join(pipeline(f"return {call}", inputs, name=n) for n, (call, inputs) in JOBS.items())
    profile = os.environ.get("KILN_TEST_PROFILE", "cpu")
    options = ["--source-only", "--profile", profile, "-o", folder / "app.kiln"]
    command("build", write(folder / "app.lua", text), *options, env=no_device())
    return folder / "app.kiln"


@pytest.fixture
def k(bundle):
    return kiln.open(bundle, bake_folder=os.environ["KILN_BAKE_FOLDER"])


def bad_data(words):
    return pytest.raises(kiln.Error, match=words)


@pytest.mark.parametrize("index", [5, -6, 2**32, 2**63 - 1, -(2**63)])
def test_a_read_names_the_node_and_a_later_run_is_good(k, index):
    with pytest.raises(kiln.Error) as raised:
        k.rows(X, [0, index, 1]).numpy()
    assert raised.value.status == "bad data"
    assert str(raised.value) == f'rows, node "look-up": index {index} is outside an axis of 5'
    assert_same(k.rows(X, [4, -5, -1]).numpy(), X[[4, -5, -1]])


def test_finish_tells_once_but_the_result_stays_bad(k):
    result = k.rows(X, [7])
    with bad_data("index 7"):
        k.finish()
    k.finish()
    for read in (result, result[0], result):
        with bad_data("index 7"):
            read.numpy()
    assert_same(k.rows(X, [2], out=result).numpy(), X[[2]])


def test_what_is_computed_from_a_bad_result_is_bad(k):
    result = k.lenient(k.rows(X, [7]), [0])
    with bad_data("index 7"):
        k.finish()
    with bad_data("index 7"):
        result.numpy()


def test_the_first_of_several_plans_is_named(k):
    k.rows(X, [0])
    k.columns(X, [0, 3])
    k.rows(X, [9])
    with bad_data('columns, node "gather": index 3 is outside an axis of 3'):
        k.finish()
    assert_same(k.columns(X, [2, -3]).numpy(), -X[:, [2, -3]])


def test_a_trace_fails(k):
    with bad_data("index 5"):
        k.rows.bind(X, [5]).trace()
    assert [launch.node for launch in k.rows.trace(X, [4])] == ["look-up"]


def test_no_thread_reads_its_bad_result_as_good(k):
    def count_failures(thread):
        failures = 0
        for _ in range(100):
            try:
                k.rows(X, [5 + thread]).numpy()
            except kiln.Error as error:
                failures += error.status == "bad data"
        return failures

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count_failures, range(3))) == [100] * 3


def test_plain_gather_gives_zeros(k):
    assert_same(k.lenient(X, [5, -6, 1]).numpy(), np.stack([0 * X[0], 0 * X[0], X[1]]))


def test_an_empty_axis_has_no_good_index(k):
    assert k.rows(X[:0], np.int64([])).numpy().shape == (0, 3)
    with bad_data("index 0 is outside an axis of 0"):
        k.rows(X[:0], [0]).numpy()


@pytest.mark.parametrize("name, dtype", in_full(("pixels", np.uint8), ("padded", np.int32)))
def test_other_kernels_check_each_index(k, name, dtype):
    indices = np.arange(5000).astype(dtype) % 5
    assert_same(k[name](X, indices).numpy()[-5000:, -3:], X[indices])
    for place in (0, 2500, 4999):
        with bad_data("index 200"):
            k[name](X, np.where(np.arange(5000) == place, 200, indices).astype(dtype)).numpy()


def test_check_index_counts_from_the_start(k):
    assert_same(k.positions(X, [[0, -1], [4, -5]]).numpy(), np.int64([[0, 4], [4, 0]]))
    with bad_data('positions, node "check_index": index -6 is outside an axis of 5'):
        k.positions(X, [[0, 1], [-6, 2]]).numpy()


@pytest.mark.parametrize("index, expected", in_full((-2, 3), (4, 4)))
def test_check_index_takes_a_single_index(k, index, expected):
    assert_same(k.position(X, np.int64(index)).numpy(), np.array(expected))


def test_kiln_run_writes_nothing(bundle):
    options = f"--bake-folder {os.environ['KILN_BAKE_FOLDER']}"
    assert "index 5 is outside" in run_failure("rows", [X, np.int64([5])], options, bundle)


@pytest.mark.parametrize(
    "call, words",
    [
        ("op.gather(x, y, { checked = 'yes' })", "checked takes true or false"),
        ("op.check_index(y)", "it needs the option extent"),
        ("op.check_index(x, { extent = 2 })", "it does not take f32; it takes i32, i64"),
        ("op.check_index(y, { extent = 1.5 })", "extent takes a whole number or a size"),
        ("op.check_index(y, { extent = -1 })", "extent cannot be negative"),
    ],
)
def test_a_mistake_is_reported_at_its_line(call, words):
    message = mistake(pipeline(f"return {call}", TABLE))
    assert message.startswith("app.lua:2: ") and words in message


@pytest.mark.parametrize(
    "entry, words",
    [
        ('check_index { types = { "i32" } }', "only in a pipeline"),
        ('gather { types = { "f32" }, checked = true }', '"checked"'),
    ],
)
def test_only_a_pipeline_checks(entry, words):
    assert words in mistake(entry)
