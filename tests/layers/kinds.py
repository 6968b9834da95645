"""Every kind of random call, and the draws of it that the tests share."""

import attention_draws
import matmul_draws
import norm_draws
import window_draws
from layers import DRAWS
from views import draws

KINDS = {
    draw.__name__: draw
    for draw in (
        matmul_draws.tiny_matmul,
        matmul_draws.even_matmul,
        matmul_draws.odd_matmul,
        matmul_draws.batched_matmul,
        matmul_draws.long_matmul,
        matmul_draws.vector_matmul,
        matmul_draws.wide_matmul,
        window_draws.tiny_conv,
        window_draws.even_conv,
        window_draws.odd_conv,
        window_draws.long_conv,
        window_draws.patched_conv,
        window_draws.dilated_conv,
        window_draws.depthwise_conv,
        window_draws.wide_conv,
        window_draws.tiny_conv_transpose,
        window_draws.usual_conv_transpose,
        window_draws.tiny_pool,
        window_draws.usual_pool,
        norm_draws.tiny_norm,
        norm_draws.usual_norm,
        norm_draws.strided_norm,
        norm_draws.tiny_group_norm,
        norm_draws.usual_group_norm,
        attention_draws.tiny_attention,
        attention_draws.even_attention,
        attention_draws.odd_attention,
    )
}


def problems(kind, type):
    """Each with the generator that places its operands. Tiny ones are cheap, and wide ones dear."""
    count = {"tiny": 2 * DRAWS, "wide": -(-DRAWS // 6)}.get(kind.partition("_")[0], DRAWS)
    for rng in draws(count, kind, type):
        yield KINDS[kind](rng), rng
