reduce { ops = { "max" }, types = { "i32" }, strategies = { "general" } }
