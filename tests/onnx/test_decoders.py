"""optimum's exports of real decoders, with a runner's state. These download from the model hub."""

import os
import sys

import numpy as np
import onnx
import pytest
from decoders import Reference, as_past, assert_same_logits
from harness import ROOT, execute
from models import build

TOOLS = ROOT / "cache" / "tools"
TEXT = "text-generation-with-past"


def exported(name, task):
    folder = TOOLS / "exports" / name.replace("/", "--")
    if not folder.exists():
        # optimum needs older releases of some packages than the other tests have.
        env = {"HF_HOME": str(TOOLS / "hub"), "PYTHONPATH": str(TOOLS / "optimum" / "files")}
        export = "-m", "optimum.exporters.onnx", "--model", name, "--task", task
        execute(sys.executable, *export, f"{folder}.part", env=env, timeout=1800)
        os.rename(f"{folder}.part", folder)
    return folder


@pytest.mark.parametrize(
    "name, f16",
    [
        ("HuggingFaceTB/SmolLM2-135M-Instruct", False),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", True),
        ("openai-community/gpt2", False),
    ],
)
def test_a_language_model_gives_onnx_runtimes_logits(name, f16):
    path, share = exported(name, TEXT) / "model.onnx", 2e-2 if f16 else 1e-4
    talk, reference = build(path, state=True, f16=f16).runner(64), Reference(onnx.load(path), 2)
    assert {each.kind for each in talk.state.values()} == {"cache"}
    ids = np.int64([[0, 0, 0, 504, 3575, 282], [464, 2068, 7586, 21831, 18045, 625]])
    ids = assert_same_logits(talk, reference, ids, np.int64(ids > 0), share)
    for _ in range(4):
        ids = assert_same_logits(talk, reference, ids, share=share)
    talk.rewind(7), reference.rewind(7)
    assert_same_logits(talk, reference, np.repeat(ids, 3, 1), share=share)


def test_whisper_continues_from_its_first_decoders_state():
    folder = exported("openai/whisper-tiny", "automatic-speech-recognition-with-past")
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
