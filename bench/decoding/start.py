"""In a new process: the seconds to a first token, and those to read and upload the same file."""

import sys
import time

import numpy as np

import kiln

bundle, device = sys.argv[1], sys.argv[2] or None
context, start = kiln.Context(device=device), time.perf_counter()
context.load(bundle)
kiln.Runner(context).run({"input_ids": np.arange(16)[None]})
first_token = time.perf_counter()
context.tensor(np.fromfile(bundle, np.uint8), copy=True)
context.finish()
print(first_token - start, time.perf_counter() - first_token)
