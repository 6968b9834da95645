"""Downloads ResNet-18's weights and ImageNet's labels into a folder.

    python fetch_resnet18.py FOLDER

The weights are published without a graph, so this writes one, as resnet18.onnx.
"""

import json
import sys
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
nodes: list[onnx.NodeProto] = []


def node(op: str, name: str, *inputs: str, **attributes: object) -> str:
    nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
    return name


def conv(x: str, name: str, norm: str, stride: int = 1) -> str:
    side = weights[f"{name}.weight"].shape[-1]
    y = node("Conv", name, x, f"{name}.weight", strides=[stride] * 2, pads=[side // 2] * 4)
    parts = (f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
    return node("BatchNormalization", norm, y, *parts)


def block(x: str, name: str, stride: int) -> str:
    y = node("Relu", f"{name}.act1", conv(x, f"{name}.conv1", f"{name}.bn1", stride))
    y = conv(y, f"{name}.conv2", f"{name}.bn2")
    if stride > 1:
        x = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
    return node("Relu", f"{name}.act2", node("Add", f"{name}.add", y, x))


def resnet18() -> onnx.ModelProto:
    x = node("Relu", "act1", conv("image", "conv1", "bn1", 2))
    x = node("MaxPool", "maxpool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for layer in range(1, 5):
        x = block(block(x, f"layer{layer}.0", min(layer, 2)), f"layer{layer}.1", 1)
    x = node("Flatten", "flatten", node("GlobalAveragePool", "pool", x))
    node("Gemm", "logits", x, "fc.weight", "fc.bias", transB=1)
    graph = helper.make_graph(
        nodes,
        "resnet18",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["n", 3, "h", "w"])],
        [helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, ["n", 1000])],
        [numpy_helper.from_array(array, name) for name, array in weights.items() if array.ndim],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
onnx.save(resnet18(), folder / "resnet18.onnx")
config = json.loads(Path(hf_hub_download("microsoft/resnet-50", "config.json")).read_bytes())
labels = (config["id2label"][str(number)] for number in range(1000))
(folder / "labels.txt").write_text("".join(f"{label}\n" for label in labels), encoding="utf-8")
