"""State that a runner holds, against a plain model of it."""

import copy
import os

import numpy as np
import pytest
from harness import assert_same, full
from planned import mistake, open_lazily, pipeline

import kiln

MANIFEST = """pipeline "job" {
  inputs = { "i32 ids[b, s]", "i32 mask[b, total]", "i32 positions[b, s]", "i32 past[b, 2, p]",
    "i32 count[b, 1]", "i32 table[words]" },
  outputs = { "present", "seen", "next_count", "masks", "places" },
  state = { past = "present", count = "next_count", table = true },
  defaults = { mask = "mask", positions = "positions" },
  input_aliases = { past = "past.0" },
  strategies = { "general" },
  body = function(op, ids, mask, positions, past, count, table, n)
    local words = op.reshape(op.gather(table, ids, { checked = true }), { n.b, 1, n.s })
    local new = op.broadcast(words, { n.b, 2, n.s }) + op.reshape(count, { n.b, 1, 1 })
    local present = op.concat({ past, new }, { axis = 2 })
    local next_count = count + op.slice(ids, { axis = 1, count = 1 })
    return present, present + present, next_count, mask, positions
  end,
}"""
TABLE = np.int32([10, 20, 30, 40, 50])
CAPACITY = 12


@pytest.fixture(scope="module")
def k(tmp_path_factory):
    os.chdir(tmp_path_factory.mktemp("state"))
    return open_lazily(MANIFEST)


@pytest.fixture
def runner(k):
    runner = kiln.Runner(k, capacity=CAPACITY)
    runner.write({"table": TABLE})
    return runner


class Plain:
    def __init__(self, batch):
        self.past, self.count = np.zeros((batch, 2, 0), np.int32), np.zeros((batch, 1), np.int32)
        self.mask = np.zeros((batch, 0), np.int32)

    def run(self, ids, mask=None):
        self.mask = np.hstack([self.mask, np.ones_like(ids)]) if mask is None else mask
        new = np.repeat((TABLE[ids] + self.count)[:, None], 2, 1)
        self.past, self.count = np.concatenate([self.past, new], 2), self.count + ids[:, :1]
        places = (np.cumsum(self.mask, 1, np.int32) - self.mask)[:, -ids.shape[1] :]
        return {"seen": self.past * 2, "masks": self.mask, "places": places}


def assert_holds(runner, plain):
    assert runner.length == plain.past.shape[2]
    if runner.length:
        assert_same(runner.read()["past.0"], plain.past)
        assert_same(runner.read()["count"], plain.count)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=full) for n in range(2, 30))])
def test_any_history_agrees_with_a_plain_model(runner, seed):
    rng = np.random.default_rng(seed)
    plain = Plain(2)
    for action in rng.choice(["run", "run", "run", "mask", "bad", "wrong", "reset", "move"], 60):
        batch, length = plain.past.shape[::2]
        ids = rng.integers(0, 5, (batch, rng.integers(1, 4)), np.int32)
        feeds = {"ids": ids}
        if action == "mask":
            feeds["mask"] = rng.integers(0, 2, (batch, length + ids.shape[1]), np.int32)
        if action == "reset":
            runner.reset()
            runner.write({"table": TABLE})
            plain = Plain(rng.integers(1, 4))
        elif action == "move":
            saved, runner = runner.read(), kiln.Runner(runner.context, capacity=CAPACITY)
            runner.write(saved)
            plain.mask = np.ones_like(plain.mask)
        elif action == "wrong":
            with pytest.raises(kiln.Error, match="should be i32 positions|capacity"):
                runner.run({"ids": ids, "positions": np.zeros((batch, 9), np.int32)})
        elif length + ids.shape[1] > CAPACITY:
            with pytest.raises(kiln.Error, match=f"{length + ids.shape[1]} positions, .* is 12"):
                runner.run(feeds)
        elif action == "bad":
            hides_all = np.zeros((batch, length + ids.shape[1]), np.int32)
            with pytest.raises(kiln.Error, match="is outside an axis of 5"):
                runner.run({"ids": ids + 5, "mask": hides_all})
        else:
            actual, expected = runner.run(feeds), plain.run(ids, feeds.get("mask"))
            assert actual.keys() == expected.keys()
            for name in expected:
                assert_same(actual[name], expected[name])
        assert_holds(runner, plain)


def test_it_describes_its_state(runner):
    assert {name: each.kind for name, each in (runner.inputs | runner.state).items()} == {
        **{"ids": "plain", "mask": "mask", "positions": "positions"},
        **{"past.0": "cache", "count": "recurrent", "table": "kept"},
    }
    assert (runner.capacity, kiln.Runner(runner.context).capacity) == (CAPACITY, 2048)


def test_the_cache_is_not_copied(runner):
    runner.run({"ids": np.ones((1, 9), np.int32)})
    trace = runner.trace({"ids": [[1]]})
    assert "concat" not in [launch.node for launch in trace] and runner.length == 10


def test_a_given_state_takes_the_runners_place_unless_the_run_fails(runner):
    plain = Plain(1)
    plain.run(np.int32([[1, 2]]))
    given = {"past.0": plain.past, "count": plain.count}
    before = copy.deepcopy(plain)
    runner.run({"ids": [[3]], **given})
    plain.run(np.int32([[3]]))
    for ids in [[7]], [[1] * 11]:
        with pytest.raises(kiln.Error, match="outside an axis|capacity"):
            runner.run(
                {"ids": ids, "past.0": -before.past, "count": -before.count, "table": -TABLE}
            )
        assert_holds(runner, plain)
    assert_same(runner.read()["table"], TABLE)


def test_a_given_cache_has_no_padding(runner):
    runner.run({"ids": [[1, 1, 1]], "mask": [[0, 0, 1]]})
    given = {"ids": [[1]], "past.0": np.zeros((1, 2, 3), np.int32)}
    assert runner.run(given)["masks"].tolist() == [[1, 1, 1, 1]]


def test_a_write_that_fails_writes_nothing(runner):
    spoilt = runner.context.job([[9]], [[1]], [[0]], [[[0], [0]]], [[0]], TABLE)["next_count"]
    for count in spoilt, np.zeros((1, 1), np.float32):
        with pytest.raises(kiln.Error, match="should be i32 count|outside an axis"):
            runner.write({"table": -TABLE, "count": count})
        assert_same(runner.read()["table"], TABLE)


def test_without_state_it_is_a_plain_pipeline(k):
    plain, ids = Plain(1), np.int32([[1, 2]])
    plain.run(ids)
    present, *_ = k.job(ids, ids, ids, plain.past, plain.count, TABLE)
    plain.run(ids)
    assert_same(np.asarray(present), plain.past)


def test_a_mistake_is_named(runner):
    runner.run({"ids": [[1, 2]]})
    for cause, attempt in {
        "has b = 2; reset the runner": lambda: runner.run({"ids": [[1], [2]]}),
        "should be i32 ids.b, s": lambda: runner.run({"ids": [1]}),
        "covers 1 positions, but the caches hold 2": lambda: runner.run(
            {"ids": [[1]], "mask": [[1]]}
        ),
        "rewound to 3 positions; it has 2": lambda: runner.rewind(3),
        "recurrent state cannot be rewound": lambda: runner.rewind(1),
        '"ids": it is no state': lambda: runner.write({"ids": [[1]]}),
        "should be i32 count": lambda: runner.write({"count": np.zeros((1, 1), np.float32)}),
        "13 positions": lambda: runner.write({"past.0": np.zeros((1, 2, 13), np.int32)}),
        "capacity is 0": lambda: kiln.Runner(runner.context, capacity=0),
        '"table": it is missing': lambda: kiln.Runner(runner.context).run({"ids": [[1]]}),
    }.items():
        with pytest.raises(kiln.Error, match=cause):
            attempt()
        assert runner.length == 2


@pytest.mark.parametrize(
    "fields, body, cause",
    [
        ('state = { z = "output" }', "y", '"z", which is none of x, y'),
        ('state = { y = "other" }', "y", "needs the name of an output of its own"),
        ('state = { x = "output", y = "output" }', "y", "needs the name of an output of its own"),
        ('state = { y = "output" }', "op.reshape(y, { -1 })", "cannot replace i32 y[n, p]"),
        ('defaults = { x = "mask" }', "y", "needs a cache"),
        ('defaults = { x = "ones" }', "y", 'a default is "positions" or'),
        (
            'state = { y = "output" }, defaults = { x = "mask" }',
            "op.concat({ y, x }, { 1 })",
            "grows by",
        ),
    ],
)
def test_a_wrong_field_is_named(fields, body, cause):
    assert cause in mistake(
        pipeline(f"return {body}", '"i32 x[n, s]", "i32 y[n, p]"', fields + ",")
    )
