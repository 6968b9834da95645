"""Transcribes English speech with Whisper. The WAV file has 16-bit samples, at any rate.

    optimum-cli export onnx --model openai/whisper-tiny \\
        --task automatic-speech-recognition-with-past whisper
    python transcribe.py whisper SOUND.wav
"""

import sys
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import kiln.onnx

RATE, CLIP_SECONDS, MOST_TOKENS = 16000, 30, 448
START = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


def read_sound(path: str | Path) -> Any:
    with wave.open(str(path)) as file:
        if file.getsampwidth() != 2:
            raise wave.Error(f"its samples have {8 * file.getsampwidth()} bits, not 16")
        frames = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        sound, rate = frames.reshape(-1, file.getnchannels()).mean(1) / 32768, file.getframerate()
    # Cutting or padding its spectrum resamples it.
    length = round(len(sound) * RATE / rate)
    if rate != RATE and length:
        sound = np.fft.irfft(np.fft.rfft(sound), length) * length / len(sound)
    return sound.astype(np.float32)


def sound_or_exit(path: str) -> Any:
    try:
        return read_sound(path)
    except (OSError, EOFError, wave.Error) as error:
        sys.exit(f"cannot read {path}: {str(error) or 'it is cut short'}")


class Whisper:
    def __init__(self, folder: Path, **options: Any) -> None:
        self.encoder = kiln.onnx.build(folder / "encoder_model.onnx", **options)
        self.first = kiln.onnx.build(folder / "decoder_model.onnx", next_token=True, **options)
        path = folder / "decoder_with_past_model.onnx"
        later = kiln.onnx.build(path, state=True, next_token=True, **options)
        self.talk = later.runner(MOST_TOKENS)

    def tokens(self, features: Any, start: list[int], end: int) -> Iterator[int]:
        """The first decoder gives the keys and values of the sound, which stay on the device."""
        sound = self.encoder.bind({"input_features": features})()
        feeds = {"input_ids": np.array([start]), "encoder_hidden_states": sound}
        results = self.first.bind(feeds)()
        found, names = dict(zip(self.first.outputs, results, strict=True)), self.talk.state
        self.talk.write({name: found[name.replace("past_key_values", "present")] for name in names})
        token = found["next_token"].numpy()
        while token.item() != end and self.talk.length < MOST_TOKENS:
            yield token.item()
            token = self.talk.run({"input_ids": token})["next_token"]


def main(folder: Path, path: str) -> None:
    from transformers import WhisperProcessor

    sound = sound_or_exit(path)
    processor, model = WhisperProcessor.from_pretrained(folder), Whisper(folder)
    start, end = processor.tokenizer.convert_tokens_to_ids(START), processor.tokenizer.eos_token_id
    for first in range(0, len(sound), RATE * CLIP_SECONDS):
        clip = sound[first : first + RATE * CLIP_SECONDS]
        features = processor(clip, sampling_rate=RATE, return_tensors="np").input_features
        tokens = list(model.tokens(features, start, end))
        print(processor.decode(tokens, skip_special_tokens=True).strip(), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
