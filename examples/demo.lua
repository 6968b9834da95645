-- A filter of our own: the strength of each channel's edges.
map "edges" {
  inputs = { "u8 image[h, w, 3]" },
  border = { image = "replicate" },
  over   = "y < h, x < w, c < 3",
  let    = {
    "float dx = image(y, x + 1, c) - image(y, x - 1, c)",
    "float dy = image(y + 1, x, c) - image(y - 1, x, c)",
  },
  output = "u8",
  round  = "half-even",
  expr   = "2 * sqrt(dx * dx + dy * dy)",
}

-- Three panels side by side: the picture resized, that one warped, and its edges.
pipeline "panels" {
  inputs  = { "u8 picture[h, w, 3]", "f32 matrix[2, 3]" },
  sizes   = { "height", "width" },
  outputs = { "sheet", "means" },
  body = function(op, picture, matrix, named)
    local small = op.resize(picture, { size = { named.height, named.width }, antialias = true })
    local sheet = op.concat({ small, op.warp(small, matrix), op.edges(small) }, { axis = 1 })
    return sheet, op.mean(small, { axes = { 0, 1 } })
  end,
}
