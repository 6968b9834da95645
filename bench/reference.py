"""What each workload must give, and how close a result must come."""

from .arrays import Array, Arrays
from .pools import FLOAT_SPREAD
from .workload import ACTIVATIONS, BORDER_VALUE, BRIGHTENING, INTEGERS, Workload

EXACT_OPS = {"copy", "reverse", "permute", "pad", "fill_border", "max", "relu"}
SUM_ERROR = 4e-6  # Of the sum of magnitudes, as docs/ops.md promises.
GELU_ERROR = 1e-6  # The reference cancels for negative inputs.
F16_ULP, F16_SMALLEST = 2**-10, 2**-24


def padded(arrays: Arrays, work: Workload, x: Array) -> Array:
    if work.mode == "constant":
        result = arrays.empty(work.output)
        result[...] = BORDER_VALUE
        result[tuple(slice(width, -width or None) for width in work.widths)] = x
        return result
    for axis in work.axes:
        extent = x.shape[axis]
        nearest = [0] * work.border + list(range(extent)) + [extent - 1] * work.border
        x = x[(slice(None),) * axis + (nearest,)]
    return x


def activated(arrays: Arrays, op: str, x: Array) -> Array:
    if op == "relu":
        return arrays.xp.clip(x, 0, None)
    if op == "gelu":
        return x * (1 + arrays.erf(x * 0.5**0.5)) / 2
    return (x if op == "silu" else 1) / (1 + arrays.xp.exp(-x))


def compute(arrays: Arrays, work: Workload, inputs: list[Array]) -> Array:
    xp, x, axes = arrays.xp, inputs[0], work.axes
    wide = xp.int64 if work.inputs[0].type in INTEGERS else xp.float64
    match work.op:
        case "copy":
            return x
        case "reverse":
            return xp.flip(x, axes)
        case "permute":
            return xp.moveaxis(x, axes, tuple(range(len(axes))))
        case "pad" | "fill_border":
            return padded(arrays, work, x)
        case "mul" if work.divisor != 1:
            return (arrays.cast(x, "int32") * inputs[1] + work.divisor // 2) // work.divisor
        case "mul":
            return x * inputs[1]
        case op if op in ACTIVATIONS:
            return activated(arrays, op, arrays.cast(x, "float32"))
        case "brighten":
            return xp.clip(xp.round(arrays.cast(x, "float32") * BRIGHTENING), 0, 255)
        case "normalize":
            return (x - inputs[1]) * inputs[2]
        case "sum":
            return xp.sum(x, axes, dtype=wide)
        case "mean":
            return arrays.cast(xp.sum(x, axes, dtype=wide), "float64") / work.reduced
        case "sum_square":
            return xp.sum(xp.square(arrays.cast(x, "float32")), axes, dtype=wide)
        case "squared_distance":
            return xp.sum(xp.square(x - inputs[1]), axes, dtype=wide)
        case "prod":
            return xp.prod(x, axes[0], dtype=wide)
        case "max":
            return xp.amax(x, axes)
        case "argmax":
            return xp.argmax(x, axes[0])
        case "softmax":
            powers = xp.exp(arrays.cast(x, "float32"))  # The inputs are small.
            return powers / arrays.cast(xp.sum(powers, axes, keepdims=True, dtype=wide), "float32")
    raise NotImplementedError(work.op)


class Reference:
    def __init__(self, arrays: Arrays, work: Workload, inputs: list[Array]) -> None:
        self._arrays, self._work = arrays, work
        self._expected = arrays.cast(compute(arrays, work, inputs), work.output.dtype)

    def count_wrong(self, result: Array, slack: float = 1) -> int:
        """How many elements are wrong. `slack` widens the tolerance of those that have one."""
        arrays, work, expected = self._arrays, self._work, self._expected
        result = arrays.adopt(result).reshape(work.output.shape)
        unequal = int(arrays.xp.count_nonzero(result != expected))
        if not unequal or work.op in EXACT_OPS or work.output.type in INTEGERS:
            return unequal

        relative, absolute = 2e-5, 0.0
        if work.output.type == "f16":
            relative, absolute = F16_ULP, F16_SMALLEST
            result, expected = arrays.cast(result, "float32"), arrays.cast(expected, "float32")
        absolute += GELU_ERROR * (work.op == "gelu")
        if work.op in ("sum", "mean"):
            absolute += SUM_ERROR * FLOAT_SPREAD * (work.reduced if work.op == "sum" else 1)
        # Counting those that pass makes a NaN fail.
        close = abs(result - expected) <= slack * (relative * abs(expected) + absolute)
        return work.output.size - int(arrays.xp.count_nonzero(close))
