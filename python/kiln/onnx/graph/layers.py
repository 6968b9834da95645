"""Matrix products and norms."""

from typing import Any

from ..errors import Invalid
from .elementwise import mul
from .folding import computed_as
from .reductions import reduce
from .sizes import format_shape, require_equal
from .types import BYTES, NARROW_FLOATS
from .values import Value, call, constant, constant_arrays, takes
from .views import reshape, unsqueeze


def unrounded(op: str, *inputs: Value, **options: Any) -> Value:
    """A layer whose result stays in f32, for the further steps of the same ONNX op."""
    return call(op, *inputs, output="f32" if inputs[0].type in NARROW_FLOATS else None, **options)


def matmul(a: Value, b: Value, rounds: bool = True) -> Value:
    if a.rank == 1 or b.rank == 1:
        left, right = unsqueeze(a, 0) if a.rank == 1 else a, unsqueeze(b, 1) if b.rank == 1 else b
        product = matmul(left, right, rounds)
        *batch, rows, columns = product.shape
        return reshape(product, batch + [rows] * (a.rank > 1) + [columns] * (b.rank > 1))
    if a.type != b.type or not a.rank or not b.rank:
        raise Invalid(
            f"{a.type} {format_shape(a.shape)} and {b.type} {format_shape(b.shape)} have no product"
        )
    if a.type in BYTES or not takes("matmul", a.type):
        require_equal(a.shape[-1], b.shape[-2], "the axes that it sums over differ")
        return reduce("sum", mul(unsqueeze(a, -1), unsqueeze(b, -3)), [-2], keeps=False)
    result = call("matmul", a, b) if rounds else unrounded("matmul", a, b)
    if arrays := constant_arrays(result):
        return constant(computed_as(arrays[0]) @ computed_as(arrays[1]), result.type)
    return result


def norm(op: str, x: Value, epsilon: float) -> Value:
    """layer_norm or rms_norm, with no scale or bias yet."""
    scale, bias = constant(1, x.type), constant(0, x.type)
    inputs = (x, scale, bias) if op == "layer_norm" else (x, scale)
    return call(op, *inputs, epsilon=epsilon)
