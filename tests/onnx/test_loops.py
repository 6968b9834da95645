"""Loop and Scan."""

import numpy as np
import pytest
from harness import full
from models import assert_agrees, build, message_of, normal, parse, waits

import kiln

NO_LIMIT = 2**63 - 1
# The carried values swap, so each must read the other's old value.
SWAP = """(float[n] x, int64 most, bool starts, float bound)
  => (float[n] a, float[n] b, float[t, n] all) {
  twice = Add(x, x)
  a, b, all = Loop(most, starts, x, twice) <
    body = trip (int64 i, bool on, float[n] p, float[n] q)
      => (bool more, float[n] u, float[n] v, float[n] row) {
      u = Identity(q)
      grown = Add(p, twice)
      v = Abs(grown)
      count = Cast<to = 1>(i)
      row = Mul(p, count)
      total = ReduceSum<keepdims = 0>(v)
      more = Less(total, bound)
    }
  >
}"""
GROW = """(float[n, 2] x, int64 most) => (float[m, 2] y) {
  y = Loop(most, "", x) <
    body = trip (int64 i, bool on, float[a, 2] old) => (bool more, float[b, 2] new) {
      more = Identity(on)
      mean = ReduceMean<axes = [0]>(old)
      scaled = Add(mean, mean)
      new = Concat<axis = 0>(old, scaled)
    }
  >
}"""
# The inner count is the outer trip, and the innermost graph reads the outermost.
NESTED = """(float[3] x, int64 most) => (float[3] y) {
  y = Loop(most, "", x) <
    body = outer (int64 i, bool on, float[3] a) => (bool more, float[3] b) {
      more = Identity(on)
      b = Loop(i, "", a) <
        body = inner (int64 j, bool still, float[3] c) => (bool again, float[3] d) {
          again = Identity(still)
          rest = Mod(j, two)
          is_odd = Cast<to = 9>(rest)
          d = If(is_odd) <
            then_branch = yes () => (float[3] own) { own = Add(c, x) },
            else_branch = no () => (float[3] own) { own = Neg(c) }
          >
        }
      >
    }
  >
}"""
SCAN = """(float[2] first, float[2, t] x, float[t, 2] z) => (float[2] last, float[2, t] sums) {
  last, sums = Scan(first, x, z) <
    num_scan_inputs = 2, scan_input_axes = [-1, 0], scan_input_directions = [1, 0],
    scan_output_axes = [1], scan_output_directions = [1],
    body = step (float[2] old, float[2] p, float[2] q) => (float[2] new, float[2] out) {
      product = Mul(p, q)
      new = Add(old, product)
      out = Identity(new)
    }
  >
}"""


def swap_feeds(most, starts=True, bound=1e30, n=3):
    scalars = {"most": np.int64(most), "starts": starts, "bound": np.float32(bound)}
    return {"x": normal(n), **{name: np.array(each) for name, each in scalars.items()}}


def test_a_loop_ends_by_its_count_or_its_condition():
    runs = swap_feeds(5), swap_feeds(NO_LIMIT, bound=90), swap_feeds(1), swap_feeds(3, n=0)
    assert_agrees(parse(SWAP), *runs)


@pytest.mark.parametrize("feeds", [swap_feeds(0), swap_feeds(-4), swap_feeds(9, starts=False)])
def test_no_trips_pass_the_values_through(feeds):
    a, b, stacked = build(parse(SWAP)).run(feeds).values()
    assert (a == feeds["x"]).all() and (b == 2 * feeds["x"]).all() and stacked.shape == (0, 3)


def test_a_loop_that_never_ends_is_stopped():
    runner = build(parse(SWAP)).runner(max_trips=50)
    with pytest.raises(kiln.Error, match="more than 50 trips"):
        runner.run(swap_feeds(NO_LIMIT))
    assert len(runner.run(swap_feeds(50))["all"]) == 50


@full
def test_a_carried_value_may_grow_and_a_count_never_waits():
    runs = [{"x": normal(n, 2), "most": np.array(most)} for n, most in ((1, 70), (4, 0), (2, 3))]
    assert waits(assert_agrees(parse(GROW), *runs), runs[0]) == 0


@full
def test_a_count_past_the_limit_is_refused_at_once():
    with pytest.raises(kiln.Error, match="more than 10000000 trips"):
        build(parse(GROW)).run({"x": normal(1, 2), "most": np.array(NO_LIMIT)})


@full
def test_bodies_nest_and_read_any_outer_value():
    runs = ({"x": normal(3), "most": np.array(most)} for most in (0, 1, 6))
    assert_agrees(parse(NESTED, two=2), *runs)


@full
@pytest.mark.parametrize("f16", [False, True])
def test_a_scan_takes_any_axis_in_either_direction(f16):
    runs = [{"first": normal(2), "x": normal(2, t), "z": normal(t, 2)} for t in (1, 9)]
    built = assert_agrees(parse(SCAN), *runs, f16=f16)
    assert waits(built, runs[1]) == 0
    empty = {"first": normal(2), "x": normal(2, 0), "z": normal(0, 2)}
    assert built.run(empty)["sums"].shape == (2, 0)


def carrying(steps, trip="int64 i"):
    """The body makes `new`, `total` and `more` from `old`, `sum` and `i`."""
    text = f"""(int64 most) => (int64[m] y, int64 z) {{
      y, z = Loop(most, yes, list, zero) <
        body = trip ({trip}, bool on, int64[a] old, int64 sum)
          => (bool[] more, int64[b] new, int64 total) {{ {steps} }}
      >
    }}"""
    numbers = {"zero": 0, "large": 6364136223846793005, "last": [-1], "end": [NO_LIMIT], "three": 3}
    return parse(text, yes=True, list=[7], **numbers)


@full
@pytest.mark.parametrize(
    "steps, trip",
    [
        ("new = Concat<axis = 0>(old, old) n = Size(old) total = Add(sum, n) more = Not(no)", ""),
        ("new = Mul(old, i) k = Mul(i, large) total = Add(sum, k) more = Not(no)", ""),
        ("new = Neg(old) total = Add(sum, large) more = Not(no)", ""),
        (
            "new = Concat<axis = 0>(old, i) total = Identity(sum) "
            "tail = Slice(new, last, end) more = Less(tail, three)",
            "[1]",
        ),
    ],
)
def test_a_counter_is_data(steps, trip):
    model = carrying(f"no = Not(on) {steps}", f"int64{trip} i")
    assert_agrees(model, {"most": np.array(6)})


@full
def test_a_condition_on_the_trip_never_waits():
    steps = "new = Neg(old) total = Add(sum, three) k = Div(i, three) more = Equal(zero, k)"
    feeds = {"most": np.array(9)}
    assert waits(assert_agrees(carrying(steps), feeds), feeds) == 0


def test_a_body_that_changes_a_type_is_named():
    text = GROW.replace("Concat<axis = 0>(old, scaled)", "Cast<to = 7>(old)")
    assert "changes a carried value's type or rank" in message_of(parse(text))
    assert "Det" in message_of(parse(GROW.replace("Add(mean, mean)", "Det(old)")))
