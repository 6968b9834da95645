"""The example programs, against NumPy."""

import os
import re
from pathlib import Path

import numpy as np
from harness import ROOT, execute, kiln, write

EXAMPLES = Path(os.environ["KILN_EXAMPLES"])


def run_example(name, data, *arguments):
    """Feeds the example `data`, and returns the file that holds what it printed."""
    data.tofile("input")
    program, bundle = EXAMPLES / name, EXAMPLES / f"{name}.kiln"
    execute("sh", "-c", '"$@" <input >output', "sh", program, bundle, *arguments)
    return "output"


def test_camera_frames_become_planar_input():
    frames = np.random.default_rng(1).integers(0, 256, (3, 61, 90, 3), np.uint8)
    side = 47
    planes = np.fromfile(run_example("camera", frames, 61, 90, side), np.float16)

    mean = np.float32([123.675, 116.28, 103.53])
    scale = 1 / np.float32([58.395, 57.12, 57.375])
    rgb = frames[:, 7 : 7 + side, 21 : 21 + side][:, :, ::-1, ::-1]
    expected = ((rgb - mean) * scale).astype(np.float16).transpose(0, 3, 1, 2)
    np.testing.assert_array_equal(planes, expected.ravel())


def test_logits_become_labels():
    logits = np.float32(np.random.default_rng(2).normal(500, 4, (9, 1001)))
    printed = np.loadtxt(run_example("labels", logits, *logits.shape))

    powers = np.exp(logits - logits.max(1, keepdims=True), dtype=np.float64)
    np.testing.assert_array_equal(printed[:, 0], logits.argmax(1))
    np.testing.assert_allclose(printed[:, 1], 1 / powers.sum(1), atol=1e-5)


def test_the_demo_prints_the_means_of_the_masked_picture():
    picture = np.random.default_rng(3).integers(0, 256, (37, 50, 3), np.uint8)
    write("in.ppm", b"P6 50 37 255\n" + picture.tobytes())
    printed = execute(EXAMPLES / "demo", EXAMPLES / "demo.kiln", "out.png", "in.ppm").stdout

    down, across = 2.0 * np.arange(37)[:, None] / 37 - 1, 2.0 * np.arange(50) / 50 - 1
    mask = np.floor(255 - 110 * (across * across + down * down))
    expected = np.floor(picture[:, ::-1] * mask[..., None] / 255 + 0.5).mean((0, 1))
    means = re.search(r"red (.*), green (.*), blue (.*)", printed).groups()
    np.testing.assert_allclose(np.float64(means), expected, atol=1e-3)
    assert "from the bundle" in printed
    assert Path("out.png").read_bytes()[16:24] == np.array([82, 69], ">u4").tobytes()


def test_the_program_in_the_manual_runs():
    page = (ROOT / "docs/api.md").read_text()
    kiln("build", write("app.lua", re.search(r"echo '(.*)'", page)[1]), "-o", "app.kiln")
    source = write("app.c", re.search(r"```c\n(.*?)```", page, re.S)[1])
    library = EXAMPLES.parent / "runtime"
    execute("cc", source, f"-I{ROOT}/include", f"-L{library}", "-lkiln", "-o", "app")
    assert execute("./app", env={"LD_LIBRARY_PATH": str(library)}).stdout == "6 15\n"
