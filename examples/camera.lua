-- An NV12 frame of any size to a detector's input: RGB, letterboxed, from 0 to 1, in planes of f16. It is one launch.
pipeline "prepare" {
  inputs = { "u8 frame[bytes]" },
  sizes  = { "height", "width", "side" },
  body = function(op, frame, named)
    local rgb = op.yuv_to_rgb(frame, { format = "nv12", size = { named.height, named.width } })
    local boxed = op.letterbox(rgb, { size = named.side })
    local scaled = op.cast(boxed, { output = "f32" }) * (1 / 255)
    return op.permute(op.cast(scaled, { output = "f16" }), { 2, 0, 1 })
  end,
}
