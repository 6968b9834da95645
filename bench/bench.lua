-- The bundle of every set but vision and matrix.

local swept = { "u8", "i16", "i32", "f16", "f32" }

reverse { types = swept }
mul { types = swept }
mul { types = { "c64" } }
reduce { ops = { "sum", "mean", "max", "argmax" }, types = swept }
reduce { ops = { "sum_square" }, types = { "f16" } }
reduce { ops = { "prod" }, types = { "f32" } }

fill_border { types = { "u8" } }
pad { types = swept }
permute { types = swept }
for _, op in ipairs { softmax, relu, sigmoid, gelu, silu } do
  op { types = { "f16", "f32" } }
end

map "brighten" {
  inputs = { "u8 x" },
  output = "u8",
  expr = "rint(x * 1.25)",
}
map "normalize" {
  inputs = { "u8 x", "f32 mean", "f32 scale" },
  output = "f16",
  expr = "(x - mean) * scale",
}
reduce "squared_distance" {
  inputs = { "f32 a", "f32 b" },
  output = "f32",
  expr = "(a - b) * (a - b)",
  combine = "sum",
}

-- 300 nodes that do not fuse, to time planning.
pipeline "long" {
  inputs = { "f32 x[rows, columns]" },
  fuse = false,
  body = function(op, x)
    local y = x
    for _ = 1, 100 do
      y = op.mul(x, y - op.max(y, { axes = 1, keep_dims = true }), { scale = 1 / 8 })
    end
    return y
  end,
}
