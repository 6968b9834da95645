"""Speaks a sentence into a WAV file, with a piper voice. It needs the espeak-ng command.

    python speak.py "The kiln is hot." OUT.wav [VOICE.onnx]

With no voice it downloads one that was trained on the LJ Speech data set.
"""

import json
import subprocess
import sys
import unicodedata
import wave
from pathlib import Path
from typing import Any

import numpy as np

import kiln.onnx

REPOSITORY, VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def usual_voice() -> str:
    from huggingface_hub import hf_hub_download

    hf_hub_download(REPOSITORY, f"{VOICE}.json")
    return str(hf_hub_download(REPOSITORY, VOICE))


def phoneme_ids(text: str, settings: dict[str, Any]) -> list[int]:
    """espeak-ng gives a line for each clause. piper wants a pause after each phoneme."""
    command = ["espeak-ng", "-q", "--ipa", "-v", settings["espeak"]["voice"]]
    clauses = subprocess.check_output(command, input=text, encoding="utf-8").strip().splitlines()
    phonemes, ids = unicodedata.normalize("NFD", ", ".join(clauses)), settings["phoneme_id_map"]
    spoken = [each for phoneme in f"^{phonemes}." if phoneme in ids for each in (phoneme, "_")]
    return [number for each in (*spoken, "$") for number in ids[each]]


def main(text: str, path: str, voice: str = "") -> None:
    voice = voice or usual_voice()
    settings = json.loads(Path(f"{voice}.json").read_bytes())
    ids, usual = phoneme_ids(text, settings), settings["inference"]
    scales = [usual[name] for name in ("noise_scale", "length_scale", "noise_w")]
    # The model works out how long the sound is. The run waits once, to read that length.
    feeds = {"input": [ids], "input_lengths": [len(ids)], "scales": scales}
    sound = kiln.onnx.build(voice).run(feeds)["output"].ravel()
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, settings["audio"]["sample_rate"], 0, "NONE", ""))
        file.writeframes((32767 * np.clip(sound, -1, 1)).astype("<i2").tobytes())
        print(f"{path}: {len(sound) / file.getframerate():.1f} s")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (OSError, kiln.Error) as error:
        sys.exit(f"speak: {error}")
