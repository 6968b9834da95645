"""Downloads SmolLM2-135M-Instruct, and writes model.onnx in 4 bits and tokenizer.json to a folder.

python fetch_smollm2.py FOLDER
"""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from llama_onnx import Array, in_four_bits, write
from safetensors.numpy import load_file

fetch = partial(hf_hub_download, "HuggingFaceTB/SmolLM2-135M-Instruct")
weights = load_file(fetch("model.safetensors"))


def in_f32(name: str) -> Array:
    return weights[name].astype(np.float32)


def matrices(names: list[str], _: tuple[int, int]) -> tuple[Array, Array]:
    return in_four_bits(np.vstack([in_f32(name) for name in names]))


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
config = json.loads(Path(fetch("config.json")).read_bytes())
write(folder / "model.onnx", config, np.float32, matrices, in_f32)
shutil.copyfile(fetch("tokenizer.json"), folder / "tokenizer.json")
