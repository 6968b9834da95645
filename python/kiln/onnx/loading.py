"""Reads a model's file, its tensors and its attributes."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped,unused-ignore]
from onnx import AttributeProto, helper, numpy_helper

from .._error import Error
from .errors import Invalid
from .graph.large_arrays import MAPPED_FILES
from .graph.types import DTYPES, Array, stored_type
from .graph.values import Value, constant
from .names import printable
from .skeleton import OWN_FILE, Skeleton


def load(path: str | os.PathLike[str]) -> onnx.ModelProto:
    """Its large tensors and its external data are left for a Reader."""
    try:
        if os.path.isfile(path):
            return Skeleton(MAPPED_FILES.open(Path(path)).data, MAPPED_FILES.note_read).model()
        return onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise Error(f"{path} is cut short, nested too deeply or not ONNX: {error}") from None
    except OSError as error:
        raise Error(f"{error.filename or path}: {error.strerror}", "input/output error") from None


class Reader:
    """Makes constants of the tensors of the model at `path`, which is None for one in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._files: dict[str, Array] = {}

    def _map(self, model: Path, location: str) -> Array:
        if location == OWN_FILE:
            return MAPPED_FILES.open(model)
        # A model hub's cache links both the model and its data into one folder of blobs.
        folders = (model.parent.resolve(), model.resolve().parent)
        file = (model.parent / location).resolve()
        if Path(location).is_absolute() or not any(map(file.is_relative_to, folders)):
            raise Invalid(f'"{printable(location)}" is outside the model\'s folder')
        if not file.is_file():
            raise Invalid(f'there is no file "{printable(location)}"')
        return MAPPED_FILES.open(file)

    def _external_bytes(self, model: Path, tensor: onnx.TensorProto, size: int | None) -> Array:
        fields = {entry.key: entry.value for entry in tensor.external_data}
        location, offset = fields.get("location", ""), int(fields.get("offset") or 0)
        if location not in self._files:
            self._files[location] = self._map(model, location)
        if size is None:
            size = int(fields.get("length") or self._files[location].size - offset)
        if int(fields.get("length") or size) != size:
            raise Invalid(f"its length is {fields['length']} bytes, but its shape takes {size}")
        if not 0 <= offset <= self._files[location].size - size:
            raise Invalid(f'"{printable(location)}" does not hold {size} bytes at {offset}')
        return self._files[location][offset : offset + size]

    def data_of(self, tensor: onnx.TensorProto, size: int | None = None) -> Array:
        """The bytes of a tensor that lies outside its message."""
        if self._path is None:
            raise Invalid(
                "its data is in another file; give the model's path, so that it can be found"
            )
        try:
            return self._external_bytes(self._path, tensor, size)
        except (ValueError, OSError, RuntimeError) as error:
            about = f'"{printable(tensor.name)}": {printable(error, 300)}'
            is_own = any(entry.value == OWN_FILE for entry in tensor.external_data)
            what = "a tensor" if is_own else "its external data"
            raise Error(f"{self._path}: {what} cannot be used: {about}") from None

    def _external_array(self, tensor: onnx.TensorProto) -> Array:
        type, bits = stored_type(tensor.data_type)
        size = -(-math.prod(tensor.dims) * (bits or 8 * DTYPES[type].itemsize) // 8)
        data = self.data_of(tensor, size)
        if bits:
            packed = onnx.TensorProto(
                dims=tensor.dims, data_type=tensor.data_type, raw_data=data.tobytes()
            )
            return np.asarray(numpy_helper.to_array(packed))
        return data.view(DTYPES[type]).reshape(tensor.dims)

    def tensor(self, tensor: onnx.TensorProto) -> Value:
        type, bits = stored_type(tensor.data_type)
        return replace(constant(self._array(tensor), type), bits=bits)

    def _array(self, tensor: onnx.TensorProto) -> Array:
        if any(extent < 0 for extent in tensor.dims):
            raise Invalid("it has a negative extent")
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            return np.asarray(numpy_helper.to_array(tensor))
        return self._external_array(tensor)

    def attribute(self, attribute: AttributeProto) -> Any:
        if attribute.type == AttributeProto.TENSOR:
            return self.tensor(attribute.t)
        value = helper.get_attribute_value(attribute)
        if attribute.type == AttributeProto.STRINGS:
            return [each.decode(errors="replace") for each in value]
        return value.decode(errors="replace") if isinstance(value, bytes) else value
