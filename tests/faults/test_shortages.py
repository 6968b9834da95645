"""A lack of resources is waited out, or fails the build. It never costs a kernel."""

import os
from pathlib import Path

import pytest
from harness import MUL, build, in_full, kernel_names, shim, square, square_failure, write

FAST_MUL = 'mul { types = "u8", strategies = "flat" }'
GENERAL, FLAT = "mul_u8_u8_to_u8_general", "mul_u8_u8_to_u8_flat"


def short_of(shortage, times):
    strikes = write("strikes", bytes(times)).resolve()
    return shim(f"short-{shortage}") | {"KILN_SHIM_FILE": str(strikes)}


@pytest.fixture(scope="module")
def general_cache(tmp_path_factory):
    """A cache with the general kernel alone, so that a shortage can strike only the fast one."""
    folder = tmp_path_factory.mktemp("general")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        build(MUL, "--cache", "cache")
    (entry,) = (folder / "cache").iterdir()
    return entry


@pytest.fixture
def cache(general_cache, in_empty_folder):
    write(Path("cache") / general_cache.name, general_cache.read_bytes())
    return "--cache", "cache"


@pytest.mark.parametrize(
    "shortage", ["context", "killed", "kernel", *in_full("build", "log", "abort")]
)
def test_a_passing_shortage_is_waited_out(cache, shortage):
    result = build(FAST_MUL, *cache, env=short_of(shortage, 1))
    assert result.stderr.count("waiting for resources") == 1
    assert "1 programs compiled, 1 cached" in result.stdout
    assert kernel_names() == {GENERAL, FLAT}


@pytest.mark.parametrize(
    "shortage", ["log", "abort", *in_full("context", "build", "killed", "kernel")]
)
def test_a_lasting_shortage_fails_the_build_and_leaves_no_trace(cache, shortage):
    message = build(FAST_MUL, *cache, env=shim(f"short-{shortage}"), status=1).stderr
    assert "still short after 120 seconds" in message and "left out" not in message
    assert not Path("app.kiln").exists() and len(os.listdir("cache")) == 1


def test_several_workers_wait_at_once():
    result = build(FAST_MUL, "--no-cache", "-j", "2", env=short_of("context", 2))
    assert result.stderr.count("waiting for resources") == 1
    assert kernel_names() == {GENERAL, FLAT}
    square()


def test_a_compiler_that_crashes_by_itself_still_costs_only_its_kernel(cache):
    assert f"left out the fast kernel {FLAT}" in build(FAST_MUL, *cache, env=shim("crash")).stderr
    assert kernel_names() == {GENERAL}


@pytest.mark.parametrize("shortage", ["build", "kernel"])
def test_a_check_does_not_blame_a_kernel_for_a_shortage(shortage):
    build(FAST_MUL)
    result = build(FAST_MUL, "--check", "--calls=1", env=short_of(shortage, 1))
    assert "waiting for resources" in result.stderr and "0 failed" in result.stdout
    assert kernel_names() == {GENERAL, FLAT}


def test_a_bake_folder_does_not_remember_a_shortage():
    build(FAST_MUL, "--source-only", "--profile", "cpu")
    options = "--bake-folder baked"
    for shortage in "build", "log", "kernel":
        assert FLAT in square_failure(arguments=options, env=short_of(shortage, 1))
        assert not list(Path().glob("baked/*"))
    assert f"baked program {FLAT}" in square(arguments=options).stderr
