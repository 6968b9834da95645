"""Why a node cannot be translated. The translator adds the node's name."""


class Unsupported(Exception):
    """The model is valid, but Kiln lacks something. The text follows the op's name."""


class Invalid(ValueError):
    """The model breaks ONNX's rules."""
