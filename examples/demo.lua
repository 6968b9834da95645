reverse     { types = { "u8" }, max_axes = 1 }
mul         { types = { "u8" } }
fill_border { types = { "u8" } }
reduce      { ops = { "mean" }, types = { "u8" } }
