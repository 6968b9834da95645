"""Rewrites a graph so that it runs in fewer launches."""

from ..graph.values import Value
from .activations import activation
from .attention import attention, grouped_product
from .norms import whole_norm
from .projections import merged_projections
from .quantised import scale_as_argument, with_codes_kept, without_marks
from .rewriting import Deduplicator, rewritten
from .simplifying import padded_conv, simpler, swapped_axes
from .softmaxes import whole_softmax
from .tying import with_tied_tables
from .weights import folded_into_weights, without_subnormals


def optimised(outputs: list[Value]) -> list[Value]:
    """A pattern is recognised before folding could take its constants away."""
    outputs = rewritten(outputs, [simpler, swapped_axes])
    outputs = with_tied_tables(rewritten(with_codes_kept(outputs), [Deduplicator()]))
    for rules in (
        [activation, whole_norm, whole_softmax],
        [simpler, padded_conv],
        [attention],
        [grouped_product],
        [folded_into_weights],
        [merged_projections],
        [without_subnormals, scale_as_argument],
        [Deduplicator()],
    ):
        outputs = rewritten(outputs, rules)
    return without_marks(outputs)
