-- Pipelines with weights, layers, an indexed op, library ops, and an own op whose name is a common function's.
local w = weights "app.safetensors"

map "sin" { inputs = { "f32 degrees" }, output = "f32", expr = "sin(radians(degrees))" }

map "shift" {
  inputs = { "u8 frame[h, w, 3]" },
  border = { frame = "reflect" },
  sizes = { "by = 1" },
  over = "y < h, x < w, c < 3",
  output = "f32",
  expr = "frame(y, x - by, c) / 255.0f",
}

pipeline "features" {
  inputs = { "u8 frame[h, w, 3]" },
  params = { "f32 gain = 1" },
  body = function(op, frame, named)
    local image = op.reshape(op.resize(op.shift(frame), { size = { 8, 8 } }), { 1, 8, 8, 3 })
    local mixed = op.relu(op.conv(image, w.filters, { layout = "nhwc", padding = 1 }) * named.gain)
    return op.reshape(op.max_pool(mixed, { layout = "nhwc", window = 2, stride = 2 }), { 16, 16 })
  end,
}

pipeline "rank" {
  inputs = { "f32 tokens[n, 16]" },
  sizes = { "k = 3" },
  outputs = { "values", "indices" },
  body = function(op, tokens, named)
    local x = op.layer_norm(tokens, w.scale, w.bias)
    return op.top_k(op.sin(op.matmul(op.attention(x, x, x), w.classes)), { k = named.k })
  end,
}
