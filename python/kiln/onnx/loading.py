"""Reads a model's file, tensors, attributes and inputs."""

import os
import re
from collections.abc import Container
from typing import Any

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped,unused-ignore]
from onnx import AttributeProto, helper, numpy_helper

from .._error import Error
from .errors import Invalid, Unsupported
from .graph.sizes import Extent, named
from .graph.types import type_of_code
from .graph.values import Value, constant

MOST_NAME = 48


def load(path: str | os.PathLike[str]) -> onnx.ModelProto:
    try:
        return onnx.load(path, format="protobuf")
    except DecodeError as error:
        raise Error(f"{path} is cut short, nested too deeply or not ONNX: {error}") from None
    except OSError as error:
        raise Error(f"{error.filename or path}: {error.strerror}", "input/output error") from None
    except (onnx.checker.ValidationError, ValueError, TypeError) as error:
        raise Error(f"{path}: its external data cannot be used: {error}") from None


def tensor_value(tensor: onnx.TensorProto) -> Value:
    type = type_of_code(tensor.data_type)
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        raise Invalid("its data is in another file; give the model's path, so that it can be found")
    if any(extent < 0 for extent in tensor.dims):
        raise Invalid("it has a negative extent")
    return constant(numpy_helper.to_array(tensor), type)


def attribute_value(attribute: AttributeProto) -> Any:
    if attribute.type == AttributeProto.TENSOR:
        return tensor_value(attribute.t)
    value = helper.get_attribute_value(attribute)
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def identifier(text: str) -> str:
    """The text as a name that a manifest can hold."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return (name if name[:1].isalpha() else f"m{name}")[:MOST_NAME]


def unused(name: str, taken: Container[str], most: int = MOST_NAME) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name[: most - 8]}_{number}"
    return candidate


class Ports:
    """Makes a pipeline's inputs. Dimensions of one name in the model share a size."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._sizes: dict[str, Extent] = {}

    def _claim(self, text: str) -> str:
        name = unused(identifier(text), self._taken)
        self._taken.add(name)
        return name

    def _extent(self, dimension: onnx.TensorShapeProto.Dimension, usual: str) -> Extent:
        if dimension.HasField("dim_value") and dimension.dim_value >= 0:
            return int(dimension.dim_value)
        text = str(dimension.dim_param)
        if text in ("", "?", "-1", "None"):
            return named(self._claim(usual))
        if text not in self._sizes:
            self._sizes[text] = named(self._claim(text))
        return self._sizes[text]

    def input(self, info: onnx.ValueInfoProto) -> Value:
        if not info.type.HasField("tensor_type"):
            raise Unsupported("that is no tensor")
        tensor = info.type.tensor_type
        type = type_of_code(tensor.elem_type)
        if not tensor.HasField("shape"):
            raise Unsupported("of unknown rank")
        name = self._claim(str(info.name))
        shape = (self._extent(dim, f"{name}_{at}") for at, dim in enumerate(tensor.shape.dim))
        return Value("input", type, tuple(shape), options={"name": info.name}, label=name)
