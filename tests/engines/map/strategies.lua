mul { types = { "u8", "f16" } }
fill { types = { "u8" } }
map "normalize" {
  inputs = { "u8 x", "f32 mean", "f32 scale" }, output = "f16", expr = "(x - mean) * scale",
}
