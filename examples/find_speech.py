"""Prints when someone speaks in a WAV file of 16-bit samples, with silero's voice detector.

pip install --no-deps --target silero silero-vad
python find_speech.py silero/silero_vad/data/silero_vad.onnx SOUND.wav
"""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from transcribe import RATE, sound_or_exit

import kiln.onnx

PIECE, OVERLAP = 512, 64
# Speech starts above one chance, and ends after some pieces below another.
STARTS, ENDS, QUIET_PIECES = 0.5, 0.35, 8


def chances(model: str, sound: Any) -> Iterator[float]:
    """The runner holds the LSTM's state on the device, from each piece to the next."""
    dims = {"input:0": 1, "state:1": 1}
    listener = kiln.onnx.build(model, state={"state": "stateN"}, dims=dims).runner()
    padded = np.pad(sound, (OVERLAP, -len(sound) % PIECE))
    for start in range(0, len(sound), PIECE):
        piece = padded[None, start : start + OVERLAP + PIECE]
        yield listener.run({"input": piece, "sr": RATE})["output"].item()


def spans(chances: Iterable[float]) -> Iterator[tuple[int, int]]:
    start, end = None, 0
    for at, chance in enumerate(chances):
        if chance >= (STARTS if start is None else ENDS):
            start, end = at if start is None else start, at + 1
        elif start is not None and at - end >= QUIET_PIECES:
            yield start, end
            start = None
    if start is not None:
        yield start, end


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for start, end in spans(chances(sys.argv[1], sound_or_exit(sys.argv[2]))):
        print(f"{start * PIECE / RATE:.2f} s to {end * PIECE / RATE:.2f} s")
