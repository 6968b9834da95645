"""ONNX's own node tests, through the backend class.

Each one is imported, and each op's first runs. With KILN_TEST_ALL_NODES set, all of them run.
"""

import os
import re
import warnings

import onnx
import pytest
from harness import ROOT
from models import BAKED, DEVICE, assert_agrees
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests
from onnx.backend.test.runner import Runner

from kiln.onnx import Refusal
from kiln.onnx.backend import Backend
from kiln.onnx.control import CONTROL
from kiln.onnx.importing import import_model
from kiln.onnx.ops.table import BY_DEFINITION, TRANSLATIONS

with warnings.catch_warnings(action="ignore"):
    CASES = {case.name: case for case in load_model_tests(kind="node")}
LISTED = {*TRANSLATIONS, *BY_DEFINITION, *CONTROL}
MANUAL = (ROOT / "docs" / "onnx.md").read_text()

# Its divisor counts what ceil_mode adds past the input. ONNX Runtime's and PyTorch's do not.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
# These expect an f32 FFT's rounding error where the result is 0.
NOISY = ["test_dft_inverse", "test_dft_inverse_opset19"]
# These expect the numbers that NumPy drew.
DRAWN = [name for name in CASES if "bernoulli" in name]


def arrays(values):
    return [numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]


def refusal_of(case):
    names = [info.name for info in case.model.graph.input]
    feeds, constants = dict(zip(names, arrays(case.data_sets[0][0]), strict=False)), {}
    while True:
        try:
            import_model(case.model, "m", constants=constants)
            return None
        except Refusal as refusal:
            if not refusal.unknown_inputs:
                return str(refusal)
            constants |= {name: feeds[name] for name in refusal.unknown_inputs}


def ops_of(name):
    return tuple(node.op_type for node in CASES[name].model.graph.node)


REFUSALS = {name: refusal_of(case) for name, case in CASES.items()}
IMPORTED = [name for name in CASES if not REFUSALS[name]]
PASSING = [name for name in IMPORTED if name not in (DISPUTED, *NOISY, *DRAWN)]
FIRSTS = {ops_of(name): name for name in reversed(PASSING) if len(ops_of(name)) == 1}
SPELT_OUT = "test_logsoftmax_small_log_probability_float32_axis_0_expanded"
USUAL = [*sorted(FIRSTS.values()), SPELT_OUT]


@pytest.mark.parametrize("name", PASSING if os.environ.get("KILN_TEST_ALL_NODES") else USUAL)
def test_it_passes(name):
    case = CASES[name]
    prepared = Backend.prepare(case.model, bake_folder=BAKED, kiln_device=DEVICE)
    for inputs, outputs in case.data_sets:
        results = prepared.run(arrays(inputs))
        Runner.assert_similar_outputs(arrays(outputs), results, case.rtol, case.atol)


def test_the_disputed_case_agrees_with_onnx_runtime():
    case = CASES[DISPUTED]
    assert_agrees(case.model, {"x": case.data_sets[0][0][0]})


@pytest.mark.parametrize("name", NOISY)
def test_a_noisy_case_differs_only_by_that_noise(name):
    ((inputs, outputs),) = CASES[name].data_sets
    results = Backend.prepare(CASES[name].model, bake_folder=BAKED, kiln_device=DEVICE).run(inputs)
    Runner.assert_similar_outputs(outputs, results, CASES[name].rtol, 1e-6)


REASONS = "of type|no tensor|Sequence|Optional|drops at random|before opset 9|Squeeze with no axes"


def test_a_listed_op_is_refused_only_for_the_manuals_reasons():
    for name, message in REFUSALS.items():
        if message and LISTED.issuperset(ops_of(name)):
            for line in message.splitlines()[1:]:
                assert re.search(REASONS, line), name


def test_the_manual_has_the_ops_and_the_counts():
    table = MANUAL.partition("## Ops")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| (?:`([\w.]+)`)?[^|]* \| `([\w ]+)` \|$", table)
    listed = [f"{domain}.{op}".lstrip(".") for domain, ops in rows for op in ops.split()]
    assert sorted(listed) == sorted(LISTED)
    refused = len(CASES) - len(IMPORTED)
    assert f"Of the {len(CASES):,} node tests" in MANUAL and f"{len(PASSING):,} pass" in MANUAL
    assert f"{refused:,} are refused" in MANUAL
