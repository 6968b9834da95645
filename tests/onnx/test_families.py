"""Each family of models, from both of PyTorch's exporters, against ONNX Runtime."""

import onnx
import pytest
from families import FAMILIES, export
from models import assert_agrees, calls

WITH_ATTENTION = ("vit", "bert", "ppocr")

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
@pytest.mark.parametrize("family", FAMILIES)
def test_it_agrees_at_two_shapes(family, dynamo):
    feeds = export(family, dynamo, "model.onnx")
    model = onnx.load("model.onnx")
    found = calls(model)
    assert found["attention"] + found["masked_attention"] == (family in WITH_ATTENTION)
    assert_agrees(model, *feeds)


@pytest.mark.parametrize("family", ["resnet", "bert"])
def test_it_agrees_in_f16(family):
    feeds = export(family, False, "model.onnx")
    assert_agrees(onnx.load("model.onnx"), *feeds, f16=True)
