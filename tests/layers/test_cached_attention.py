"""Attention that rotates its new keys, appends them to its caches, and takes lengths as data."""

from typing import NamedTuple

import numpy as np
import pytest
from harness import full
from layers import DRAWS, IS_SIMULATED, PROFILE
from planned import mistake, open_lazily
from precision import ROUNDOFF, rounded
from views import as_view, draws, pick

pytestmark = pytest.mark.filterwarnings("error", r"ignore:left out the fast program \w+_mma")


class Form(NamedTuple):
    type: str
    heads: int
    shared: int
    head: int
    rotated: int = 0
    mask: str | None = None
    has_sinks: bool = False
    causal: bool = True
    window: int = 0
    soft_cap: float = 0
    interleaved: bool = False


USUAL = Form("f32", 6, 2, 32, 16, "i64", True, window=40, soft_cap=3)
FULL_FORMS = [
    Form("f16", 8, 2, 64, 64),
    Form("f16", 2, 2, 256, 128, window=5, interleaved=True),
    Form("f16", 7, 1, 128, 128, "f32", True, soft_cap=5),
    Form("f32", 18, 1, 16, 16, interleaved=True),
    Form("f32", 2, 1, 256, causal=False),
    Form("f32", 3, 3, 22, 6, "bool"),
    Form("bf16", 4, 2, 96, 96),
]
EACH_FORM = [USUAL, *(pytest.param(form, marks=full) for form in FULL_FORMS)]


def manifest_of(form):
    inputs = [f"{form.type} qkv[b, s, {form.heads + 2 * form.shared}, {form.head}]"]
    inputs += [f"{form.type} {name}[b, {form.shared}, p, {form.head}]" for name in "kv"]
    inputs += ["i32 lengths[b]"] + [f"f32 rotation[b, s, {form.rotated}]"] * bool(form.rotated)
    mask = f"{form.mask} mask[b, {form.heads}, s, n]" if form.mask == "f32" else None
    inputs += [mask or f"{form.mask} mask[b, 1, 1, n]"] * bool(form.mask)
    inputs += [f"f32 sinks[{form.heads}]"] * form.has_sinks
    options = f"""causal = {form.causal:d}, window = {form.window}, soft_cap = {form.soft_cap},
      interleaved = {form.interleaved:d}"""
    return f"""pipeline "job" {{
      inputs = {{ "{'", "'.join(inputs)}" }},
      body = function(op, ...)
        local arguments = {{ ... }}
        arguments[#arguments] = {{ {options} }}
        return op.cached_attention(table.unpack(arguments))
      end,
    }}"""


def turned(x, rotation, form):
    pairs = form.rotated // 2
    first, second = np.s_[0 : 2 * pairs : 2], np.s_[1 : 2 * pairs : 2]
    if not form.interleaved:
        first, second = np.s_[:pairs], np.s_[pairs : 2 * pairs]
    cosines, sines, result = rotation[:, None, :pairs], rotation[:, None, pairs:], x.copy()
    result[..., first] = x[..., first] * cosines - x[..., second] * sines
    result[..., second] = x[..., second] * cosines + x[..., first] * sines
    return result


def reference(form, qkv, keys, values, length, rotation, mask, sinks):
    """Of one row of the batch. Gives its result, and its caches up to the last new position."""
    q, k, v = np.split(qkv, [form.heads, form.heads + form.shared], 1)
    q, k = turned(q, rotation, form), rounded(turned(k, rotation, form), form.type)
    past = max(length - len(qkv), 0)
    keys, values = (
        np.hstack([old[:, :past], new.swapaxes(0, 1)]) for old, new in [(keys, k), (values, v)]
    )
    seen_keys, seen_values = (
        x[:, :length].repeat(form.heads // form.shared, 0) for x in (keys, values)
    )
    scores = q.swapaxes(0, 1) @ seen_keys.swapaxes(1, 2) / form.head**0.5
    scores = form.soft_cap * np.tanh(scores / form.soft_cap) if form.soft_cap else scores
    behind = past + np.arange(len(qkv))[:, None] - np.arange(length)
    is_seen = ((behind >= 0) | (not form.causal)) & (behind < (form.window or np.inf))
    weights = (
        np.exp(scores) * is_seen * (np.exp(mask) if form.mask == "f32" else mask != 0)[..., :length]
    )
    totals = weights.sum(-1, keepdims=True) + np.exp(sinks)[:, None, None] * form.has_sinks
    return (weights @ seen_values / np.where(totals == 0, 1, totals)).swapaxes(0, 1), keys, values


def drawn(rng, form, count):
    """Rows have lengths of their own, and NaN behind them."""
    batch, past = pick(rng, [1, 2]), pick(rng, [0, 70, 131] if IS_SIMULATED else [0, 3, 130, 777])
    lengths = np.int32(
        [pick(rng, [past + count, rng.integers(past + count + 1)]) for _ in range(batch)]
    )
    qkv = rng.normal(0, 1, (batch, count, form.heads + 2 * form.shared, form.head))
    caches = rng.normal(0, 1, (2, batch, form.shared, past, form.head))
    for row, length in enumerate(lengths):
        caches[:, row, :, max(length - count, 0) :] = np.nan
    angles = rng.uniform(0, 7, (batch, count, form.rotated // 2))
    rotation = np.float32(np.concatenate([np.cos(angles), np.sin(angles)], -1))
    mask = rng.random((batch, 1, 1, past + count)) < (0.8 if form.mask else 2)
    if form.mask == "f32":
        mask = np.float32(rng.normal(0, 1, (batch, form.heads, count, past + count)))
    mask = mask.astype(np.int64) << 32 if form.mask == "i64" else mask
    sinks = np.float32(rng.normal(0, 2, form.heads))
    return rounded(qkv, form.type), *rounded(caches, form.type), lengths, rotation, mask, sinks


@pytest.mark.parametrize("form", EACH_FORM, ids=lambda form: "-".join(map(str, form[:5])))
def test_the_result_and_the_caches_equal_the_reference(form):
    k, counts = open_lazily(manifest_of(form), PROFILE), [1, 19, 3, 1, 70, 1, 8, 200]
    for rng, count in zip(draws(DRAWS, *form[:5]), counts * 4, strict=False):
        *by_row, sinks = inputs = drawn(rng, form, min(count, 19) if IS_SIMULATED else count)
        stored = [k.tensor(np.float32(each), form.type) for each in inputs[:3]]
        if form.type == "f32" and rng.integers(2):
            stored[0] = as_view(k, rng, np.float32(inputs[0]))
        further = zip(inputs[3:], (True, form.rotated, form.mask, form.has_sinks), strict=False)
        bound = k.job.bind(*stored, *(each for each, is_given in further if is_given))
        results = [np.float64(each.numpy()) for each in bound()]
        print(inputs[0].shape, inputs[1].shape, inputs[3], [each.kernel for each in bound.trace()])
        limit = 8 * ROUNDOFF[form.type] + 2e-5
        for row, operands in enumerate(zip(*by_row, strict=False)):
            for actual, expected in zip(results, reference(form, *operands, sinks), strict=False):
                own = actual[row, :, : expected.shape[1]]
                np.testing.assert_allclose(own, expected, limit, limit, equal_nan=False)


def test_queries_whose_window_holds_no_key_give_zeros():
    form = Form("f32", 1, 1, 32, window=2)
    k, empty = open_lazily(manifest_of(form), PROFILE), np.zeros((1, 1, 0, 32), np.float32)
    result, _, _ = k.job(np.ones((1, 19, 3, 32), np.float32), empty, empty, np.int32([1]))
    assert result.numpy()[0, :, 0].max(1).tolist() == [1, 1] + [0] * 17


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("qkv[b, s, 10,", "qkv[b, s, 9,", "a multiple of the caches'"),
        ("k[b, 2, p, 32]", "k[b, 2, p, 16]", "its keys should have the shape [b, 2, p, 32]"),
        ("rotation[b, s, 16]", "rotation[b, s, 34]", "even length of 32 at most"),
        ("mask[b, 1, 1, n]", "mask[b, n]", "a mask of 4"),
        ("causal = 1", "causal = 0", "needs causal"),
    ],
)
def test_a_mistake_is_named(old, new, words):
    assert words in mistake(manifest_of(USUAL).replace(old, new))
