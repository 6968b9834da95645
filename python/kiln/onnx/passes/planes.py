"""Mixes a few planes by a tiny matrix, as some attentions mix their heads. A product's tiles would
be nearly empty, whereas a reduction takes the planes in vectors."""

import numpy as np

from ..graph.elementwise import add, div, mul
from ..graph.reductions import reduce
from ..graph.values import Value
from ..graph.views import reshape, unsqueeze
from .matching import is_matrix
from .rewriting import Uses
from .weights import split_bias

PLANES = range(1, 9)


def mixed_planes(value: Value, uses: Uses) -> Value | None:
    """The product is between two transposes."""
    found = value.op == "transpose" and value.rank <= 4 and split_bias(value.inputs[0], uses)
    if not found or found[0].op != "matmul" or value.type != "f32":
        return None
    product, bias = found
    x, weights = product.inputs[:2]
    is_planar = x.op == "transpose" and x.options["axes"][-1] != x.rank - 1
    is_tiny = is_matrix(weights) and all(extent in PLANES for extent in weights.shape)
    if not is_planar or not is_tiny:
        return None
    axis = x.options["axes"][-1]
    ones = (1,) * (x.rank - 1 - axis)
    terms = mul(unsqueeze(x.inputs[0], axis + 1), reshape(weights, weights.shape + ones))
    if bias:
        # After the reduction it would take a launch.
        share = div(bias, len(np.asarray(weights.array)))
        terms = add(terms, reshape(share, bias.shape[-1:] + ones))
    return value.redone(x.redone(reduce("sum", terms, [axis], keeps=False)))
