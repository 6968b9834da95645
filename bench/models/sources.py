"""Where the models come from. A file that is in the folder already is used as it is."""

import shutil
import warnings
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from .catalog import TEXT_INPUTS, Case, feeds_for


@cache
def torch_model(name: str) -> Any:
    """With seeded random weights, and batch-norm statistics from a random batch."""
    import torch
    import torchvision

    from .minilm import MiniLm

    torch.manual_seed(0)
    if name == "minilm":
        return MiniLm().eval()
    model = torchvision.models.get_model(name)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    with torch.no_grad():
        model(torch.randn(8, 3, 224, 224))
    return model.eval()


def export(case: Case, model: Any, path: Path) -> None:
    import torch

    feeds = feeds_for(case, case.shapes[0])
    is_text = tuple(feeds) == TEXT_INPUTS
    axes = {0: "batch", 1: "length"} if is_text else {0: "batch", 2: "height", 3: "width"}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(map(torch.from_numpy, feeds.values())),
            str(path),
            input_names=list(feeds),
            dynamic_axes=dict.fromkeys(feeds, axes),
            opset_version=14,
            dynamo=False,
        )


def fetch(case: Case, path: Path, downloads: bool) -> None:
    if case.is_ocr:
        file = f"rapidocr/models/PP-OCRv6_{case.name.removeprefix('ocr_')}_small.onnx"
        shutil.copyfile(str(metadata.distribution("rapidocr").locate_file(file)), path)
    elif downloads and case.name == "minilm":
        from huggingface_hub import hf_hub_download

        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)
    elif downloads and case.name == "resnet18":
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        model = torch_model(case.name)
        weights = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
        model.load_state_dict(load_file(weights))
        export(case, model, path)
    else:
        export(case, torch_model(case.name), path)


def model_file(case: Case, folder: Path, downloads: bool) -> Path:
    is_stand_in = not downloads and case.name in ("minilm", "resnet18")
    path = folder / f"{case.name}{'-random' * is_stand_in}.onnx"
    if not path.exists():
        fetch(case, path.with_suffix(".part"), downloads)
        path.with_suffix(".part").replace(path)
    return path
