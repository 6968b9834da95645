"""The layers through `kiln check`, `kiln tune`, `kiln run` and a context that builds on demand."""

import json

import numpy as np
import pytest
from harness import ROOT, assert_same, build, full, kernel_names, run, write
from harness import kiln as command

import kiln

MATMUL = 'matmul { types = { "f32" } }\n'
OTHERS = """
for _, op in ipairs { conv, conv_transpose, max_pool, avg_pool, layer_norm, rms_norm, attention } do
  op { types = { "f16" } }
end
masked_attention { types = { "f32", "f32,f32,f32,bool" } }
pipeline "dense" {
  inputs = { "f32 x[m, k]", "f32 w[k, n]", "f32 bias[n]" },
  body = function(op, x, w, bias) return op.relu(op.matmul(x, w) + bias) end,
}
"""


def verdicts(status=0):
    report = command("check", "app.kiln", "--json", "--calls=4", status=status).stdout
    return {each["kernel"]: each["result"] for each in json.loads(report)["kernels"]}


@pytest.mark.parametrize(
    ("manifest", "profile"),
    [
        pytest.param(MATMUL, "cpu", id="matmul"),
        pytest.param(OTHERS, "cpu", id="others", marks=full),
        pytest.param(MATMUL + 'attention { types = "f32" }', "gpu", id="tiles", marks=full),
        pytest.param(MATMUL, "mali", id="registers", marks=full),
    ],
)
def test_check_reaches_every_kernel(manifest, profile):
    build(manifest, "--profile", profile)
    found = verdicts()
    assert found.keys() == kernel_names()
    for name, verdict in found.items():
        has_no_answers = name.startswith("fused") and name.endswith(("general", "finish"))
        assert verdict == ("ran" if has_no_answers else "passed"), name


def test_check_finds_a_product_that_drops_a_term():
    text = (ROOT / "templates/product/block_product.cl").read_text()
    write("planted/product/block_product.cl", text.replace("int k = 0;", "int k = 1;"))
    build(MATMUL, "--profile", "cpu", "--templates", "planted")
    failed = [name for name, verdict in verdicts(status=1).items() if verdict == "failed"]
    assert failed == ["matmul_f32_blocks1"]


@full
def test_tune_times_the_products():
    command("tune", write("app.lua", MATMUL), "-o", "tuned.lua", "--budget", "3600")
    with open("tuned.lua") as table:
        tuned = [line.split('"')[1] for line in table if line.startswith('  ["')]
    assert tuned == ["product.blocks", "product.vector"]


def test_kiln_run_takes_a_pools_options():
    build('max_pool { types = { "f32" }, strategies = { "general" } }')
    x, options = -np.float32([[[1, 2, 3, 4, 5]]]), "--window 2 --stride 2 --padding 1 --ceil"
    assert_same(run("max_pool", [x], options, "app.kiln"), np.float32([[[-1, -2, -4]]]))


def test_python_builds_a_product_on_demand():
    k = kiln.open()
    assert np.asarray(k.matmul(np.float32([1, 2]), np.float32([3, 4]))) == 11
    assert "matmul" in k.manifest()
