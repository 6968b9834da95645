"""Streams a chat model's answer. Build the bundle with `kiln-onnx --state --next-token`.

python chat.py BUNDLE TOKENIZER.json QUESTION    # needs tokenizers 1
"""

import sys
import time

import numpy as np
from tokenizers import Tokenizer

import kiln

# SmolLM2's chat template.
PROMPT = (
    "<|im_start|>system\nYou are a helpful AI assistant.<|im_end|>\n"
    "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
)
MOST_TOKENS = 200

if len(sys.argv) != 4:
    sys.exit(__doc__)
tokenizer, start = Tokenizer.from_file(sys.argv[2]).compile(), time.perf_counter()
ids = np.array([tokenizer.encode(PROMPT.format(sys.argv[3])).ids])
talk = kiln.Runner(kiln.open(sys.argv[1]), capacity=ids.size + MOST_TOKENS)
stream, times = tokenizer.decode_stream(), []
for _ in range(MOST_TOKENS):
    ids = talk.run({"input_ids": ids}, temperature=0.2, top_k=50, top_p=0.9, seed=1)["next_token"]
    times.append(time.perf_counter())
    if ids.item() == tokenizer.token_to_id("<|im_end|>"):
        break
    print(stream.step(ids.item()) or "", end="", flush=True)
print(f"\n\nThe first token came {times[0] - start:.2f} s after the start.")
if len(times) > 1:
    print(f"The others came at {(len(times) - 1) / (times[-1] - times[0]):.0f} a second.")
