-- The default bundle. Common ops and types get their main fast strategies. The rest get only the general one, which
-- serves any call more slowly. A manifest of your own gets full speed for whatever it names.

local general = { "general" }
local contiguous = { "flat" }
local floats = { "f16", "f32" }
local common = { "u8", "i16", "i32", "f16", "f32" }
local rare = { "i8", "u16", "u32", "u64", "i64", "bf16", "f64", "qu8", "qi8", "qi16" }

-- One type of each size covers all types.
local sizes = { "u8", "u16", "u32", "u64" }
for _, op in ipairs { reverse, permute, copy, fill, pad, fill_border } do
  op { types = sizes }
end

mul { types = common, strategies = { "flat", "rows", "pixels", "planar" } }
mul { types = { "c64", "bf16" }, strategies = { "flat", "rows" } }
mul { types = rare, strategies = general, optional = true }
mul { types = { "u8,u8->i16", "u8,i16->i16", "i16,u8->i16", "qi16,qi16->i32" }, strategies = general }

local reductions = { "sum", "sum_square", "mean", "prod", "min", "max", "argmin", "argmax" }
reduce { ops = reductions, types = { "u8", "f16", "f32" } }
reduce { ops = reductions, types = { "i16", "i32" }, strategies = { "rows", "columns" } }
reduce { ops = { "sum", "mean" }, types = { "bf16" }, strategies = { "rows", "columns" } }
reduce { ops = reductions, types = rare, strategies = general, optional = true }
reduce { ops = { "l1", "l2" }, types = floats, strategies = { "rows", "columns" } }
reduce { ops = { "any", "all" }, types = { "bool", "f16", "f32" }, strategies = { "rows" } }
reduce { ops = { "sum", "mean", "max" }, types = { "bool" }, strategies = { "rows" } }
softmax { types = floats }
log_softmax { types = floats }

for _, op in ipairs { add, sub, div, minimum, maximum } do
  op { types = floats, strategies = { "flat", "rows" } }
end
for _, op in ipairs { add, sub, minimum, maximum, clamp } do
  op { types = { "u8", "i32", "bf16" }, strategies = contiguous }
end
for _, op in ipairs {
  pow, squared_difference, equal, not_equal, less, less_equal, greater, greater_equal, where,
  neg, abs, sqrt, rsqrt, exp, log, floor, ceil, round, clamp,
  relu, leaky_relu, sigmoid, tanh, gelu, silu, hard_swish,
} do
  op { types = floats, strategies = contiguous }
end
for _, op in ipairs {
  expm1, log1p, erf, sin, cos, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh, softplus,
  sign, is_nan, fmod, mod,
} do
  op { types = { "f32" }, strategies = general }
end
for _, op in ipairs {
  quotient, fmod, mod, bitwise_not, bitwise_and, bitwise_or, bitwise_xor, shift_left, shift_right,
} do
  op { types = { "i32" }, strategies = general }
end
for _, op in ipairs { logical_not, logical_and, logical_or } do
  op { types = { "bool" }, strategies = general }
end

cast { types = { "u8->f32", "f32->u8", "u8->f16", "f16->u8", "f16->f32", "f32->f16" }, strategies = contiguous }
for _, name in ipairs { "bool", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "bf16", "f64" } do
  cast { types = { name .. "->f32", "f32->" .. name }, strategies = general, optional = true }
end
cast { types = { "f16->i32", "i32->f16", "i32->u8", "u8->i32", "i64->i32", "i32->i64" }, strategies = general }
for _, code in ipairs { "qu8", "qi8", "qi16" } do
  quantize { types = { "f32->" .. code, "f16->" .. code }, strategies = general }
  dequantize { types = { code .. "->f32", code .. "->f16" }, strategies = general }
end
