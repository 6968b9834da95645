"""The equivalences with OpenCV, Pillow and PyTorch that docs/images.md states.

The images are f32, because the peers round u8 in ways of their own.
"""

import library
import numpy as np
import pytest
from forms import assert_close
from harness import assert_same

k = library.having()

IMAGE = np.random.default_rng(0).uniform(0, 255, (23, 31)).astype(np.float32)
# No sample of these lies on a tie, where a peer's floats may choose the other pixel.
SMALLER = [(7, 11), (13, 9), (1, 5), (23, 31)]
SIZES = [*SMALLER, (37, 45), (9, 53)]
FLOOR = {"filter": "nearest", "coordinates": "asymmetric", "rounding": "floor"}
SMOOTH = {"antialias": True, "cubic_a": -0.5}
BORDERS = {
    "constant": "BORDER_CONSTANT",
    "replicate": "BORDER_REPLICATE",
    "reflect": "BORDER_REFLECT_101",
    "symmetric": "BORDER_REFLECT",
    "wrap": "BORDER_WRAP",
}


@pytest.fixture
def cv2():
    return pytest.importorskip("cv2")


def assert_equals_peer(result, peer):
    assert_close(np.asarray(result), np.asarray(peer, np.float64))


@pytest.mark.parametrize(
    ("flag", "options"),
    [
        ("INTER_LINEAR", {"filter": "linear"}),
        ("INTER_CUBIC", {"filter": "cubic"}),
        ("INTER_NEAREST", FLOOR),
        ("INTER_AREA", {"filter": "area"}),
    ],
)
def test_resize_equals_opencv(k, cv2, flag, options):
    for size in SMALLER if flag == "INTER_AREA" else SIZES:
        peer = cv2.resize(IMAGE, size[::-1], interpolation=getattr(cv2, flag))
        assert_equals_peer(k.resize(IMAGE, size=size, **options), peer)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("NEAREST", {"filter": "nearest"}),
        ("BILINEAR", {"filter": "linear", **SMOOTH}),
        ("BICUBIC", {"filter": "cubic", **SMOOTH}),
    ],
)
def test_resize_equals_pillow(k, name, options):
    pillow = pytest.importorskip("PIL.Image")
    for size in SIZES:
        peer = pillow.fromarray(IMAGE).resize(size[::-1], getattr(pillow.Resampling, name))
        assert_equals_peer(k.resize(IMAGE, size=size, **options), peer)


@pytest.mark.parametrize(
    ("theirs", "options"),
    [
        ({"mode": "bilinear"}, {"filter": "linear"}),
        ({"mode": "bicubic"}, {"filter": "cubic"}),
        ({"mode": "nearest"}, FLOOR),
        ({"mode": "nearest-exact"}, {"filter": "nearest"}),
        ({"mode": "bilinear", "antialias": True}, {"filter": "linear", **SMOOTH}),
        ({"mode": "bicubic", "antialias": True}, {"filter": "cubic", **SMOOTH}),
        ({"mode": "bilinear", "align_corners": True}, {"coordinates": "align_corners"}),
        (
            {"mode": "bicubic", "align_corners": True},
            {"filter": "cubic", "coordinates": "align_corners"},
        ),
    ],
)
def test_resize_equals_pytorch(k, theirs, options):
    torch = pytest.importorskip("torch")
    for size in SIZES:
        peer = torch.nn.functional.interpolate(torch.from_numpy(IMAGE)[None, None], size, **theirs)
        assert_equals_peer(k.resize(IMAGE, size=size, **options), peer[0, 0].numpy())


@pytest.mark.parametrize("border", BORDERS)
def test_warps_equal_opencv_where_its_weights_are_exact(k, cv2, border):
    theirs = {"borderMode": getattr(cv2, BORDERS[border]), "borderValue": 50}
    ours = {"size": (20, 40), "border": border, "value": 50}
    # Both it and its inverse give positions that are whole 32nds.
    matrix = np.float32([[2, 0.5, -3.25], [0, 0.5, 4.5]])
    peer = cv2.warpAffine(IMAGE, matrix, (40, 20), **theirs)
    assert_equals_peer(k.warp(IMAGE, matrix, **ours), peer)
    square = np.float32([*matrix, [0, 0, 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    peer = cv2.warpPerspective(IMAGE, square, (40, 20), flags=flags, **theirs)
    assert_equals_peer(k.warp(IMAGE, square, inverse=True, **ours), peer)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("filter", ["linear", "cubic"])
def test_remap_equals_opencv_where_its_weights_are_exact(k, cv2, filter, border):
    # OpenCV 5's cubic differs from OpenCV 4's far outside the image.
    span = (-48, 80) if filter == "linear" else (-3, (34, 26))
    positions = np.random.default_rng(1).uniform(*span, (20, 20, 2))
    positions = np.float32(np.round(positions * 32) / 32)
    flag, mode = getattr(cv2, f"INTER_{filter.upper()}"), getattr(cv2, BORDERS[border])
    peer = cv2.remap(IMAGE, positions, None, flag, borderMode=mode, borderValue=50)
    assert_equals_peer(k.remap(IMAGE, positions, filter=filter, border=border, value=50), peer)


@pytest.mark.parametrize("border", [name for name in BORDERS if name != "wrap"])
def test_filters_equal_opencv(k, cv2, border):
    mode, rng = getattr(cv2, BORDERS[border]), np.random.default_rng(2)
    for shape in [(3, 3), (2, 5), (4, 1)]:
        weights = rng.uniform(-0.3, 0.5, shape).astype(np.float32)
        peer = cv2.filter2D(IMAGE, -1, weights, borderType=mode)
        assert_equals_peer(k.filter(IMAGE, weights, border=border), peer)
        vertical, horizontal = weights[:, 0].copy(), weights[0]
        peer = cv2.sepFilter2D(IMAGE, -1, horizontal, vertical, borderType=mode)
        assert_equals_peer(k.separable_filter(IMAGE, vertical, horizontal, border=border), peer)


@pytest.mark.parametrize("format", ["nv12", "nv21", "i420", "yuyv"])
def test_yuv_to_rgb_is_within_1_of_opencv(k, cv2, format):
    # OpenCV raises luma below 16 to 16.
    shape = (12, 16, 2) if format == "yuyv" else (18, 16)
    frame = np.random.default_rng(3).integers(16, 256, shape, np.uint8)
    peer = cv2.cvtColor(frame, getattr(cv2, f"COLOR_YUV2RGB_{format.upper()}"))
    assert_equals_peer(k.yuv_to_rgb(frame.ravel(), size=(12, 16), format=format), peer)


def test_histogram_equals_numpy(k):
    peer, _ = np.histogram(IMAGE, 16, (64, 192))
    assert_same(np.asarray(k.histogram(IMAGE, bins=16, low=64, high=192)), peer.astype(np.int32))


def test_nms_equals_torchvision(k):
    torch, ops = pytest.importorskip("torch"), pytest.importorskip("torchvision.ops")
    rng = np.random.default_rng(4)
    corner = rng.integers(0, 20, (200, 2))
    boxes = np.float32(np.concatenate([corner, corner + rng.integers(5, 20, (200, 2))], -1))
    scores = np.float32(rng.permutation(200))
    peer = ops.nms(torch.from_numpy(boxes), torch.from_numpy(scores), 0.5).tolist()
    indices, count = k.nms(boxes, scores)
    assert np.asarray(indices)[: int(count)].tolist() == peer
