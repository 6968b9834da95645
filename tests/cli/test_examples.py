"""The example programs, against NumPy."""

import os
import re
from pathlib import Path

import numpy as np
from harness import execute, run, write

EXAMPLES = Path(os.environ["KILN_EXAMPLES"])


def run_example(name, data, *arguments):
    """Feeds the example `data`, and returns the file that holds what it printed."""
    data.tofile("input")
    program, bundle = EXAMPLES / name, EXAMPLES / f"{name}.kiln"
    execute("sh", "-c", '"$@" <input >output', "sh", program, bundle, *arguments)
    return "output"


def test_camera_frames_become_a_detectors_input():
    luma = np.random.default_rng(1).integers(16, 236, (3, 21, 1), np.uint8).repeat(45, 2)
    chroma = np.tile(np.uint8([90, 170]), (3, 11 * 23))
    frames = np.hstack([luma.reshape(3, -1), chroma])
    planes = np.fromfile(run_example("camera", frames, 21, 45, 45), np.float16)

    expected = np.full((3, 3, 45, 45), 114.0)
    offsets = np.array([67.03, -19.26, -76.65])[:, None, None]  # BT.601's, for that chroma.
    expected[:, :, 12:33] = np.clip((luma[:, None] - 16.0) * 255 / 219 + offsets, 0, 255)
    np.testing.assert_allclose(planes, expected.ravel() / 255, atol=0.7 / 255)


def test_a_detectors_scores_become_boxes_in_the_frame():
    head = np.zeros((84, 84), np.float32)
    for candidate, box, kind, score in [
        (3, (20, 30, 10, 8), 5, 0.75),
        (40, (21, 30, 10, 8), 5, 0.5),  # The first suppresses it.
        (41, (21, 30, 10, 8), 79, 0.625),
        (83, (62, 18, 12, 12), 0, 0.875),  # It reaches past the frame.
        (7, (40, 40, 4, 4), 1, 0.125),
    ]:
        head[:4, candidate], head[4 + kind, candidate] = box, score
    assert np.loadtxt(run_example("boxes", head, 320, 640, 64)).tolist() == [
        [560, 0, 640, 80, 0.875, 0],
        [150, 100, 250, 180, 0.75, 5],
        [160, 100, 260, 180, 0.625, 79],
    ]


def test_logits_become_labels():
    logits = np.float32(np.random.default_rng(2).normal(500, 4, (9, 1001)))
    printed = np.loadtxt(run_example("labels", logits, *logits.shape))

    powers = np.exp(logits - logits.max(1, keepdims=True), dtype=np.float64)
    np.testing.assert_array_equal(printed[:, 0], logits.argmax(1))
    np.testing.assert_allclose(printed[:, 1], 1 / powers.sum(1), atol=1e-5)


def test_the_demo_writes_three_panels_and_prints_the_means():
    picture = np.random.default_rng(3).integers(0, 256, (37, 400, 3), np.uint8)
    write("in.ppm", b"P6 400 37 255\n" + picture.tobytes())
    printed = execute(EXAMPLES / "demo", EXAMPLES / "demo.kiln", "out.png", "in.ppm").stdout

    means = re.search(r"red (.*), green (.*), blue (.*)", printed).groups()
    np.testing.assert_allclose(np.float64(means), picture.mean((0, 1)), atol=1e-3)
    assert "from the bundle" in printed
    assert Path("out.png").read_bytes()[16:24] == np.array([1200, 37], ">u4").tobytes()


def test_the_demos_panels_are_the_picture_its_warp_and_its_edges():
    picture = np.random.default_rng(4).integers(0, 100, (9, 14, 3), np.uint8)
    mirror = np.float32([[-1, 0, 13], [0, 1, 0]])
    options = "--height 9 --width 14 -o means.npy"
    sheet = run("panels", [picture, mirror], options, EXAMPLES / "demo.kiln")

    wide = np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge").astype(float)
    edges = 2 * np.hypot(wide[1:-1, 2:] - wide[1:-1, :-2], wide[2:, 1:-1] - wide[:-2, 1:-1])
    expected = np.hstack([picture, picture[:, ::-1], edges.clip(0, 255)])
    np.testing.assert_allclose(sheet, expected, atol=0.501)
