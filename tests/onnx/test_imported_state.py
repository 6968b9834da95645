"""Imports with state."""

import numpy as np
import onnx
import pytest
from decoders import Reference, assert_same_logits
from harness import assert_same, in_full, kiln
from models import build, command, message_of, normal, parse

from kiln import Error

# Two heads of keys serve four of queries, as in Llama.
DECODER = """(int64[b, s] input_ids, int64[b, total] attention_mask, int64[b, s] position_ids,
    float[b, 2, p, 32] "past_key_values.0.key", float[b, 2, p, 32] "past_key_values.0.value")
  => (float[b, s, 4, 32] logits,
    float[b, 2, t, 32] "present.0.key", float[b, 2, t, 32] "present.0.value") {
  ids = Add(input_ids, position_ids)
  x = Gather(table, ids)
  all = Transpose<perm = [0, 2, 1, 3]>(x)
  q, k, v = Split<axis = 1>(all, parts)
  "present.0.key" = Concat<axis = -2>("past_key_values.0.key", k)
  "present.0.value" = Concat<axis = -2>("past_key_values.0.value", v)
  k5 = Unsqueeze("present.0.key", two)
  v5 = Unsqueeze("present.0.value", two)
  k10 = Expand(k5, twice)
  v10 = Expand(v5, twice)
  keys = Reshape(k10, four_heads)
  values = Reshape(v10, four_heads)
  turned = Transpose<perm = [0, 1, 3, 2]>(keys)
  scores = MatMul(q, turned)
  seen = Cast<to = 9>(attention_mask)
  seen4 = Unsqueeze(seen, middle)
  masked = Where(seen4, scores, lowest)
  weights = Softmax(masked)
  heads = MatMul(weights, values)
  logits = Transpose<perm = [0, 2, 1, 3]>(heads)
}"""

COUNTER = "(float[n] x, float[n] h) => (float[n] y, float[n] next) { next = Add(x, h) y = Neg(h) }"


def decoder(head=32):
    constants = {"parts": [4, 2, 2], "two": [2], "twice": [2, 1, 1], "middle": [1, 2]}
    text, shape = DECODER.replace("32", str(head)), [0, 4, -1, head]
    return parse(text, table=normal(40, 8, head) / 2, four_heads=shape, lowest=-1e4, **constants)


@pytest.mark.parametrize("f16, head", [(False, 32), *in_full((True, 32), (False, 256))])
def test_a_decoder_holds_its_cache_and_copies_none_of_it(f16, head):
    built, share = build(decoder(head), state=True, f16=f16), 1e-2 if f16 else 1e-4
    talk, reference = built.runner(capacity=9), Reference(decoder(head), 2)
    assert {each.type for each in talk.state.values()} == {"f16" if f16 else "f32"}
    ids = np.arange(8).reshape(2, 4)
    assert_same_logits(talk, reference, ids, np.int64([[0, 0, 1, 1], [1, 1, 1, 1]]), share)
    assert_same_logits(talk, reference, ids[:, :3], share=share)
    talk.rewind(5), reference.rewind(5)
    assert_same_logits(talk, reference, ids[:, :1], share=share)
    long = talk.trace({"input_ids": ids[:, :1]})
    talk.reset()
    short = talk.trace({"input_ids": ids[:, :1]})
    moves = [[each.bytes for each in trace if "move" in each.strategy] for trace in (long, short)]
    assert moves[0] == moves[1]


def test_a_recurrent_state_starts_as_zeros_and_run_holds_none():
    built, x = build(parse(COUNTER), state={"h": "next"}), normal(3)
    runner = built.runner()
    assert_same(
        np.stack([runner.run({"x": x})["y"] for _ in range(3)]), -np.stack([x * 0, x, x + x])
    )
    assert_same(built.run({"x": x, "h": x})["next"], x + x)


def test_a_batch_that_no_input_names_is_not_taken_for_empty():
    runner = build(parse(COUNTER.replace("float[n] h", "float[m] h")), state={"h": "next"}).runner()
    with pytest.raises(Error, match="no plain input has its extent m"):
        runner.run({"x": normal(1)})


def test_the_command_marks_the_state():
    onnx.save(decoder(), "m.onnx")
    command("m.onnx", "-o", "m.kiln", "--state", "--source-only", "--profile", "cpu")
    assert '"past_key_values_0_key": "cache"' in kiln("inspect", "m.kiln").stdout


@pytest.mark.parametrize(
    "state, cause",
    [
        (True, "say which output feeds which input"),
        ({"g": "next"}, 'no input "g"'),
        ({"h": "z"}, 'no output "z"'),
        ({"h": "y", "x": "y"}, "one output feeds two inputs"),
    ],
)
def test_a_wrong_state_is_named(state, cause):
    assert cause in message_of(parse(COUNTER), state=state)
