"""The float ops that ONNX Runtime's optimiser writes. They are taken apart, and Kiln fuses anew."""

from collections.abc import Sequence
from typing import Any, Literal

from ..errors import Invalid, Unsupported
from ..graph.elementwise import add, cast, div, gated, mul, rounded_once, step, where
from ..graph.indexing import gather, iota, positions
from ..graph.layers import matmul
from ..graph.quantised import dequantise
from ..graph.reductions import reduce, softmax
from ..graph.sizes import count, require_equal, smaller
from ..graph.values import Value, constant, fixed
from ..graph.views import concat, filled, move_axis, reshape, take_range, transpose, unsqueeze
from .activations import gelu
from .convolutions import conv, filter_window
from .norms import layer_norm, rms_norm
from .products import gemm, scaled
from .quantised import matmul_integer_to_float
from .table import TRANSLATIONS, translates

Maybe = Value | None
# The attributes that an activation's parameters stand for, in their order.
ACTIVATIONS = {
    "Relu": (),
    "Tanh": (),
    "Sigmoid": (),
    "Softplus": (),
    "Softsign": (),
    "HardSwish": (),
    "Elu": ("alpha",),
    "LeakyRelu": ("alpha",),
    "ThresholdedRelu": ("alpha",),
    "HardSigmoid": ("alpha", "beta"),
    "Clip": ("min", "max"),
}


def plus(x: Value, *terms: Maybe) -> Value:
    for term in filter(None, terms):
        x = add(x, term)
    return x


TRANSLATIONS.update(
    {
        "com.microsoft.Gelu": lambda x: gelu(x),
        "com.microsoft.BiasGelu": lambda x, bias: gelu(add(x, bias)),
        "com.microsoft.FastGelu": lambda x, bias=None: gelu(plus(x, bias), approximate="tanh"),
    }
)


@translates("com.microsoft.QuickGelu")
@rounded_once
def quick_gelu(x: Value, *, alpha: float = 1.702) -> Value:
    return gated("silu", x) if alpha == 1 else mul(x, step("sigmoid", mul(x, alpha)))


def activated(x: Value, name: str, parameters: Sequence[float | None]) -> Value:
    if name not in ACTIVATIONS:
        raise Unsupported(f"with the activation {name}")
    pairs = zip(ACTIVATIONS[name], parameters, strict=False)
    given = {key: value for key, value in pairs if value is not None}
    result = step("clamp", x, **given) if name == "Clip" else TRANSLATIONS[name](x, **given)
    assert isinstance(result, Value)
    return result


@translates("com.microsoft.FusedConv", like=filter_window)
def fused_conv(
    x: Value,
    w: Value,
    bias: Maybe = None,
    skip: Maybe = None,
    *,
    activation: str = "",
    activation_params: Sequence[float] = (),
    **attributes: Any,
) -> Value:
    y = plus(conv(x, w, bias, **attributes), skip)
    return activated(y, activation, activation_params) if activation else y


@translates("com.microsoft.FusedGemm", like=gemm)
def fused_gemm(
    *inputs: Any,
    activation: str,
    activation_alpha: float | None = None,
    activation_beta: float | None = None,
    **attributes: Any,
) -> Value:
    return activated(gemm(*inputs, **attributes), activation, [activation_alpha, activation_beta])


@translates("com.microsoft.FusedMatMul")
def fused_matmul(
    a: Value,
    b: Value,
    *,
    alpha: float = 1,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
) -> Value:
    def turned(x: Value, has_rows_first: int, is_transposed: int) -> Value:
        x = move_axis(x, 0, -2) if has_rows_first else x
        return move_axis(x, -1, -2) if is_transposed and x.rank > 1 else x

    product = matmul(turned(a, transBatchA, transA), turned(b, transBatchB, transB), alpha == 1)
    return cast(scaled(product, alpha), a.type)


translates("com.microsoft.SimplifiedLayerNormalization")(rms_norm)


@translates("com.microsoft.SkipLayerNormalization")
def skip_layer_norm(
    x: Value,
    skip: Value,
    scale: Value,
    shift: Maybe = None,
    bias: Maybe = None,
    *,
    epsilon: float = 1e-12,
) -> list[Value]:
    total = plus(x, bias, skip)
    return [*layer_norm(total, scale, shift, epsilon=epsilon), total]


@translates("com.microsoft.SkipSimplifiedLayerNormalization")
def skip_rms_norm(
    x: Value, skip: Value, scale: Value, bias: Maybe = None, *, epsilon: float = 1e-12
) -> list[Value]:
    total = plus(x, bias, skip)
    squares = reduce("mean", mul(cast(total, "f32"), cast(total, "f32")), [-1])
    inverse = div(1, step("sqrt", add(squares, epsilon)))
    return [
        rms_norm(total, scale, epsilon=epsilon),
        filled(0, "f32", inverse.shape),
        inverse,
        total,
    ]


@translates("com.microsoft.EmbedLayerNormalization")
def embed_layer_norm(
    ids: Value,
    segment_ids: Maybe,
    words: Value,
    places: Value,
    segments: Maybe,
    scale: Value,
    shift: Value,
    mask: Maybe = None,
    place_ids: Maybe = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: int = 1,
) -> list[Value]:
    total = plus(
        gather(words, ids, 0, checks=True),
        gather(places, place_ids or iota(ids.shape[1]), 0, checks=True),
        segments and segment_ids and gather(segments, segment_ids, 0, checks=True),
    )
    kept = mask and cast(step("equal", mask, 1), "i32")
    lengths = reduce("sum", kept, [1], keeps=False) if kept else filled(0, "i32", ids.shape[:1])
    return [layer_norm(total, scale, shift, epsilon=epsilon)[0], lengths, total]


@translates("com.microsoft.QEmbedLayerNormalization")
def quantised_embed_layer_norm(*inputs: Any, epsilon: float = 1e-12) -> list[Value]:
    """Its three tables, its scale and its shift each have a scale and a zero point."""
    triples = zip(inputs[2:7], inputs[8:13], inputs[13:18], strict=True)
    words, places, segments, scale, shift = (each[0] and dequantise(*each) for each in triples)
    ids, segment_ids, mask = inputs[0], inputs[1], inputs[7]
    weights = words, places, segments, scale, shift
    return embed_layer_norm(ids, segment_ids, *weights, mask, epsilon=epsilon)[:2]


def kept_keys(mask: Value, scores: Value) -> Value:
    """A mask of lengths, of ends and then starts, or of flags, as bools that fit the scores."""
    batch, keys = scores.shape[0], positions(scores.shape, 3)
    if mask.rank in (2, 3):
        flags = unsqueeze(mask, 1) if mask.rank == 2 else mask
        return step("greater", unsqueeze(flags, 1), 0)
    if mask.rank != 1:
        raise Unsupported(f"with a mask of {mask.rank} axes")
    bounds = reshape(cast(mask, "i64"), [mask.shape[0], 1, 1, 1])
    extra = mask.shape[0] - batch
    require_equal(extra * (extra - batch), 0, "its mask needs one or two numbers for each row")
    is_before_end = step("less", keys, take_range(bounds, 0, 0, batch))
    if extra == 0:
        return is_before_end
    starts = mul(take_range(bounds, 0, extra, batch), smaller(extra, 1))
    return step("logical_and", is_before_end, step("greater_equal", keys, starts))


def in_heads(x: Value, heads: int) -> Value:
    if x.rank != 3 or heads < 1:
        raise Invalid("it needs heads, and tensors of three axes")
    depth = fixed(x.shape[2], "width") // heads
    return transpose(reshape(x, [*x.shape[:2], heads, depth]), [0, 2, 1, 3])


def attended(
    q: Value,
    k: Value,
    v: Value,
    mask: Maybe,
    bias: Maybe,
    *,
    scale: float = 0,
    mask_filter_value: float = -10000,
    unidirectional: int = 0,
) -> Value:
    """Of tensors that are in heads. A hidden key's score is lowered, and a later key's replaced."""
    scores = mul(matmul(q, move_axis(k, -1, -2)), scale or fixed(q.shape[-1], "width") ** -0.5)
    # Half the type's range leaves room for a bias.
    filter_value = max(mask_filter_value, -32752) if q.type == "f16" else mask_filter_value
    # ONNX Runtime passes over a mask of one column.
    mask = None if mask and mask.shape[1:] == (1,) else mask
    lowered = mask and where(kept_keys(mask, scores), constant(0, q.type), filter_value)
    term = plus(bias, lowered) if bias else lowered
    if unidirectional:
        own = add(positions(scores.shape, 2), k.shape[2] - q.shape[2])
        is_past = step("less_equal", positions(scores.shape, 3), own)
        term = where(is_past, term or constant(0, q.type), float("-inf"))
    y = move_axis(matmul(softmax(plus(scores, term), -1), v), 1, 2)
    return reshape(y, [*y.shape[:2], count(y.shape[2:])])


def self_attended(
    projected: Value,
    mask: Maybe,
    past: Maybe,
    bias: Maybe,
    heads: int,
    widths: Sequence[int],
    **options: Any,
) -> list[Value]:
    widths = widths or [fixed(projected.shape[-1], "width") // 3] * 3
    q, k, v = (
        in_heads(take_range(projected, 2, sum(widths[:at]), widths[at]), heads) for at in range(3)
    )
    if past:
        k, v = (concat([gather(past, constant(at, "i64"), 0), x], 2) for at, x in enumerate((k, v)))
    present = [concat([unsqueeze(k, 0), unsqueeze(v, 0)], 0)] if k.shape == v.shape else []
    return [attended(q, k, v, mask, bias, **options), *present]


@translates("com.microsoft.Attention", like=attended)
def packed_attention(
    x: Value,
    weights: Value,
    bias: Maybe = None,
    mask: Maybe = None,
    past: Maybe = None,
    score_bias: Maybe = None,
    *,
    num_heads: int,
    qkv_hidden_sizes: Sequence[int] = (),
    do_rotary: Literal[0] = 0,
    past_present_share_buffer: Literal[0] = 0,
    **options: Any,
) -> list[Value]:
    projected = cast(
        plus(cast(matmul(x, weights, False), "f32"), bias and cast(bias, "f32")), x.type
    )
    return self_attended(projected, mask, past, score_bias, num_heads, qkv_hidden_sizes, **options)


@translates("com.microsoft.QAttention", like=attended)
def quantised_attention(
    x: Value,
    weights: Value,
    bias: Value,
    x_scale: Value,
    w_scale: Value,
    mask: Maybe = None,
    x_zero: Maybe = None,
    w_zero: Maybe = None,
    past: Maybe = None,
    *,
    num_heads: int,
    **options: Any,
) -> list[Value]:
    projected = matmul_integer_to_float(x, weights, x_scale, w_scale, x_zero, w_zero, bias)
    return self_attended(projected, mask, past, None, num_heads, (), **options)


@translates("com.microsoft.MultiHeadAttention", like=attended)
def multi_head_attention(
    q: Value,
    k: Maybe = None,
    v: Maybe = None,
    bias: Maybe = None,
    mask: Maybe = None,
    score_bias: Maybe = None,
    past_k: Maybe = None,
    past_v: Maybe = None,
    *,
    num_heads: int,
    **options: Any,
) -> list[Value]:
    if not k or not v:
        raise Unsupported("with packed queries, keys or values")
    if options.get("unidirectional"):
        unequal = (q.shape[1] - 1) * (q.shape[1] - k.shape[-2])
        require_equal(unequal, 0, "a unidirectional one needs a new key for each query")
    operands = []
    for at, (x, past) in enumerate([(q, None), (k, past_k), (v, past_v)]):
        # Keys and values that come in heads have their bias already.
        if x.rank != 4:
            x = in_heads(
                plus(x, bias and take_range(bias, 0, at * q.shape[2], x.shape[2])), num_heads
            )
        operands.append(concat([past, x], 2) if past else x)
    q, k, v = operands
    return [attended(q, k, v, mask, score_bias, **options), k, v]
