"""Programs that others wrote, with no change but their set-up, on Kiln's provider and the CPU's."""

import os
from pathlib import Path

import numpy as np
import onnx_asr
import rapidocr
from providing import NAME, OPTIONS, converted, provided

from bench.decoding.exports import CLIP
from bench.models.dynamic_set import from_silero
from examples.transcribe import read_sound

OCR_MODELS = {
    "Det": "PP-OCRv6_det_small",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile",
    "Rec": "PP-OCRv6_rec_small",
}


def test_rapidocr_reads_a_page():
    folder, page = Path(rapidocr.__file__).parent, Path(os.environ["KILN_TEST_PHOTO"])
    page = page.with_name("page.png")
    paths = {step: folder / "models" / f"{name}.onnx" for step, name in OCR_MODELS.items()}
    usual, fast = rapidocr.RapidOCR(), rapidocr.RapidOCR()
    for step, path in paths.items():
        usual.cfg[step].model_path = str(path)
        fast.cfg[step]._set_flag("allow_objects", True)
        fast.cfg[step].session = provided(converted(path, output=f"{step}.onnx"))
    expected, actual = usual(page), fast(page)
    assert NAME in fast.text_rec.session.session.get_providers()
    assert actual.txts == expected.txts and "Region-based segmentation" in actual.txts
    np.testing.assert_array_equal(actual.boxes, expected.boxes)
    np.testing.assert_allclose(actual.scores, expected.scores, atol=1e-3)


def test_onnx_asr_finds_speech():
    for folder in ("usual", "fast"):
        Path(folder).mkdir()
    from_silero("silero_vad", Path("usual/silero_vad.onnx"))
    converted("usual/silero_vad.onnx", output="fast/silero_vad.onnx")
    sound = np.tile(np.pad(read_sound(CLIP), (20_000, 9000)), 2)[None]

    def spans(folder, provider):
        detector = onnx_asr.load_vad("silero", folder, providers=[provider])
        return list(next(detector.segment_batch(sound, np.array([sound.size]), 16_000)))

    expected = spans("usual", "CPUExecutionProvider")
    assert spans("fast", (NAME, OPTIONS)) == expected and len(expected) >= 2
