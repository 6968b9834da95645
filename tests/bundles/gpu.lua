-- Every strategy, on elements of each size, for a run under the GPU profile.

reverse { types = { "u8", "u32" } }
reverse { types = { "u16", "u64" }, max_axes = 1 }
for _, op in ipairs { permute, copy, fill, pad, fill_border } do
  op { types = { "u8", "u32" } }
end

mul { types = { "u8", "f16", "c64" } }
where { types = { "f32" } }
map "normalize" {
  inputs = { "u8 x", "f32 mean", "f32 scale" }, output = "f16", expr = "(x - mean) * scale",
}

reduce { ops = { "sum", "argmax" }, types = { "u8", "f32" } }
reduce { ops = { "mean" }, types = { "f16" } }
reduce "squared_distance" {
  inputs = { "f32 a", "f32 b" }, output = "f32", expr = "(a - b) * (a - b)", combine = "sum",
}
softmax { types = { "f32", "bf16" } }
log_softmax { types = { "f16" } }
