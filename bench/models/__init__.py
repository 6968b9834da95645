"""The model set: whole ONNX models, beside the runtimes that people use for them."""
