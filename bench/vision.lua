-- The bundle of the vision set. Every image size is left to the caller.

yuv_to_rgb { types = { "u8" }, format = { "nv12" } }
resize { types = { "u8" }, filter = { "linear", "cubic" }, channels = { 3 } }
warp { types = { "u8" }, filter = { "linear" }, channels = { 3 } }
separable_filter { types = { "u8" }, channels = { 3 } }
histogram { types = { "u8" }, channels = { 3 } }
gather { types = { "u8,u8", "f16" } }
cumsum { types = { "i32" } }
top_k { types = { "f32" } }

local function half_planes(op, pixels)
  return op.move_axis(op.cast(pixels, { output = "f16" }), { from = -1, to = -3 })
end

pipeline "letterbox_nv12" {
  inputs = { "u8 frame[..., bytes]" },
  sizes = { "height", "width", "pitch", "side" },
  body = function(op, frame, n)
    local rgb = op.yuv_to_rgb(frame, { format = "nv12", size = { n.height, n.width }, pitch = n.pitch })
    local boxed = op.letterbox(rgb, { size = { n.side, n.side } })
    return half_planes(op, op.cast(boxed, { output = "f32" }) * (1 / 255))
  end,
}

-- ImageNet's statistics, as in vision/settings.py.
local mean = { 123.675, 116.28, 103.53 }
local scale = { 1 / 58.395, 1 / 57.12, 1 / 57.375 }

pipeline "classify_in" {
  inputs = { "u8 image[..., h, w, 3]" },
  sizes = { "side" },
  body = function(op, image, n)
    local small = op.resize(image, { size = { n.side, n.side }, antialias = true })
    return half_planes(op, (op.cast(small, { output = "f32" }) - mean) * scale)
  end,
}

map "sobel" {
  inputs = { "u8 grey[h, w]" },
  border = { grey = "reflect" },
  over = "y < h, x < w",
  let = {
    "int falling = grey(y + 1, x + 1) - grey(y - 1, x - 1)",
    "int rising = grey(y - 1, x + 1) - grey(y + 1, x - 1)",
    "int dx = falling + rising + 2 * (grey(y, x + 1) - grey(y, x - 1))",
    "int dy = falling - rising + 2 * (grey(y + 1, x) - grey(y - 1, x))",
  },
  output = "u8",
  round = "half-even",
  expr = "sqrt((float)(dx * dx + dy * dy))",
}

-- examples/boxes.lua, without the step back to the frame's coordinates.
reduce "best_class" {
  inputs = { "f32 head[84, n]" },
  over = "i < n",
  across = "c < 80",
  combine = "argmax",
  expr = "head(4 + c, i)",
  outputs = { "f32 score", "i32 kind" },
  finish = { "head(4 + (int)total, i)", "total" },
}
map "corners" {
  inputs = { "f32 head[84, n]" },
  over = "i < n, k < 4",
  output = "f32",
  expr = "head(k % 2, i) + (k < 2 ? -0.5f : 0.5f) * head(2 + k % 2, i)",
}
-- Past the count the index is -1, which reads zeros.
map "kept_rows" {
  inputs = { "i32 kept[m]", "f32 box[n, 4]", "f32 score[n]", "i32 kind[n]" },
  over = "j < m, k < 6",
  let = { "int i = kept(j)" },
  output = "f32",
  expr = "k < 4 ? box(i, k) : k == 4 ? score(i) : (float)kind(i)",
}
pipeline "detections" {
  inputs = { "f32 head[..., 84, n]" },
  outputs = { "detections", "count" },
  body = function(op, head)
    local score, kind = op.best_class(head)
    local box = op.corners(head)
    local kept, count = op.nms(box, score, kind, { capacity = 300, score_threshold = 0.25, iou_threshold = 0.45 })
    return op.kept_rows(kept, box, score, kind), count
  end,
}
