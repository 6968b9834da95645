-- Kernels that read quantisation, an f64 scale, parameters, and the partial results of own reductions.
local general, flat = { "general" }, { "flat" }

mul { types = { "f64", "qu8", "qi16,qi16->i32" }, strategies = flat }
quantize { types = { "f32->qi8" }, strategies = general }
dequantize { types = { "qu8" }, strategies = { "rows" } }
reduce { ops = { "mean" }, types = { "qu8" }, strategies = { "rows" } }

map "stretch" { inputs = { "qu8 x" }, output = "qi8", expr = "x * 2 + 1", strategies = general }
reduce "nearest" {
  inputs = { "f32 x" }, params = { "f32 target = 1" }, output = "i32", expr = "fabs(x - target)",
  combine = "argmin", strategies = { "rows" },
}
reduce "squared_distance" {
  inputs = { "f32 a", "f32 b" }, output = "f32", expr = "(a - b) * (a - b)", combine = "sum",
  strategies = { "columns" },
}
reduce "checksum" {
  inputs = { "u32 x" }, output = "u32", expr = "x", combine = { identity = "0", expr = "a ^ b" },
  strategies = general,
}
