-- Every op, in vectors or one element at a time, and the types that the examples use.
for _, op in ipairs {
  neg, abs, sqrt, rsqrt, exp, log, floor, ceil, round, clamp, relu, leaky_relu, sigmoid, tanh, gelu, silu, hard_swish,
} do
  op { types = { "f16" }, strategies = { "flat" } }
  op { types = { "f32" }, strategies = { "general" } }
end
for _, op in ipairs {
  add, sub, squared_difference, div, pow, minimum, maximum,
  equal, not_equal, less, less_equal, greater, greater_equal, where, mul,
} do
  op { types = { "f32" }, strategies = { "flat" } }
end
for _, op in ipairs {
  expm1, log1p, erf, sin, cos, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh, softplus,
  sign, is_nan, fmod, mod,
} do
  op { types = { "f32" }, strategies = { "general" } }
end
for op, type in pairs {
  [pow] = "i64", [quotient] = "i32", [fmod] = "i8", [mod] = "i64", [sign] = "u8",
  [bitwise_not] = "u8", [bitwise_and] = "i16", [bitwise_or] = "u32", [bitwise_xor] = "i64",
  [shift_left] = "u8", [shift_right] = "i32",
  [logical_not] = "bool", [logical_and] = "bool", [logical_or] = "bool",
} do
  op { types = { type }, strategies = { "general" } }
end
neg { types = { "f32" }, strategies = { "flat" } }
mul { types = { "u8", "i16", "i32", "c64" }, strategies = { "flat" } }
for op, types in pairs {
  [add] = { "u8", "i32", "f16" },
  [sub] = { "u8" },
  [clamp] = { "u8" },
  [mul] = { "i8", "u32", "i64", "f16", "bf16", "qu8", "u8,u8->i16", "qi16,qi16->i32" },
  [fill] = { "u8", "u32", "u64" },
  [cast] = { "f32->u8", "f16->f32", "f32->f16", "bool->f32", "f32->bool", "f32->bf16", "bf16->f32", "f32->i32",
    "f32->u64", "i32->u8" },
  [quantize] = { "f32->qu8", "f32->qi8" },
  [dequantize] = { "qu8", "qi8" },
} do
  op { types = types, strategies = { "general" } }
end

-- The command's tests call these in the default bundle's type.
for _, op in ipairs { fmod, mod, bitwise_not, bitwise_and, bitwise_or, bitwise_xor, shift_left } do
  op { types = { "i32" }, strategies = { "general" } }
end
