"""Converts models for Kiln's provider, and opens them in ONNX Runtime."""

import os

import onnx
from models import BAKED, DEVICE, command, onnxruntime

NAME = "KilnExecutionProvider"
OPTIONS = {"bake_folder": BAKED, "device": DEVICE or ""}

onnxruntime.register_execution_provider_library(NAME, os.environ["KILN_PROVIDER"])


def converted(model, *options, output="fast.onnx", prebuilds=False):
    """Unless it prebuilds, only the kernels that a test launches are compiled."""
    if isinstance(model, onnx.ModelProto):
        onnx.save(model, model := "m.onnx")
    command(model, "-o", output, *options, *["--source-only"] * (not prebuilds))
    return output


def provided(model, entries=None, **options):
    settings = onnxruntime.SessionOptions()
    for entry in (entries or {}).items():
        settings.add_session_config_entry(*entry)
    devices = [each for each in onnxruntime.get_ep_devices() if each.ep_name == NAME]
    settings.add_provider_for_devices(devices, OPTIONS | options)
    return onnxruntime.InferenceSession(model, settings, enable_fallback=False)
