"""yuv_to_rgb against its reference."""

import image_references as reference
import library
import numpy as np
import pytest
from forms import Form, assert_close
from harness import full
from library import large
from views import as_view, batch, call, draws, extent, pick

k = library.having("yuv_to_rgb")

FORMATS = ["nv12", "nv21", "i420", "yuyv"]


def cases(formats, quick):
    forms = [Form("u8", kind, strided) for kind in ("hwc3", "chw") for strided in (False, True)]
    return [
        pytest.param(name, form, id=f"{name}-{form}", marks=() if (name, form) in quick else full)
        for name in formats
        for form in forms
    ]


def planes(rng, format, leading, h, w):
    chroma = (h if format == "yuyv" else (h + 1) // 2, (w + 1) // 2)
    return [rng.integers(0, 256, leading + size, np.uint8) for size in ((h, w), chroma, chroma)]


def pack(format, y, u, v, pitch):
    """The shortest buffer that holds the planes."""
    h, w = y.shape[-2:]
    luma_row, luma_column = np.indices((h, w))
    row, column = np.indices(u.shape[-2:])
    if format == "yuyv":
        first = row * pitch + 4 * column + 1
        places = [luma_row * pitch + 2 * luma_column, first, first + 2]
    elif format == "i420":
        first = h * pitch + row * ((pitch + 1) // 2) + column
        places = [luma_row * pitch + luma_column, first, first + len(row) * ((pitch + 1) // 2)]
    else:
        first = h * pitch + row * (pitch + pitch % 2) + 2 * column
        chroma = [first, first + 1] if format == "nv12" else [first + 1, first]
        places = [luma_row * pitch + luma_column, *chroma]
    length = max(each.max(initial=-1) for each in places) + 1
    frame = np.full((*y.shape[:-2], length), 255, np.uint8)
    for place, plane in zip(places, (y, u, v), strict=True):
        frame[..., place] = plane
    return frame


def check(k, rng, form, inputs, yuv, **options):
    colour = {
        "standard": pick(rng, ["bt601", "bt709"]),
        "range": pick(rng, ["limited", "full"]),
        "order": pick(rng, ["rgb", "bgr"]),
    }
    exact = form.stored(reference.yuv_to_rgb(*yuv, **colour))
    options |= colour | {"layout": form.layout}
    outputs = [(exact.shape, np.uint8)]
    (result,) = call(k, rng, k.yuv_to_rgb, inputs, outputs, form.packed, **options)
    assert_close(result, exact)


def check_buffer(k, rng, format, form, leading, h, w):
    w += w % 2 * (format == "yuyv")
    yuv, padding = planes(rng, format, leading, h, w), pick(rng, [0, 0, 1, 2, 7])
    pitch = (2 * w if format == "yuyv" else w) + padding
    frame = pack(format, *yuv, pitch)
    frame = pick(rng, [frame, as_view(k, rng, frame, packed=0 if form.strided else 1)])
    pitched = {"pitch": pitch} if padding else {}
    check(k, rng, form, [frame], yuv, format=format, size=(h, w), **pitched)


@pytest.mark.parametrize(
    ("format", "form"), cases(FORMATS, [(name, Form("u8", "hwc3")) for name in FORMATS])
)
def test_a_frame_in_one_buffer_equals_the_reference(k, format, form):
    for rng in draws(20, format, form):
        check_buffer(k, rng, format, form, batch(rng), extent(rng), extent(rng))


@pytest.mark.parametrize(
    ("format", "form"),
    cases(FORMATS[:3], [("nv12", Form("u8", "hwc3", True)), ("i420", Form("u8", "chw"))]),
)
def test_separate_planes_equal_the_reference(k, format, form):
    for rng in draws(15, format, form):
        y, u, v = planes(rng, format, batch(rng), extent(rng, 0), extent(rng, 0))
        if y.ndim > 2 and y.size and rng.integers(2):
            u, v = u[0], v[0]
        pairs = np.stack([u, v] if format == "nv12" else [v, u], -1)
        given = [(y, 1), (u, 1), (v, 1)] if format == "i420" else [(y, 1), (pairs, 2)]
        inputs = [as_view(k, rng, each, 0 if form.strided else packed) for each, packed in given]
        check(k, rng, form, inputs, (y, u, v), **({} if format == "i420" else {"format": format}))


@large
@pytest.mark.parametrize("format", FORMATS)
def test_rows_of_thousands_of_pixels_are_converted_whole(k, format):
    for rng in draws(2, format):
        check_buffer(k, rng, format, Form("u8", "hwc3"), (), 5, 4301)


def test_a_buffer_may_be_longer_than_its_frame(k):
    frame = np.uint8([120, 120, 120, 120, 90, 170, 0, 0, 0])
    assert np.asarray(k.yuv_to_rgb(frame, size=2)).tolist() == [[[188, 102, 44]] * 2] * 2
