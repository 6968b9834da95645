"""The float types' rounding, on arrays of float64."""

import numpy as np

# The most that rounding changes a value, as a share of it.
ROUNDOFF = {"f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}


def rounded(values, type):
    if type != "bf16":
        return np.asarray(values).astype("f4" if type == "f32" else "f2").astype(np.float64)
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    return np.asarray(np.ldexp(np.rint(fraction * 256), exponent - 8))


def assert_rounds_from(actual, exact, type, error=0):
    """The result is `exact`, give or take `error`, rounded once. With no error it is equal."""
    assert actual.shape == exact.shape
    if error:
        np.testing.assert_allclose(actual.astype(np.float64), exact, ROUNDOFF[type], error)
    else:
        np.testing.assert_array_equal(actual, rounded(exact, type))
