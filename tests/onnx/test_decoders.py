"""Real decoders, with a runner's state, and the examples. These download from the model hub."""

import os
import sys
import wave
from pathlib import Path

import numpy as np
import onnx
import pytest
from decoders import Reference, as_past, assert_same_logits
from harness import ROOT, execute
from models import build, command, normal, session_of

from bench.decoding.exports import CLIP, SMOLLM2, WHISPER, environment, from_genai, from_optimum

# "The capital of France is", for SmolLM2.
PROMPT = np.int64([[504, 3575, 282, 4649, 314]])


@pytest.mark.parametrize(
    "name, f16",
    [
        (SMOLLM2, False),
        (SMOLLM2, True),
        ("openai-community/gpt2", False),
    ],
)
def test_a_language_model_gives_onnx_runtimes_logits(name, f16):
    path, share = from_optimum(name) / "model.onnx", 2e-2 if f16 else 1e-4
    talk, reference = build(path, state=True, f16=f16).runner(64, 9), Reference(onnx.load(path), 2)
    assert {each.kind for each in talk.state.values()} == {"cache"}
    ids = np.int64([[0, 0, 0, 504, 3575, 282], [464, 2068, 7586, 21831, 18045, 625]])
    ids = assert_same_logits(talk, reference, ids, np.int64(ids > 0), share)
    for _ in range(4):
        ids = assert_same_logits(talk, reference, ids, share=share)
    talk.rewind(7), reference.rewind(7)
    assert_same_logits(talk, reference, np.repeat(ids, 3, 1), share=share)
    assert len(talk.trace({"input_ids": ids})) <= 6 * len(talk.state) // 2 + 8
    last_piece = talk.trace({"input_ids": np.repeat(ids, 10, 1)})
    assert "product.matvec" in {each.strategy for each in last_piece}


@pytest.mark.parametrize(
    "precision, provider, tie",
    [("int4", "cpu", 1), ("int4", "webgpu", 1), ("fp32", "cpu", 1e-3)],
)
def test_genais_decoder_gives_onnx_runtimes_tokens_up_to_near_ties(precision, provider, tie):
    """In 4 bits, ONNX Runtime's rounding of the activations moves a logit by about 1."""
    path = from_genai(SMOLLM2, precision, provider) / "model.onnx"
    talk = build(path, state=True, next_token=True).runner(64)
    reference, ids, gaps = Reference(onnx.load(path), 1, head=64), PROMPT, []
    for _ in range(40):
        logits = reference.run(ids)[0, -1]
        ids = talk.run({"input_ids": ids})["next_token"]
        gaps.append(logits.max() - logits[ids.item()])
    assert max(gaps) <= tie and np.count_nonzero(gaps) <= 4
    assert len(talk.trace({"input_ids": ids})) <= 6 * 30 + 6


def example(script, *arguments, env=None):
    path = ROOT / "examples" / script
    return execute(sys.executable, path, *arguments, env=env, timeout=900).stdout


def test_the_examples_chat_and_generate():
    example("fetch_smollm2.py", "smol", env=environment("genai"))
    command("smol/model.onnx", "-o", "chat.kiln", "--state", "--next-token")
    answer = example("chat.py", "chat.kiln", "smol/tokenizer.json", "What is France's capital?")
    assert "Paris" in answer
    generate = Path(os.environ["KILN_EXAMPLES"], "generate")
    tokens = execute(generate, "chat.kiln", "3", *map(str, PROMPT[0])).stdout.split()
    logits = Reference(onnx.load("smol/model.onnx"), 1).run(PROMPT)
    assert len(tokens) == 3 and int(tokens[0]) == logits[0, -1].argmax()


def test_the_example_transcribes_a_stereo_file_of_another_rate():
    with wave.open(str(CLIP)) as clip, wave.open("clip.wav", "wb") as copy:
        copy.setparams((2, 2, 3 * clip.getframerate(), 0, "NONE", ""))
        copy.writeframes(np.frombuffer(clip.readframes(clip.getnframes()), "<i2").repeat(6))
    text = example("transcribe.py", from_optimum(WHISPER), "clip.wav", env=environment("optimum"))
    assert "leisure to consider how much" in text


def test_whisper_continues_from_its_first_decoders_state():
    folder = from_optimum(WHISPER)
    sound = np.random.default_rng(0).standard_normal((1, 1500, 384), np.float32)
    start = np.int64([[50258, 50259, 50359, 50363]])
    first = build(folder / "decoder_model.onnx").run(
        {"input_ids": start, "encoder_hidden_states": sound}
    )
    path = folder / "decoder_with_past_model.onnx"
    talk, reference = build(path, state=True).runner(448), Reference(onnx.load(path), 1)
    talk.write(as_past(first))
    reference.state, reference.mask = as_past(first), np.ones_like(start)
    ids = first["logits"][:, -1:].argmax(-1)
    for _ in range(5):
        ids = assert_same_logits(talk, reference, ids)
    talk.rewind(5), reference.rewind(5)
    assert_same_logits(talk, reference, ids)


def test_whispers_merged_decoder_serves_both_of_its_branches():
    path = from_optimum(WHISPER) / "decoder_model_merged.onnx"
    first = build(path, constants={"use_cache_branch": [False]})
    talk = build(path, constants={"use_cache_branch": [True]}, state=True).runner(448)
    session, sound = session_of(onnx.load(path)), {"encoder_hidden_states": normal(1, 1500, 384)}
    past = {name: normal(1, 6, 1500 * ("encoder" in name), 64) for name in talk.state}
    ids = np.int64([[50258, 50259, 50359]])
    talk.write(as_past(first.run(sound | past | {"input_ids": ids[:, :1]})))
    feeds = sound | past | {"input_ids": ids, "use_cache_branch": np.array([False])}
    (expected,) = session.run(["logits"], feeds)
    for at in (1, 2):
        actual = talk.run(sound | {"input_ids": ids[:, at : at + 1]})["logits"]
        np.testing.assert_allclose(actual[:, 0], expected[:, at], 0, 1e-3)


def test_whispers_merged_decoder_takes_its_branch_at_each_run():
    model = onnx.load(from_optimum(WHISPER) / "decoder_model_merged.onnx")
    built, session = build(model), session_of(model)
    feeds = {"input_ids": np.int64([[50258, 50259]]), "encoder_hidden_states": normal(1, 1500, 384)}
    names = [name for name in built.inputs if "past" in name]
    for uses_cache in (False, True):
        past = {name: normal(1, 6, 1500 if "encoder" in name else 3, 64) for name in names}
        feeds |= past | {"use_cache_branch": np.array([uses_cache])}
        expected = session.run(["logits", "present.3.decoder.key"], feeds)
        actual = built.run(feeds)
        np.testing.assert_allclose(actual["logits"], expected[0], 0, 1e-3)
        np.testing.assert_allclose(actual["present.3.decoder.key"], expected[1], 0, 1e-3)
