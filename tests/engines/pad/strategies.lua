pad { types = { "u8", "u32" } }
fill_border { types = { "u8", "u32" } }
