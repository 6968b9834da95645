"""OpenCV, an image at a time: its CPU code on a CPU, and its OpenCL path on any other device."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

from ..arrays import Array
from ..peers.base import Form
from ..session import Device
from . import settings as s
from .case import Item
from .detections import padded

Place = Callable[[Array], Array]  # Puts a host array where OpenCV computes.
Step = Callable[[Array, Array], Array]  # From an image and an earlier result to write over, if any.

WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def on_host(x: Array) -> Array:
    if isinstance(x, list | tuple):
        return np.stack([on_host(part) for part in x])
    return x.get() if isinstance(x, cv2.UMat) else x


def fetch(name: str, result: Array, index: int) -> Item:
    item = on_host(result[index])
    match name:
        case "letterbox" | "classify_in":
            return [item.view(np.float16)]
        case "histogram":
            return [item.reshape(3, -1).astype(np.int32)]
        case "detections":
            return list(padded(item))
    return [item]


def window(x: Array, rows: tuple[int, int], columns: tuple[int, int]) -> Array:
    if isinstance(x, cv2.UMat):
        return cv2.UMat(x, rows, columns)
    return x[slice(*rows), slice(*columns)]


def reusing(function: Callable[..., Array], result: str = "dst") -> Callable[..., Array]:
    """For temporaries: the first call allocates the result that all later ones write to."""
    kept: dict[str, Any] = {}

    def call(*arguments: Any, **options: Any) -> Array:
        kept[result] = function(*arguments, **options, **kept)
        return kept[result]

    return call


def half_planes(place: Place, mean: Array, deviation: Array) -> Step:
    """A table normalises, and gives the bits of f16, in which OpenCV 4 cannot compute."""
    values = (np.arange(256)[:, None, None] - np.array(mean)) / deviation
    table, look_up = place(values.astype(np.float16).view(np.int16)), reusing(cv2.LUT)
    return lambda image, out: cv2.split(look_up(image, table), out)


def letterbox(place: Place) -> Step:
    convert, finish = reusing(cv2.cvtColor), half_planes(place, (0, 0, 0), 255)
    canvas = place(np.full((s.SIDE, s.SIDE, 3), s.FILL, np.uint8))
    middle = window(canvas, (s.MARGIN, s.MARGIN + s.FIT_HEIGHT), (0, s.SIDE))

    def step(frame: Array, out: Array) -> Array:
        cv2.resize(convert(frame, cv2.COLOR_YUV2RGB_NV12), (s.SIDE, s.FIT_HEIGHT), middle)
        return finish(canvas, out)

    return step


def sobel() -> Step:
    across, down = reusing(cv2.Sobel), reusing(cv2.Sobel)
    length = reusing(cv2.magnitude, "magnitude")
    return lambda x, out: cv2.convertScaleAbs(
        length(across(x, cv2.CV_32F, 1, 0), down(x, cv2.CV_32F, 0, 1)), out
    )


def detect(head: Array, _: Array) -> Array:
    best = head[4:].max(0)
    found = best > s.SCORE_THRESHOLD
    head, scores = head[:, found], best[found]
    kinds, corner, size = head[4:].argmax(0), (head[:2] - head[2:4] / 2).T, head[2:4].T
    boxes = np.hstack([corner, size])
    kept = cv2.dnn.NMSBoxesBatched(boxes, scores, kinds, s.SCORE_THRESHOLD, s.IOU_THRESHOLD)
    rows = np.column_stack([corner, corner + size, scores, kinds])
    return rows[kept[: s.CAPACITY]].astype(np.float32)


def steps(name: str, inputs: list[Array], place: Place, is_cpu: bool) -> Iterator[Step]:
    match name:
        case "letterbox":
            yield letterbox(place)
        case "classify_in":
            shrink, finish = reusing(cv2.resize), half_planes(place, s.MEAN, s.DEVIATION)
            size = (s.CLASSIFIER_SIDE, s.CLASSIFIER_SIDE)
            yield lambda x, out: finish(shrink(x, size, interpolation=cv2.INTER_AREA), out)
        case "crops":
            # OpenCV takes a matrix from the host, so they must be read back.
            yield lambda pair, outs: [
                cv2.warpAffine(pair[0], matrix, s.CROP[::-1], out, WARP)
                for matrix, out in zip(
                    on_host(pair[1]).reshape(-1, 2, 3), outs or [None] * s.CROPS, strict=True
                )
            ]
        case "nv12_rgb":
            yield lambda x, out: cv2.cvtColor(x, cv2.COLOR_YUV2RGB_NV12, out)
        case "shrink":
            yield lambda x, out: cv2.resize(x, s.SHRUNK[::-1], out)
        case "enlarge":
            yield lambda x, out: cv2.resize(x, s.ENLARGED[::-1], out, interpolation=cv2.INTER_CUBIC)
        case "rotate":
            yield lambda x, out: cv2.warpAffine(x, inputs[1], (s.WIDTH, s.HEIGHT), out, WARP)
        case "blur":
            yield lambda x, out: cv2.GaussianBlur(x, (5, 5), 0, out)
        case "sobel":
            yield sobel()
        case "lookup":
            table = place(inputs[0])
            yield lambda x, out: cv2.LUT(x, table, out)
        case "histogram":
            split, bins = reusing(cv2.split, "mv"), (None, [256], [0, 256])
            yield lambda x, _: [cv2.calcHist([plane], [0], *bins) for plane in split(x)]
            if is_cpu:  # The OpenCL path takes only one channel.
                yield lambda x, _: [cv2.calcHist([x], [channel], *bins) for channel in range(3)]
        case "detections" if is_cpu:
            yield detect


def items(name: str, inputs: list[Array], place: Place) -> list[Array]:
    match name:
        case "letterbox" | "nv12_rgb":
            rows = s.HEIGHT * 3 // 2
            return [window(place(x.reshape(rows, -1)), (0, rows), (0, s.WIDTH)) for x in inputs[0]]
        case "crops":
            return [(place(x[0]), place(m.reshape(-1, 6))) for x, m in zip(*inputs, strict=True)]
    return [place(x) for x in inputs[-1 if name == "lookup" else 0]]


def each(step: Step, sources: list[Array]) -> Form:
    results: list[Array] = [None] * len(sources)

    def form() -> Array:
        results[:] = map(step, sources, results)
        return results

    return form


def forms(name: str, inputs: list[Array], device: Device) -> Iterator[Form]:
    place: Place = np.asarray if device.is_cpu else cv2.UMat
    for step in steps(name, inputs, place, device.is_cpu):
        yield each(step, items(name, inputs, place))
