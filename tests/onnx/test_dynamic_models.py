"""Real models that branch, recur or compute their sizes. These download from the model hub."""

import re
import sys
import wave
from importlib import metadata

import numpy as np
import onnx
import pytest
from harness import ROOT, execute, require
from models import assert_agrees, build, session_of, waits
from onnx.helper import make_empty_tensor_value_info, make_tensor_value_info

from bench.decoding.exports import CLIP, TOOLS
from bench.models.dynamic_set import DYNAMIC, dynamic_file, noise, streams

SILERO = metadata.distribution("silero-vad").locate_file("silero_vad/data")
# Kokoro's tensors: each id's duration, the pitch, and the spectrum of the tone at that pitch.
DURATIONS = "/encoder/predictor/ReduceSum_output_0"
PITCH, SPECTRUM = (
    f"/decoder/decoder/generator/{name}_output_0" for name in ("f0_upsamp/Resize", "Concat_3")
)


def load(name, *exposed):
    folder = TOOLS / "exports"
    folder.mkdir(exist_ok=True)
    model = onnx.load(dynamic_file(name, folder))
    model.graph.output.extend(map(make_empty_tensor_value_info, exposed))
    return model


def share(actual, expected):
    assert actual.shape == expected.shape
    return abs(actual - expected).max() / np.ptp(expected)


@pytest.mark.parametrize("file", ["silero_vad", "silero_vad_16k_op15"])
def test_silero_agrees_at_each_rate(file):
    runs = [streams(3), streams(7)]
    if "16k" not in file:
        runs.append(streams(2) | {"input": noise(2, 288), "sr": np.array(8000)})
    assert waits(assert_agrees(onnx.load(SILERO / f"{file}.onnx"), *runs), runs[0]) == 0


@pytest.mark.parametrize("name, lengths", [("silero_sequence", (2, 70)), ("piper", (9, 60))])
def test_it_agrees_at_two_lengths(name, lengths):
    runs = list(map(DYNAMIC[name].feeds, lengths))
    assert waits(assert_agrees(load(name), *runs), runs[0]) == (name == "piper")


def test_kokoro_agrees_on_both_sides_of_its_phases():
    """Those of silent bins are rounding errors, so ONNX Runtime's own levels differ in them."""
    model, feeds = load("kokoro", DURATIONS, PITCH, SPECTRUM), DYNAMIC["kokoro"].feeds(12)
    built, expected = build(model), session_of(model).run(None, feeds)
    _, durations, pitch, spectrum = built.run(feeds).values()
    assert max(share(durations, expected[1]), share(pitch, expected[2])) < 1e-4
    assert share(spectrum[:, :11], expected[3][:, :11]) < 1e-2
    assert np.mean(abs(spectrum - expected[3])[:, 11:13] > 0.1) < 0.02
    assert waits(built, feeds) == 1
    next(node for node in model.graph.node if SPECTRUM in node.output).output[0] = "unread"
    model.graph.input.append(make_tensor_value_info(SPECTRUM, 1, [1, 22, "frames"]))
    del model.graph.output[1:]
    assert share(build(model).run(feeds | {SPECTRUM: expected[3]})["waveform"], expected[0]) < 1e-3


def test_quantised_kokoro_is_as_near_its_original_as_onnx_runtime():
    exact, model = (load(name, DURATIONS) for name in ("kokoro", "kokoro_quantised"))
    built, sessions, errors = build(model), list(map(session_of, (exact, model))), []
    for feeds in map(DYNAMIC["kokoro"].feeds, range(10, 16)):
        (_, truth), (speech, other) = (each.run(None, feeds) for each in sessions)
        sound, own = built.run(feeds).values()
        errors.append([np.linalg.norm(each - truth) for each in (own, other)])
        assert sound.size == 600 * np.maximum(own.round(), 1).sum()
        assert 0.5 < np.quantile(abs(sound), 0.8) / np.quantile(abs(speech), 0.8) < 2
    own, other = np.mean(errors, 0)
    assert own < 1.3 * other and waits(built, feeds) == 1


def test_ssdlite_finds_onnx_runtimes_boxes():
    model = load("ssdlite")
    built, session = build(model), session_of(model)
    for feeds in map(DYNAMIC["ssdlite"].feeds, (240, 333)):
        own, other = map(
            np.column_stack, (list(built.run(feeds).values()), session.run(None, feeds))
        )
        assert own.shape == other.shape and share(own[:, 4], other[:, 4]) < 1e-3
        # Boxes of nearly one score may change places, and so may the last that are kept.
        assert np.mean(abs(own[:, None] - other).max(2).min(1) < 0.05) > 0.98


def speech_in(path):
    script = ROOT / "examples" / "find_speech.py"
    printed = execute(sys.executable, script, SILERO / "silero_vad.onnx", path).stdout
    return np.float32(re.findall(r"[\d.]+", printed)).reshape(-1, 2)


def test_the_example_finds_speech_between_silences():
    with wave.open(str(CLIP)) as clip, wave.open("clip.wav", "wb") as copy:
        copy.setparams(clip.getparams())
        seconds, silence = clip.getnframes() / 16_000, bytes(2 * 2 * 16_000)
        copy.writeframes(2 * (silence + clip.readframes(clip.getnframes())))
    found = speech_in("clip.wav")
    expected = [[2, 2 + seconds], [4 + seconds, 4 + 2 * seconds]]
    np.testing.assert_allclose(found, expected, atol=0.5)


def test_the_example_speaks():
    require("espeak-ng")
    script, text = ROOT / "examples" / "speak.py", "-v The kiln is hot, so keep the door shut."
    execute(sys.executable, script, text, "said.wav", timeout=900)
    assert 1.5 < np.diff(speech_in("said.wav")).sum() < 5
