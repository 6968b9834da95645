-- The move engine: reverse, permute and copy. They share one family for each size of element.

local family = require("lib.family")
local steps = require("lib.steps")
local strategies = require("move.strategies")
local types = require("types")
local util = require("lib.util")

local MAX_AXES = #strategies["move.rows"].variants

local function move(rules, usual)
  local op = { rules = rules, accepts = types.all, input_count = 1, keeps_type = true }
  function op.signatures(_, inputs)
    local bits = types.integer(inputs[1].size, false)
    return family.by_size(op, inputs[1], family.new({ name = "move" .. bits.size, strategies = usual,
      shared = util.sorted_keys(strategies), step = steps.cast(bits, bits), output = bits, moves = true }))
  end
  return op
end

local rearranging = { "move.general", "move.rows", "move.pixels", "move.planar", "move.transpose" }
local ops = {
  reverse = move("reverse", { "move.general", "move.rows", "move.pixels", "move.dynamic" }),
  permute = move("permute", rearranging),
  copy = move("copy", rearranging),
}

ops.reverse.fields = { "max_axes" }

function ops.reverse.kernel_filter(entry)
  local most = entry.fields.max_axes
  if most ~= nil and not util.set(strategies["move.rows"].variants)[most] then
    entry:fail("max_axes", "max_axes must be a whole number from 1 to %d", MAX_AXES)
  end
  return function(kernel)
    return kernel.strategy ~= "move.rows" or kernel.variant <= (most or MAX_AXES)
  end
end

return { ops = ops, strategies = strategies }
