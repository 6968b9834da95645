"""The provider for ONNX Runtime. Meson runs these under the oldest release and the newest."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import ROOT, execute, write
from manual import block
from models import ORT_ERRORS, normal, onnxruntime, parse, session_of
from providing import converted, provided

LAYER = "(float[n, 4] x) => (float[n, 4] y) { a = MatMul(x, w) y = Relu(a) }"
NEGATION = parse("(float[n] x) => (float[n] y) { y = Neg(x) }")
# Its Det nodes stay with ONNX Runtime, which folds the one on weights.
MIXED = """(float[n, 2, 2] x, int64[k] at, bool flag, float unused)
  => (float[n] y, int64[1, m] places, float[k] picked, bool[n] signs,
      float[n, 2, 2] x, float[9] k) {
  a = Tanh(x)
  b = Det(a)
  c = Det(large)
  k = Abs(c)
  most = ReduceMax<keepdims = 0>(c)
  y = If(flag) <
    then_branch = yes () => (float[n] p) { p = Mul(b, most) },
    else_branch = no () => (float[n] q) { q = ReduceSum<keepdims = 0>(a, last) }
  >
  signs = Less(y, b)
  places = NonZero(signs)
  picked = Gather(y, at)
}"""


def assert_same_answers(session, model, *all_feeds):
    reference = session_of(model)
    for feeds in all_feeds:
        for pair in zip(session.run(None, feeds), reference.run(None, feeds), strict=True):
            np.testing.assert_allclose(*pair, rtol=1e-4, atol=1e-5, strict=True)


def failure(*arguments, **options):
    with pytest.raises(
        (*ORT_ERRORS, RuntimeError, onnxruntime.capi._pybind_state.NoSuchFile)
    ) as raised:
        provided(*arguments, **options)
    return str(raised.value)


def with_attributes(path, **changes):
    model = onnx.load(path)
    for each in model.graph.node[0].attribute:
        if each.name in changes:
            each.CopyFrom(onnx.helper.make_attribute(each.name, changes[each.name]))
    onnx.save(model, path)
    return path


def payload_of(path):
    return onnx.helper.get_node_attr_value(onnx.load(path).graph.node[0], "ep_cache_context")


def test_the_manual_names_this_release():
    assert f" {onnxruntime.__version__}" in (ROOT / "docs" / "onnxruntime.md").read_text()


def test_the_manuals_program_runs_a_prebuilt_model():
    onnx.save(NEGATION, "model.onnx")
    converted("model.onnx", prebuilds=True)
    program = block("docs/onnxruntime.md", "python", "get_ep_devices")
    program = program.replace("/usr/local/lib/libkiln_onnxruntime.so", os.environ["KILN_PROVIDER"])
    script = write("app.py", f"{program}print(session.run(None, {{'x': [1.0, -2.0]}})[0])")
    assert execute(sys.executable, script).stdout.strip() == "[-1.  2.]"


def mixed_feeds(n, at, flag):
    scalars = {"flag": np.array(flag), "unused": np.array(0, np.float32)}
    return {"x": normal(n, 2, 2), "at": np.int64(at), **scalars}


def test_parts_and_other_nodes_serve_any_shape_and_outlive_bad_data():
    model = parse(MIXED, large=normal(9, 8, 8) / 2, last=[1, 2])
    session = provided(converted(model))
    with pytest.raises(ORT_ERRORS, match='Kiln: .*"picked": index 5 is outside an axis of 3'):
        session.run(None, mixed_feeds(3, [5], True))
    runs = mixed_feeds(3, [2, -1], True), mixed_feeds(50, [], False), mixed_feeds(1, [0], False)
    assert_same_answers(session, model, *runs)


def test_runs_may_be_concurrent():
    w = normal(4, 4)
    session = provided(converted(parse(LAYER, w=w)))

    def error(rows):
        x = normal(rows % 70, 4, seed=rows)
        return abs(session.run(None, {"x": x})[0] - np.maximum(x @ w, 0)).max(initial=0)

    assert max(map(error, range(70))) < 1e-5
    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(error, range(400))) < 1e-5


def test_a_bound_input_stays_and_f16_keeps_the_types():
    model = parse("(float[n, 4] x, int64[1] axes) => (float[] y) { y = ReduceSum(x, axes) }")
    session = provided(converted(model, "--constant", "axes=[1]", "--f16", "--dim", "n=3"))
    assert_same_answers(session, model, {"x": normal(3, 4), "axes": np.int64([1])})


def test_a_large_bundle_lies_beside_its_model():
    text = "(int64[n] at) => (float[n, 1024] y) { y = Gather(table, at) }"
    model, feeds = parse(text, table=normal(4200, 1024)), {"at": np.int64([4199, 0])}
    Path("made").mkdir()
    converted(model, output="made/a é.onnx")
    path = Path(shutil.move("made", "moved"), "a é.onnx")
    assert path.stat().st_size < 2000 and payload_of(path) == "a é.onnx.kiln".encode()
    assert_same_answers(provided(path), model, feeds)
    assert "ep.context_file_path" in failure(path.read_bytes())
    from_memory = provided(path.read_bytes(), {"ep.context_file_path": str(path)})
    assert_same_answers(from_memory, model, feeds)


@pytest.mark.parametrize("name", ["../outer.kiln", "absolute", "link.kiln", "../inner2/b.kiln"])
def test_a_path_cannot_leave_the_models_folder(name):
    Path("inner").mkdir()
    path = converted(NEGATION, output="inner/fast.onnx")
    for place in ("outer.kiln", "inner2/b.kiln", "inner/deep/own.kiln"):
        write(place, payload_of(path))
    Path("inner/link.kiln").symlink_to("../outer.kiln")
    provided(with_attributes(path, embed_mode=0, ep_cache_context="deep/../deep/own.kiln"))
    name = str(Path("outer.kiln").resolve()) if name == "absolute" else name
    assert "outside the model's folder" in failure(with_attributes(path, ep_cache_context=name))
    assert "No such file" in failure(with_attributes(path, ep_cache_context="absent.kiln"))


def test_a_check_folder_makes_a_session_check_its_stored_answers():
    assert "--answers" in failure(converted(NEGATION), check_folder="checked")
    session = provided(converted(NEGATION, "--answers"), check_folder="checked")
    assert_same_answers(session, NEGATION, {"x": normal(3)})
    assert len(os.listdir("checked")) == 1


def test_a_damaged_or_foreign_bundle_gives_kilns_message():
    path = converted(NEGATION, "--tag", "build 7", prebuilds=True)
    assert_same_answers(provided(path, tag="build 7", bake_folder=""), NEGATION, {"x": normal(3)})
    assert "build 7" in failure(path, tag="build 8", bake_folder="")
    assert "nowhere" in failure(path, device="nowhere")
    assert 'no option "devise"' in failure(path, devise="gpu")
    whole = payload_of(path)
    for damaged in (whole[:-1], whole[:50] + bytes([whole[50] ^ 1]) + whole[51:]):
        message = failure(with_attributes(path, ep_cache_context=damaged))
        assert "Kiln: " in message and ("damaged" in message or "truncated" in message)
    other = payload_of(
        converted(parse("(int32[n] x) => (int32[n] y) { y = Neg(x) }"), output="i.onnx")
    )
    changes = {"ep_cache_context": other, "partition_name": "i_1"}
    assert "is i32, and the model's is not" in failure(with_attributes(path, **changes))


def test_it_claims_nothing_else():
    onnx.save(NEGATION, "plain.onnx")
    assert_same_answers(provided("plain.onnx", device="nowhere"), NEGATION, {"x": normal(3)})
    assert "Kiln: " not in failure(with_attributes(converted(NEGATION), source="Other"))
