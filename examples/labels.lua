softmax { types = { "f32" } }
reduce  { ops = { "argmax", "max" }, types = { "f32" } }
