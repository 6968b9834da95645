-- Users' indexed ops.

map "overlay" {
  inputs = { "u8 frame[h, w, 3]", "u8 label[lh, lw]", "u8 palette[n, 3]" },
  border = { label = "replicate" },
  params = { "f32 alpha = 0.5" },
  over   = "y < h, x < w, c < 3",
  let    = { "int kind = label(y * lh / h, x * lw / w)" },
  output = "u8",
  round  = "half-even",
  expr   = "mix((float)frame(y, x, c), (float)palette(kind, c), alpha)",
}

-- The indices are data, so they can be anything.
for _, border in ipairs { 7, "replicate", "reflect", "symmetric", "wrap" } do
  for _, type in ipairs { "i64", "f32" } do
    map ("pick_" .. border) {
      inputs = { "f32 grid[h, w]", type .. " at[n, 2]" }, border = { grid = border },
      over = "i < n", output = "f32", expr = "grid(at(i, 0), at(i, 1))",
    }
  end
  map ("shifted_" .. border) {
    inputs = { "f32 grid[h, w]" }, border = { grid = border }, params = { "i32 down", "i32 step", "i32 right" },
    over = "y < h, x < w", output = "f32", expr = "grid(y + down, step * x + right)",
  }
end

for _, filter in ipairs { "nearest", "linear", "cubic" } do
  map ("sample_" .. filter) {
    inputs = { "u8 image[h, w, 3]", "f32 at[n, 2]" }, border = { image = "reflect" },
    interpolate = { image = filter .. "(h, w)" },
    over = "i < n, c < 3", output = "f32", expr = "image(at(i, 1), at(i, 0), c)",
  }
end

map "gradients" {
  inputs = { "f16 x[n]" }, border = { x = "replicate" }, over = "i < n - 1",
  outputs = { "f32 rise", "bool falls" }, expr = { "x(i + 1) - x(i)", "x(i + 1) < x(i)" },
}

map "ramp" {
  inputs = { "i32 start[]" }, sizes = { "step = 2" }, over = "i < count", output = "i32", expr = "start() + i * step",
}

map "gate" { inputs = { "f32 x[n]" }, over = "i < n / 2", output = "f32", expr = "x(2 * i) * sigmoid(x(2 * i + 1))" }
map "hidden" { inputs = { "f32 sigmoid[n]" }, over = "i < n", output = "f32", expr = "relu(sigmoid(n - 1 - i))" }
map "plain_gelu" { inputs = { "f32 x" }, let = { "float twice = 2 * x" }, output = "f32", expr = "gelu(twice)" }

for _, round in ipairs { "zero", "half-even", "half-up", "half-away", "down", "up" } do
  map ("round_" .. round:gsub("-", "_")) { inputs = { "f32 x" }, output = "i8", round = round, expr = "x" }
end
for _, overflow in ipairs { "wrap", "saturate" } do
  map ("doubled_" .. overflow) {
    inputs = { "i16 x[n]" }, over = "i < n", output = "u8", overflow = overflow, expr = "2 * x(i)",
  }
end

for _, combine in ipairs { "sum", "mean", "prod", "min", "max", "any", "all", "argmin", "argmax" } do
  reduce ("window_" .. combine) {
    inputs = { "f32 x[n]" }, sizes = { "side" }, over = "i < n - side + 1", across = "j < side",
    combine = combine, output = "f32", expr = "x(i + j)",
  }
end

reduce "local_deviation" {
  inputs  = { "u8 grey[h, w]" },
  border  = { grey = "reflect" },
  sizes   = { "side = 5" },
  over    = "y < h, x < w",
  across  = "i < side, j < side",
  let     = { "float v = grey(y + i - side / 2, x + j - side / 2)" },
  combine = "mean",
  expr    = { "float plain = v", "float squared = v * v" },
  output  = "f32",
  finish  = "sqrt(max(squared - plain * plain, 0.0f))",
}

local to_input = {
  letterbox = function(op, rgb) return op.letterbox(rgb, { size = { 24, 40 } }) end,
  warp = function(op, rgb, matrix)
    return op.pad(op.warp(rgb, matrix, { size = { 20, 33 } }), { before = { 1, 3, 0 }, after = { 3, 4, 0 }, value = 9 })
  end,
}
for name, fit in pairs(to_input) do
  for _, fuse in ipairs { true, false } do
    pipeline (name .. (fuse and "_fused" or "_apart")) {
      inputs = { "u8 frame[bytes]", "f32 matrix[2, 3]" }, sizes = { "height", "width" }, fuse = fuse,
      body = function(op, frame, matrix, named)
        local image = fit(op, op.yuv_to_rgb(frame, { size = { named.height, named.width } }), matrix)
        local normal = (op.cast(image, { output = "f32" }) - { 120, 110, 100 }) * 0.02
        return op.permute(op.cast(normal, { output = "f16" }), { 2, 0, 1 })
      end,
    }
  end
end

local FEATURES = "f32 x[..., h, w, 12]"
for _, filter in ipairs { "nearest", "linear" } do
  pipeline ("enlarge_" .. filter) {
    inputs = { FEATURES }, body = function(op, x) return op.resize(x, { scale = 2, filter = filter }) end,
  }
end
pipeline "enlarge_as_planes" {
  inputs = { "f32 x[n, h, w, 12]" },
  body = function(op, x)
    local planes = op.resize(op.move_axis(x, { from = -1, to = 1 }), { scale = 2, filter = "nearest", layout = "chw" })
    return op.move_axis(planes, { from = 1, to = -1 })
  end,
}
pipeline "warp_features" {
  inputs = { FEATURES, "f32 matrix[2, 3]" },
  body = function(op, x, matrix) return op.warp(x, matrix, { inverse = true }) end,
}
pipeline "blur_features" {
  inputs = { FEATURES, "f32 taps[n]" }, body = function(op, x, taps) return op.separable_filter(x, taps, taps) end,
}

-- A direct call of these layouts does not know their channels.
for name, axes in pairs { planes = "3, h, w", pairs = "h, w, 2" } do
  local inputs, layout = { "u8 image[" .. axes .. "]", "f32 matrix[2, 3]" }, name == "planes" and "chw" or "hwc"
  pipeline ("resize_" .. name) {
    inputs = inputs,
    body = function(op, image) return op.resize(image, { size = { 7, 45 }, antialias = true, layout = layout }) end,
  }
  pipeline ("warp_" .. name) {
    inputs = inputs, body = function(op, image, matrix) return op.warp(image, matrix, { layout = layout }) end,
  }
  pipeline ("frame_to_" .. layout) {
    inputs = { "u8 frame[bytes]" },
    body = function(op, frame)
      local image = op.yuv_to_rgb(frame, { size = { 10, 74 }, layout = layout })
      local small = op.resize(image, { size = { 6, 50 }, filter = "area", layout = layout })
      local widths = layout == "chw" and { 0, 2, 3 } or { 2, 3, 0 }
      return op.pad(small, { before = widths, after = widths, mode = "reflect" })
    end,
  }
end
