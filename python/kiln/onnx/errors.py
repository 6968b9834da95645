"""Why a node cannot be translated. The translator adds the node's name."""

from onnx.checker import ValidationError


class Unsupported(Exception):
    """The model is valid, but Kiln lacks something. The text follows the op's name."""


class Invalid(ValueError):
    """The model breaks ONNX's rules."""


# What a node whose inputs or attributes do not fit each other makes Python and NumPy raise.
MISFITS = (ValueError, IndexError, TypeError, ArithmeticError, ValidationError)
