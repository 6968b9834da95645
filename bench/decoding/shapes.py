"""Decoders of well-known shapes, with random weights in 4 bits."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from examples.llama_onnx import BLOCK, Array, write


class Shape(NamedTuple):
    layers: int
    width: int
    inner: int
    heads: int
    shared_heads: int
    words: int
    is_tied: bool = True

    @property
    def head(self) -> int:
        return self.width // self.heads

    @property
    def read_bytes(self) -> float:
        """Of the weights that each token reads, with f16 scales."""
        columns = 2 * self.width + 2 * self.shared_heads * self.head + 3 * self.inner
        return (self.layers * columns + self.words) * self.width * (1 / 2 + 2 / BLOCK)

    def config(self) -> dict[str, Any]:
        return {
            "num_hidden_layers": self.layers,
            "hidden_size": self.width,
            "intermediate_size": self.inner,
            "num_attention_heads": self.heads,
            "num_key_value_heads": self.shared_heads,
            "vocab_size": self.words,
            "tie_word_embeddings": self.is_tied,
            "max_position_embeddings": 16384,
            "rope_theta": 500000.0,
            "rms_norm_eps": 1e-5,
        }


SHAPES = {
    "135m": Shape(30, 576, 1536, 9, 3, 49152),
    "1b": Shape(16, 2048, 8192, 32, 8, 128256),
    "8b": Shape(32, 4096, 14336, 32, 8, 128256, is_tied=False),
}


def write_random(path: Path, shape: Shape, dtype: type) -> None:
    rng = np.random.Generator(np.random.SFC64(0))

    def matrices(_: list[str], size: tuple[int, int]) -> tuple[Array, Array]:
        """Scales of both signs keep the mean at 0."""
        blocks = (size[0], size[1] // BLOCK)
        codes = rng.bit_generator.random_raw((*blocks, 2)).view(np.uint8)
        return codes, (np.array([-0.2, 0.2]) / size[1] ** 0.5).astype(dtype)[codes[..., 0] & 1]

    write(path, shape.config(), dtype, matrices, lambda _: rng.uniform(0.5, 1.5, shape.width))
