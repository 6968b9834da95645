"""Imports ONNX models as pipelines.

model = kiln.onnx.build("model.onnx")
outputs = model.run({"input_ids": ids})
"""

from .model import Model, build
from .refusal import Refusal

__all__ = ["Model", "Refusal", "build"]
