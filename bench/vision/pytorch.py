"""PyTorch and torchvision, eager."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn import functional

from ..arrays import Array, torch_place
from ..peers.base import Form
from ..session import BenchError, Device
from . import settings as s
from .case import Item
from .detections import padded
from .expressions import as_bytes, expression, normaliser, pixels, planes

RESIZES = {"classify_in", "shrink", "enlarge"}
IN_HALVES = RESIZES | {"letterbox", "nv12_rgb", "blur", "sobel"}  # f16 is close enough for these.


def tensors(inputs: list[Array], device: Device) -> list[Array]:
    return [torch.as_tensor(x, device=torch_place(device)) for x in inputs]


def fetch(name: str, result: Array, index: int) -> Item:
    parts = [output[index] for output in (result if isinstance(result, tuple) else [result])]
    if not all(part.is_contiguous() for part in parts):
        raise BenchError("the result is a view")
    item = [part.cpu().numpy() for part in parts]
    if name == "histogram":  # Counts may have any type.
        return [item[0].astype("int32")]
    return list(padded(item[0])) if name == "detections" else item


def forms(name: str, inputs: list[Array], device: Device) -> Iterator[Form]:
    own = tensors(inputs, device)
    if device.is_cpu:
        reals = [] if name in RESIZES else [torch.float32]  # A CPU resizes bytes much faster.
    else:
        reals = [torch.float32, torch.float16] if name in IN_HALVES else [torch.float32]
    for real in reals:
        if function := expression(name, own, real):
            yield partial(function, *own)
    yield from tuned_forms(name, own)
    yield from torchvision_forms(name, own[0])


def tuned_forms(name: str, inputs: list[Array]) -> Iterator[Form]:
    x, place = inputs[0], inputs[0].device
    real = torch.float32 if place.type == "cpu" else torch.float16
    match name:
        case "blur":
            square = torch.outer(inputs[1], inputs[2]).to(real).repeat(3, 1, 1, 1)

            def blur() -> Array:
                wide = functional.pad(planes(x).to(real), (2, 2, 2, 2), mode="reflect")
                return pixels(functional.conv2d(wide, square, groups=3))

            yield blur
        case "sobel":
            across = torch.tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], dtype=real, device=place)
            both = torch.stack([across, across.T])[:, None]

            def sobel() -> Array:
                wide = functional.pad(x[:, None].to(real), (1, 1, 1, 1), mode="reflect")
                return as_bytes(
                    torch.hypot(*functional.conv2d(wide, both).unbind(1)).clamp(max=255)
                )

            yield sobel
        case "lookup":
            yield lambda: x.index_select(0, inputs[1].flatten().int()).view(inputs[1].shape)
        case "histogram":
            # Each channel of each item counts into bins of its own.
            bins = len(x) * 768
            starts = torch.arange(0, bins, 256, dtype=torch.int32, device=place).view(-1, 1, 1, 3)
            middles = starts + 0.5
            yield lambda: (x + starts).flatten().bincount(minlength=bins).view(-1, 3, 256)
            yield lambda: (x + middles).histc(bins, 0, bins).view(-1, 3, 256)
            yield lambda: [
                torch.stack([plane.bincount(minlength=256) for plane in image.view(-1, 3).T])
                for image in x
            ]


def torchvision_forms(name: str, x: Array) -> Iterator[Form]:
    from torchvision.ops import box_convert, nms
    from torchvision.transforms import InterpolationMode, v2

    def resized(size: tuple[int, int], mode: str, antialias: bool = False) -> Array:
        return v2.functional.resize(planes(x), size, InterpolationMode(mode), antialias=antialias)

    def detect(heads: Array) -> list[Array]:
        """One NMS serves all, as classes are moved apart along x and items along y."""
        best, kinds = heads[:, 4:].max(1)
        item, at = (best > s.SCORE_THRESHOLD).nonzero(as_tuple=True)
        boxes = box_convert(heads[item, :4, at], "cxcywh", "xyxy")
        scores, kinds = best[item, at], kinds[item, at]
        shifts = torch.stack([kinds, item, kinds, item], 1) * (2 * s.SIDE)
        kept = nms(boxes + shifts, scores, s.IOU_THRESHOLD)
        rows = torch.column_stack([boxes, scores, kinds])[kept]
        if len(heads) == 1:
            return [rows[: s.CAPACITY]]
        owners, order = item[kept].sort(stable=True)
        counts = owners.bincount(minlength=len(heads)).tolist()
        return [own[: s.CAPACITY] for own in rows[order].split(counts)]

    match name:
        case "classify_in":
            normalise, side = normaliser(x.device), s.CLASSIFIER_SIDE
            yield lambda: normalise(resized((side, side), "bilinear", True))
        case "shrink":
            yield lambda: resized(s.SHRUNK, "bilinear").permute(0, 2, 3, 1).contiguous()
        case "enlarge":
            yield lambda: resized(s.ENLARGED, "bicubic").permute(0, 2, 3, 1).contiguous()
        case "detections":
            yield lambda: detect(x)
            if len(x) > 1:
                yield lambda: [detect(head)[0] for head in x.split(1)]
