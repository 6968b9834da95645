"""MiniLM-L6 in PyTorch, spelt as its published export is."""

import math
from typing import Any

import torch
from torch import nn

WIDTH, HEADS, LAYERS, WORDS, PLACES = 384, 12, 6, 30522, 512


class Layer(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH, 1e-12) for _ in range(2))

    def forward(self, x: Any, mask: Any) -> Any:
        q, k, v = (
            part(x).view(x.shape[0], x.shape[1], HEADS, WIDTH // HEADS).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        if torch.onnx.is_in_onnx_export():
            mixed = (q @ k.transpose(-1, -2) / math.sqrt(WIDTH // HEADS) + mask).softmax(-1) @ v
        else:  # As a peer, PyTorch gets its fused kernel.
            mixed = nn.functional.scaled_dot_product_attention(q, k, v, mask)
        x = self.norms[0](self.out(mixed.transpose(1, 2).flatten(2)) + x)
        return self.norms[1](self.down(nn.functional.gelu(self.up(x))) + x)


class MiniLm(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.words, self.kinds, self.places = (nn.Embedding(n, WIDTH) for n in (WORDS, 2, PLACES))
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.register_buffer("positions", torch.arange(PLACES)[None])

    def forward(self, ids: Any, mask: Any, kinds: Any) -> Any:
        x = self.words(ids) + self.kinds(kinds) + self.places(self.positions[:, : ids.shape[1]])
        x = self.norm(x)
        hidden = (1 - mask[:, None, None].to(x.dtype)) * torch.finfo(x.dtype).min
        for layer in self.layers:
            x = layer(x, hidden)
        return x
