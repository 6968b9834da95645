"""Finds the lines of a text file that are nearest in meaning to a question, with MiniLM.

pip install huggingface_hub 'tokenizers >= 1'
python search.py notes.txt "how do I feed a cat?"
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Padding, Tokenizer, Truncation

import kiln.onnx

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
BATCH, MOST_TOKENS, BEST = 32, 256, 5


def embed(
    model: kiln.onnx.Model, tokenizer: CompiledTokenizer, lines: list[str]
) -> NDArray[np.float32]:
    """A unit vector for each line. Each batch is as long as its longest line, and none compiles."""
    vectors = []
    for start in range(0, len(lines), BATCH):
        encoded = tokenizer.encode_batch(
            lines[start : start + BATCH], padding=Padding(), truncation=Truncation(MOST_TOKENS)
        )
        ids = np.array([each.ids for each in encoded])
        mask = np.array([each.attention_mask for each in encoded])
        feeds = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (model.run(feeds)["last_hidden_state"] * mask[..., None]).sum(1)
        vectors.append(sums / np.linalg.norm(sums, axis=1, keepdims=True))
    return np.concatenate(vectors, dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, help="UTF-8 text, with a sentence on each line")
    parser.add_argument("question")
    arguments = parser.parse_args()
    try:
        text = arguments.file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        sys.exit(f"cannot read {arguments.file}: {error}")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines:
        sys.exit(f"{arguments.file} has no text")

    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    model = kiln.onnx.build(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    scores = embed(model, tokenizer, lines) @ embed(model, tokenizer, [arguments.question])[0]
    for at in np.argsort(-scores)[:BEST]:
        print(f"{scores[at]:6.3f}  {lines[at]}")


if __name__ == "__main__":
    main()
