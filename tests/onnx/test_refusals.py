"""What Kiln lacks, and damaged files, get one message and no output."""

import contextlib
from pathlib import Path

import numpy as np
import onnx
import pytest
from models import command, message_of, normal, parse

import kiln
from kiln.onnx.importing import import_model

ROW = "(float[N, 3] x) => (float[N, 3] y)"
SHIFT = parse(ROW + "{ y = Add(x, w) }", w=[1.0, 2.0, 3.0])


def test_one_message_lists_all_that_is_missing():
    model = parse("""(float[1, 1, 4, 4] x, int64[4] shape) => (float[1, 1, 4, 4] y) {
        [unused] other = Det(x)
        [moved] a = Unsqueeze(x, shape)
        [first] b = Det(a)
        [second] c = Det(b)
        [padded] d = Pad <mode = "odd"> (c, shape)
        [extra] e = Relu <leak = 1> (d)
        [foreign] y = own.Thing(e)
    }""")
    onnx.save(model, "m.onnx")
    assert command("m.onnx", "-o", "m.kiln", status=1).stderr.splitlines() == [
        "kiln-onnx: m.onnx needs what Kiln lacks:",
        '  Unsqueeze whose list of axes depends on the data: node "moved"',
        '  Det: node "first" and 1 more',
        '  Pad with mode = odd: node "padded"',
        '  Relu with the attribute leak: node "extra"',
        '  own.Thing: node "foreign"',
        "The data comes from shape. If that never changes, use --constant.",
    ]
    assert [path.name for path in Path().iterdir()] == ["m.onnx"]


def test_a_failed_build_leaves_no_file():
    onnx.save(SHIFT, "m.onnx")
    assert "nowhere" in command("m.onnx", "-o", "m.kiln", "--device", "nowhere", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["m.onnx"]


def test_a_file_cut_anywhere_is_refused_by_name():
    whole = SHIFT.SerializeToString()
    for length in range(whole.rindex(b"own") - 4):
        Path("cut.onnx").write_bytes(whole[:length])
        assert "cut.onnx is cut short" in message_of("cut.onnx")
    assert "absent.onnx: No such file" in message_of("absent.onnx")


def test_changed_bytes_give_an_error_or_a_model():
    text = """(float[N, 2, 6, 6] x) => (float[N, 3] y) {
        a = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w)
        b = MaxPool <kernel_shape = [3, 3]> (a)
        c = Reshape(b, shape)
        y = Softmax <axis = 1> (c)
    }"""
    whole = parse(text, w=normal(3, 2, 1, 1), shape=[0, -1]).SerializeToString()
    rng, refused = np.random.default_rng(5), 0
    for _ in range(600):
        changed = bytearray(whole)
        changed[rng.integers(len(whole))] = rng.integers(256)
        Path("m.onnx").write_bytes(changed)
        refused += 1
        with contextlib.suppress(kiln.Error):
            import_model("m.onnx", "m").manifest.text.encode()
            refused -= 1
    assert 300 < refused < 600


def test_a_deeply_nested_file_is_refused():
    def field(number, inner):
        length, size = bytearray(), len(inner)
        while size > 127:
            length.append(size & 127 | 128)
            size >>= 7
        return bytes([number << 3 | 2, *length, size]) + inner

    graph = b""
    for _ in range(2000):  # A graph's node's attribute's graph.
        graph = field(1, field(5, field(6, graph)))
    Path("deep.onnx").write_bytes(field(7, graph))
    assert "nested too deeply" in message_of("deep.onnx")


@pytest.mark.parametrize(
    "location", ["../w.bin", "absolute", "link.bin", "absent.bin", "short.bin"]
)
def test_external_data_must_lie_whole_in_the_models_folder(location):
    Path("inner").mkdir()
    Path("w.bin").write_bytes(bytes(12))
    Path("inner/short.bin").write_bytes(bytes(5))
    Path("inner/link.bin").symlink_to("../w.bin")
    model = parse(ROW + "{ y = Add(x, w) }", w=[1.0, 2.0, 3.0])
    place = str(Path("w.bin").resolve()) if location == "absolute" else location
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], place, length=12)
    model.graph.initializer[0].ClearField("raw_data")
    Path("inner/m.onnx").write_bytes(model.SerializeToString())
    assert "inner/m.onnx: its external data cannot be used" in message_of("inner/m.onnx")


@pytest.mark.parametrize(
    "body, opset, expected",
    [
        ("[n] y = Add(x, absent)", 17, 'node "n": Add: no node gives its input "absent"'),
        ("[n] y = Add(x, y)", 17, 'node "n" depends on its own result'),
        ("[n] y = Add(x, pair)", 17, 'node "n": Add: shapes [N, 3] and [2] do not broadcast'),
        ("[n] y = Add(x, whole)", 17, "its inputs have the types f32 and i64"),
        ("[n] y = Add(x)", 17, "has input size 1"),
        ("[n] y = Softmax <axis = 2> (x)", 17, "axis 2 is out of range"),
        ("[n] y = Gather <axis = 1> (x, whole)", 17, "index 7 is outside an axis of 3"),
        ("[n] y = Cast <to = 8> (x)", 17, 'Cast of type STRING: node "n"'),
        ("[n] y = Squeeze(x)", 17, "Squeeze with no axes, of a tensor with free dimensions"),
        ("z = Relu(x)", 17, 'no node gives the output "y"'),
        ("[n] y = Add(x, x)", 6, 'Add as it was before opset 9: node "n"'),
        ("y = Relu(x)", 99, "has opset 99, and the newest known is"),
    ],
)
def test_a_mistake_is_named(body, opset, expected):
    assert expected in message_of(parse(f"{ROW} {{ {body} }}", opset, pair=[1.0, 2.0], whole=[7]))


def test_the_list_looks_inside_branches_and_names_a_node_by_any_output():
    message = message_of(
        parse("""(float[2, 2] x, bool flag) => (float[2, 2] y) {
            "", state = own.Cell(x, x, x)
            y = If(flag) <
                then_branch = yes () => (float[2, 2] a) { [inner] a = Det(state) },
                else_branch = no () => (float[2, 2] b) { b = Neg(x) }
            >
        }""")
    )
    assert 'Det: node "inner"' in message and 'own.Cell: node "state"' in message


def test_an_optimised_file_gets_advice():
    model = parse(ROW + "{ [fused] y = com.microsoft.BiasSplitGelu(x, x) }")
    model.opset_import.add(domain="com.microsoft", version=1)
    message = message_of(model)
    assert 'com.microsoft.BiasSplitGelu: node "fused"' in message and "optimis" in message


def test_the_limits_on_calls_and_nesting(monkeypatch):
    monkeypatch.setattr("kiln.onnx.manifest.MOST_CALLS", 10)
    chain = " ".join(f"v{at + 1} = Neg(v{at})" for at in range(11))
    model = parse(f"(float[3] v0) => (float[3] v11) {{ {chain} }}")
    assert "takes 11 calls, and a pipeline's limit is 10" in message_of(model)
    endless = """{ y = own.Again(x) }
        <domain: "own", opset_import: ["own" : 1]> Again (a) => (b) { b = own.Again(a) }"""
    assert "nested more than 32 deep" in message_of(parse(ROW + endless))


def test_a_huge_constant_is_not_folded():
    text = "(float[1] x) => (float[a, b] y) { ones = ConstantOfShape(shape) y = Add(ones, x) }"
    weights = import_model(parse(text, shape=[1 << 20, 1 << 20]), "m").manifest.weights
    assert sum(array.nbytes for array in weights.values()) == 4


def test_a_pipeline_cannot_have_the_name_of_an_op_that_it_calls():
    onnx.save(SHIFT, "m.onnx")
    assert "needs another name" in command("m.onnx", "-o", "add.kiln", status=1).stderr
