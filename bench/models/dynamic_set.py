"""The models that branch, recur or compute their own sizes, and their inputs."""

import shutil
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

import numpy as np

from .catalog import Feeds

PIPER = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
# silero takes 512 samples at a time, after the last 64 of the piece before.
PIECE = 576


def noise(*shape: int) -> np.typing.NDArray[np.float32]:
    return np.random.default_rng(shape).standard_normal(shape, np.float32) / 10


def from_hub(repository: str, file: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repository, file), path)


def from_silero(file: str, path: Path) -> None:
    located = metadata.distribution("silero-vad").locate_file(f"silero_vad/data/{file}.onnx")
    shutil.copyfile(str(located), path)


def export_ssdlite(path: Path) -> None:
    """With seeded random weights, and batch-norm statistics from a random batch."""
    import torch
    from torchvision.models.detection import ssdlite320_mobilenet_v3_large

    torch.manual_seed(0)
    model = ssdlite320_mobilenet_v3_large(weights_backbone=None)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        model.head(list(model.backbone(2 * torch.rand(8, 3, 320, 320) - 1).values()))
        torch.onnx.export(
            model.eval(),
            ([torch.rand(3, 320, 320)],),
            str(path),
            input_names=["picture"],
            output_names=["boxes", "scores", "labels"],
            dynamic_axes={"picture": {1: "height", 2: "width"}},
            dynamo=False,
        )


def streams(count: int) -> Feeds:
    return {"input": noise(count, PIECE), "state": noise(2, count, 128), "sr": np.array(16_000)}


def pieces(count: int) -> Feeds:
    return {"input": noise(count, PIECE), "h": noise(1, 1, 128), "c": noise(1, 1, 128)}


def piper_phonemes(count: int) -> Feeds:
    """A pause follows each one. The first and the last scale set its noise to zero."""
    ids = np.zeros(count, np.int64)
    ids[2::2] = np.random.default_rng(count).integers(14, 39, len(ids[2::2]))
    ids[0], ids[-1] = 1, 2
    scales = np.array([0, 1, 0], np.float32)
    return {"input": ids[None], "input_lengths": np.array([count]), "scales": scales}


def kokoro_phonemes(count: int) -> Feeds:
    ids = np.pad(np.random.default_rng(count).integers(43, 69, count - 2), 1)
    return {"input_ids": ids[None], "style": noise(1, 256) / 4, "speed": np.ones(1, np.float32)}


def picture(height: int) -> Feeds:
    return {"picture": np.random.default_rng(height).random((3, height, height * 4 // 3), "f")}


@dataclass(frozen=True)
class Dynamic:
    fetch: Callable[[Path], None]
    feeds: Callable[[int], Feeds]
    unit: str
    lengths: tuple[int, int]
    """A short and a long one."""
    varies: bool = True
    output: int = 0
    """The one that is checked."""
    is_chaotic: bool = False
    """Rounding moves its phases, so only the spread of its values is checked."""


def kokoro(file: str) -> Dynamic:
    fetch = partial(from_hub, KOKORO, f"onnx/{file}.onnx")
    return Dynamic(fetch, kokoro_phonemes, "ids", (16, 100), is_chaotic=True)


DYNAMIC = {
    "silero": Dynamic(partial(from_silero, "silero_vad"), streams, "streams", (1, 64), False),
    "silero_sequence": Dynamic(
        partial(from_silero, "silero_vad_16k_sequence"), pieces, "pieces", (30, 2000)
    ),
    "piper": Dynamic(partial(from_hub, *PIPER), piper_phonemes, "ids", (40, 300)),
    "kokoro": kokoro("model"),
    "kokoro_quantised": kokoro("model_quantized"),
    "ssdlite": Dynamic(export_ssdlite, picture, "rows", (240, 1080), output=1),
}


def dynamic_file(name: str, folder: Path) -> Path:
    """A file that is in the folder already is used as it is."""
    path = folder / f"{name}.onnx"
    if not path.exists():
        DYNAMIC[name].fetch(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path
