mul { types = { "f32" }, strategies = { "flat" } }
