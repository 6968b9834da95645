-- Ops of a user's own, whose references are in tests/reference/own_ops.c, and a sample of the
-- signatures that the default bundle lacks.

local general, flat = { "general" }, { "flat" }

local function own_map(name, inputs, output, expr, strategies)
  map(name) { inputs = inputs, output = output, expr = expr, strategies = strategies }
end

own_map("normalize", { "u8 x", "f32 mean", "f32 scale" }, "f16", "(x - mean) * scale")
own_map("eight_inputs", { "u8 a", "i8 b", "u16 c", "i32 d", "f16 e", "bf16 f", "f32 g", "bool h" },
  "f32", "h ? (a + b + c) * e : d * f - g", { "flat", "rows" })
own_map("truth", { "i16 a", "f32 b" }, "i32", "(a > b) + 2 * (a && b < 1) - 4 * !a", flat)
own_map("midpoint", { "u8 a", "u8 b" }, "u8", "(a + b) / 2", flat)
own_map("saturating_add", { "u8 a", "u8 b" }, "u8", "convert_uchar_sat(a + b)", general)
own_map("plus", { "u8 a", "u8 b" }, "u8", "a + b", general)
own_map("plus", { "bool a", "bool b" }, "u8", "a + b", general)
own_map("plus", { "f32 a", "f32 b" }, "i8", "a + b", general)
own_map("unfused", { "f32 a", "f32 b", "f32 c" }, "f32", "a * b + c", flat)
own_map("fused", { "f32 a", "f32 b", "f32 c" }, "f32", "fma(a, b, c)", general)
own_map("tenth", { "f32 x" }, "f32", "x * 0.1", general)
own_map("tenth", { "f32 x" }, "f64", "x * 0.1", general)
own_map("power", { "c64 z" }, "f32", "z.x * z.x + z.y * z.y", flat)
own_map("stretch", { "qu8 x" }, "qi8", "x * 2 + 1", flat)

for _, input in ipairs { "f32 x", "u8 x" } do
  map "threshold" {
    inputs = { input },
    params = { "f32 level = 0.5" },
    output = "u8",
    expr = "x > level ? 255 : 0",
    strategies = flat,
  }
end
local scaled = "((x * (long)gain + small + negative + wide) * factor + shift)"
map "eight_params" {
  inputs = { "i32 x" },
  params = {
    "i16 gain", "u8 small = 3", "i8 negative = -4", "i64 wide = 5000000000",
    "f32 factor = 0.25", "f32 shift = -1.5", "bool flip = 0", "u32 count = 7",
  },
  output = "f32",
  expr = "flip ? -" .. scaled .. " : " .. scaled .. " + count",
  strategies = general,
}

local pair, rows = { "f32 a", "f32 b" }, { "rows" }
reduce "squared_distance" {
  inputs = pair, output = "f32", expr = "(a - b) * (a - b)", combine = "sum",
}
reduce "euclidean" {
  inputs = pair, output = "f32", expr = "a - b", combine = "l2", strategies = general,
}
reduce "any_differ" {
  inputs = pair, output = "bool", expr = "a - b", combine = "any", strategies = general,
}
reduce "weighted_mean" {
  inputs = { "u8 x", "f16 weight" }, output = "f16", expr = "x * weight", combine = "mean",
  strategies = { "columns" },
}
reduce "nearest" {
  inputs = { "f32 x" }, params = { "f32 target = 1" }, output = "i32", expr = "fabs(x - target)",
  combine = "argmin", strategies = rows,
}
reduce "count_above" {
  inputs = { "f16 x" }, params = { "f32 level = 0" }, output = "i32", expr = "x > level",
  combine = "sum", strategies = rows,
}
reduce "checksum" {
  inputs = { "u32 x" }, output = "u32", expr = "x", combine = { identity = "0", expr = "a ^ b" },
  strategies = { "rows", "columns" },
}
reduce "peak" {
  inputs = { "f16 x" }, output = "f16", expr = "fabs(x)",
  combine = { identity = "0", expr = "fmax(a, b)" }, strategies = general,
}

for op, types in pairs {
  [add] = { "i64", "qu8" },
  [sub] = { "u64" },
  [squared_difference] = { "u8", "i32" },
  [minimum] = { "u64" },
  [maximum] = { "qi8" },
  [div] = { "f64", "qi16" },
  [pow] = { "bf16" },
  [equal] = { "bool" },
  [less] = { "i64", "qu8" },
  [where] = { "bool", "i64" },
  [neg] = { "u16" },
  [abs] = { "i8" },
  [sqrt] = { "qu8" },
  [exp] = { "f64" },
  [round] = { "qi16" },
  [clamp] = { "i64", "qi8" },
  [relu] = { "i16" },
  [leaky_relu] = { "f64" },
  [cast] = { "f64->f16", "i32->bf16", "u64->i8", "i16->bool", "qu8->qi8", "qi16->i32" },
} do
  op { types = types, strategies = general }
end
softmax { types = { "bf16" }, strategies = rows }
log_softmax { types = { "f64" }, strategies = rows }
mul { types = { "u16", "u8,i16->i16", "qi8" }, strategies = flat }
reduce { ops = { "l1", "l2" }, types = { "i8", "qu8" }, strategies = general }
reduce { ops = { "all" }, types = { "qi8" }, strategies = general }
reduce { ops = { "sum" }, types = { "qi16" }, strategies = { "rows", "columns" } }
