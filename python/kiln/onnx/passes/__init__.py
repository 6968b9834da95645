"""Rewrites a graph so that it runs in fewer launches."""

from ..graph.values import Value, in_order
from .activations import activation
from .attention import attention, grouped_heads, grouped_product
from .caches import with_cached_attention
from .norms import whole_norm
from .projections import merged_gate, merged_projections
from .quantised import scale_as_argument, with_codes_kept, without_marks
from .rewriting import Deduplicator, Rule, in_bodies, rewritten
from .simplifying import (
    before_transpose,
    for_few_rows,
    in_own_rank,
    padded_conv,
    simpler,
    swapped_axes,
)
from .softmaxes import whole_softmax
from .tying import with_tied_tables
from .weights import folded_into_weights, without_subnormals


def optimised(outputs: list[Value]) -> list[Value]:
    """A pattern is recognised before folding could take its constants away."""
    outputs = rewritten(outputs, [simpler, swapped_axes, in_bodies(optimised)])
    outputs = with_tied_tables(rewritten(with_codes_kept(outputs), [Deduplicator()]))
    for rules in ([activation, whole_norm, whole_softmax], [simpler, padded_conv], [attention]):
        outputs = rewritten(outputs, rules)
    outputs = with_cached_attention(outputs)
    is_decoder = any(value.op == "cached_attention" for value in in_order(outputs))
    stages: list[list[Rule]] = [
        [grouped_heads, grouped_product, in_own_rank],
        [folded_into_weights],
        [merged_projections, merged_gate] if is_decoder else [merged_projections],
        [before_transpose],
        [without_subnormals, scale_as_argument],
        [Deduplicator()],
    ]
    for stage in stages:
        outputs = rewritten(outputs, stage)
    outputs = without_marks(outputs)
    return rewritten(outputs, [for_few_rows]) if is_decoder else outputs
