"""Pipelines with constant weights, whose layouts are Kiln's to choose."""

import numpy as np
import pytest
from harness import full, write
from layers import PROFILE
from planned import floats, open_lazily, pipeline, safetensors
from precision import ROUNDOFF, rounded
from references import avg_pool, conv, conv_transpose, layer_norm, max_pool

import kiln

STORED = {"f32": np.float32, "f16": np.float16}
SHAPES = {
    "stem": (16, 3, 3, 3),
    "square": (16, 16, 3, 3),
    "odd": (13, 16, 1, 1),
    "joined": (7, 29, 3, 3),
    "depthwise": (16, 1, 3, 3),
    "grouped": (10, 8, 3, 3),
    "up": (16, 5, 2, 2),
    "bias": (16,),
    "head": (37, 16),
}

each_stored_type = pytest.mark.parametrize("type", ["f32", pytest.param("f16", marks=full)])


def open_with_weights(shapes, type, body, inputs):
    """A context with the pipeline `job`, and its weights in float64."""
    weights = {
        name: (floats(*shape, seed=seed) / np.sqrt(np.prod(shape[1:]))).astype(STORED[type])
        for seed, (name, shape) in enumerate(shapes.items())
    }
    write("w.safetensors", safetensors(weights))
    k = open_lazily('local w = weights "w.safetensors"\n' + pipeline(body, inputs), PROFILE)
    return k, {name: values.astype(np.float64) for name, values in weights.items()}


def assert_close(result, exact, type):
    assert result.shape == exact.shape
    error = (8 * ROUNDOFF[type] + 1e-5) * abs(exact).max()
    np.testing.assert_allclose(np.asarray(result, np.float64), exact, 0, error)


def network(name, body, reference, quick=False):
    """Its body and its reference take `y`, the result of a first convolution."""
    return pytest.param(body, reference, id=name, marks=() if quick else full)


NETWORKS = [
    network(
        "residual",
        """local z = op.conv(y, w.square, { padding = 1 })
        return op.relu(z + op.reshape(w.bias, { 16, 1, 1 }) + y)""",
        lambda y, w: np.maximum(conv(y, w["square"], padding=1) + w["bias"][:, None, None] + y, 0),
    ),
    network(
        "concat",
        "return op.conv(op.concat({ op.conv(y, w.odd), y }, { axis = 1 }), w.joined)",
        lambda y, w: conv(np.concatenate([conv(y, w["odd"]), y], 1), w["joined"]),
        quick=True,
    ),
    network(
        "concat of rows",
        "return op.conv(op.concat({ y, -y }, { axis = 2 }), w.square)",
        lambda y, w: conv(np.concatenate([y, -y], 2), w["square"]),
    ),
    network(
        "pools",
        """local z = op.conv(op.max_pool(y, { window = 3, stride = 2, padding = 1 }), w.odd)
        return op.avg_pool(z, { window = 2 })""",
        lambda y, w: avg_pool(conv(max_pool(y, 3, stride=2, padding=1), w["odd"]), 2),
    ),
    network(
        "resize",
        """local z = op.resize(y, { scale = 2, filter = "nearest", layout = "chw" })
        return op.conv(z, w.square)""",
        lambda y, w: conv(y.repeat(2, 2).repeat(2, 3), w["square"]),
    ),
    network(
        "mean",
        """local means = op.mean(y, { axes = { 2, 3 }, keep_dims = true, output = y.type })
        return op.conv(y * op.conv(means, w.square, { padding = 1 }), w.odd)""",
        lambda y, w: conv(
            y * conv(y.mean((2, 3), keepdims=True), w["square"], padding=1), w["odd"]
        ),
    ),
    network(
        "reshape",
        "return op.conv(op.reshape(y, { named.n, 16, named.w, named.h }), w.square)",
        lambda y, w: conv(y.reshape(y.swapaxes(2, 3).shape), w["square"]),
        quick=True,
    ),
    network(
        "flatten",
        "return op.reshape(op.conv(y, w.odd), { named.n, -1 })",
        lambda y, w: conv(y, w["odd"]).reshape(len(y), -1),
    ),
    network(
        "shuffle",
        """local halves = op.reshape(y, { named.n, 2, 8, named.h, named.w })
        local mixed = op.transpose(halves, { 0, 2, 1, 3, 4 })
        return op.conv(op.reshape(mixed, { named.n, 16, named.h, named.w }), w.odd)""",
        lambda y, w: conv(y[:, np.arange(16).reshape(2, 8).T.ravel()], w["odd"]),
    ),
    network(
        "slice and pad",
        """local z = op.slice(y, { axis = 1, start = 5, count = 3 })
        return op.conv(op.pad(z, { before = { 0, 0, 1, 2 } }), w.stem)""",
        lambda y, w: conv(np.pad(y[:, 5:8], [(0, 0), (0, 0), (1, 0), (2, 0)]), w["stem"]),
    ),
    network(
        "groups",
        """local z = op.conv(y, w.depthwise, { groups = 16, padding = 1 })
        return op.conv(z, w.grouped, { groups = 2, stride = 2 })""",
        lambda y, w: conv(
            conv(y, w["depthwise"], groups=16, padding=1), w["grouped"], groups=2, stride=2
        ),
    ),
    network(
        "transposed",
        "return op.conv_transpose(y, w.up, { stride = 2 })",
        lambda y, w: conv_transpose(y, w["up"], stride=2),
    ),
    network(
        "filters in three uses",
        "return op.conv_transpose(op.conv(y, w.square), w.square) + op.max(w.square)",
        lambda y, w: conv_transpose(conv(y, w["square"]), w["square"]) + w["square"].max(),
    ),
    network(
        "tokens",
        """local tokens = op.transpose(op.reshape(y, { named.n, 16, -1 }), { 0, 2, 1 })
        return op.matmul(op.layer_norm(tokens, w.bias, w.bias), op.transpose(w.head, { 1, 0 }))""",
        lambda y, w: layer_norm(y.reshape(len(y), 16, -1).swapaxes(1, 2), w["bias"], w["bias"])
        @ w["head"].T,
    ),
]


@each_stored_type
@pytest.mark.parametrize(("body", "reference"), NETWORKS)
def test_ops_between_convolutions_see_the_shapes_as_written(body, reference, type):
    body = "local y = op.relu(op.conv(x, w.stem, { padding = 1 }))\n" + body
    k, w = open_with_weights(SHAPES, type, body, f'"{type} x[n, 3, h, w]"')
    for shape in [(2, 3, 14, 17), (1, 3, 3, 4)]:
        x = rounded(floats(*shape), type)
        y = np.maximum(conv(x, w["stem"], padding=1), 0)
        assert_close(k.job(k.tensor(x, type)), reference(y, w), type)


@full
def test_a_result_that_is_also_an_output_is_dense_as_written():
    body = "local y = op.conv(x, w.stem) return y, op.conv(y, w.square)"
    k, w = open_with_weights(SHAPES, "f32", body, '"f32 x[n, 3, h, w]"')
    x = floats(2, 3, 9, 12)
    first, second = k.job(x)
    assert_close(first, conv(x, w["stem"]), "f32")
    assert_close(second, conv(conv(x, w["stem"]), w["square"]), "f32")
    assert first.strides == np.asarray(first).strides


@each_stored_type
@pytest.mark.parametrize("columns", [37, *(pytest.param(n, marks=full) for n in (1, 64, 129))])
def test_a_constant_matrix_serves_as_it_is_and_transposed(columns, type):
    body = "local y = op.matmul(x, w.m) return y, op.matmul(y, op.transpose(w.m, { 1, 0 }))"
    k, w = open_with_weights({"m": (72, columns)}, type, body, f'"{type} x[n, 72]"')
    for rows in (1, 5, 131):
        x = rounded(floats(rows, 72), type)
        there, back = k.job(k.tensor(x, type))
        assert_close(there, x @ w["m"], type)
        assert_close(back, x @ w["m"] @ w["m"].T, type)


def test_a_mismatch_names_the_node_and_the_shapes_as_written():
    body = 'return op.conv(x, w.square, { label = "second" })'
    k, _ = open_with_weights(SHAPES, "f32", body, '"f32 x[n, c, h, w]"')
    with pytest.raises(kiln.Error, match=r'node "second"(?=.*\b5\b)(?=.*\b16\b)'):
        k.job(floats(1, 5, 9, 9))
