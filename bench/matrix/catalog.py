"""The workloads of the matrix set."""

from dataclasses import replace

from ..session import Device
from ..workload import Shape
from .case import Case

GROUPS = ["matmul", "conv", "streaming", "attention"]
TYPES = ["f32", "f16"]

# Any core with vectors does this much in a second. A rule, unlike a trial, repeats from run to run.
MOST_FLOPS_PER_CORE = 10e9


def matmul(name: str, m: int, n: int, k: int, batch: Shape = ()) -> Case:
    return Case(name, "matmul", "matmul", ((*batch, m, k), (*batch, k, n)))


def conv(name: str, batch: int, side: int, c: int, o: int, window: int, stride: int = 1) -> Case:
    shapes = ((batch, side, side, c), (window, window, c, o))
    return Case(name, "conv", "conv", shapes, window=window, stride=stride, padding=window // 2)


def convs(batch: int) -> list[Case]:
    """ResNet-50's 1x1 filters narrow and widen in turn."""
    return [
        conv("stem_7x7", batch, 224, 3, 64, 7, 2),
        conv("stage1_3x3", batch, 56, 64, 64, 3),
        conv("stage1_1x1", batch, 56, 256, 64, 1),
        conv("stage2_3x3", batch, 28, 128, 128, 3),
        conv("stage2_1x1", batch, 28, 128, 512, 1),
        conv("stage3_3x3", batch, 14, 256, 256, 3),
        conv("stage3_1x1", batch, 14, 1024, 256, 1),
        conv("stage4_3x3", batch, 7, 512, 512, 3),
        conv("stage4_1x1", batch, 7, 512, 2048, 1),
        conv("thin_3x3", batch, 320, 16, 16, 3),
        replace(conv("transposed_2x2", batch, 56, 128, 64, 2, 2), op="conv_transpose", padding=0),
    ]


def depthwise(name: str, window: int, stride: int) -> Case:
    shapes = ((32, 56, 56, 144), (window, window, 1, 144))
    return Case(name, "streaming", "conv", shapes, "f32", window, stride, window // 2, groups=144)


def norms(width: int, rows: int) -> list[Case]:
    x, row = (rows, width), (width,)
    return [
        Case(f"layer_norm_{width}", "streaming", "layer_norm", (x, row, row)),
        Case(f"rms_norm_{width}", "streaming", "rms_norm", (x, row)),
    ]


def attention(batch: int, tokens: int, head: int) -> Case:
    shapes = ((batch, 12, tokens, head),) * 3
    return Case(f"attention_{head}x{tokens}", "attention", "attention", shapes, "f16")


IN_BOTH_TYPES = [
    matmul("square_large", 4096, 4096, 4096),
    matmul("square_small", 1024, 1024, 1024),
    matmul("odd_sizes", 1001, 1023, 777),
    matmul("few_tokens", 128, 1536, 384),
    matmul("many_tokens", 8192, 384, 1536),
    matmul("few_pixels", 49, 2048, 512),
    matmul("many_heads", 128, 128, 32, (768,)),
    *convs(1),
    *convs(32),
    Case("matrix_vector", "streaming", "matmul", ((11008, 4096), (4096,))),
    depthwise("depthwise_3x3", 3, 1),
    depthwise("depthwise_5x5", 5, 2),
    Case("max_pool_3x3", "streaming", "max_pool", ((32, 112, 112, 64),), "f32", 3, 2, 1),
    *norms(384, 65536),
    *norms(4096, 16384),
]
CASES = [replace(case, type=type) for type in TYPES for case in IN_BOTH_TYPES]
CASES += [attention(batch, *size) for batch in (1, 64) for size in ((128, 32), (197, 64))]
NAMES = GROUPS + list(dict.fromkeys(case.name for case in CASES))


def shrunk(case: Case, most_flops: float) -> Case:
    """The case with its batch halved, or the sides of its square, until it is small enough."""
    while case.flops > most_flops:
        (size, *rest), *others = case.shapes
        if case.name.startswith("square"):
            case = replace(case, shapes=((size // 2, size // 2),) * 2)
        elif case.group == "conv" and size > 1:
            case = replace(case, shapes=((size // 2, *rest), *others))
        else:
            break
    return case


def choose(names: list[str], types: list[str], device: Device) -> list[Case]:
    named = [c for c in CASES if {"matrix", c.group, c.name} & set(names) and c.type in types]
    if not device.is_cpu:
        return named
    most_flops = MOST_FLOPS_PER_CORE * device.compute_units
    return [shrunk(case, most_flops) for case in named if case.type == "f32"]
