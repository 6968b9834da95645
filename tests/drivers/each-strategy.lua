-- Each strategy of map, move, pad, reduce and softmax once, for drivers that are slow or run under emulation.

mul { types = { "u8" }, strategies = { "flat", "rows", "pixels3", "planar3", "tiles" } }
mul { types = { "f16" }, strategies = { "flat" } }
reverse { types = { "u32" }, strategies = { "rows1", "pixels3", "dynamic" } }
permute { types = { "u32" }, strategies = { "planar3", "transpose", "tiles" } }
pad { types = { "u8" } }
reduce { ops = { "sum" }, types = { "f32" } }
softmax { types = { "f32" } }
