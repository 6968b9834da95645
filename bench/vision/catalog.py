"""The vision workloads."""

from functools import partial

import numpy as np

from . import data, detections, reference
from . import settings as s
from .case import Case

FRAME = (s.HEIGHT, s.WIDTH)
TAPS = np.array(s.GAUSSIAN, np.float32)
VOCABULARY = 30522

# Tolerances, in steps of a byte. Peers round between passes, or compute in fixed point or f16.
OURS, THEIRS = 1, 2
WARPED = 8  # OpenCV 4 cuts positions to 1/32, which shows where the image meets the border.
AVERAGED = 8  # OpenCV antialiases with a box, not a triangle.

of_bytes = partial(Case, tolerance=OURS, peer_tolerance=THEIRS)

CASES = [
    Case(
        "letterbox",
        "letterbox_nv12",
        lambda batch: [data.nv12(batch, s.PITCH)],
        reference.letterbox,
        {"height": s.HEIGHT, "width": s.WIDTH, "pitch": s.PITCH, "side": s.SIDE},
        dtype="float16",
        tolerance=(OURS + 0.1) / 255,  # The tenth is for f16.
        peer_tolerance=(THEIRS + 0.1) / 255,
    ),
    Case(
        "classify_in",
        "classify_in",
        lambda batch: [data.images(batch, s.PHOTO)],
        reference.classify_in,
        {"side": s.CLASSIFIER_SIDE},
        dtype="float16",
        tolerance=OURS / min(s.DEVIATION),
        peer_tolerance=AVERAGED / min(s.DEVIATION),
    ),
    of_bytes(
        "crops",
        "warp",
        lambda batch: [data.images(batch)[:, None], data.crop_matrices(batch)],
        lambda image, matrices: reference.warp(image[0], matrices, s.CROP),
        {"size": s.CROP, "inverse": True},
        peer_tolerance=WARPED,
    ),
    of_bytes(
        "nv12_rgb",
        "yuv_to_rgb",
        lambda batch: [data.nv12(batch, s.WIDTH)],
        reference.nv12_rgb,
        {"size": FRAME},
    ),
    of_bytes(
        "shrink",
        "resize",
        lambda batch: [data.images(batch)],
        lambda image: reference.resize(image, s.SHRUNK),
        {"size": s.SHRUNK},
    ),
    of_bytes(
        "enlarge",
        "resize",
        lambda batch: [data.images(batch)],
        lambda image: reference.resize(image, s.ENLARGED, reference.cubic),
        {"size": s.ENLARGED, "filter": "cubic"},
    ),
    of_bytes(
        "rotate",
        "warp",
        lambda batch: [data.images(batch), data.rotation()],
        lambda image, matrix: reference.warp(image, matrix, FRAME),
        {"inverse": True},
        shared=(1,),
        peer_tolerance=WARPED,
    ),
    of_bytes(
        "blur",
        "separable_filter",
        lambda batch: [data.images(batch), TAPS, TAPS],
        reference.correlate,
        shared=(1, 2),
    ),
    of_bytes("sobel", "sobel", lambda batch: [data.grey(batch)], reference.sobel),
    Case(
        "lookup",
        "gather",
        lambda batch: [data.byte_table(), data.images(batch)],
        lambda table, image: table[image],
        shared=(0,),
    ),
    Case(
        "histogram",
        "histogram",
        lambda batch: [data.images(batch)],
        reference.histogram,
        dtype="int32",
    ),
    Case(
        "embed",
        "gather",
        lambda batch: [
            data.normal(VOCABULARY, 384).astype(np.float16),
            data.integers(VOCABULARY, batch, 4096),
        ],
        lambda table, tokens: table[tokens],
        shared=(0,),
        dtype="float16",
    ),
    Case(
        "cumsum",
        "cumsum",
        lambda batch: [data.integers(256, batch, *FRAME)],
        lambda x: x.cumsum(-1),
        dtype="int32",
    ),
    Case(
        "top_k",
        "top_k",
        lambda batch: [data.normal(batch, 128256)],
        reference.top_k,
        {"k": s.TOP},
        dtype="float32",
    ),
    Case(
        "detections",
        "detections",
        lambda batch: [detections.heads(batch)],
        detections.reference,
        dtype="float32",
    ),
]
NAMES = [case.name for case in CASES]
