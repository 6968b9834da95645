"""The matrix set: products, convolutions, pools, norms and attention, from matrix.lua."""
