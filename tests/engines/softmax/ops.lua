softmax { types = { "f16", "f32" }, strategies = { "rows" } }
log_softmax { types = { "f16", "f32" }, strategies = { "rows" } }
