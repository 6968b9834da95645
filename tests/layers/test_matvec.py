"""A few rows times constant weights, with the norm before them and the steps after."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from harness import full
from layers import DRAWS, IS_SIMULATED, PROFILE
from planned import open_lazily, safetensors
from precision import ROUNDOFF, rounded
from test_nbits import quantised
from views import as_view, draws, pick

pytestmark = pytest.mark.filterwarnings("error", r"ignore:left out the fast program \w+_wgmma")

DTYPES = {"f32": np.float32, "f16": np.float16, "u8": np.uint8}
STEPS = {
    "bias": ("y + w.bias", lambda y, bias, _: y + bias),
    "residual": ("y + residual", lambda y, _, residual: y + residual),
    "gate": (
        "op.relu(op.slice(y, { axis = -1, count = N })) * op.slice(y, { axis = -1, start = N })",
        lambda y, *_: np.maximum(np.split(y, 2, -1)[0], 0) * np.split(y, 2, -1)[1],
    ),
}


class Form(NamedTuple):
    type: str
    k: int
    n: int
    norm: str | None
    steps: str
    bits: int | None = None
    block: int = 32
    zero_type: str | None = None
    may_quantise: bool = False

    def __str__(self):
        return "-".join(map(str, self))


USUAL = Form("f32", 160, 19, "rms_norm", "gate", 4, may_quantise=True)
FULL_FORMS = [
    Form("f32", 288, 37, "layer_norm", "bias"),
    Form("f16", 4256, 16, "rms_norm", "residual"),
    Form("f16", 576, 203, "rms_norm", "gate", 4),
    Form("f16", 8448, 21, None, "residual", 4, 256, "u8", True),
    Form("f32", 192, 50, "layer_norm", "residual", 8, 64, "u8", True),
    Form("f32", 320, 17, None, "gate", 8, 32, "f32"),
    Form("f32", 16512, 16, "rms_norm", "bias", 4, 128),
]
EACH_FORM = [USUAL, *(pytest.param(form, marks=full) for form in FULL_FORMS)]


def normalised(x, form, weights):
    if not form.norm:
        return x
    is_centred = form.norm == "layer_norm"
    x = x - x.mean(-1, keepdims=True) * is_centred
    gain = 1 / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
    return x * gain * weights["scale"] + weights["shift"] * is_centred


def open_form(form, rng):
    """The context, and the weights as floats."""
    columns = form.n * (2 if form.steps == "gate" else 1)
    floats = {"scale": form.k, "shift": form.k, "bias": form.n, "matrix": (columns, form.k)}
    floats = {name: rounded(rng.normal(0, 1, floats[name]), form.type) for name in floats}
    stored = {name: array.astype(DTYPES[form.type]) for name, array in floats.items()}
    product = "op.matmul(x, op.transpose(w.matrix), { few_rows = true })"
    if form.bits:
        packing = form.type, form.bits, form.block, form.zero_type
        operands, floats["matrix"] = quantised(rng, columns, form.k, *packing)
        names = ["codes", "scales", "zeros"][: len(operands)]
        stored |= {
            name: x.astype(DTYPES[type]) for name, (x, type) in zip(names, operands, strict=False)
        }
        options = f"bits = {form.bits}, block = {form.block}, may_quantise = {form.may_quantise:d}"
        product = f"op.matmul_nbits(x, w.{', w.'.join(names)}, {{ {options} }})"
    Path("w.safetensors").write_bytes(safetensors(stored))
    vectors = "w.scale, w.shift" if form.norm == "layer_norm" else "w.scale"
    manifest = f"""local w, N = weights "w.safetensors", {form.n}
    pipeline "job" {{
      inputs = {{ "{form.type} x[b, s, {form.k}]", "{form.type} residual[b, s, {form.n}]" }},
      body = function(op, x, residual)
        x = {f"op.{form.norm}(x, {vectors})" if form.norm else "x"}
        local y = {product}
        return {STEPS[form.steps][0]}
      end,
    }}"""
    return open_lazily(manifest, PROFILE), floats


@pytest.mark.parametrize("form", EACH_FORM, ids=lambda form: str(form))
def test_a_few_rows_take_one_launch_and_equal_the_reference(form):
    k, weights = open_form(form, np.random.default_rng(0))
    shapes = [(1, 1), (2, 4), (0, 1), (3, 3), (1, 3), (5, 1)][: 2 if IS_SIMULATED else DRAWS]
    for rng, rows in zip(draws(len(shapes), str(form)), shapes, strict=False):
        x, residual = (rounded(rng.normal(1, 2, (*rows, n)), form.type) for n in (form.k, form.n))
        arrays = [each.astype(DTYPES[form.type]) for each in (x, residual)]
        bound = k.job.bind(*(pick(rng, [k.tensor(a), as_view(k, rng, a)]) for a in arrays))
        sums = normalised(x, form, weights) @ weights["matrix"].T
        expected = STEPS[form.steps][1](sums, weights["bias"], residual)
        if 0 < rows[0] * rows[1] <= 8:
            assert [launch.strategy for launch in bound.trace()] == ["product.matvec"]
        share = 2e-2 if form.may_quantise else 4 * ROUNDOFF[form.type] + 1e-5
        limit = share * abs(expected).max(initial=0)
        np.testing.assert_allclose(bound().numpy(), expected, 0, limit)


@full
def test_a_nan_survives_the_rounding_to_8_bits():
    form = USUAL._replace(norm=None, steps="bias")
    k, _ = open_form(form, np.random.default_rng(0))
    x = np.ones((1, 2, form.k), np.float32)
    x[0, 1, 77] = np.nan
    result = k.job(x, np.zeros((1, 2, form.n), np.float32)).numpy()
    assert np.isfinite(result[0, 0]).all() and np.isnan(result[0, 1]).all()
