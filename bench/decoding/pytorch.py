"""A decoder in PyTorch with 4-bit weights, compiled and replayed as a CUDA graph."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from .shapes import Shape
from .timing import PROMPT, TOKENS, timed

BLOCK = 32


def random(*shape: int) -> Any:
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


def linear(inputs: int, outputs: int) -> Callable[[Any], Any]:
    codes = torch.randint(256, (outputs, inputs // 2), device="cuda", dtype=torch.uint8)
    packed = torch._convert_weight_to_int4pack(codes, 8)
    scales_and_zeros = random(inputs // BLOCK, outputs, 2) * (0.2 / inputs**0.5)
    return lambda x: torch._weight_int4pack_mm(x, packed, BLOCK, scales_and_zeros)


def normed(x: Any) -> Any:
    return functional.rms_norm(x, x.shape[-1:])


def new_layer(shape: Shape) -> Callable[..., Any]:
    heads, shared, head, width = shape.heads, shape.shared_heads, shape.head, shape.width
    qkv, out = linear(width, (heads + 2 * shared) * head), linear(width, width)
    up, down = linear(width, 2 * shape.inner), linear(shape.inner, width)
    keys, values = (random(shared, PROMPT, head) for _ in range(2))

    def layer(x: Any, position: Any, turns: Any, mask: Any) -> Any:
        turned, value = qkv(normed(x)).view(-1, head).split([heads + shared, shared])
        (low, high), (cos, sin) = turned.chunk(2, -1), turns
        turned = torch.cat([low * cos - high * sin, high * cos + low * sin], -1)
        keys[:, position], values[:, position] = turned[heads:, None], value[:, None]
        queries = turned[:heads].view(1, shared, -1, head)
        seen = functional.scaled_dot_product_attention(queries, keys[None], values[None], mask)
        x = x + out(seen.reshape(1, width))
        gate, other = up(normed(x)).chunk(2, -1)
        return x + down(functional.silu(gate) * other)

    return layer


def decoding_rate(shape: Shape) -> float:
    import torch._inductor.config

    torch._inductor.config.coordinate_descent_tuning = True
    layers, last = [new_layer(shape) for _ in range(shape.layers)], linear(shape.width, shape.words)
    table, angles = random(shape.words, shape.width), random(PROMPT, shape.head // 2)
    places = torch.arange(PROMPT, device="cuda")

    def step(token: Any, position: Any) -> Any:
        x, angle, mask = table[token], angles[position], (places <= position).view(1, 1, 1, -1)
        for layer in layers:
            x = layer(x, position, (angle.cos(), angle.sin()), mask)
        return last(normed(x)).argmax(-1)

    compiled, graph, inputs = torch.compile(step), torch.cuda.CUDAGraph(), (places[:1], places[-1:])
    with torch.no_grad():
        for _ in range(3):
            compiled(*inputs)
        with torch.cuda.graph(graph):
            token = compiled(*inputs)

    def replay() -> None:
        graph.replay()
        token.item()

    return max(TOKENS / sum(timed(replay) for _ in range(TOKENS)) for _ in range(4))


def copy_bandwidth() -> float:
    """In bytes a second, read and written."""
    source, target = (torch.empty(1 << 30, device="cuda", dtype=torch.uint8) for _ in range(2))

    def copy() -> None:
        for _ in range(10):
            target.copy_(source)
        torch.cuda.synchronize()

    return 20 * (1 << 30) / min(timed(copy) for _ in range(3))
