"""Real decoders, as their exporters write them. The tests use these too."""

import os
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parents[2] / "cache" / "tools"
SMOLLM2, WHISPER = "HuggingFaceTB/SmolLM2-135M-Instruct", "openai/whisper-tiny"
# A sentence of Jane Austen's, read for LibriVox.
CLIP = TOOLS.joinpath(
    "speech/usr/share/pocketsphinx/test/data/librivox",
    "sense_and_sensibility_01_austen_64kb-0870.wav",
)


def environment(tool: str) -> dict[str, str]:
    """Each exporter needs its own releases of some packages, which ./dev unpacks apart."""
    paths = [str(TOOLS / tool / "files"), *filter(None, [os.environ.get("PYTHONPATH")])]
    own = {"HF_HOME": str(TOOLS / "hub"), "PYTHONPATH": os.pathsep.join(paths)}
    return os.environ | own | {"USE_HUB_KERNELS": "0", "ORT_DISABLE_TELEMETRY": "1"}


def exported(name: str, tool: str, *command: str) -> Path:
    """The command is given a folder as its last argument."""
    folder = TOOLS / "exports" / name.replace("/", "--")
    if not folder.exists():
        arguments = [sys.executable, "-m", *command, f"{folder}.part"]
        done = subprocess.run(arguments, env=environment(tool), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{tool} cannot export {name}:\n{done.stderr[-2000:]}")
        os.rename(f"{folder}.part", folder)
    return folder


def from_optimum(name: str) -> Path:
    task = "automatic-speech-recognition" if name == WHISPER else "text-generation"
    options = "--model", name, "--task", f"{task}-with-past"
    return exported(name, "optimum", "optimum.exporters.onnx", *options)


def from_genai(name: str, precision: str, provider: str) -> Path:
    options = "-m", name, "-p", precision, "-e", provider, "-c", str(TOOLS / "hub" / "hub")
    builder = "onnxruntime_genai.models.builder", "--extra_options", "hf_token=false"
    return exported(f"{name}-{precision}-{provider}", "genai", *builder, *options, "-o")
