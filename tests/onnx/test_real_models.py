"""The two examples, and the published OCR models. These download from the model hub."""

import os
import re
import shutil
import sys
from pathlib import Path

import drivers
import numpy as np
import onnx
import pytest
from harness import ROOT, execute, kiln, write
from models import assert_agrees, build, command, session_of
from PIL import Image

from bench.models.catalog import CASES, feeds_for
from bench.models.sources import model_file

EXAMPLES = ROOT / "examples"


def best_by_onnx_runtime(path):
    photo = Image.open(path).convert("RGB")
    side = min(photo.size) * 224 // 236
    left, top = ((extent - side) // 2 for extent in photo.size)
    small = photo.crop((left, top, left + side, top + side)).resize((224, 224), Image.BICUBIC)
    pixels = (np.asarray(small) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    feeds = {"image": np.float32(pixels).transpose(2, 0, 1)[None]}
    odds = np.exp(session_of(onnx.load("resnet18.onnx")).run(None, feeds)[0][0])
    labels = Path("labels.txt").read_text().splitlines()
    return {labels[at]: 100 * odds[at] / odds.sum() for at in np.argsort(-odds)[:5]}


def test_a_photo_gets_its_labels():
    photo = os.environ["KILN_TEST_PHOTO"]
    execute(sys.executable, EXAMPLES / "fetch_resnet18.py", ".")
    command("resnet18.onnx", "-o", "resnet18.lua")
    kiln("build", shutil.copy(EXAMPLES / "classify.lua", "."), "-o", "classify.kiln", timeout=900)
    program = Path(os.environ["KILN_EXAMPLES"], "classify")
    printed = execute(program, "classify.kiln", "labels.txt", photo).stdout
    found = {label: float(score) for score, label in re.findall(r"([\d.]+)%  (.*)", printed)}
    assert len(found) == 5 and "cat" in next(iter(found))
    expected = dict(list(best_by_onnx_runtime(photo).items())[:3])
    assert {label: found[label] for label in expected} == pytest.approx(expected, abs=1)


def test_a_question_finds_its_sentence():
    lines = ["The train leaves at noon.", "Kittens need small meals often.", "Boil the pasta."]
    notes = write("notes.txt", "\n".join(lines * 2 + ["Stocks fell."] * 30))
    question = "How much should a young cat eat?"
    search = execute(sys.executable, EXAMPLES / "search.py", notes, question, timeout=900)
    scores, found = zip(*(row.split(maxsplit=1) for row in search.stdout.splitlines()), strict=True)
    assert found[:2] == (lines[1], lines[1]) and float(scores[0]) > float(scores[2]) + 0.3


@pytest.mark.parametrize("name", ["ocr_det", "ocr_rec"])
def test_pp_ocr_agrees_at_two_shapes(name):
    case = CASES[name]
    model = onnx.load(model_file(case, Path(), downloads=False))
    assert_agrees(model, feeds_for(case, case.odd_shape), feeds_for(case, case.shapes[1]))


def test_a_tolerance_makes_pp_ocr_usable_in_f16():
    case = CASES["ocr_det"]
    model, feeds = (
        onnx.load(model_file(case, Path(), downloads=False)),
        feeds_for(case, case.odd_shape),
    )
    built = build(model, f16=True, samples=[feeds], tolerance=0.01)
    (actual,), (expected,) = built.run(feeds).values(), session_of(model).run(None, feeds)
    assert abs(actual - expected).max() <= 0.011 * np.ptp(expected)
    assert 0 < len(built.f32_layers) < sum(node.op_type == "Conv" for node in model.graph.node)


@pytest.mark.parametrize("options", [[], ["--f16"]])
def test_pp_ocr_gives_its_answers_on_another_driver_with_a_gpus_kernels(options):
    model = model_file(CASES["ocr_rec"], Path(), downloads=False)
    command(model, "-o", "app.kiln", *options, "--source-only", "--answers", timeout=900)
    report = drivers.from_conda("intel-cpu").check("--profile=gpu", "--calls=9")
    (checked,) = report["pipelines"]
    assert checked["gave_answers"] and checked["calls"] == 2 and checked["compared"] > 100
