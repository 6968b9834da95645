"""Writes weights as a safetensors file. The library of that name would copy each array that is
not contiguous, and hold all of those copies at once."""

import json
from collections.abc import Iterator, Mapping
from itertools import accumulate

import numpy as np

from .graph.large_arrays import MAPPED_FILES, blocks
from .graph.types import DTYPES, Array

ALIGNMENT = 8
TYPE_NAMES = {dtype: name.upper() for name, dtype in DTYPES.items()}


def header(weights: Mapping[str, Array]) -> bytes:
    ends = accumulate(array.nbytes for array in weights.values())
    entries = {
        name: {
            "dtype": TYPE_NAMES[array.dtype],
            "shape": array.shape,
            "data_offsets": [end - array.nbytes, end],
        }
        for (name, array), end in zip(weights.items(), ends, strict=True)
    }
    text = json.dumps(entries, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    return len(text).to_bytes(8, "little") + text


def file_parts(weights: Mapping[str, Array]) -> Iterator[bytes | memoryview]:
    """A part lasts only until the next. The widest types go first, so that all are aligned."""
    ordered = dict(sorted(weights.items(), key=lambda pair: -pair[1].itemsize))
    yield header(ordered)
    for array in ordered.values():
        for block in blocks(array.view(f"u{array.itemsize}"), order="C"):
            yield np.ascontiguousarray(block).data
        MAPPED_FILES.note_read(array.nbytes)
