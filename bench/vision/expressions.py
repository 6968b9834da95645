"""The workloads as plain PyTorch functions of their inputs, for eager runs and the compiler."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from ..arrays import Array
from . import settings as s

Function = Callable[..., Array]


def planes(pixels: Array) -> Array:
    return pixels.permute(0, 3, 1, 2)


def dense(x: Array, dtype: Any) -> Array:
    return x.to(dtype, memory_format=torch.contiguous_format).contiguous()


def as_bytes(x: Array) -> Array:
    """For values that cannot leave a byte's range."""
    return dense(x.round(), torch.uint8)


def pixels(x: Array) -> Array:
    return as_bytes(x.permute(0, 2, 3, 1))


def from_nv12(place: Any, real: Any) -> Function:
    """Gives unrounded RGB as [batch, 3, height, width]."""
    offsets = [-16 * s.FROM_Y - 128 * (u + v) for u, v in zip(s.FROM_U, s.FROM_V, strict=True)]
    table = torch.tensor([s.FROM_U, s.FROM_V, offsets], dtype=real, device=place)
    from_u, from_v, offset = (row.view(3, 1, 1, 1, 1).clone() for row in table)

    def convert(frames: Array) -> Array:
        rows = frames.unflatten(1, (s.HEIGHT * 3 // 2, -1))[..., : s.WIDTH]
        luma = rows[:, : s.HEIGHT].view(-1, 1, s.HEIGHT // 2, 2, s.WIDTH // 2, 2)
        chroma = rows[:, s.HEIGHT :].view(-1, 1, s.HEIGHT // 2, 1, s.WIDTH // 2, 2)
        colour = offset.addcmul(chroma[..., :1], from_u).addcmul(chroma[..., 1:], from_v)
        return colour.add(luma, alpha=s.FROM_Y).clamp(0, 255).reshape(-1, 3, s.HEIGHT, s.WIDTH)

    return convert


def normaliser(place: Any) -> Function:
    scale = 1 / torch.tensor(s.DEVIATION, device=place).view(3, 1, 1)
    offset = -scale * torch.tensor(s.MEAN, device=place).view(3, 1, 1)
    return lambda x: dense(offset.addcmul(x, scale), torch.float16)


def grid_maker(place: Any, size: tuple[int, int]) -> Function:
    """From matrices of pixel positions to grid_sample's [..., height, width, 2]."""
    y = torch.arange(size[0], dtype=torch.float32, device=place).view(-1, 1, 1)
    x = torch.arange(size[1], dtype=torch.float32, device=place).view(-1, 1)
    scale = 2 / (torch.tensor([[s.WIDTH], [s.HEIGHT]], device=place) - 1)

    def grid(matrices: Array) -> Array:
        m = (matrices * scale)[..., None, None, :, :]
        return (m[..., 2] - 1).addcmul(m[..., 1], y).addcmul(m[..., 0], x).contiguous()

    return grid


def sampled(images: Array, grid: Array) -> Array:
    return pixels(functional.grid_sample(planes(images).float(), grid, align_corners=True))


def shifted_sum(x: Array, axis: int, weights: tuple[float, ...]) -> Array:
    count = x.shape[axis] - len(weights) + 1
    total = x.narrow(axis, 0, count) * weights[0]
    for k, weight in enumerate(weights[1:], 1):
        total = total.add(x.narrow(axis, k, count), alpha=weight) if weight else total
    return total


def correlated(x: Array, vertical: tuple[float, ...], horizontal: tuple[float, ...]) -> Array:
    return shifted_sum(shifted_sum(x, -2, vertical), -1, horizontal)


def expression(name: str, inputs: list[Array], real: Any = torch.float32) -> Function | None:
    """Constants are made here, once. `real` is the type that images are computed in."""
    place = inputs[0].device
    convert, normalise = from_nv12(place, real), normaliser(place)
    crop_grid = grid_maker(place, s.CROP)

    def resized(images: Array, size: Any, mode: str, antialias: bool = False) -> Array:
        return functional.interpolate(planes(images).to(real), size, mode=mode, antialias=antialias)

    def letterbox(frames: Array) -> Array:
        fitted = functional.interpolate(convert(frames), (s.FIT_HEIGHT, s.SIDE), mode="bilinear")
        boxed = functional.pad(fitted, (0, 0, s.MARGIN, s.MARGIN), value=s.FILL)
        return dense(boxed / 255, torch.float16)

    def crops(frames: Array, matrices: Array) -> Array:
        return sampled(frames[:, 0], crop_grid(matrices).flatten(1, 2)).unflatten(1, (s.CROPS, -1))

    def blur(images: Array, *_: Array) -> Array:
        wide = functional.pad(planes(images).to(real), (2, 2, 2, 2), mode="reflect")
        return pixels(correlated(wide, s.GAUSSIAN, s.GAUSSIAN))

    def sobel(grey: Array) -> Array:
        wide = functional.pad(grey.to(real), (1, 1, 1, 1), mode="reflect")
        dx, dy = correlated(wide, (1, 2, 1), (-1, 0, 1)), correlated(wide, (-1, 0, 1), (1, 2, 1))
        return as_bytes(torch.hypot(dx, dy).clamp(max=255))

    if name == "rotate":
        grid = grid_maker(place, (s.HEIGHT, s.WIDTH))(inputs[1])
        return lambda images, _: sampled(images, grid.expand(len(images), -1, -1, -1))
    functions: dict[str, Function] = {
        "letterbox": letterbox,
        "classify_in": lambda x: normalise(resized(x, s.CLASSIFIER_SIDE, "bilinear", True)),
        "crops": crops,
        "nv12_rgb": lambda frames: pixels(convert(frames)),
        "shrink": lambda x: pixels(resized(x, s.SHRUNK, "bilinear")),
        "enlarge": lambda x: pixels(resized(x, s.ENLARGED, "bicubic").clamp(0, 255)),
        "blur": blur,
        "sobel": sobel,
        "lookup": lambda table, images: table[images.int()],
        "embed": lambda table, tokens: functional.embedding(tokens, table),
        "cumsum": lambda x: x.cumsum(-1, dtype=torch.int32),
        "top_k": lambda x: x.topk(s.TOP),
    }
    return functions.get(name)
