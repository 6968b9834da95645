-- Ops with no expression. `engine` tells the runtime how to check and plan a call. Ops of one
-- `family` share kernels, and with `by_size` so do all types of one size. An op gets its
-- `strategies` by default, and a manifest may name any that are `shared` in its family.

local moves = { "move.general", "move.rows", "move.pixels", "move.planar", "move.transpose", "move.dynamic" }
local reversing = { "move.general", "move.rows", "move.pixels", "move.dynamic" }
local rearranging = { "move.general", "move.rows", "move.pixels", "move.planar", "move.transpose" }
local padding = { "pad.general", "pad.rows" }
local softmax = { "softmax.general", "softmax.rows", "softmax.columns" }

return {
  reverse = { engine = "reverse", family = "move", by_size = true, strategies = reversing, shared = moves,
    takes_max_axes = true },
  permute = { engine = "permute", family = "move", by_size = true, strategies = rearranging, shared = moves },
  copy = { engine = "copy", family = "move", by_size = true, strategies = rearranging, shared = moves },
  fill = { engine = "fill", family = "fill", by_size = true, in_place = true, takes_value = true,
    strategies = { "map.general", "map.flat", "map.rows" } },
  pad = { engine = "pad", family = "pad", by_size = true, strategies = padding },
  fill_border = { engine = "fill_border", family = "pad", by_size = true, in_place = true,
    strategies = { "pad.general" }, shared = padding },
  softmax = { engine = "softmax", family = "softmax", strategies = softmax },
  log_softmax = { engine = "softmax", family = "log_softmax", strategies = softmax, logarithm = true },
}
