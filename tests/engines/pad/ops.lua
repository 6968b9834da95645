pad { types = { "u8", "u32", "u64" }, strategies = { "general" } }
fill_border { types = { "u8", "u16", "u32" } }
