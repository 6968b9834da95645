"""Whisper on one clip, from its features to its last token, beside ONNX Runtime."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from examples.transcribe import START, Whisper

from ..models.peers import host_options
from ..models.timing import medians_in_turn
from .exports import CLIP, WHISPER, environment, from_optimum

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

PREPARE = """
import json, sys, numpy, transformers
from examples.transcribe import RATE, read_sound
processor = transformers.WhisperProcessor.from_pretrained(sys.argv[1])
sound = processor(read_sound(sys.argv[2]), sampling_rate=RATE, return_tensors="np")
numpy.save(sys.argv[3], sound.input_features)
print(json.dumps(processor.tokenizer.convert_tokens_to_ids(sys.argv[4:])))
"""


class OrtWhisper:
    def __init__(self, folder: Path) -> None:
        options = host_options()
        names = "encoder_model", "decoder_model", "decoder_with_past_model"
        self.encoder, self.first, self.later = (
            onnxruntime.InferenceSession(folder / f"{name}.onnx", options) for name in names
        )

    def tokens(self, features: Any, start: list[int], end: int) -> list[int]:
        (sound,) = self.encoder.run(None, {"input_features": features})
        session, state, tokens = self.first, {}, [start]
        feeds = {"input_ids": np.array([start]), "encoder_hidden_states": sound}
        while tokens[-1] != [end]:
            logits, *caches = session.run(None, feeds)
            for output, cache in zip(session.get_outputs()[1:], caches, strict=True):
                state[output.name.replace("present", "past_key_values")] = cache
            tokens.append([int(logits[0, -1].argmax())])
            session, feeds = self.later, state | {"input_ids": np.array(tokens[-1:])}
        return [token for (token,) in tokens[1:-1]]


def seconds_and_peers(folder: Path, device: str) -> tuple[float, float, bool]:
    """Kiln's, ONNX Runtime's, and whether their tokens agree."""
    model, saved = from_optimum(WHISPER), folder / "features.npy"
    command = [sys.executable, "-c", PREPARE, model, CLIP, saved, *START, "<|endoftext|>"]
    *start, end = json.loads(
        subprocess.check_output(list(map(str, command)), env=environment("optimum"))
    )
    own, peer, clip = (
        Whisper(model, device=device or None),
        OrtWhisper(model),
        (np.load(saved), start, end),
    )
    seconds = medians_in_turn([lambda: list(own.tokens(*clip)), lambda: peer.tokens(*clip)])
    return seconds[0], seconds[1], list(own.tokens(*clip)) == peer.tokens(*clip)
