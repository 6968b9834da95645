"""Kernels that only NVIDIA's profile has, compiled with no device."""

import os
from pathlib import Path

import pytest
from harness import build, kernel_names, no_device, require

LIBCLC = Path(os.environ.get("KILN_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc"))

# An i64 of the whole shape leaves two lanes, so the bools do not fill a word.
MASK = """
    map "both" { inputs = { "bool a", "bool b" }, output = "bool", expr = "a && b" }
    pipeline "mask" {
      inputs = { "i64 a[n, m]", "i64 b[1, m]", "bool c[n, m]", "f16 x[n, m]" },
      body = function(op, a, b, c, x) return op.where(op.both(op.equal(a, b), c), x, -100) end,
    }
"""

GUARDED = """
    pipeline "attend" {
      inputs = { "f16 x[n, 32]", "bool seen[n, n]" },
      strategies = { "mma" },
      body = function(op, x, seen)
        return op.masked_attention(x, x, x, seen, { guard = "nan", fill = -1e9 })
      end,
    }
"""


@pytest.mark.parametrize(
    ("manifest", "strategy"), [(MASK, "_rows"), (GUARDED, "_mma1")], ids=["mask", "guarded"]
)
def test_no_fast_kernel_is_left_out(manifest, strategy):
    require("clang-15", "ptxas")
    if not LIBCLC.exists():
        pytest.skip("libclc is not installed")
    build(manifest, "--strict", "--target", "nvidia:sm_90", env=no_device())
    assert any(name.startswith("fused") and name.endswith(strategy) for name in kernel_names())
