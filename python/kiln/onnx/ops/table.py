"""The table of translations.

A translation takes a node's inputs in order, with None for one that is left out, and its attributes
as keywords. It gives a value for each output. An attribute that it does not name is refused, and so
is a value outside a `Literal`. It may also ask for `opset`, and for the number of `outputs`. The
name of an op of another domain than ONNX's starts with that domain.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from ..graph.values import Value

Translation = Callable[..., Value | Sequence[Value]]
Function = TypeVar("Function", bound=Translation)

TRANSLATIONS: dict[str, Translation] = {}
LIKENESSES: dict[str, Callable[..., Any] | None] = {}

# ONNX defines these in terms of other ops, and its definitions serve.
BY_DEFINITION = """
    Attention BlackmanWindow CausalConvWithState CenterCropPad GeGLU GroupedMatMul HammingWindow
    HannWindow LinearAttention LogCumSumExp MeanVarianceNormalization NegativeLogLikelihoodLoss Pack
    RotaryEmbedding SoftmaxCrossEntropyLoss SwiGLU Unpack
""".split()


def translates(*ops: str, like: Callable[..., Any] | None = None) -> Callable[[Function], Function]:
    """It takes the attributes of the function that it is `like`, too."""

    def register(function: Function) -> Function:
        TRANSLATIONS.update(dict.fromkeys(ops, function))
        LIKENESSES.update(dict.fromkeys(ops, like))
        return function

    return register


@cache
def keywords_of(op: str) -> dict[str, Any]:
    functions = filter(None, (LIKENESSES.get(op), TRANSLATIONS[op]))
    parameters = (each for one in functions for each in inspect.signature(one).parameters.values())
    return {each.name: each.annotation for each in parameters if each.kind == each.KEYWORD_ONLY}


def lacking_attributes(op: str, attributes: Mapping[str, Any]) -> Iterator[str]:
    keywords = keywords_of(op)
    for name, value in attributes.items():
        if name not in keywords:
            yield f"with the attribute {name}"
        elif get_origin(keywords[name]) is Literal and value not in get_args(keywords[name]):
            yield f"with {name} = {value}"
