"""Which strategies the draws reach, and what scratch a plan takes."""

import layers
import pytest
from kinds import KINDS, problems
from layers import PROFILE
from problem import MOST_SCRATCH

k = layers.k

EVERYWHERE = (
    "product.general product.finish product.vector product.window"
    " norm.general norm.rows attention.general"
)
OWN = {
    "cpu": "product.blocks product.winograd attention.blocks attention.rows",
    "gpu": "product.tiles attention.tiles attention.split attention.join",
    "mali": "product.registers attention.tiles attention.registers attention.join",
    "nvidia": "product.mma product.wgmma",
}


def unreached(k, type, strategies):
    missing = set(strategies.split())
    for kind in KINDS:
        for problem, rng in problems(kind, type):
            call, _ = problem.bind(k, rng, type, problem.exact(type).shape)
            missing -= {launch.strategy for launch in call.trace()}
            if not missing:
                return missing
    return missing


def test_the_draws_reach_each_strategy_of_the_profile(k):
    # Only NVIDIA's own devices compile attention.mma.
    on_nvidia = " attention.mma" * ("NVIDIA" in k.device.name)
    type = "f16" if PROFILE == "nvidia" else "f32"
    assert not unreached(k, type, f"{EVERYWHERE} {OWN[PROFILE]}{on_nvidia}")


@pytest.mark.parametrize(
    ("m", "n", "terms"), [(2, 2, 1 << 22), (64, 64, 1 << 18), (700, 700, 16384), (2100, 2100, 4096)]
)
def test_a_long_product_takes_little_scratch(k, m, n, terms):
    call = k.matmul.bind(k.empty((m, terms)), k.empty((terms, n)))
    assert call.info.scratch_bytes <= MOST_SCRATCH


def test_a_convolution_makes_no_copy_of_its_windows(k):
    call = k.conv.bind(k.empty((8, 64, 112, 112)), k.empty((64, 64, 3, 3)), padding=1)
    assert (call.info.launches, call.info.scratch_bytes) == (1, 0)


def test_attention_does_not_store_its_scores(k):
    call = k.attention.bind(*[k.empty((4, 4096, 64))] * 3)
    assert (call.info.launches, call.info.scratch_bytes) == (1, 0)


@pytest.mark.parametrize(
    ("op", "shapes", "options", "products"),
    [
        ("matmul", [(3, 40, 24), (24, 56)], {}, 3 * 40 * 56 * 24),
        ("matmul", [(8, 8192), (8192, 16)], {}, 8 * 16 * 8192),
        ("conv", [(2, 8, 9, 11), (6, 4, 3, 3)], {"groups": 2}, 2 * 6 * 7 * 9 * 4 * 3 * 3),
        ("conv_transpose", [(2, 8, 5, 7), (8, 6, 2, 2)], {"stride": 2}, 2 * 6 * 10 * 14 * 8),
        ("attention", [(2, 5, 16), (2, 7, 16), (2, 7, 8)], {}, 2 * 5 * 7 * (16 + 8)),
        ("max_pool", [(2, 8, 9, 11)], {"window": 3}, 0),
    ],
)
def test_a_trace_counts_two_flops_for_each_product(k, op, shapes, options, products):
    trace = getattr(k, op).trace(*map(k.empty, shapes), **options)
    assert sum(launch.flops for launch in trace) == pytest.approx(2 * products)
    from_rates = sum(launch.gflops * launch.seconds * 1e9 for launch in trace)
    assert from_rates == pytest.approx(2 * products)
