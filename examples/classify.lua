-- A photo of any size to its five best labels. `./dev demo --model` builds this beside resnet18.lua, which
-- kiln-onnx writes.
include "resnet18.lua"

local SIDE, RESIZED = 224, 236
local MEAN, DEVIATION = { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

pipeline "classify" {
  inputs = { "u8 photo[h, w, 3]" },
  outputs = { "scores", "classes" },
  body = function(op, photo, n)
    local side = op.max_size(op.min_size(n.h, n.w) * SIDE // RESIZED, 1)
    local rows = op.slice(photo, { axis = 0, start = (n.h - side) // 2, count = side })
    local middle = op.slice(rows, { axis = 1, start = (n.w - side) // 2, count = side })
    local small = op.resize(middle, { size = SIDE, filter = "cubic", antialias = true, cubic_a = -0.5 })
    local pixels = (op.cast(small, { output = "f32" }) * (1 / 255) - MEAN) / DEVIATION
    local logits = op.resnet18(op.transpose(op.reshape(pixels, { 1, SIDE, SIDE, 3 }), { 0, 3, 1, 2 }))
    return op.top_k(op.softmax(op.reshape(logits, { -1 })), { k = 5 })
  end,
}
