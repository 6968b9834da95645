"""A bias, an activation and a residual, in the launch of each op."""

import numpy as np
import pytest
import references
from harness import full
from layers import PROFILE, each_type
from planned import open_lazily
from precision import ROUNDOFF, rounded
from views import draws

NHWC = {"layout": "nhwc", "padding": 1}


def case(name, op, options, *calls, quick=False):
    """Each call lists its inputs' shapes. The quick suite makes only the first."""
    return [
        pytest.param(op, options, shapes, id=f"{name}-{at}", marks=() if quick and not at else full)
        for at, shapes in enumerate(calls)
    ]


CASES = [
    *case("matmul", "matmul", {}, [(130, 72), (72, 136)], [(67, 33), (33, 101)], quick=True),
    *case("tiny", "matmul", {}, [(3, 5), (5, 7)], [(2, 3, 0), (0, 7)]),
    *case("split", "matmul", {}, [(8, 8192), (8192, 16)], quick=True),
    *case("vector", "matmul", {}, [(1, 256), (256, 301)], [(301, 256), (256, 1)]),
    *case("batched", "matmul", {}, [(3, 2, 40, 32), (2, 32, 64)]),
    *case("nchw", "conv", {"padding": 1}, [(2, 16, 9, 11), (24, 16, 3, 3)], quick=True),
    *case("nhwc", "conv", NHWC, [(2, 14, 14, 32), (64, 32, 3, 3)], [(1, 5, 7, 3), (5, 3, 3, 3)]),
    *case("groups", "conv", NHWC | {"groups": 2}, [(2, 40, 32), (48, 16, 3)]),
    *case("depthwise", "conv", NHWC | {"groups": 24}, [(2, 9, 11, 24), (24, 1, 3, 3)], quick=True),
    *case("transposed", "conv_transpose", NHWC | {"stride": 2}, [(2, 7, 5, 16), (16, 24, 4, 4)]),
    *case("max", "max_pool", NHWC | {"window": 3, "stride": 2}, [(2, 9, 11, 24)], [(1, 4, 5, 3)]),
    *case("average", "avg_pool", {"window": 3, "padding": 1}, [(2, 5, 9, 11)]),
    *case("layer", "layer_norm", {}, [(9, 384), (384,), (384,)], [(3, 5), (5,), (5,)], quick=True),
    *case("rms", "rms_norm", {}, [(2, 5, 1001), (1001,)]),
    *case("attention", "attention", {}, [(2, 70, 32)] * 3, [(5, 3), (7, 3), (7, 9)], quick=True),
    *case("masked", "masked_attention", {}, [*[(2, 70, 64)] * 3, (70, 70)]),
]


def manifest(op, options, type, shapes):
    """Only the inputs' ranks are fixed. The last two are the bias and the residual."""
    names = [*"abcd"[: len(shapes) - 2], "bias", "residual"]
    inputs = ", ".join(
        f'"{type} {name}[{", ".join(f"{name}{axis}" for axis in range(len(shape)))}]"'
        for name, shape in zip(names, shapes, strict=True)
    )
    table = ", ".join(f"{name} = {value!r}" for name, value in options.items())
    return f"""
        local function body(op, {", ".join(names)})
          local y = op.{op}({", ".join(names[:-2])}, {{ {table} }})
          return op.hard_swish(y + op.broadcast(bias, y.shape)) + op.broadcast(residual, y.shape)
        end
        pipeline "fused" {{ inputs = {{ {inputs} }}, body = body }}
        pipeline "apart" {{ inputs = {{ {inputs} }}, body = body, fuse = false }}
    """


@each_type
@pytest.mark.parametrize(("op", "options", "shapes"), CASES)
def test_steps_share_the_ops_launch_and_change_no_bit(op, options, shapes, type):
    (rng,) = draws(1, op, shapes)
    # Products of eighths add up exactly in any order, and then a narrow type rounds them.
    operands = [rng.integers(-24, 25, shape) / 8 for shape in shapes]
    y = getattr(references, op)(*operands, **options)
    is_planar = op.endswith(("conv", "pool")) and "layout" not in options
    bias_shape = (y.shape[1], 1, 1) if is_planar else y.shape[-1:]
    bias, residual = (rounded(rng.standard_normal(shape), type) for shape in (bias_shape, y.shape))
    arrays = [*operands, bias, residual]
    k = open_lazily(manifest(op, options, type, [x.shape for x in arrays]), PROFILE)
    inputs = [k.tensor(x, type, copy=True) for x in arrays]

    fused = np.asarray(k.fused(*inputs))
    exact = (y + bias) * np.clip(y + bias + 3, 0, 6) / 6 + residual
    error = (4 * ROUNDOFF[type] + 1e-5) * (abs(y) + abs(bias) + abs(residual) + 3)
    assert (abs(fused - exact) <= error).all()
    assert fused.tobytes() == np.asarray(k.apart(*inputs)).tobytes()
    strategies = [launch.strategy for launch in k.fused.trace(*inputs) if launch.node != "copy"]
    phases = options["stride"] ** 2 if op == "conv_transpose" else 1
    assert len(strategies) - strategies.count("product.finish") == phases
