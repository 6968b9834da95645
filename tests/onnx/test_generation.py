"""Decoders as ONNX Runtime GenAI and optimum write them, in miniature."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from decoders import Reference, assert_same_logits
from harness import assert_same, full, in_full
from models import assert_agrees, build, calls, message_of, normal, parse, session_of

from bench.decoding.shapes import Shape, write_random
from kiln import Error

SHAPE = Shape(layers=2, width=128, inner=160, heads=4, shared_heads=2, words=90)
IDS = np.random.default_rng(0).integers(0, SHAPE.words, (2, 23))

GROUPED = """(float[b, s, {q}] q, float[b, s, 32] k, float[b, s, 32] v, float[b, 2, p, d] past_k,
    float[b, 2, p, d] past_v, int32[b] lasts, float[b, 1, s, t] bias, int64[b, s] places)
  => (float[b, s, 64] y, float[b, 2, t, d] present_k, float[b, 2, t, d] present_v) {{
  keys = Shape<start = 3>(bias)
  total = Cast<to = 6>(keys)
  y, present_k, present_v = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2
    {attributes}>(q, {kv}, past_k, past_v, lasts, total {inputs})
}}"""

# optimum's spelling, with one head of keys for both of queries.
SPELT_OUT = """(float[b, 2, s, 16] q, float[b, 1, s, 16] k, float[b, 1, s, 16] v,
    float[b, 1, p, 16] past_k, float[b, 1, p, 16] past_v)
  => (float[b, 2, s, 16] y, float[b, 1, t, 16] present_k, float[b, 1, t, 16] present_v) {{
  present_k = Concat<axis = 2>(past_k, k)
  present_v = Concat<axis = 2>(past_v, v)
  keys5 = Unsqueeze(present_k, two)
  values5 = Unsqueeze(present_v, two)
  keys10 = Expand(keys5, twice)
  values10 = Expand(values5, twice)
  keys = Reshape(keys10, two_heads)
  values = Reshape(values10, two_heads)
  old = Shape<start = 2, end = 3>(past_k)
  all = Shape<start = 2, end = 3>(present_k)
  start = Squeeze(old)
  end = Squeeze(all)
  rows = Range(start, end, one)
  query = Unsqueeze(rows, last)
  key = Range(zero, end, one)
  {seen}
  mask = Where(seen, nothing, hidden)
  turned = Transpose<perm = [0, 1, 3, 2]>(keys)
  scores = MatMul(q, turned)
  masked = Add(scores, mask)
  weights = Softmax(masked)
  y = MatMul(weights, values)
}}"""
CAUSAL = "near = LessOrEqual(key, query)"
WINDOW = f"{CAUSAL} first = Sub(query, three) far = Greater(key, first) seen = And(near, far)"


def decoder(rounds=False):
    """With `rounds`, its products may round their inputs to 8 bits, as the builder's may."""
    write_random(Path("decoder.onnx"), SHAPE, np.float32)
    model = onnx.load("decoder.onnx")
    for node in model.graph.node:
        for attribute in node.attribute:
            if attribute.name == "accuracy_level" and not rounds:
                attribute.i = 0
    return model


def test_one_plan_serves_each_token_of_a_padded_batch():
    talk, reference = build(decoder(), state=True).runner(40), Reference(decoder(), 2)
    mask = np.int64(np.arange(12) < [[12], [5]])
    ids = assert_same_logits(talk, reference, IDS[:, :12], mask)
    for _ in range(3):
        ids = assert_same_logits(talk, reference, ids)
    early, late = (talk.trace({"input_ids": ids}) for _ in range(2))
    assert [each.bytes for each in early] == [each.bytes for each in late]
    assert len(late) <= 6 * SHAPE.layers + 4
    assert np.isfinite(list(talk.read().values())).all()


@pytest.mark.parametrize(
    "held, new, message",
    [(0, [0, 1, 1], "padded on the left"), (4, [1, 1, 0], "only the first"), (4, [0], "first")],
)
def test_padding_that_a_counted_mask_would_misread_is_refused(held, new, message):
    talk, reference = build(decoder(), state=True).runner(40), Reference(decoder(), 2)
    if held:
        assert_same_logits(talk, reference, IDS[:, :held])
    mask = np.int64([[1] * (held + len(new)), [1] * held + new])
    with pytest.raises(Error, match=f"row 1 .*{message}"):
        talk.run({"input_ids": IDS[:, : len(new)], "attention_mask": mask})
    assert_same_logits(talk, reference, IDS[:, :1])


def test_a_prompt_in_pieces_gives_the_same_logits():
    talk, reference = build(decoder(), state=True).runner(40, piece=10), Reference(decoder(), 2)
    assert_same_logits(talk, reference, assert_same_logits(talk, reference, IDS))
    with pytest.raises(Error, match="capacity"):
        talk.run({"input_ids": IDS})
    with pytest.raises(Error, match="index 90"):
        talk.run({"input_ids": np.hstack([IDS[:, :14], [[0], [90]]])})
    assert_same_logits(talk, reference, IDS[:, :1])
    talk.reset()
    assert "product.matvec" in {each.strategy for each in talk.trace({"input_ids": IDS})}


@full
@pytest.mark.parametrize("f16, rounds", [(True, False), (False, True)])
def test_narrower_arithmetic_stays_close(f16, rounds):
    talk = build(decoder(rounds), state=True, f16=f16).runner(40)
    assert {each.type for each in talk.state.values()} == {"f16" if f16 else "f32"}
    reference = Reference(decoder(), 2)
    assert_same_logits(
        talk, reference, assert_same_logits(talk, reference, IDS, share=1e-2), share=1e-2
    )


@full
def test_each_row_gives_the_token_after_its_own_last_position():
    mask = np.int64(np.arange(23) < [[23], [9]])
    logits = Reference(decoder(), 2).run(IDS, mask)[[0, 1], [22, 8]][:, None]
    feeds = {"input_ids": IDS, "attention_mask": mask}
    last = build(decoder(), state=True, last_logits=True).runner(40, piece=10).run(feeds)["logits"]
    np.testing.assert_allclose(last, logits, 0, 1e-4)
    talk = build(decoder(), state=True, next_token=True).runner(40)
    assert_same(talk.run(feeds)["next_token"], logits.argmax(-1))

    def drawn(seed):
        talk.rewind(23)
        return [
            talk.run({"input_ids": IDS[:, :1]}, temperature=99, seed=seed)["next_token"][0, 0]
            for _ in range(6)
        ]

    assert drawn(1) == drawn(1) != drawn(2) and len(set(drawn(1))) > 3


@full
def test_each_length_draws_its_own_number_without_state():
    model, tokens = build(decoder(), next_token=True).runner(), set()
    for past in range(6):
        empty = np.zeros((1, SHAPE.shared_heads, past, SHAPE.width // SHAPE.heads), np.float32)
        feeds = dict.fromkeys(Reference(decoder(), 1).state, empty)
        feeds |= {"input_ids": IDS[:1, :1], "attention_mask": np.ones((1, past + 1), np.int64)}
        tokens.add(model.run(feeds, temperature=1e4)["next_token"].item())
    assert len(tokens) > 3


@full
def test_a_sequence_past_the_table_of_rotations_is_refused():
    model = decoder()
    for table in (each for each in model.graph.initializer if each.name.endswith("_cache")):
        table.CopyFrom(
            onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(table)[:24], table.name)
        )
    talk = build(model, state=True).runner(40)
    talk.run({"input_ids": IDS}), talk.run({"input_ids": IDS[:, :1]})
    with pytest.raises(Error, match="longer than its table of rotations"):
        talk.run({"input_ids": IDS[:, :1]})
    assert talk.length == 24


def test_a_model_with_no_logits_is_named():
    model = parse("(float[n] x) => (float[n] y) { y = Neg(x) }")
    assert 'no output "logits"' in message_of(model, next_token=True)


@full
@pytest.mark.parametrize(
    "attributes, inputs, is_packed",
    [
        ("", "", False),
        (", local_window_size = 3, softcap = 2.0, scale = 0.4", ', "", "", "", bias', True),
        (", do_rotary = 1, rotary_interleaved = 1, smooth_softmax = 1", ", cos, sin", True),
        (", do_rotary = 1", ', cos, sin, places, "", sinks', False),
    ],
)
def test_group_query_attention_is_onnx_runtimes(attributes, inputs, is_packed):
    kv, width = ('"", ""', 128) if is_packed else ("k, v", 64)
    text = GROUPED.format(q=width, kv=kv, attributes=attributes, inputs=inputs)
    model = parse(text, 21, cos=normal(40, 8), sin=normal(40, 8, seed=1), sinks=normal(4))

    def feeds(batch, new, past, total):
        shapes = {"q": (new, width), "k": (new, 32), "v": (new, 32), "bias": (1, new, total)}
        shapes |= dict.fromkeys(["past_k", "past_v"], (2, past, 16))
        floats = {name: normal(batch, *shapes[name], seed=at) for at, name in enumerate(shapes)}
        places = np.arange(batch * new).reshape(batch, new) * 2 + 3
        return floats | {"lasts": np.full(batch, total - 1, np.int32), "places": places}

    assert_agrees(model, feeds(2, 11, 0, 11), feeds(2, 1, 6, 7), feeds(1, 4, 9, 13))


@full
@pytest.mark.parametrize(
    "x, places, attributes",
    [
        ((2, 3, 32), (2, 3), "interleaved = 0"),
        ((2, 3, 48), (1,), "interleaved = 1, num_heads = 2, rotary_embedding_dim = 8"),
        ((2, 3, 5, 16), (2, 5), "interleaved = 1"),
    ],
)
def test_rotary_embedding_is_onnx_runtimes(x, places, attributes):
    pairs = 4 if "dim" in attributes else 8
    text = f"""(float{list(x)} x, int64{list(places)} places) => (float{list(x)} y) {{
      y = com.microsoft.RotaryEmbedding<{attributes}>(x, places, cos, sin) }}"""
    model = parse(text, cos=normal(20, pairs), sin=normal(20, pairs, seed=1))
    assert_agrees(
        model, {"x": normal(*x), "places": np.random.default_rng(0).integers(0, 9, places)}
    )


def spelt_out(seen, hidden=-np.inf, text=SPELT_OUT):
    numbers = {"zero": 0, "one": 1, "three": 3, "two": [2], "last": [-1], "twice": [2, 1, 1]}
    return parse(
        text.format(seen=seen),
        table=normal(12, 16),
        experts=normal(2, 16, 8),
        two_heads=[0, 2, -1, 16],
        nothing=0.0,
        hidden=hidden,
        **numbers,
    )


@pytest.mark.parametrize(
    "seen, hidden, is_understood",
    [
        (WINDOW, -np.inf, True),
        *in_full(
            ("seen = LessOrEqual(key, query)", -3e38, True),
            ("seen = LessOrEqual(key, query)", -2.0, False),
            ("next = Add(query, one) seen = LessOrEqual(key, next)", -np.inf, False),
            ("seen = GreaterOrEqual(key, query)", -np.inf, False),
            (WINDOW.replace("Sub(query, three)", "Sub(end, three)"), -3e38, False),
        ),
    ],
)
def test_only_a_causal_mask_or_a_window_needs_no_tensor(seen, hidden, is_understood):
    model = spelt_out(seen, hidden)
    made = calls(model)
    assert not {"attention", "masked_attention"} & made.keys()
    assert ("where" not in made) == is_understood

    def feeds(new, past):
        shapes = {
            "q": (2, new),
            "k": (1, new),
            "v": (1, new),
            "past_k": (1, past),
            "past_v": (1, past),
        }
        return {name: normal(2, *shapes[name], 16, seed=at) for at, name in enumerate(shapes)}

    assert_agrees(model, feeds(1, 5), feeds(3, 4))


LOOKALIKES = {
    "places": """new = Sub(all, old) none = Sub(old, old) first = Slice(table, none, new)
        y = Add(x, first)""",
    "later keys": """across = Transpose<perm = [0, 1, 3, 2]>(k) near = MatMul(x, across)
        soft = Softmax(near) y = MatMul(soft, v)""",
    "swapped axes": "z = Transpose<perm = [2, 1, 0, 3]>(x) shape = Shape(x) y = Reshape(z, shape)",
    "shared cache": """again = MatMul(x, turned) less = Add(again, mask) soft = Softmax(less)
        y = MatMul(soft, values)""",
    "another length": "both = Concat<axis = 3>(x, other) y = ReduceSum(both, last)",
    "experts": """less = Neg(experts) gate = MatMul(x, experts) up = MatMul(x, less)
        y = Mul(gate, up)""",
}


@full
@pytest.mark.parametrize("kind", LOOKALIKES)
def test_pieces_change_no_model_that_only_looks_like_a_decoder(kind):
    steps = f"x = MatMul(weights, values) {LOOKALIKES[kind]}"
    other = "float[b, 2, n, 16] other," if "other" in steps else ""
    text = SPELT_OUT.replace("y = MatMul(weights, values)", steps)
    text = text.replace("(float", f"({other} float", 1).replace("s, 16] y", "s, width] y")
    model = spelt_out("seen = LessOrEqual(key, query)", text=text)
    heads = {"q": 2, "k": 1, "v": 1} | ({"other": 2} if other else {})
    feeds = {name: normal(2, heads[name], 8, 16, seed=at) for at, name in enumerate(heads)}
    empty = dict.fromkeys(["past_k", "past_v"], normal(2, 1, 0, 16))
    expected = session_of(model).run(["y"], feeds | empty)[0]
    actual = build(model, state=True).runner(16, piece=4).run(feeds)["y"]
    np.testing.assert_allclose(actual, expected, 1e-4, 1e-4)
