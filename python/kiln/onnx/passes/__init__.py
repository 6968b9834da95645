"""Rewrites a graph so that it runs in fewer launches."""

from functools import reduce

from ..graph.values import Value, in_order
from .activations import activation, as_sigmoid
from .attention import attention, grouped_heads, grouped_product
from .caches import with_cached_attention
from .grouping import as_depthwise, wider_groups
from .moves import Growth, gathered_rows, merging_last, swapped_halves, with_planar_enlargements
from .norms import group_norm, whole_norm
from .planes import mixed_planes
from .positions import along_own_axis, simpler_gather, simpler_mask
from .projections import merged_gate, packed_projections, with_merged_projections
from .quantised import scale_as_argument, with_codes_kept, without_marks
from .rewriting import Deduplicator, Rule, in_bodies, rewritten
from .simplifying import (
    before_transpose,
    for_few_rows,
    in_own_rank,
    one_view,
    padded_conv,
    simpler,
    swapped_axes,
)
from .softmaxes import whole_softmax
from .tying import with_tied_tables
from .weights import folded_into_weights, one_bias, with_scaled_input, without_subnormals


def optimised(outputs: list[Value]) -> list[Value]:
    """A pattern is recognised before folding could take its constants away."""
    outputs = rewritten(outputs, [simpler, swapped_axes, in_bodies(optimised)])
    outputs = with_tied_tables(rewritten(with_codes_kept(outputs), [Deduplicator()]))
    for rules in ([activation, whole_norm, whole_softmax], [simpler, padded_conv], [attention]):
        outputs = rewritten(outputs, rules)
    outputs = with_cached_attention(outputs)
    is_decoder = any(value.op == "cached_attention" for value in in_order(outputs))
    first_stages: list[list[Rule]] = [
        [grouped_heads, grouped_product, in_own_rank, group_norm],
        [folded_into_weights, one_bias, with_scaled_input, as_sigmoid, mixed_planes],
        [packed_projections, merged_gate] if is_decoder else [],
    ]
    last_stages: list[list[Rule]] = [
        [one_view, before_transpose, along_own_axis, simpler_mask, simpler_gather, wider_groups],
        [swapped_halves, gathered_rows, Growth(), as_depthwise],
        [merging_last, without_subnormals, scale_as_argument],
        [one_view, Deduplicator()],
    ]
    outputs = with_merged_projections(reduce(rewritten, first_stages, outputs))
    outputs = with_planar_enlargements(without_marks(reduce(rewritten, last_stages, outputs)))
    return rewritten(outputs, [for_few_rows]) if is_decoder else outputs
