reduce { ops = { "sum" }, types = { "f32" } }
reduce { ops = { "argmax" }, types = { "u8" } }
reduce "squared_distance" {
  inputs = { "f32 a", "f32 b" }, output = "f32", expr = "(a - b) * (a - b)", combine = "sum",
}
