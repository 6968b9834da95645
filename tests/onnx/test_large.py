"""Models with many nodes or large weights, and the memory that they take to build."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import execute, inspect, kernel_names
from models import BAKED, DEVICE, assert_agrees, build, command, message_of, normal, parse
from onnx import TensorProto, helper, numpy_helper

import kiln
from kiln.onnx.importing import import_model
from kiln.onnx.loading import load

NODES, WIDTH = 100_000, 8


class Maker:
    """Builds a graph from the input x, which has `width` columns."""

    def __init__(self, width=WIDTH):
        self.width, self.nodes, self.weights = width, [], []

    def add(self, op, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array):
        tensor = array if isinstance(array, TensorProto) else numpy_helper.from_array(array)
        tensor.name = f"w{len(self.weights)}"
        self.weights.append(tensor)
        return tensor.name

    def model(self):
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", self.width])
        y = helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "graph", [x], [y], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=10)


# Each of these adds NODES nodes, and returns their result. Whole numbers keep it exact.


def chain(maker, x):
    """Every number differs, and must not take a kernel of its own."""
    name = "x"
    for at in range(NODES):
        name = maker.add("Sub" if at % 2 else "Add", name, np.array(at, np.float32))
    return x - NODES // 2


def wide(maker, x):
    terms = np.arange((NODES - 1) * WIDTH, dtype=np.float32).reshape(-1, WIDTH)
    maker.add("Concat", *(maker.add("Add", "x", term) for term in terms), axis=1)
    return np.tile(x, NODES - 1) + terms.reshape(-1)


def all_live(maker, x):
    """The second half reads each result of the first."""
    names = ["x"]
    for _ in range(NODES // 2):
        names.append(maker.add("Neg", names[-1]))
    total = names[-1]
    for at in range(NODES // 2, 0, -1):
        total = maker.add("Sub" if at % 2 else "Add", total, names[at])
    return x * (NODES // 2 + 1)


@pytest.mark.parametrize("shape", [chain, wide, all_live])
def test_a_model_may_have_the_most_nodes(shape):
    maker, x = Maker(), np.arange(2 * WIDTH, dtype=np.float32).reshape(2, WIDTH)
    expected = shape(maker, x)
    assert len(maker.nodes) == NODES
    (actual,) = build(maker.model()).run({"x": x}).values()
    np.testing.assert_array_equal(actual, expected)


def test_one_node_more_is_refused():
    maker = Maker()
    for _ in range(NODES + 1):
        maker.add("Neg", "x")
    assert "has more than 100000 nodes" in message_of(maker.model())


def test_many_live_temporaries_of_many_sizes_stay_apart():
    """They are too many for the arena's search, and those of the second round reuse the first's."""
    maker, name, random = Maker(40), "x", np.random.default_rng(0)
    for _ in range(2):
        parts = []
        for width in random.integers(1, 41, 5000):
            start, end, axis = np.array([[0], [width], [1]])
            parts.append(maker.add("Neg", maker.add("Slice", name, start, end, axis)))
        sums = (maker.add("ReduceMax", part, axes=[1]) for part in parts)
        first = maker.add("Sum", *sums)
        sums = (maker.add("ReduceMin", maker.add("Add", part, first), axes=[1]) for part in parts)
        name = maker.add("Add", maker.add("Mean", *sums), name)
    assert_agrees(maker.model(), {"x": normal(3, 40)})


def test_steps_that_never_repeat_do_not_exhaust_the_kernels():
    maker, name, random = Maker(), "x", np.random.default_rng(0)
    for op in random.choice(["Sin", "Cos", "Neg", "Abs"], 20_000):
        name = maker.add(str(op), name)
    onnx.save(maker.model(), "m.onnx")
    command("m.onnx", "-o", "m.kiln", "--source-only", "--profile", "cpu")
    names = kernel_names("m.kiln")
    assert 0 < len({name.rpartition("_")[0] for name in names if name.startswith("fused_")}) <= 512


TABLE = normal(203, 32)
HEADS = {
    "a Transpose": "turned = Transpose(table) scores = MatMul(hidden, turned)",
    "a Gemm": "scores = Gemm <transB = 1> (hidden, table)",
    "a second initializer": "scores = MatMul(hidden, head)",
}


def language_model(head):
    """The factor could be folded into the head's weights."""
    text = f"""(int64[n] ids) => (float[n, 203] y) {{
        rows = Gather(table, ids) hidden = Tanh(rows) {HEADS[head]} y = Mul(scores, factor) }}"""
    return parse(text, table=TABLE, head=TABLE.T, factor=0.3)


def stored_bytes(model, *options):
    onnx.save(model, "m.onnx")
    command("m.onnx", "-o", "m.kiln", *options, "--source-only", "--profile", "cpu")
    return inspect("m.kiln")["pipelines"][0]["weight_bytes"]


@pytest.mark.parametrize("f16", [False, True])
@pytest.mark.parametrize("head", HEADS)
def test_a_tied_embedding_is_stored_once(head, f16):
    model = language_model(head)
    assert stored_bytes(model, *["--f16"] * f16) == 208 * 32 * (2 if f16 else 4)
    built = assert_agrees(model, {"ids": np.array([202])}, {"ids": np.arange(-9, 40)}, f16=f16)
    for rows in (1, 50):
        strategies = {launch.strategy for launch in built.trace({"ids": np.arange(rows)})}
        assert "product.general" not in strategies


def test_a_tied_table_that_one_reader_keeps_in_f32_is_stored_once():
    model = language_model("a Gemm")
    assert stored_bytes(model, "--f16", "--f32-layer", "scores") == 208 * 32 * 4


def test_weights_that_differ_from_the_table_in_one_element_are_not_tied():
    table = normal(3000, 400)
    head = table.T.copy()
    head[-1, -2] += 50
    text = "(int64[n] ids) => (float[n, 3000] y) { x = Gather(table, ids) y = MatMul(x, head) }"
    assert_agrees(parse(text, table=table, head=head), {"ids": np.arange(5)})


@pytest.mark.parametrize("field", ["raw_data", "float_data"])
def test_weights_inside_a_file_are_read_where_they_lie(field):
    maker, term, factor = Maker(300), normal(300), normal(300, seed=1)

    def tensor(array):
        return helper.make_tensor("", TensorProto.FLOAT, [300], array, raw=field == "raw_data")

    total = maker.add("Add", "x", tensor(term))
    maker.add("Mul", total, maker.add("Constant", value=tensor(factor)))
    onnx.save(maker.model(), "m.onnx")
    weights = import_model("m.onnx", "m").manifest.weights.values()
    assert [each.tolist() for each in weights] == [term.tolist(), factor.tolist()]
    assert load("m.onnx").ByteSize() < term.nbytes
    maker.weights[0].dims[0] = 301
    onnx.save(maker.model(), "short.onnx")
    assert "its length is 1200 bytes, but its shape takes 1204" in message_of("short.onnx")


@pytest.mark.parametrize("code", [TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.BFLOAT16])
def test_a_factor_is_folded_into_large_weights(code):
    """They take several blocks, and are transposed. A power of two is exact in any type."""
    dtype, type = helper.tensor_dtype_to_np_dtype(code), TensorProto.DataType.Name(code).lower()
    matrix = np.round(normal(1100, 1000) * 8).astype(dtype)
    factor = (2.0 ** (np.arange(1100) % 5)).astype(dtype)
    text = f"""({type}[n, 1000] x) => ({type}[n, 1100] y) {{
        product = Gemm <transB = 1> (x, w) y = Mul(product, factor) }}"""
    imported = import_model(parse(text, w=matrix, factor=factor), "m")
    assert list(imported.manifest.weights) == ["w"]
    imported.move_weights(Path("w.safetensors"))
    assert Path("w.safetensors").read_bytes().endswith((matrix.T * factor).tobytes())


def test_weights_may_pass_4_gib():
    """The file is sparse. A diagonal of each matrix makes all of its pieces differ."""
    width, layers, maker, name = 8192, 17, Maker(8192), "x"
    stored = np.memmap("w.bin", np.float32, "w+", shape=(layers, width, width))
    x = expected = normal(1, width)
    for layer in range(layers):
        rows, factors = np.arange(width), 1 + normal(width, seed=layer) / 8
        stored[layer, rows, (rows + layer) % width] = factors
        expected = np.roll(expected * factors, layer, 1)
        tensor = TensorProto(data_type=TensorProto.FLOAT, dims=[width, width])
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="w.bin")
        tensor.external_data.add(key="offset", value=str(layer * stored[0].nbytes))
        name = maker.add("MatMul", name, tensor)
    del stored
    onnx.save(maker.model(), "m.onnx")
    try:
        command("m.onnx", "-o", "m.kiln", "--source-only")
        assert Path("m.kiln").stat().st_size > 1 << 32
        context = kiln.open("m.kiln", device=DEVICE, bake_folder=BAKED)
        np.testing.assert_allclose(np.asarray(context["m"](x)), expected, rtol=1e-5)
    except kiln.Error as error:
        if "would take" not in str(error):
            raise
        pytest.skip("the device has too little memory")
    finally:
        Path("m.kiln").unlink(missing_ok=True)
        Path("w.bin").unlink()


# The generator's own memory is tested in tests/pipelines/test_weights.py.
MEASURE = """
import re, sys
from pathlib import Path
from kiln.onnx.importing import import_model
imported = import_model("m.onnx", "m", f16=sys.argv[1] == "True")
Path("m.lua").write_text(imported.manifest.text)
imported.move_weights(Path(imported.weights_file))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


@pytest.mark.parametrize("f16", [False, True])
@pytest.mark.parametrize("is_external", [False, True])
def test_an_import_takes_at_most_twice_the_weights(is_external, f16):
    """Each matrix is transposed, and has three factors folded into it."""
    width, layers, maker, name = 2048, 24, Maker(2048), "x"
    for layer in range(layers):
        name = maker.add("Gemm", name, normal(width, width, seed=layer), transB=1)
        for step in range(3):
            name = maker.add("Mul", name, normal(width, seed=step))
        name = maker.add("Relu", name)
    onnx.save(maker.model(), "m.onnx", save_as_external_data=is_external, location="w.bin")
    peak = 1024 * int(execute(sys.executable, "-c", MEASURE, f16).stdout)
    for path in list(Path().iterdir()):
        path.unlink()
    assert peak < 2 * layers * width * width * 4
