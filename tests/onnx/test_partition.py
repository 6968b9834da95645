"""How a model is cut for ONNX Runtime. test_provider.py runs the results."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import no_device
from models import command, normal, parse

from kiln.onnx.loading import Reader
from kiln.onnx.partition import partition_of

SQUARES = "(float[n, 2, 2] x) => (float[n, 2, 2] y)"
# Det is an op that Kiln lacks.
BEND = "{1}_det = Det({0}) {1} = Unsqueeze({1}_det, last)"


def cut(body, ports=SQUARES, **initializers):
    model = parse(f"{ports} {{ {body} }}", last=[1, 2], **initializers)
    partition = partition_of(model, Reader(None), "m", {}, {})
    parts = [" ".join(node.op_type for node in part.graph.node) for part in partition.parts]
    return parts, partition.lacks.lines()


@pytest.mark.parametrize(
    "body, parts",
    [
        ("a = Neg(x) y = Relu(a)", ["Neg Relu"]),
        (f"a = Neg(x) {BEND.format('x', 'b')} y = Add(a, b)", ["Neg Unsqueeze Add"]),
        (
            f"a = Neg(x) {BEND.format('a', 'b')} c = Abs(x) "
            f"{BEND.format('c', 'd')} y = Sum(x, b, d)",
            ["Neg Abs", "Unsqueeze Unsqueeze Sum"],
        ),
        (
            f"k = Exp(w) a = Mul(x, k) {BEND.format('a', 'b')} y = Mul(b, k)",
            ["Exp Mul", "Exp Unsqueeze Mul"],
        ),
        (f"k = Exp(w) {BEND.format('k', 'b')} y = Mul(x, b)", ["Unsqueeze Mul"]),
    ],
)
def test_there_are_as_few_parts_as_can_be(body, parts):
    assert cut(body, w=normal(1, 2, 2))[0] == parts


def test_what_follows_an_unknown_op_needs_its_type():
    body = "a = Neg(x) [own] b = own.Thing(a) [after] y = Relu(b)"
    parts, (own, after) = cut(body, "(float[n] x) => (float[] y)")
    assert (parts, own) == (["Neg"], '  own.Thing: node "own"') and "no known type" in after
    assert cut(body, "(float[n] x) => (float[n] y) <float[n] b>")[0] == ["Neg", "Relu"]


def test_an_option_that_crosses_a_cut_leaves_its_node_out():
    body = f"""n = Shape<end = 1>(x) a = Neg(x) {BEND.format("a", "b")}
      f = Cast<to = 1>(n) scales = Concat<axis = 0>(ones, f) [grow] y = Resize(b, "", scales)"""
    assert 'Resize whose scale depends on the data: node "grow"' in cut(body, ones=[1.0, 1])[1][1]


def converted(model, *options, status=0):
    onnx.save(model, "m.onnx")
    options = *options, "--source-only", "--profile", "cpu"
    return command("m.onnx", "-o", "fast.onnx", *options, env=no_device(), status=status)


def test_the_ports_and_the_metadata_stay_and_the_command_says_what_is_left():
    body = f"a = MatMul(x, w) {BEND.format('a', 'b')} y = Add(b, a)"
    model = parse(f"{SQUARES} {{ {body} }}", last=[1, 2], w=normal(2, 2))
    onnx.helper.set_model_props(model, {"labels": "é\n"})
    model.doc_string = "about"
    printed = converted(model).stdout.splitlines()
    assert printed[:2] == ["Kiln runs 2 parts. ONNX Runtime runs these:", '  Det: node "b_det"']
    fast = onnx.load("fast.onnx")
    assert [node.op_type for node in fast.graph.node] == ["EPContext", "Det", "EPContext"]
    assert (fast.graph.input, fast.graph.output) == (model.graph.input, model.graph.output)
    assert (fast.metadata_props, fast.doc_string) == (model.metadata_props, "about")
    assert not fast.graph.initializer and sorted(Path().iterdir()) == [
        Path("fast.onnx"),
        Path("m.onnx"),
    ]


@pytest.mark.parametrize(
    "body, options, status, expected",
    [
        ("y = own.Thing(x)", [], 1, "Kiln can run none of m.onnx"),
        ("y = Neg(x)", ["--state"], 2, "keeps the model's inputs and outputs"),
        ("y = Neg(x)", ["-o", "./m.onnx"], 2, "would replace the model"),
        ("y = Neg(lost)", [], 1, 'no node gives its input "lost"'),
    ],
)
def test_a_refusal_writes_nothing(body, options, status, expected):
    model = parse(f"{SQUARES} {{ {body} }}", w=np.zeros(1))
    assert expected in converted(model, *options, status=status).stderr
    assert list(Path().iterdir()) == [Path("m.onnx")]
