map "normalize" {
  inputs = { "u8 x" },
  output = "f32",
  expr = "(x - 128) / 64.0",
  strategies = { "rows" },
}
