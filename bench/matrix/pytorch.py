"""The matrix set in PyTorch, which calls the vendor's libraries."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn import functional

from ..arrays import Array, torch_place
from ..peers.base import Form
from ..session import Device
from .case import EPSILON, Case

torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_tf32 = False


def image_form(case: Case, layout: Array, image: Array, *filters: Array) -> Form:
    image = image.permute(0, 3, 1, 2).contiguous(memory_format=layout)
    if case.op == "max_pool":
        return partial(functional.max_pool2d, image, case.window, case.stride, case.padding)
    # Unlike contiguous, clone also sets the strides of axes of extent 1, which tell the layout.
    weights = filters[0].permute(case.filter_axes).clone(memory_format=layout)
    op = functional.conv2d if case.op == "conv" else functional.conv_transpose2d
    return partial(op, image, weights, None, case.stride, case.padding, groups=case.groups)


def forms(case: Case, inputs: list[Array], device: Device) -> Iterator[Form]:
    x, *others = (torch.as_tensor(values, device=torch_place(device)) for values in inputs)
    match case.op:
        case "matmul":
            yield partial(torch.matmul, x, *others, out=x.new_empty(case.output.shape))
        case "layer_norm" | "rms_norm":
            yield partial(getattr(functional, case.op), x, x.shape[-1:], *others, eps=EPSILON)
        case "attention":
            yield partial(functional.scaled_dot_product_attention, x, *others)
        case _:
            for layout in (torch.contiguous_format, torch.channels_last):
                yield image_form(case, layout, x, *others)


def channels_last(case: Case, result: Array) -> Array:
    return result.permute(0, 2, 3, 1) if case.window else result
