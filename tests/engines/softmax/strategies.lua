softmax { types = { "f16", "f32" } }
log_softmax { types = { "f32" }, strategies = { "general" } }
