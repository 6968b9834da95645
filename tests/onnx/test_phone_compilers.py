"""Real models under Mesa's compilers for a Mali-G610 and an Adreno 750. No kernel runs there."""

import re
from pathlib import Path

import drivers
import families
import numpy as np
import pytest
from harness import build, execute, kiln, write
from models import command
from safetensors.numpy import save_file

from bench.decoding.exports import SMOLLM2, from_genai
from bench.models.catalog import CASES
from bench.models.quantising import QDQ, quantised_file
from bench.models.sources import model_file

pytestmark = pytest.mark.filterwarnings("ignore")

F16 = ["--f16", "--f16-arithmetic"]
DECODER = ["--state", "--next-token"]


def yolo(is_quantised):
    families.export("yolo", False, path := Path("yolo.onnx"))
    if is_quantised:
        QDQ(CASES["mobilenet_v2"], path, path)
    return path


def smollm2(precision, provider):
    return from_genai(SMOLLM2, precision, provider) / "model.onnx"


MODELS = {
    "mobilenet-f16": (lambda: model_file(CASES["mobilenet_v2"], Path(), True), F16),
    "mobilenet-8": (lambda: quantised_file("mobilenet_v2_qdq", Path(), True), []),
    "yolo-f16": (lambda: yolo(False), F16),
    "yolo-8": (lambda: yolo(True), []),
    "minilm-f16": (lambda: model_file(CASES["minilm"], Path(), True), F16),
    "minilm-8": (lambda: quantised_file("minilm_int8", Path(), True), []),
    "minilm-4": (lambda: quantised_file("minilm_q4", Path(), True), F16),
    "smollm2-f16": (lambda: smollm2("fp32", "cpu"), F16 + DECODER),
    "smollm2-4-f16": (lambda: smollm2("int4", "webgpu"), F16 + DECODER),
    "smollm2-4-dots": (lambda: smollm2("int4", "cpu"), DECODER),
}

arm_bake = drivers.arm_bake


@pytest.mark.parametrize("name", MODELS)
def test_no_fast_kernel_spills(arm_bake, name):
    make, options = MODELS[name]
    command(make(), "-o", "model.lua", *options)
    for device, profile, driver in (
        ("FD750", "freedreno", drivers.adreno_750()),
        ("Mali-G610", "panfrost", drivers.mali_g610(arm_bake)),
    ):
        kiln("build", "model.lua", "--source-only", "--profile", profile, "-o", "source.kiln")
        assert device in driver.bake("source.kiln", "--strict").stdout
        assert driver.scratch_takers() == {}


def layer(inputs, call, fields=""):
    return f"""pipeline "job" {{ inputs = {{ {inputs} }}, {fields} strategies = "registers",
      body = function(op, x, w) return {call} end }}"""


# A product of one row, whose weights must be constants.
FOUR_BITS = """local w = weights "w.safetensors"
pipeline "job" { inputs = { "f32 x[1, 128]" },
  body = function(op, x)
    return op.matmul_nbits(x, w.codes, w.scales, { may_quantise = true })
  end }"""


def unmuting_library(compiler):
    """A bake sends what compilers print to a file, with dup2."""
    source = write("unmute.c", "int dup2(int from, int to) { return to; }")
    execute(compiler, "-shared", "-fPIC", source, "-o", library := Path(f"{compiler}.so").resolve())
    return library


def listing(driver, **debugging):
    """What Mesa makes of source.kiln."""
    driver.env |= debugging | {"MESA_SHADER_CACHE_DISABLE": "true"}
    result = driver.bake("source.kiln", "--no-cache", "--strict", "--jobs=1")
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    ("manifest", "on_mali", "on_adreno"),
    [
        (layer('"u8 x[m, k]", "i8 w[k, n]"', "op.matmul(x, w, 3)"), "IDPADD", "dp4acc"),
        (layer('"i8 x[1, 16, h, w]", "i8 w[8, 16, 3, 3]"', "op.conv(x, w)"), "IDPADD", "dp4acc"),
        (FOUR_BITS, "IDPADD", "dp4acc"),
        (
            layer('"f16 x[m, k]", "f16 w[k, n]"', "op.matmul(x, w)", "f16_arithmetic = true,"),
            r"FMA\.v2f16",
            r"(mad\.f16|mul\.f hr)",
        ),
    ],
    ids=["unlike-bytes", "like-bytes", "4-bit", "f16"],
)
def test_the_devices_own_instructions_appear(arm_bake, manifest, on_mali, on_adreno):
    weights = {"codes": np.ones((32, 64), np.uint8), "scales": np.ones((32, 4), np.float32)}
    save_file(weights, "w.safetensors")
    build(manifest, "--source-only", output="source.kiln")
    adreno = drivers.adreno_750(unmuting_library("gcc"))
    assert len(re.findall(on_adreno, listing(adreno, IR3_SHADER_DEBUG="cs"))) >= 8
    mali = drivers.mali_g610(arm_bake, unmuting_library("aarch64-linux-gnu-gcc"))
    assert len(re.findall(on_mali, listing(mali, BIFROST_MESA_DEBUG="shaders"))) >= 8


@pytest.mark.parametrize("name", ["mobilenet-f16", "minilm-4", "yolo-8", "smollm2-4-f16"])
def test_it_gives_a_cpus_answers_with_malis_kernels(name):
    make, options = MODELS[name]
    # A chosen token may turn on rounding, so it has no stored answer.
    options = [each for each in options if each != "--next-token"]
    command(make(), "-o", "app.kiln", *options, "--source-only", "--answers", timeout=900)
    report = drivers.from_conda("intel-cpu").check("--profile=panfrost", "--calls=8", status=None)
    (checked,) = report["pipelines"]
    assert checked["result"] == "passed" and checked["gave_answers"] and checked["compared"] > 10
    # move8_tiles can crash this driver, on a call that Oclgrind finds no fault in.
    failed = [each for each in report["kernels"] if each["result"] == "failed"]
    assert {each["kernel"] for each in failed} <= {"move8_tiles"}, failed
