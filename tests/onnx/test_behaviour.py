"""Known values, and what a model may hold."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import onnx
import pytest
from harness import assert_same, full, run
from harness import kiln as kiln_command
from manual import block, shell
from models import DEVICE, assert_agrees, build, command, normal, parse

import kiln
import kiln.onnx
from kiln.onnx.importing import import_model

SHIFT = "(float[N, 3] x) => (float[N, 3] y) { y = Add(x, w) }"
ROWS = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.mark.parametrize(
    "opset, expected", [(11, [[[0.125, 0.375], [0.25, 0.25]]]), (13, [[[0.25, 0.75], [0.5, 0.5]]])]
)
def test_softmax_with_no_axis_follows_the_opset(opset, expected):
    model = parse("(float[1, 2, 2] x) => (float[1, 2, 2] y) { y = Softmax(x) }", opset)
    result = build(model).run({"x": np.log(np.float32([[[1, 3], [2, 2]]]))})
    np.testing.assert_allclose(result["y"], expected, rtol=1e-5)


def test_reshape_keeps_a_free_dimension_and_names_its_node_when_it_cannot():
    text = "(float[N, 2, 4] x) => (float[a, b] y) { [squash] y = Reshape(x, shape) }"
    x = normal(3, 2, 4)
    assert_same(build(parse(text, shape=[0, -1])).run({"x": x})["y"], x.reshape(3, 8))
    model = build(parse(text, shape=[1, 8]))
    assert_same(model.run({"x": x[:1]})["y"], x[:1].reshape(1, 8))
    with pytest.raises(kiln.Error, match=r'node "squash".*\[3, 2, 4\].*\[1, 8\]'):
        model.run({"x": x})


@pytest.mark.parametrize(
    "mode, expected", [("constant", [2, 3, 4, 5, 0, 0]), ("wrap", [2, 3, 4, 5, 2, 3])]
)
def test_a_negative_pad_crops(mode, expected):
    text = f'(float[5] x) => (float[6] y) {{ y = Pad <mode = "{mode}"> (x, pads) }}'
    result = build(parse(text, 19, pads=[-1, 2])).run({"x": np.float32([1, 2, 3, 4, 5])})
    assert result["y"].tolist() == expected


def test_external_weights_are_read_from_beside_the_model():
    Path("away").mkdir()
    model = parse(SHIFT, w=[1.0, 2.0, 3.0])
    onnx.save(model, "away/m.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    Path("w.bin").write_bytes(bytes(12))
    assert_same(build("away/m.onnx").run({"x": ROWS})["y"], ROWS + np.float32([1, 2, 3]))
    with pytest.raises(kiln.Error, match='"w".*give the model.s path'):
        build(onnx.load("away/m.onnx", load_external_data=False))


def test_an_initializer_may_be_empty_or_listed_as_an_input():
    text = """(float[N, 3] x, float[3] w) => (float[N, 3] y, float[0, 3] nothing) {
        joined = Concat <axis = 0> (x, none)
        y = Add(joined, w)
        nothing = Identity(none)
    }"""
    model = build(parse(text, w=[1.0, 2.0, 3.0], none=np.zeros((0, 3))))
    results = model.run({"x": ROWS})
    assert model.inputs == {"x": "f32"} and results["nothing"].shape == (0, 3)
    assert_same(results["y"], ROWS + np.float32([1, 2, 3]))


@pytest.mark.parametrize(
    "name", ['/enc.0/"x"]]', '"); error("ran") --\n\\', "end", "__metadata__", "é\0" * 300, "{w}"]
)
def test_names_stay_text(name):
    model = parse(SHIFT, w=[1.0, 2.0, 3.0])
    graph, node = model.graph, model.graph.node[0]
    node.name = graph.initializer[0].name = node.input[1] = name
    graph.input[0].name = node.input[0] = name + "x"
    graph.output[0].name = node.output[0] = name + "y"
    graph.input[0].type.tensor_type.shape.dim[0].dim_param = name
    assert_same(build(model).run({name + "x": ROWS})[name + "y"], ROWS + np.float32([1, 2, 3]))


def test_a_models_own_functions_are_inlined():
    text = """(float[N, 3] x) => (float[N, 3] y) { y = own.Leak <slope = 0.25> (x) }
        <domain: "own", opset_import: ["" : 17]>
        Leak <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"""
    assert_agrees(parse(text), {"x": ROWS - 3})


def test_the_inputs_are_checked_by_name():
    with pytest.raises(kiln.Error, match=r"takes the inputs \['x'\], but got \['z'\]"):
        build(parse(SHIFT, w=[1.0, 2.0, 3.0])).run({"z": ROWS})


def test_the_command_builds_a_pipeline_named_after_its_output():
    onnx.save(parse(SHIFT, w=[1.0, 2.0, 3.0]), "m.onnx")
    command("m.onnx", "-o", "shift-v1.2.kiln")
    assert sorted(path.name for path in Path().iterdir()) == ["m.onnx", "shift-v1.2.kiln"]
    assert_same(run("shift_v1_2", [ROWS], bundle="shift-v1.2.kiln"), ROWS + np.float32([1, 2, 3]))


def test_the_manuals_commands():
    text = "(float[N, 3] ids, float[N, 3] mask) => (float[N, 3] y) { y = Add(ids, mask) }"
    onnx.save(parse(text), "model.onnx")
    np.save("ids.npy", ROWS)
    np.save("mask.npy", ROWS * 2)
    script = block("docs/onnx.md", "sh", "[--f16]").replace(" [--f16]", "")
    shell(script.replace("kiln-onnx", '"$PYTHON" -m kiln.onnx'), PYTHON=sys.executable)
    assert_same(np.load("hidden.npy"), ROWS * 3)


@pytest.mark.parametrize("page", ["README.md", "docs/onnx.md"])
def test_the_manuals_python(page):
    onnx.save(parse(SHIFT.replace("x", "input_ids"), w=[1.0, 2.0, 3.0]), "model.onnx")
    names = {"ids": ROWS}
    exec(block(page, "python"), names)
    assert_same(names["outputs"]["y"], ROWS + np.float32([1, 2, 3]))


@full
def test_the_guides_python_and_commands(capsys):
    text = "(float[n, 3, h, w] image) => (float[n, 3, 1, 1] logits) {logits = GlobalMaxPool(image)}"
    onnx.save(parse(text), "model.onnx")
    exec(block("docs/models.md", "python"), {})
    assert capsys.readouterr().out.endswith("(1, 3, 1, 1)\n" * 2)
    np.save("image.npy", np.arange(6, dtype=np.float32).reshape(1, 3, 1, 2))
    script = block("docs/models.md", "sh", "kiln run")
    shell(script.replace("kiln-onnx", '"$PYTHON" -m kiln.onnx'), PYTHON=sys.executable)
    assert np.load("logits.npy").ravel().tolist() == [1, 3, 5]


def test_the_manifest_builds_elsewhere():
    onnx.save(parse(SHIFT, w=[1.0, 2.0, 3.0]), "m.onnx")
    Path("here").mkdir()
    command("m.onnx", "-o", "here/shift.lua")
    Path("here").rename("there")
    kiln_command("build", "there/shift.lua", "-o", "app.kiln")
    assert_same(run("shift", [ROWS], bundle="app.kiln"), ROWS + np.float32([1, 2, 3]))


def test_a_cached_bundle_serves_only_the_same_weights():
    for shift in (1.0, 1.0, 5.0):
        model = kiln.onnx.build(parse(SHIFT, w=[shift, 2.0, 3.0]), device=DEVICE)
        assert_same(model.run({"x": ROWS})["y"], ROWS + np.float32([shift, 2, 3]))


def test_external_weights_may_be_links_into_a_hubs_cache():
    Path("blobs").mkdir()
    Path("snapshot").mkdir()
    model = parse(SHIFT, w=[1.0, 2.0, 3.0])
    onnx.save(model, "blobs/a", save_as_external_data=True, location="w.bin", size_threshold=0)
    Path("blobs/w.bin").rename("blobs/b")
    Path("snapshot/m.onnx").symlink_to("../blobs/a")
    Path("snapshot/w.bin").symlink_to("../blobs/b")
    assert import_model("snapshot/m.onnx", "m").manifest.weights["w"].tolist() == [1, 2, 3]


def test_free_channels_build_with_no_warning():
    text = "(float[N, C, H, W] x) => (float[N, 2, a, b] y) { y = Conv <strides = [16, 16]> (x, w) }"
    onnx.save(parse(text, w=normal(2, 3, 16, 16)), "m.onnx")
    assert "warning" not in command("m.onnx", "-o", "m.kiln", "--source-only").stderr


def children_of(pid):
    return pid and Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_nothing(number):
    onnx.save(parse(SHIFT, w=[1.0, 2.0, 3.0]), "m.onnx")
    arguments = [sys.executable, "-m", "kiln.onnx", "m.onnx", "-o", "m.kiln"]
    with Popen(arguments, stderr=PIPE, text=True, start_new_session=True) as process:
        while not children_of(generator := children_of(process.pid)):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
        assert process.stderr.read() == "" and process.wait() == -number
    assert not Path("/proc", generator).exists()
    assert [path.name for path in Path().iterdir()] == ["m.onnx"]


def test_a_bundle_keeps_the_models_names_and_metadata():
    model = parse(SHIFT, w=[1.0, 2.0, 3.0])
    model.graph.input[0].name = model.graph.node[0].input[0] = "in/x:0"
    model.graph.output[0].name = model.graph.node[0].output[0] = "y" * 300
    metadata = {"character": 'é\n"]]\\' * 300_000, "empty": ""}
    onnx.helper.set_model_props(model, metadata)
    built = build(model)
    runner = kiln.Runner(built.context)
    assert runner.inputs == {"in/x:0": ("f32", ("N", 3), "plain")}
    assert runner.metadata == built.metadata == metadata
    assert_same(runner.run({"in/x:0": ROWS})["y" * 300], ROWS + np.float32([1, 2, 3]))


def test_names_that_a_bundle_cannot_hold_stay_apart():
    text = """(float[N] in_A, float[N] in_B, float[N] in_C, float[N] in_D)
        => (float[N] out_A, float[N] out_B) { out_A = Sub(in_A, in_B) out_B = Neg(in_C) }"""
    model = parse(text)
    model.graph.input[3].name = ""
    stored = model.SerializeToString()
    for old, new in (b"_A", b"_\xff"), (b"_B", b"_\xfe"), (b"_C", b"_\0"):
        stored = stored.replace(old, new)
    built = build(onnx.load_from_string(stored))
    assert list(built.runner().inputs) == ["in_\ufffd", "in_\ufffd_2", "in_\ufffd_3", "m"]
    results = built.run(dict(zip(built.inputs, [[5], [2], [7], [0]], strict=True)))
    assert [each.tolist() for each in results.values()] == [[3], [-7]]


def test_one_runners_bad_index_does_not_fail_another():
    model = build(parse("(int64[N] at) => (float[N] y) { y = Gather(w, at) }", w=[1.0, 2.0]))

    def count_failures(index):
        runner, failures = model.runner(), 0
        for _ in range(200):
            try:
                runner.run({"at": [index]})
            except kiln.Error:
                failures += 1
        return failures

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(count_failures, [1, 9])) == [0, 200]


@full
def test_a_model_may_have_1024_outputs():
    outputs = [f"y{at}" for at in range(1024)]
    listed = ", ".join(f"float[1] {name}" for name in outputs)
    model = parse(f"(float[1024] x) => ({listed}) {{ {', '.join(outputs)} = Split(x) }}")
    results = build(model).run({"x": normal(1024)})
    assert_same(np.concatenate(list(results.values())), normal(1024))
