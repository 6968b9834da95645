"""The fixed workloads, at the size that they have on a GPU."""

from .workload import Workload, operands

CUBE = (256, 512, 1024)
FRAMES = (64, 1080, 1920, 3)
MATRIX = (16384, 8192)
PLANES = (64, 64, 256, 256)
ROWS = (65536, 4096)


def normalize(shape: tuple[int, ...]) -> Workload:
    inputs = operands("u8", shape) + operands("f32", (3,), (3,))
    return Workload("normalize", "normalize", inputs, out_type="f16")


CORE = [
    Workload("rev_inner", "reverse", operands("f32", CUBE), (2,)),
    Workload("rev_outer", "reverse", operands("f32", CUBE), (0,)),
    Workload("rev_2axes", "reverse", operands("f16", PLANES), (1, 3)),
    Workload("rev_4axes", "reverse", operands("f16", PLANES), (0, 1, 2, 3)),
    Workload("rev_mirror", "reverse", operands("u8", FRAMES), (2,)),
    Workload("rev_bgr", "reverse", operands("u8", FRAMES), (3,)),
    Workload("rev_odd", "reverse", operands("u8", (16383, 16381)), (1,)),
    Workload("mul_f32", "mul", operands("f32", CUBE, CUBE)),
    Workload("mul_f16", "mul", operands("f16", (256, 1024, 1024), (256, 1024, 1024))),
    Workload("mul_nchw", "mul", operands("f32", (128, 256, 56, 56), (1, 256, 1, 1))),
    Workload("mul_nhwc", "mul", operands("f16", (256, 56, 56, 256), (256,))),
    Workload("mul_outer", "mul", operands("f32", (16384, 1), (1, 8192))),
    Workload("mul_255", "mul", operands("u8", FRAMES, FRAMES), divisor=255),
    Workload("mul_alpha", "mul", operands("u8", FRAMES, (64, 1080, 1920, 1)), divisor=255),
    Workload("mul_complex", "mul", operands("c64", (64, 1024, 1024), (64, 1024, 1024))),
    Workload("sum_all", "sum", operands("f32", CUBE), (0, 1, 2)),
    Workload("sum_rows", "sum", operands("f32", MATRIX), (1,)),
    Workload("sum_cols", "sum", operands("f32", MATRIX), (0,)),
    Workload("sum_short", "sum", operands("f32", (33554432, 3)), (1,)),
    Workload("mean_nchw", "mean", operands("f16", (2048, 2048, 7, 7)), (2, 3)),
    Workload("mean_nhwc", "mean", operands("f16", (2048, 7, 7, 2048)), (1, 2)),
    Workload("mean_channel", "mean", operands("u8", FRAMES), (1, 2)),
    Workload("sumsq_rows", "sum_square", operands("f16", ROWS), (1,), out_type="f32"),
    Workload("max_all", "max", operands("u8", FRAMES), (0, 1, 2, 3)),
    Workload("argmax_vocab", "argmax", operands("f16", (2048, 128256)), (1,)),
    Workload("argmax_classes", "argmax", operands("f32", (32, 21, 512, 512)), (1,)),
    Workload("prod_mid", "prod", operands("f32", (512, 256, 1024)), (1,)),
]

WIDER = [
    Workload("pad", "pad", operands("f32", (64, 64, 224, 224)), (2, 3), border=3),
    Workload("to_nchw", "permute", operands("u8", FRAMES), (0, 3, 1, 2)),
    Workload("transpose", "permute", operands("f32", MATRIX), (1, 0)),
    Workload("softmax", "softmax", operands("f16", ROWS), (1,)),
    normalize(FRAMES),
    Workload("distance", "squared_distance", operands("f32", (262144, 768), (768,)), (1,)),
]

BORDER = [
    Workload(
        f"border_{mode}", "fill_border", operands("u8", FRAMES[:3]), (1, 2), border=3, mode=mode
    )
    for mode in ("constant", "replicate")
]

SMALL = [
    Workload(f"{op}_{rows}x{columns}", op, operands("f32", *[(rows, columns)] * count), axes)
    for op, count, axes in (("mul", 2, ()), ("sum", 1, (1,)), ("argmax", 1, (1,)))
    for rows, columns in ((64, 64), (1, 1000))
]

# Ten different calls, on tensors so small that loading them is all the work.
TILE = (64, 64)
COLD = [
    Workload("reverse_u8", "reverse", operands("u8", TILE), (1,)),
    Workload("reverse_f32", "reverse", operands("f32", TILE), (0,)),
    Workload("mul_u8", "mul", operands("u8", TILE, TILE), divisor=255),
    Workload("mul_f32", "mul", operands("f32", TILE, TILE)),
    Workload("sum", "sum", operands("f32", TILE), (1,)),
    Workload("mean", "mean", operands("f16", TILE), (0,)),
    Workload("argmax", "argmax", operands("f32", TILE), (1,)),
    Workload("transpose", "permute", operands("f32", TILE), (1, 0)),
    Workload("softmax", "softmax", operands("f16", TILE), (1,)),
    normalize((*TILE, 3)),
]
