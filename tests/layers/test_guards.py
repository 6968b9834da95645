"""Attention's `guard` and `fill`, on queries whose softmax has no usable weights."""

import numpy as np
import pytest
import references
from harness import full
from layers import PROFILE, each_type
from planned import open_lazily
from precision import ROUNDOFF, rounded
from views import draws

import kiln

LOWEST = float(np.finfo(np.float32).min)

# Each fast strategy takes the narrow head, and only the general one takes the wide head.
HEADS = [24, 136]

CASES = [
    pytest.param("bool", {}, id="bool-empty"),
    pytest.param("bool", {"guard": "nan"}, id="bool-nan"),
    pytest.param("bool", {"guard": "none", "fill": LOWEST}, id="bool-lowest"),
    pytest.param("added", {"guard": "none"}, id="added-none"),
    pytest.param("bool", {"guard": "none"}, id="bool-none", marks=full),
    pytest.param("bool", {"guard": "nan", "fill": -2.5}, id="bool-mild", marks=full),
    pytest.param("added", {"guard": "nan"}, id="added-nan", marks=full),
    pytest.param(None, {"guard": "nan"}, id="unmasked-nan", marks=full),
]


def manifest(type, mask, options):
    inputs = [f"{type} q[b, m, d]", f"{type} k[b, n, d]", f"{type} v[b, n, e]"]
    if mask:
        inputs.append(f"{'bool' if mask == 'bool' else type} mask[b, m, n]")
    names = ", ".join(["q", "k", "v", "mask"][: len(inputs)])
    table = ", ".join(f"{name} = {value!r}" for name, value in options.items())
    return f"""
        pipeline "attend" {{
          inputs = {{ {", ".join(map(repr, inputs))} }},
          body = function(op, {names})
            return op.{"masked_attention" if mask else "attention"}({names}, {{ {table} }})
          end,
        }}
    """


def troubled_inputs(rng, type, mask, head, keys=70):
    """The first item has odd queries, the second a hidden NaN key, and the third odd values."""
    q, k, v = (rounded(rng.standard_normal((3, n, head)), type) for n in (19, keys, keys))
    seen = rng.random((3, 19, keys)) < 0.7
    seen[:, [2, 18]] = False
    seen[:, 3, :-3] = False
    seen[1, 1:, 5:6] = False
    q[[0, 2], 7, 1] = np.nan
    q[0, 9, 0] = np.inf
    k[1, 5:6, 2] = np.nan
    v[2, -1:, 3] = np.nan
    v[2, :1, -1] = np.inf
    if mask == "added":
        added = np.where(seen, 0, -np.inf)
        added[:, 4] = -65504 if type == "f16" else rounded(np.array(-3.38e38), type)
        q[:, 4] = 0
        return [q, k, v, added]
    return [q, k, v, seen] if mask else [q, k, v]


@each_type
@pytest.mark.parametrize(("mask", "options"), CASES)
def test_a_guard_gives_what_its_formula_does(mask, options, type):
    (rng,) = draws(1, mask, type)
    k = open_lazily(manifest(type, mask, options), PROFILE)
    reference = references.masked_attention if mask else references.attention
    strategies = set()
    for head, keys in [(HEADS[0], 70), (HEADS[1], 9), (HEADS[0], 0)]:
        arrays = troubled_inputs(rng, type, mask, head, keys)
        if "guard" not in options:
            arrays[2] = np.nan_to_num(arrays[2], posinf=1)
        inputs = [k.tensor(x, "bool" if x.dtype == bool else type, copy=True) for x in arrays]
        result = np.asarray(k.attend(*inputs))
        exact = reference(*arrays, **options)
        np.testing.assert_allclose(result, exact, rtol=0, atol=1e-5 + 12 * ROUNDOFF[type])
        (launch,) = k.attend.trace(*inputs)
        strategies.add(launch.strategy)
    assert len(strategies) == 2
    assert "attention.general" in strategies


def test_a_direct_call_refuses_a_guard():
    k = open_lazily('attention { types = { "f32" } }', PROFILE)
    x = np.ones((2, 3), np.float32)
    with pytest.raises(kiln.Error, match="guard"):
        k.attention(x, x, x, guard="none")
