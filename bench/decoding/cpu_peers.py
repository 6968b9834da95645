"""ONNX Runtime GenAI and llama.cpp, on as many threads as there are cores."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from .exports import TOOLS
from .shapes import Shape
from .timing import PROMPT, TOKENS, Rates, prompt_of, timed

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.path.append(str(TOOLS / "genai" / "files"))

THREADS = len(os.sched_getaffinity(0))


class GenAi:
    def __init__(self, folder: Path) -> None:
        import onnxruntime_genai

        self._genai, config = onnxruntime_genai, onnxruntime_genai.Config(str(folder))
        options = {"session_options": {"intra_op_num_threads": THREADS}}
        config.overlay(json.dumps({"model": {"decoder": options}}))
        self._model = onnxruntime_genai.Model(config)

    def rates(self) -> Rates:
        params, length = self._genai.GeneratorParams(self._model), PROMPT + 2 * TOKENS
        params.set_search_options(max_length=length, min_length=length, do_sample=False)
        generator = self._genai.Generator(self._model, params)

        def step() -> None:
            generator.generate_next_token()
            generator.get_next_tokens()

        prompt = timed(lambda: generator.append_tokens(prompt_of(PROMPT)[0])) + timed(step)
        return Rates(PROMPT / prompt, TOKENS / sum(timed(step) for _ in range(TOKENS)))


def write_gguf(path: Path, shape: Shape) -> None:
    """Random weights, all of them Q4_0, which is the same 4 bits in blocks of 32."""
    import gguf

    writer, rng, keys = gguf.GGUFWriter(path, "llama"), np.random.default_rng(0), shape.shared_heads
    width, inner = shape.width, shape.inner
    writer.add_tokenizer_model("no_vocab")
    writer.add_vocab_size(shape.words)
    writer.add_context_length(8192)
    writer.add_block_count(shape.layers)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(keys)
    writer.add_layer_norm_rms_eps(1e-5)
    layer = {"attn_q": (width, width), "attn_output": (width, width), "ffn_down": (width, inner)}
    layer |= dict.fromkeys(["attn_k", "attn_v"], (keys * shape.head, width))
    layer |= dict.fromkeys(["ffn_gate", "ffn_up"], (inner, width))
    matrices = {f"blk.{at}.{name}": layer[name] for at in range(shape.layers) for name in layer}
    kind = gguf.GGMLQuantizationType.Q4_0
    for name, (rows, columns) in (matrices | {"token_embd": (shape.words, width)}).items():
        floats = rng.standard_normal((rows, columns), np.float32) / columns**0.5
        writer.add_tensor(f"{name}.weight", gguf.quantize(floats, kind), raw_dtype=kind)
    norms = [f"blk.{at}.{each}_norm" for at in range(shape.layers) for each in ("attn", "ffn")]
    for name in [*norms, "output_norm"]:
        writer.add_tensor(f"{name}.weight", np.ones(width, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def llama_rates(model: Path) -> Rates:
    """Debian's build, through its own loader. It finds its back ends in the working folder."""
    root = TOOLS / "llama" / "usr"
    libraries = root / "lib" / "x86_64-linux-gnu"
    loader = [
        libraries / "ld-linux-x86-64.so.2",
        "--library-path",
        f"{libraries}:{libraries}/llama",
    ]

    def rate(*test: object) -> float:
        options = ["-m", model.resolve(), "-t", THREADS, "-r", 1, "-o", "json", *test]
        command = list(map(str, [*loader, root / "bin" / "llama-bench", *options]))
        folder = next((libraries / "ggml").glob("backends*"))
        results: Any = subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL)
        return float(json.loads(results)[0]["avg_ts"])

    return Rates(rate("-p", PROMPT, "-n", 0), rate("-p", 0, "-n", TOKENS, "-d", PROMPT))
