-- More types under the GPU profile, for the full suite.

reverse { types = { "u16", "u64" }, max_axes = 1 }
permute { types = { "u16", "u64" }, strategies = { "transpose", "tiles" } }
fill { types = { "u32" } }
mul { types = { "c64" } }
where { types = { "f32" } }
reduce { ops = { "sum", "max" }, types = { "u8" } }
reduce { ops = { "argmax" }, types = { "f32" } }
reduce { ops = { "mean" }, types = { "f16" } }
softmax { types = { "bf16" } }
log_softmax { types = { "f16" } }
