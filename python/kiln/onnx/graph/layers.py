"""Products and norms."""

from ..errors import Invalid, Unsupported
from .broadcasting import joint_shape, spelt_as
from .elementwise import mul
from .reductions import reduce
from .types import LAYER_TYPES
from .values import Value, constant, constant_arrays, spell
from .views import differ, reshape, unsqueeze


def require_layer_type(x: Value) -> None:
    if x.type not in LAYER_TYPES:
        raise Unsupported(f"of type {x.type}")


def matmul(a: Value, b: Value) -> Value:
    if a.rank == 1 or b.rank == 1:
        left, right = unsqueeze(a, 0) if a.rank == 1 else a, unsqueeze(b, 1) if b.rank == 1 else b
        product = matmul(left, right)
        *batch, rows, columns = product.shape
        return reshape(product, batch + [rows] * (a.rank > 1) + [columns] * (b.rank > 1))
    if a.type != b.type or not a.rank or not b.rank or differ(a.shape[-1], b.shape[-2]):
        raise Invalid(f"{a.type} {spell(a.shape)} and {b.type} {spell(b.shape)} have no product")
    leading = joint_shape(a.shape[:-2], b.shape[:-2])
    shape = (*leading, a.shape[-2], b.shape[-1])
    if arrays := constant_arrays([a, b], shape):
        return constant(arrays[0] @ arrays[1], a.type)
    if a.type not in LAYER_TYPES:
        return reduce("sum", mul(unsqueeze(a, -1), unsqueeze(b, -3)), [-2], keeps=False)
    return Value(
        "matmul", a.type, shape, tuple(spelt_as(x, leading + x.shape[-2:]) for x in (a, b))
    )


def norm(name: str, x: Value, epsilon: float) -> Value:
    """layer_norm or rms_norm, with no scale or bias yet."""
    require_layer_type(x)
    scale, bias = constant(1, x.type), constant(0, x.type)
    inputs = (x, scale, bias) if name == "layer_norm" else (x, scale)
    return Value(name, x.type, x.shape, inputs, {"epsilon": epsilon})
