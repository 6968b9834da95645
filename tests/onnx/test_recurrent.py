"""LSTM, GRU and RNN, against ONNX Runtime."""

import numpy as np
import pytest
from harness import full, in_full
from models import assert_agrees, build, calls, message_of, normal, parse, session_of

import kiln

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
WIDTH = 5
BOTH = 'direction = "bidirectional"'


def layer(op, attributes="", hidden=7, inputs="b, lengths, h", outputs="y, last"):
    """The weights are constants. Each model takes x, lengths and h, and may ignore the last two."""
    ways, rows = 1 + (BOTH in attributes), GATES[op] * hidden
    given = ", ".join(f"float {name}" for name in outputs.split(", ") if name != '""')
    text = f"""(float[t, n, {WIDTH}] x, int32[n] lengths, float[{ways}, n, {hidden}] h)
      => ({given.replace("float", "float[]")}) {{
      {outputs} = {op} <hidden_size = {hidden}{", " * bool(attributes)}{attributes}>
        (x, w, r, {inputs})
    }}"""
    weights = {"w": normal(ways, rows, WIDTH), "r": normal(ways, rows, hidden) / hidden**0.5}
    return parse(text, b=normal(ways, 2 * rows), p=normal(ways, 3 * hidden), **weights)


def feeds(model, steps, lengths):
    ways, _, hidden = (each.dim_value for each in model.graph.input[2].type.tensor_type.shape.dim)
    rows = len(lengths)
    h = normal(ways, rows, hidden)
    return {"x": normal(steps, rows, WIDTH), "lengths": np.int32(lengths), "h": h}


def assert_agrees_at_all_lengths(model):
    return assert_agrees(model, feeds(model, 6, [6, 2, 0, 5]), feeds(model, 1, [1]))


@pytest.mark.parametrize(
    "op, attributes, hidden",
    [
        ("LSTM", BOTH, 19),
        *in_full(
            ("LSTM", 'direction = "reverse"', 300),
            ("GRU", BOTH, 33),
            ("GRU", "linear_before_reset = 1", 16),
            ("RNN", 'direction = "reverse"', 1),
            ("RNN", f'{BOTH}, activations = ["Relu", "Relu"]', 40),
        ),
    ],
)
def test_a_usual_cell_takes_one_product_and_one_kernel(op, attributes, hidden):
    model = layer(op, attributes, hidden)
    made = calls(model)
    assert (made["matmul"], made["recurrent"], made["loop"]) == (1, 1, 0)
    assert_agrees_at_all_lengths(model)


@full
@pytest.mark.parametrize(
    "op, attributes, parts",
    [
        ("LSTM", f"{BOTH}, clip = 0.7", {}),
        ("LSTM", "input_forget = 1", {}),
        ("LSTM", "", {"inputs": "b, lengths, h, h, p", "outputs": "y, last, memory"}),
        ("LSTM", "", {"hidden": 520}),
        (
            "LSTM",
            'activations = ["HardSigmoid", "Softsign", "LeakyRelu"], '
            "activation_alpha = [0.3, 0.2], activation_beta = [0.4]",
            {},
        ),
        ("GRU", f'{BOTH}, activations = ["Sigmoid", "Relu", "Sigmoid", "Softplus"]', {}),
        ("GRU", 'direction = "reverse", linear_before_reset = 1, clip = 1.0', {}),
        (
            "RNN",
            f'{BOTH}, activations = ["ScaledTanh", "Affine"], '
            "activation_alpha = [1.5, 0.3], activation_beta = [0.5, 0.1]",
            {},
        ),
    ],
)
def test_any_other_cell_is_a_loop(op, attributes, parts):
    model = layer(op, attributes, **parts)
    assert calls(model)["recurrent"] == 0
    assert_agrees_at_all_lengths(model)


@full
@pytest.mark.parametrize("outputs", ['"", last', '"", "", memory', "y"])
def test_inputs_and_outputs_may_be_left_out(outputs):
    assert_agrees_at_all_lengths(layer("LSTM", BOTH, 19, '""', outputs))


@full
def test_no_steps_and_no_rows_give_empty_results():
    model = layer("LSTM", BOTH, 19)
    built = build(model)
    y, last = built.run(feeds(model, 0, [0, 0])).values()
    assert y.shape == (0, 2, 2, 19) and last.shape == (2, 2, 19) and not last.any()
    assert built.run(feeds(model, 3, []))["y"].shape == (3, 2, 0, 19)


@pytest.mark.parametrize("length", [4, -1])
def test_a_length_outside_the_steps_is_bad_data(length):
    model = layer("LSTM", BOTH, 19)
    with pytest.raises(kiln.Error, match="outside an axis"):
        build(model).run(feeds(model, 3, [2, length]))


def test_an_unknown_activation_is_named():
    assert "the activation Gelu" in message_of(layer("RNN", 'activations = ["Gelu"]'))


@full
@pytest.mark.parametrize("scales", [(2,), (2, 4 * 24)])
def test_a_quantised_lstm_rounds_as_onnx_runtime_does(scales):
    text = f"""(float[t, n, 16] x) => (float[t, 2, n, 24] y) {{
      y = com.microsoft.DynamicQuantizeLSTM <hidden_size = 24, {BOTH}>
        (x, w, r, b, "", "", "", "", scale, zero, scale, zero) }}"""
    rng = np.random.default_rng(0)
    w, r = (rng.integers(-63, 64, (2, rows, 4 * 24), np.int8) for rows in (16, 24))
    scale, zero = rng.uniform(0.004, 0.008, scales), np.zeros(scales, np.int8)
    model = parse(text, w=w, r=r, b=normal(2, 8 * 24), scale=scale, zero=zero)
    given = {"x": normal(9, 1, 16)}
    (expected,) = session_of(model).run(None, given)
    np.testing.assert_allclose(build(model).run(given)["y"], expected, atol=5e-3)
