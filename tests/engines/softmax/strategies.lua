softmax { types = { "f16", "f32" } }
