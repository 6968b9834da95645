"""Writes a Llama-like decoder in 4 bits, with the graph that ONNX Runtime GenAI's builder gives it.

That builder needs PyTorch, and this needs only NumPy and onnx.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

Array = NDArray[Any]
# For some of a checkpoint's matrices, one above the other, and for the shape of that: its codes
# [rows, blocks, 16] and its scales [rows, blocks].
Matrices = Callable[[list[str], tuple[int, int]], tuple[Array, Array]]

BLOCK = 32
TIMES = ("past_key_values", "present")


def in_four_bits(matrix: Array) -> tuple[Array, Array]:
    """The element that is farthest from 0 in each block gets the code 0, which stands for -8."""
    blocks = matrix.reshape(len(matrix), -1, BLOCK)
    scales = np.take_along_axis(blocks, abs(blocks).argmax(-1, keepdims=True), -1) / -8
    codes = np.rint(blocks / np.where(scales == 0, 1, scales) + 8).clip(0, 15).astype(np.uint8)
    return codes[..., ::2] | codes[..., 1::2] << 4, scales[..., 0]


class Writer:
    """`config` is a config.json of the model hub. Weights go straight to the file `data`."""

    def __init__(self, config: Mapping[str, Any], dtype: type, data: BinaryIO) -> None:
        self.config, self.dtype, self.data = config, dtype, data
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def weight(self, name: str, array: Array) -> str:
        array = array.astype(self.dtype) if array.dtype.kind == "f" else array
        type = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = onnx.TensorProto(name=name, data_type=type, dims=array.shape)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        place = {"location": Path(self.data.name).name, "offset": self.data.tell()}
        for key, value in (place | {"length": array.nbytes}).items():
            tensor.external_data.add(key=key, value=str(value))
        self.data.write(np.ascontiguousarray(array).data)
        self.weights.append(tensor)
        return name

    def node(self, op: str, name: str, *inputs: str, more: Any = (), **attributes: Any) -> str:
        """An op of ONNX Runtime's own has "ms." before its name."""
        domain, op = ("com.microsoft", op[3:]) if op.startswith("ms.") else ("", op)
        self.nodes.append(
            helper.make_node(op, inputs, [name, *more], name, None, domain, **attributes)
        )
        return name

    def number(self, name: str, value: Any) -> str:
        return self.node("Constant", name, value=onnx.numpy_helper.from_array(np.int64(value)))

    def product(self, name: str, x: str, weights: tuple[str, str], shape: tuple[int, int]) -> str:
        sizes = {"N": shape[0], "K": shape[1], "bits": 4, "block_size": BLOCK}
        return self.node("ms.MatMulNBits", name, x, *weights, accuracy_level=4, **sizes)

    def decoder(self, matrices: Matrices, vector: Callable[[str], Array]) -> None:
        config, node = self.config, self.node
        width, inner, words = (
            config[f"{each}_size"] for each in ("hidden", "intermediate", "vocab")
        )
        heads, shared = config["num_attention_heads"], config["num_key_value_heads"]
        head, epsilon = width // heads, config["rms_norm_eps"]

        def stored(names: list[str], shape: tuple[int, int]) -> tuple[str, str]:
            codes, scales = matrices([f"{name}.weight" for name in names], shape)
            return self.weight(f"{names[0]}.codes", codes), self.weight(
                f"{names[0]}.scales", scales
            )

        def linear(names: list[str], x: str, *shape: int) -> str:
            return self.product(
                names[0], x, stored(names, (shape[0], shape[1])), (shape[0], shape[1])
            )

        def norm(name: str, x: str, skip: str = "") -> tuple[str, str]:
            """The norm of the sum, and the sum."""
            scale = self.weight(f"{name}.weight", vector(f"{name}.weight"))
            if not skip:
                return node("SimplifiedLayerNormalization", name, x, scale, epsilon=epsilon), x
            more, op = ["", "", f"{name}.sum"], "ms.SkipSimplifiedLayerNormalization"
            return node(op, name, x, skip, scale, more=more, epsilon=epsilon), more[2]

        ones = node("ReduceSum", "ones", "attention_mask", self.number("axes", [1]), keepdims=0)
        lasts = node("Cast", "lasts", node("Sub", "less", ones, "axes"), to=onnx.TensorProto.INT32)
        total = node(
            "Gather", "extent", node("Shape", "shape", "attention_mask"), self.number("1", 1)
        )
        total = node("Cast", "total", total, to=onnx.TensorProto.INT32)
        speeds = config["rope_theta"] ** -(np.arange(0, head, 2) / head)
        angles = np.outer(np.arange(config["max_position_embeddings"]), speeds)
        tables = self.weight("cos_cache", np.cos(angles)), self.weight("sin_cache", np.sin(angles))
        table = stored(["model.embed_tokens"], (words, width))
        rows = node("Reshape", "table", table[0], self.number("table.shape", [words, width // 2]))
        op, blocks = "ms.GatherBlockQuantized", {"bits": 4, "block_size": BLOCK}
        x, skip = node(op, "embedded", rows, "input_ids", table[1], **blocks), ""
        for layer in range(config["num_hidden_layers"]):
            at = f"model.layers.{layer}"
            y, x = norm(f"{at}.input_layernorm", x, skip)
            projections = [f"{at}.self_attn.{each}_proj" for each in "qkv"]
            y = linear(projections, y, (heads + 2 * shared) * head, width)
            past, present = (
                [f"{time}.{layer}.{each}" for each in ("key", "value")] for time in TIMES
            )
            inputs, sizes = (y, "", "", *past, lasts, total, *tables), {"kv_num_heads": shared}
            op, name = "ms.GroupQueryAttention", f"{at}.self_attn"
            y = node(op, name, *inputs, more=present, num_heads=heads, do_rotary=1, **sizes)
            y = linear([f"{at}.self_attn.o_proj"], y, width, width)
            y, x = norm(f"{at}.post_attention_layernorm", x, y)
            gate, up = (
                linear([f"{at}.mlp.{each}_proj"], y, inner, width) for each in ("gate", "up")
            )
            gate = node("Mul", f"{at}.mlp.silu", gate, node("Sigmoid", f"{at}.mlp.sigmoid", gate))
            skip = linear([f"{at}.mlp.down_proj"], node("Mul", f"{at}.mlp", gate, up), width, inner)
        table = table if config["tie_word_embeddings"] else stored(["lm_head"], (words, width))
        self.product("logits", norm("model.norm", x, skip)[0], table, (words, width))

    def model(self) -> onnx.ModelProto:
        config, real = self.config, helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))
        head = config["hidden_size"] // config["num_attention_heads"]
        info, whole = helper.make_tensor_value_info, onnx.TensorProto.INT64
        past, present = (
            [
                info(
                    f"{time}.{layer}.{each}",
                    real,
                    ["batch", config["num_key_value_heads"], length, head],
                )
                for layer in range(config["num_hidden_layers"])
                for each in ("key", "value")
            ]
            for time, length in zip(TIMES, ("past", "total"), strict=True)
        )
        ids = info("input_ids", whole, ["batch", "new"])
        inputs = [ids, info("attention_mask", whole, ["batch", "total"]), *past]
        outputs = [info("logits", real, ["batch", "new", config["vocab_size"]]), *present]
        graph = helper.make_graph(self.nodes, "decoder", inputs, outputs, self.weights)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def write(
    path: Path,
    config: Mapping[str, Any],
    dtype: type,
    matrices: Matrices,
    vector: Callable[[str], Array],
) -> None:
    """`vector` gives a norm's weights by their name. The weights go to PATH.data."""
    with Path(f"{path}.data").open("wb") as data:
        writer = Writer(config, dtype, data)
        writer.decoder(matrices, vector)
    onnx.save(writer.model(), path)
