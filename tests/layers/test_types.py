"""Products whose input, weights, sums and result have different types.

No built-in op mixes floats so, and these tests give both forms to a copy of the product engine.
"""

import os

import numpy as np
import pytest
import references
from harness import ROOT, build, full, write
from layers import PROFILE
from problem import small_integers
from views import draws

import kiln

FORMS = """
local types = require("types")
local make_op = layer.op
layer = util.merged(layer, { op = function(fields)
  return make_op(util.merged(fields, { mixed = fields.input_count == 2 and {
    { inputs = { types.u8, types.i8 }, accumulator = types.i32, result = types.i32 },
    { inputs = { types.f32, types.f16 }, accumulator = types.f32, result = types.bf16 },
  } or nil }))
end })
"""

NHWC = {"layout": "nhwc", "padding": 1}

# The axes of the weights lie in memory in the given order.
CALLS = {
    "tiles": ("matmul", (37, 72), (72, 44), (0, 1), {}),
    "one column": ("matmul", (9, 40), (40, 1), (0, 1), {}),
    "k-major": ("matmul", (37, 70), (70, 45), (1, 0), {}),
    "split": ("matmul", (2, 2048), (2048, 3), (0, 1), {}),
    "one row": ("matmul", (1, 64), (64, 48), (0, 1), {}),
    "one k-major row": ("matmul", (1, 80), (80, 7), (1, 0), {}),
    "conv": ("conv", (1, 5, 6, 8), (12, 8, 3, 3), (2, 3, 1, 0), NHWC),
    "depthwise": ("conv", (1, 5, 6, 16), (16, 1, 3, 3), (2, 3, 1, 0), NHWC | {"groups": 16}),
}


def open_mixed(op, form):
    engine = (ROOT / "templates/product/engine.lua").read_text()
    imports, mark, rest = engine.partition("\nlocal FOR_MATRICES")
    assert mark
    write("mixed/product/engine.lua", imports + FORMS + mark + rest)
    options = ["--source-only", "--profile", PROFILE, "--templates", "mixed"]
    build(f'{op} {{ types = {{ "{form}" }} }}', *options)
    return kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"])


@pytest.mark.parametrize(
    "types",
    [("u8", "i8", "i32"), pytest.param(("f32", "f16", "bf16"), marks=full)],
    ids=["integers", "floats"],
)
@pytest.mark.parametrize(
    "name", [name if at < 2 else pytest.param(name, marks=full) for at, name in enumerate(CALLS)]
)
def test_each_operand_keeps_its_own_type(name, types):
    op, x_shape, w_shape, order, options = CALLS[name]
    (rng,) = draws(1, name, types)
    is_integer = types[2] == "i32"
    # Bytes use their whole range, so a wrong sign shows.
    x = rng.integers(256, size=x_shape) if is_integer else small_integers(rng, x_shape)
    w = rng.integers(-128, 128, w_shape) if is_integer else small_integers(rng, w_shape)
    k = open_mixed(op, ",".join(types[:2]))
    weights = k.tensor(w.transpose(order), types[1], copy=True)
    result = k[op](
        k.tensor(x, types[0], copy=True), weights.transpose(np.argsort(order).tolist()), **options
    )
    assert result.type == types[2]
    exact = getattr(references, op)(x, w, **options)
    np.testing.assert_allclose(np.asarray(result), exact, rtol=0 if is_integer else 2**-8)
