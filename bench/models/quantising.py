"""The quantised set, which ONNX Runtime's quantiser makes of the float models."""

import logging
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import onnx

from . import peers  # noqa: F401  It turns ONNX Runtime's telemetry off.
from .catalog import CASES, Case, feeds_for
from .sources import model_file

Quantiser = Callable[[Case, Path, Path], None]


def dynamically(_: Case, source: Path, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(source, path, per_channel=True)


def in_four_bits(_: Case, source: Path, path: Path) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantiser = MatMulNBitsQuantizer(onnx.load(source))
    quantiser.process()
    quantiser.model.save_model_to_file(str(path))


def statically(form: str, activations: str, case: Case, source: Path, path: Path) -> None:
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

    samples = iter([feeds_for(case, (8, *case.shapes[0][1:]))])
    reader = SimpleNamespace(get_next=lambda: next(samples, None))
    types = {"quant_format": QuantFormat[form], "activation_type": QuantType[activations]}
    quantize_static(source, path, reader, per_channel=True, **types)


# The quantiser's default is signed activations, and ONNX Runtime's own ops are fast on x86 only
# with unsigned ones.
QDQ = partial(statically, "QDQ", "QInt8")
QOPERATOR = partial(statically, "QOperator", "QUInt8")
QUANTISED: dict[str, tuple[Case, Quantiser]] = {
    "minilm_int8": (CASES["minilm"], dynamically),
    "minilm_q4": (CASES["minilm"], in_four_bits),
    "resnet18_qdq": (CASES["resnet18"], QDQ),
    "resnet18_qop": (CASES["resnet18"], QOPERATOR),
    "mobilenet_v2_qdq": (CASES["mobilenet_v2"], QDQ),
    "mobilenet_v2_qop": (CASES["mobilenet_v2"], QOPERATOR),
}


def quantised_file(name: str, folder: Path, downloads: bool) -> Path:
    """MiniLM in 8 bits is the published file, unless nothing may be downloaded."""
    case, quantise = QUANTISED[name]
    source = model_file(case, folder, downloads)
    path = source.with_stem(source.stem.replace(case.name, name))
    if path.exists():
        return path
    part = path.with_suffix(".part.onnx")
    if downloads and name == "minilm_int8":
        from huggingface_hub import hf_hub_download

        file = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
        shutil.copyfile(file, part)
    else:
        logging.disable(logging.WARNING)
        quantise(case, source, part)
    return part.replace(path)
