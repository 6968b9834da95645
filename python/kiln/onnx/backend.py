"""Kiln as a backend of the `onnx` package, which is how ONNX's own tests run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from .._error import Error
from .graph.types import DTYPES, SUB_BYTES, Array
from .model import Model, build
from .refusal import Refusal


def in_whole_bytes(array: Array) -> Array:
    for code, (type, _) in SUB_BYTES.items():
        if array.dtype == onnx.helper.tensor_dtype_to_np_dtype(code):
            return array.astype(DTYPES[type])
    return array


def as_declared(array: Array, info: onnx.ValueInfoProto) -> Array:
    code = info.type.tensor_type.elem_type
    return array.astype(onnx.helper.tensor_dtype_to_np_dtype(code)) if code in SUB_BYTES else array


class BackendRep(base.BackendRep):  # type: ignore[misc,unused-ignore]
    """Inputs that decide a shape are bound as constants, so new values of them build it again."""

    def __init__(self, model: onnx.ModelProto, options: dict[str, Any]) -> None:
        initialized = {tensor.name for tensor in model.graph.initializer}
        self._names = [info.name for info in model.graph.input if info.name not in initialized]
        self._proto, self._options = model, options
        self._bound: dict[str, Any] = {}
        self._model: Model | None = None
        try:
            self._model = build(model, **options)
        except Refusal as refusal:
            if not refusal.unknown_inputs:
                raise

    def _model_for(self, feeds: Mapping[str, Any]) -> Model:
        if not all(np.array_equal(feeds[name], value) for name, value in self._bound.items()):
            self._model = None
        names = set(self._bound)
        while not self._model:
            self._bound = {name: np.array(feeds[name]) for name in names}
            try:
                self._model = build(self._proto, constants=self._bound, **self._options)
            except Refusal as refusal:
                if not refusal.unknown_inputs:
                    raise
                names |= refusal.unknown_inputs
        return self._model

    def run(self, inputs: Sequence[Any] | Mapping[str, Any], **options: Any) -> tuple[Any, ...]:
        if len(inputs) != len(self._names):
            raise Error(f"the model takes {len(self._names)} inputs, but got {len(inputs)}")
        feeds = (
            inputs if isinstance(inputs, Mapping) else dict(zip(self._names, inputs, strict=True))
        )
        model = self._model_for(feeds)
        results = model.run(
            {name: in_whole_bytes(np.asarray(feeds[name])) for name in model.inputs}
        )
        return tuple(as_declared(results[info.name], info) for info in self._proto.graph.output)


class Backend(base.Backend):  # type: ignore[misc,unused-ignore]
    """ONNX's device is "CPU", where the arrays are. The keyword `kiln_device` says where to run."""

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> BackendRep:
        if not cls.supports_device(device):
            raise Error(f'the device must be "CPU", not "{device}"; kiln_device chooses a GPU')
        known = {
            name: options[name] for name in options.keys() & {"f16", "f32_layers", "bake_folder"}
        }
        return BackendRep(model, {"device": options.get("kiln_device"), **known})

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device == "CPU"
