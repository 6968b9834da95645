"""The features that a profile grants, and the costs that it gives the planners."""

import os

import numpy as np
import pytest
from harness import build, failure, kernel_names, write
from harness import kiln as command

import kiln

MATMUL = 'matmul { types = { "f16" } }'


def table(kind, sections):
    return write("mine.lua", f'return {{ match = {{ kind = "{kind}" }}, {sections} }}')


def matrix_strategies(default):
    build(MATMUL, "--source-only", "--profile", table("gpu", f"default = {{ {default} }}"))
    strategies = {name.removeprefix("matmul_f16_").rstrip("12345678") for name in kernel_names()}
    return strategies - {"general", "finish", "vector"}


@pytest.mark.parametrize(
    ("default", "strategies"),
    [
        ("features = {}", {"registers"}),
        ('features = { "local-memory" }', {"tiles"}),
        ('features = { "local-memory", "mma" }', {"tiles", "mma"}),
        ('features = { "wgmma" }', {"registers", "wgmma"}),
        ('products = "registers"', {"registers"}),
        ('products = "tiles"', {"tiles"}),
        ('products = "tensor-cores"', {"tiles", "mma", "wgmma"}),
    ],
)
def test_a_profile_gets_the_strategies_whose_features_it_grants(default, strategies):
    assert matrix_strategies(default) == strategies


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ('default = { features = { "images" } }', 'features must be a list of "f16"'),
        ('default = { features = "mma" }', "features must be a list"),
        ("default = { features = { mma = true } }", "features must be a list"),
        ('default = { features = {}, products = "tiles" }', "not both"),
        ('["product.mma"] = { features = {} }', 'it holds "features"'),
        ("default = { launch_cycles = 0 }", "launch_cycles in default must be a whole number"),
    ],
)
def test_a_mistake_in_a_table_is_named(sections, words):
    options = ["--source-only", "--profile", table("gpu", sections), "-o", "app.kiln"]
    assert words in failure("build", write("app.lua", MATMUL), *options)


@pytest.mark.parametrize(("least_split", "launches"), [(64, 2), (1 << 20, 1)])
def test_a_cost_reaches_the_planner_through_a_merge_and_a_bake(least_split, launches):
    profile = table("cpu", f'["product.general"] = {{ least_split = {least_split} }}')
    general = 'matmul { types = { "f32" }, strategies = { "general" } }'
    build(general, "--source-only", "--profile", profile, output="a.kiln")
    build('abs { types = { "f32" }, strategies = { "general" } }', "--source-only", output="b.kiln")
    command("merge", "b.kiln", "a.kiln", "-o", "merged.kiln")
    command("bake", "merged.kiln", "-o", "app.kiln")
    k = kiln.open("app.kiln", device=os.environ.get("KILN_TEST_DEVICE"))
    ones = np.ones((2, 256), np.float32)
    call = k.matmul.bind(k.tensor(ones), k.tensor(ones.T, copy=True))
    assert call.info.launches == launches
    assert (np.asarray(call()) == 256).all()
