"""Kernels on other drivers: checked where there is a device, and otherwise compiled."""

import os

import drivers
import pytest
from harness import MUL, ROOT, build, full, kernel_names, kiln, write

pytestmark = full

STRATEGIES = os.environ["KILN_STRATEGIES"]
EACH_STRATEGY = ROOT / "tests/drivers/each-strategy.lua"

# The kernels that may fail, through a driver's fault that has no workaround.
MISCOMPILED = {("llvmpipe", "cpu"): {"sum_f32_short"}}

arm_bake = drivers.arm_bake


def source_of(manifest, profile):
    kiln("build", manifest, "--source-only", "--profile", profile, "-o", "source.kiln")
    return "source.kiln"


def assert_right(driver, manifest, profile, known_faults, *options):
    driver.bake(source_of(manifest, profile), "--strict")
    kernels = driver.check(*options, status=None)["kernels"]
    assert {each["kernel"] for each in kernels} == kernel_names("source.kiln")
    wrong = {each["kernel"]: each for each in kernels if each["result"] not in ("passed", "ran")}
    assert wrong.keys() <= known_faults, wrong


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
@pytest.mark.parametrize("name", ["intel-cpu", "pocl7", "llvmpipe"])
def test_kernels_are_right_on(name, profile):
    driver = drivers.llvmpipe() if name == "llvmpipe" else drivers.from_conda(name)
    # llvmpipe finishes a kernel at its first launch, which can take minutes.
    manifest = EACH_STRATEGY if name == "llvmpipe" else STRATEGIES
    assert_right(driver, manifest, profile, MISCOMPILED.get((name, profile), set()))


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_kernels_are_right_on_aarch64(arm_bake, profile):
    assert_right(drivers.pocl_on_arm(arm_bake), EACH_STRATEGY, profile, set(), "--calls=8")


@pytest.mark.parametrize("name", ["intel-cpu", "llvmpipe"])
def test_the_standard_dot_products_are_right_on(name):
    driver = drivers.llvmpipe() if name == "llvmpipe" else drivers.from_conda(name)
    types = ", ".join(f'"{a},{b}->i32"' for a in ("u8", "i8") for b in ("u8", "i8"))
    manifest = write("bytes.lua", f'matmul {{ types = {{ {types} }}, strategies = "registers" }}')
    assert_right(driver, manifest, "mali", set(), "--calls=8")


def test_a_check_catches_what_llvmpipe_miscompiles():
    manifest = 'reduce { ops = "argmax", types = "u8", strategies = "short" }'
    build(manifest, "--source-only", "--profile", "cpu", output="source.kiln")
    note = drivers.llvmpipe().bake("source.kiln", "--check").stderr
    assert "left out the fast kernel argmax_u8_short" in note and "elements are wrong" in note


def test_a_check_names_the_node_that_llvmpipe_miscompiles():
    manifest = """pipeline "model" { inputs = { "u8 x[n, 7]" }, strategies = { "short" },
      body = function(op, x) return op.argmax(x, { axes = { 1 }, label = "best" }) end }"""
    build(
        manifest,
        "--source-only",
        "--profile",
        "cpu",
        "--answers",
        "--probe=n=300",
        output="source.kiln",
    )
    drivers.llvmpipe().bake("source.kiln")
    (model,) = drivers.llvmpipe().check("--calls=8", status=1)["pipelines"]
    assert 'node "best"' in model["first_difference"] and "stored answers" in model["cause"]


def test_llvmpipe_gets_the_gpus_algorithms():
    build(MUL, "--source-only", output="source.kiln")
    assert "profile llvmpipe" in drivers.llvmpipe().bake("source.kiln", "--check").stdout


@pytest.mark.parametrize("name", ["panfrost", "freedreno"])
def test_every_strategy_compiles_with_mesa_for(arm_bake, name):
    driver = drivers.mesa_on_arm(arm_bake, name)
    kiln("build", EACH_STRATEGY, "--source-only", "-o", "source.kiln")
    assert f"profile {name}:" in driver.bake("source.kiln", "--strict").stdout
    # This Mesa has no cl_khr_fp16, and vload_half takes a pointer, so the value needs an address.
    assert driver.scratch_takers().keys() == {"mul_f16_f16_to_f16_flat"}


def test_a_raspberry_pi_4_is_refused_in_plain_words(arm_bake):
    build(MUL, "--source-only", output="source.kiln")
    message = drivers.mesa_on_arm(arm_bake, "v3d").bake("source.kiln", status=1).stderr
    assert "no 64-bit integers" in message


def test_every_strategy_compiles_for_an_intel_gpu_and_loads_in_its_driver():
    arguments = ["--target", "intel:tgllp", "--strict", "-o", "app.kiln"]
    built = kiln("build", STRATEGIES, *arguments, env=drivers.intel_tools(), timeout=drivers.HOURS)
    assert "profile intel" in built.stdout
    assert drivers.simulated_tiger_lake().scratch_takers() == {}
