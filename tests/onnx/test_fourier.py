"""DFT and STFT, against NumPy's FFT."""

import numpy as np
import pytest
from harness import full, in_full
from models import assert_agrees, build, calls, message_of, normal, parse

DFT = """({type}[b, {n}, 3, {parts}] x) => ({type}[b, k, 3, c] y) {{
  y = DFT<axis = 1, inverse = {inverse}, onesided = {onesided}>(x, length) }}"""
STFT = """(float[b, t, {parts}] x) => (float[b, f, k, 2] y) {{
  y = STFT<onesided = {onesided}>(x, step, {inputs}) }}"""
# By `inverse` and `onesided`.
REFERENCES = {(0, 0): np.fft.fft, (1, 0): np.fft.ifft, (0, 1): np.fft.rfft, (1, 1): np.fft.irfft}


def dft(n, length, parts=2, inverse=0, onesided=0, type="float"):
    text = DFT.format(type=type, n=n, parts=parts, inverse=inverse, onesided=onesided)
    return parse(text, 17, length=length)


@pytest.mark.parametrize(
    "n, length, parts, inverse, onesided",
    [
        (12, 15, 2, 1, 0),
        *in_full(
            (1, 1, 1, 0, 0),
            (20, 13, 1, 0, 1),
            (7, 12, 2, 1, 1),
            (9, 11, 2, 1, 1),
            (600, 600, 1, 0, 1),
            (521, 521, 2, 0, 0),
            (700, 2 * 523, 2, 1, 1),
            (40_000, 65_537, 1, 1, 0),
        ),
    ],
)
def test_a_transform_is_numpys(n, length, parts, inverse, onesided):
    model = build(dft(n, length, parts, inverse, onesided))
    for batch in (2, 0):
        x = normal(batch, n, 3, parts)
        y = REFERENCES[inverse, onesided](np.float64(x) @ [1, 1j][:parts], length, 1)
        expected = np.stack([y.real, y.imag][: 1 + np.iscomplexobj(y)], -1)
        limit = 2e-6 * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(model.run({"x": x})["y"], expected, 0, limit)


@full
@pytest.mark.parametrize("type, dtype, limit", [("double", "f8", 1e-12), ("float16", "f2", 2e-2)])
def test_other_floats_keep_their_digits(type, dtype, limit):
    x = normal(2, 30, 3, 1).astype(dtype)
    y = np.fft.fft(np.float64(x[..., 0]), axis=1)
    actual = build(dft(30, 30, 1, type=type)).run({"x": x})["y"]
    assert actual.dtype == dtype
    np.testing.assert_allclose(actual, np.stack([y.real, y.imag], -1), 0, limit)


@full
@pytest.mark.parametrize(
    "parts, onesided, inputs", [(1, 1, "window"), (1, 0, '"", length'), (2, 0, '"", length')]
)
def test_frames_of_400_are_onnx_runtimes(parts, onesided, inputs):
    text = STFT.format(parts=parts, onesided=onesided, inputs=inputs)
    model = parse(text, 17, step=160, length=400, window=np.float32(np.hanning(400)))
    assert_agrees(model, {"x": normal(1, 1999, parts)}, {"x": normal(1, 400, parts)})


@full
def test_a_real_signal_may_have_two_axes():
    text = STFT.format(parts=1, onesided=1, inputs='"", length').replace("t, 1]", "t]")
    assert_agrees(parse(text, 17, step=5, length=20), {"x": normal(2, 77)})


def test_a_short_transform_is_one_product():
    assert calls(dft(400, 400, 1, 0, 1))["matmul"] == 1


@pytest.mark.parametrize(
    "arguments, expected",
    [
        ((8, 0), "length must be above 0"),
        ((8, 8, 3), "1 or 2 parts"),
        ((8, 8, 2, 0, 1), "not real"),
        ((8, 1 << 40), "more than 16777216 points"),
    ],
)
def test_a_mistake_is_named(arguments, expected):
    assert expected in message_of(dft(*arguments))
