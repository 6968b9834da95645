-- From YOLOv8's output to boxes in the frame that was letterboxed for it.
-- For each of n candidates, the head has cx, cy, w and h, then the scores of 80 classes.

reduce "best_class" {
  inputs  = { "f32 head[84, n]" },
  over    = "i < n",
  across  = "c < 80",
  combine = "argmax",
  expr    = "head(4 + c, i)",
  outputs = { "f32 score", "i32 kind" },
  finish  = { "head(4 + (int)total, i)", "total" },
}

map "corners" {
  inputs = { "f32 head[84, n]" },
  over   = "i < n, k < 4",
  output = "f32",
  expr   = "head(k % 2, i) + (k < 2 ? -0.5f : 0.5f) * head(2 + k % 2, i)",
}

-- Rows of x1, y1, x2, y2, score and class. Past the count, nms gives -1 and the row is zeros.
map "frame_rows" {
  inputs = { "i32 kept[m]", "f32 box[n, 4]", "f32 score[n]", "i32 kind[n]" },
  params = { "f32 height", "f32 width", "f32 fit_height", "f32 fit_width", "f32 top", "f32 left" },
  over   = "j < m, k < 6",
  let    = {
    "int i = kept(j)",
    "float x = clamp((box(i, k) - left) * width / fit_width, 0.0f, width)",
    "float y = clamp((box(i, k) - top) * height / fit_height, 0.0f, height)",
  },
  output = "f32",
  expr   = "i < 0 ? 0.0f : k == 5 ? (float)kind(i) : k == 4 ? score(i) : k % 2 == 0 ? x : y",
}

pipeline "boxes" {
  inputs  = { "f32 head[..., 84, n]" },
  sizes   = { "height", "width", "side = 640" },
  outputs = { "detections", "count" },
  body = function(op, head, named)
    local score, kind = op.best_class(head)
    local box = op.corners(head)
    local kept, count = op.nms(box, score, kind, { capacity = 300, score_threshold = 0.25, iou_threshold = 0.45 })
    local fit = op.letterbox_fit({ named.height, named.width }, { named.side, named.side })
    local detections = op.frame_rows(kept, box, score, kind, {
      height = named.height, width = named.width,
      fit_height = fit.height, fit_width = fit.width, top = fit.top, left = fit.left,
    })
    return detections, count
  end,
}
