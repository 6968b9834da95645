-- Ops with no expression. `engine` tells the runtime how to check and plan a call. Ops of one
-- `family` share kernels, and with `by_size` so do all types of one size.

local move = { "move.general", "move.rows", "move.pixels" }
local rearrange = { "move.general", "move.rows", "move.pixels", "move.planar", "move.transpose" }
local softmax = { "softmax.general", "softmax.rows", "softmax.columns" }

return {
  reverse = { engine = "reverse", family = "move", by_size = true, strategies = move,
    also = "move.dynamic", takes_max_axes = true },
  permute = { engine = "permute", family = "move", by_size = true, strategies = rearrange },
  copy = { engine = "copy", family = "move", by_size = true, strategies = rearrange },
  fill = { engine = "fill", family = "fill", by_size = true, in_place = true, takes_value = true,
    strategies = { "map.general", "map.flat", "map.rows" } },
  pad = { engine = "pad", family = "pad", by_size = true, strategies = { "pad.general", "pad.rows" } },
  fill_border = { engine = "fill_border", family = "pad", by_size = true, in_place = true,
    strategies = { "pad.general" } },
  softmax = { engine = "softmax", family = "softmax", strategies = softmax },
  log_softmax = { engine = "softmax", family = "log_softmax", strategies = softmax, logarithm = true },
}
